/**
 * @typedef {{x: number, y: number}} Point In the map's SVG units.
 * @typedef {{column: number, row: number}} Cell
 * @typedef {{lengths: number[], values: number[]}} Runs A map, row after row, as runs of equal values.
 * @typedef {{cell: [number, number], size: number}} Footprint
 * @typedef {Footprint & {name: string, range: Runs?, sight: Runs?, rings: {name: string, map: Runs}[],
 *   reach: Record<number, number>}} Token
 * @typedef {{columns: number, rows: number, unitsPerCell: number}} GridSize
 * @typedef {GridSize & {cell: {size: number, unit: string}, bands: string[], terrain: Runs, elevation: Runs,
 *   ringWords: string[], movementUnit: {one: string, many: string}, tokens: Token[]}} Board
 */

// Both lists are in the order of the values in the board's maps.
const TERRAIN_WORDS = ["", "difficult", "greater difficult", "impassable"];
const SIGHT_WORDS = ["clear sight", "in cover", "out of sight"];

/** All that the page knows of the shape of a cell. */
const squares = {
  /** @param {GridSize} grid @param {Point} point @returns {Cell?} */
  cellAt({ columns, rows, unitsPerCell }, { x, y }) {
    const [column, row] = [Math.floor(x / unitsPerCell), Math.floor(y / unitsPerCell)];
    return column >= 0 && column < columns && row >= 0 && row < rows ? { column, row } : null;
  },
  /** @param {GridSize} grid @param {Footprint} footprint @returns {Point} */
  centre: ({ unitsPerCell }, { cell: [column, row], size }) => ({
    x: (column + size / 2) * unitsPerCell,
    y: (row + size / 2) * unitsPerCell,
  }),
  /** As an SVG path. @param {GridSize} grid @param {Cell} cell */
  outline: ({ unitsPerCell: side }, { column, row }) => `M${column * side} ${row * side}h${side}v${side}h${-side}z`,
  /** @param {Footprint} footprint @param {Cell} cell */
  covers: ({ cell: [left, top], size }, { column, row }) =>
    column >= left && column < left + size && row >= top && row < top + size,
};

/** @param {Cell} cell */
function cellName({ column, row }) {
  let letters = "";
  for (let rest = column; rest >= 0; rest = Math.floor(rest / 26) - 1) {
    letters = String.fromCharCode(65 + (rest % 26)) + letters;
  }
  return `${letters}${row + 1}`;
}

/** @param {Runs} map @param {number} index */
function valueAt({ lengths, values }, index) {
  let run = 0;
  for (let passed = lengths[0]; passed <= index; passed += lengths[run]) run += 1;
  return values[run];
}

const rounded = (/** @type {number} */ number) => Math.round(number * 100) / 100;

/** What is on a cell, and how it stands from the viewer. @param {Board} board @param {Token} viewer @param {Cell} cell */
function cellWords(board, viewer, cell) {
  const index = cell.row * board.columns + cell.column;
  const height = rounded(valueAt(board.elevation, index) * board.cell.size);
  const words = [
    cellName(cell),
    ...board.tokens.filter((token) => squares.covers(token, cell)).map((token) => token.name),
    TERRAIN_WORDS[valueAt(board.terrain, index)],
    height && `${height > 0 ? "+" : ""}${height} ${board.cell.unit}`,
  ];
  if (viewer.range && viewer.sight && !squares.covers(viewer, cell)) {
    const cost = viewer.reach[index];
    const unit = cost === 1 ? board.movementUnit.one : board.movementUnit.many;
    words.push(
      `${board.bands[valueAt(viewer.range, index)]} from ${viewer.name}`,
      ...viewer.rings.map(({ name, map }) => `${name}: ${board.ringWords[valueAt(map, index)]}`),
      SIGHT_WORDS[valueAt(viewer.sight, index)],
      cost === undefined ? "one move cannot end here" : `${rounded(cost)} ${unit} to get there`,
    );
  }
  return words.filter(Boolean).join(" · ");
}

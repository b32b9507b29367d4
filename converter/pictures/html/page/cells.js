/**
 * @typedef {{x: number, y: number}} Point In the map's SVG units.
 * @typedef {{column: number, row: number}} Cell
 * @typedef {{lengths: number[], values: number[]}} Runs A map, row after row, as runs of equal values.
 * @typedef {{name: string, cell: number[], cells: number[], centre: number[], range: Runs?, sight: Runs?,
 *   rings: {name: string, map: Runs}[], reach: Record<number, number>, turn: Runs?, perceives?: Runs,
 *   isAway?: boolean}} Token One that is away stands on another floor, and has its maps of this one.
 * @typedef {{cells: number[], words: string, leadsTo: {floor: string, at: number[]}[]}} Landing
 * @typedef {{columns: number, rows: number, unitsPerCell: number, firstCentres: number[][][], outline: number[][]}} Grid
 * @typedef {Grid & {cell: {size: number, unit: string}, bands: string[], terrain: Runs, elevation: Runs, shown: Runs,
 *   ringWords: string[], movementUnit: {one: string, many: string}, wholeTurn: string, light?: Runs,
 *   landings?: Landing[], tokens: Token[]}} Board
 */

// These lists are in the order of the values in the board's maps.
const TERRAIN_WORDS = ["", "difficult", "greater difficult", "impassable", "open air"];
const SIGHT_WORDS = ["clear sight", "in cover", "out of sight"];
const LIGHT_WORDS = ["bright light", "dim light", "darkness"];
const PERCEIVED_WORDS = ["", "seen dimly", "too dark to see"];

/** @type {Record<string, number[]>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** All that the page knows of the shape of a cell. Squares and hexes alike repeat after two columns and two rows. */
export const cells = {
  /** @param {Grid} grid @param {Cell} cell @returns {Point} */
  centre({ firstCentres }, { column, row }) {
    const [[left, top], [x, y], [right, bottom]] = [
      firstCentres[0][0],
      firstCentres[row & 1][column & 1],
      firstCentres[2][2],
    ];
    return { x: x + (column >> 1) * (right - left), y: y + (row >> 1) * (bottom - top) };
  },
  /** The one with the nearest centre. @param {Grid} grid @param {Point} point @returns {Cell?} */
  at(grid, { x, y }) {
    const [[left, top], [right, bottom]] = [grid.firstCentres[0][0], grid.firstCentres[2][2]];
    const [column, row] = [Math.round((2 * (x - left)) / (right - left)), Math.round((2 * (y - top)) / (bottom - top))];
    const around = [1, 0, -1].flatMap((down) =>
      [1, 0, -1].map((across) => ({ column: column + across, row: row + down })),
    );
    const distances = around
      .map((cell) => cells.centre(grid, cell))
      .map((centre) => Math.hypot(centre.x - x, centre.y - y));
    const cell = around[distances.indexOf(Math.min(...distances))];
    return cell.column >= 0 && cell.column < grid.columns && cell.row >= 0 && cell.row < grid.rows ? cell : null;
  },
  /** As an SVG path. @param {Grid} grid @param {Cell} cell */
  outline(grid, cell) {
    const { x, y } = cells.centre(grid, cell);
    return `M${grid.outline.map(([across, down]) => `${x + across} ${y + down}`).join("L")}z`;
  },
  /** @param {Grid} grid @param {Token} token @param {Cell} cell */
  covers: ({ columns }, token, { column, row }) => token.cells.includes(row * columns + column),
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
export function valueAt({ lengths, values }, index) {
  let run = 0;
  for (let passed = lengths[0]; passed <= index; passed += lengths[run]) run += 1;
  return values[run];
}

/** @param {Board} board @param {Cell} cell */
export const landingsOn = ({ landings = [], columns }, { column, row }) =>
  landings.filter((landing) => landing.cells.includes(row * columns + column));

const rounded = (/** @type {number} */ number) => Math.round(number * 100) / 100;

/** A cell that the light hides is never called clear. @param {number} sight @param {number} perceived */
function sightWords(sight, perceived) {
  if (!perceived || sight === SIGHT_WORDS.length - 1) return [SIGHT_WORDS[sight]];
  return [sight ? SIGHT_WORDS[sight] : "", PERCEIVED_WORDS[perceived]];
}

/**
 * What is on a cell, and how it stands from the viewer. `answer` is for a token there, and says more than the maps do.
 * @param {Board} board @param {Token | {name: string} | null} viewer Only its name, if it has no maps of this floor.
 * @param {Cell} cell @param {string} [answer]
 */
export function cellWords(board, viewer, cell, answer) {
  const index = cell.row * board.columns + cell.column;
  const height = rounded(valueAt(board.elevation, index) * board.cell.size);
  const words = [
    cellName(cell),
    ...board.tokens.filter((token) => cells.covers(board, token, cell)).map((token) => token.name),
    TERRAIN_WORDS[valueAt(board.terrain, index)],
    ...landingsOn(board, cell).map((landing) => landing.words),
    height && `${height > 0 ? "+" : ""}${height} ${board.cell.unit}`,
    board.light && valueAt(board.shown, index) && LIGHT_WORDS[valueAt(board.light, index)],
  ];
  if (answer) words.push(`from ${viewer?.name}: ${answer}`);
  else if (!valueAt(board.shown, index)) words.push("unknown");
  else if (
    viewer &&
    "range" in viewer &&
    viewer.range &&
    viewer.sight &&
    (viewer.isAway || !cells.covers(board, viewer, cell))
  ) {
    const cost = viewer.reach[index];
    const unit = cost === 1 ? board.movementUnit.one : board.movementUnit.many;
    const purpose = viewer.cells.length > 1 ? "to cover it" : "to get there";
    const inATurn = viewer.turn && valueAt(viewer.turn, index);
    const farther = inATurn ? `within a whole turn: ${board.wholeTurn}` : "one move cannot end here";
    words.push(
      `${board.bands[valueAt(viewer.range, index)]} from ${viewer.name}`,
      ...viewer.rings.map(({ name, map }) => `${name}: ${board.ringWords[valueAt(map, index)]}`),
      ...sightWords(valueAt(viewer.sight, index), viewer.perceives ? valueAt(viewer.perceives, index) : 0),
      cost === undefined ? farther : `${rounded(cost)} ${unit} ${purpose}`,
    );
  }
  return words.filter(Boolean).join(" · ");
}

// Both lists are in the order of the values in the board's maps.
const TERRAIN_WORDS = ["", "difficult", "greater difficult", "impassable"];
const SIGHT_WORDS = ["clear sight", "in cover", "out of sight"];

function cellName({ column, row }) {
  let letters = "";
  for (let rest = column; rest >= 0; rest = Math.floor(rest / 26) - 1) {
    letters = String.fromCharCode(65 + (rest % 26)) + letters;
  }
  return `${letters}${row + 1}`;
}

/** The value at a cell's index in a map that is stored as runs. */
function valueAt({ lengths, values }, index) {
  let passed = 0;
  return values[lengths.findIndex((length) => (passed += length) > index)];
}

function covers({ cell: [left, top], size }, { column, row }) {
  return column >= left && column < left + size && row >= top && row < top + size;
}

function rounded(number) {
  return Math.round(number * 100) / 100;
}

function groundWords(data, cell, index) {
  const height = rounded(valueAt(data.elevation, index) * data.cell.size);
  return [
    ...data.tokens.filter((token) => covers(token, cell)).map((token) => token.name),
    TERRAIN_WORDS[valueAt(data.terrain, index)],
    height && `${height > 0 ? "+" : ""}${height} ${data.cell.unit}`,
  ];
}

function viewWords(data, viewer, index) {
  const cost = viewer.reach[index];
  const unit = cost === 1 ? data.movementUnit.one : data.movementUnit.many;
  return [
    `${data.bands[valueAt(viewer.range, index)]} from ${viewer.name}`,
    SIGHT_WORDS[valueAt(viewer.sight, index)],
    cost === undefined ? "one move cannot end here" : `${rounded(cost)} ${unit} to get there`,
  ];
}

/** One line on a cell: what is there, and how it stands from the viewer. */
function cellWords(data, viewer, cell) {
  const index = cell.row * data.columns + cell.column;
  const seen = viewer.range && viewer.sight && !covers(viewer, cell) ? viewWords(data, viewer, index) : [];
  return [cellName(cell), ...groundWords(data, cell, index), ...seen].filter(Boolean).join(" · ");
}

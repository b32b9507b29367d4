const ZOOM_STEP = 1.5;
const NARROWEST_CELLS = 6;
const CELLS_ROUND_A_PLACE = 14;
const CELLS_ROUND_A_PAIR = 24;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const byId = (id) => document.getElementById(id);
const all = (selector) => document.querySelectorAll(selector);

const data = JSON.parse(byId("data").textContent);
const units = data.unitsPerCell;
const viewport = new Viewport(byId("map"), {
  narrowest: NARROWEST_CELLS * units,
  onPoint: (point) => pointAt(cellAt(point)),
  onTap: (point) => tap(cellAt(point)),
});
let viewer = Number(document.querySelector("[name=token]:checked").value);
let cursor = null;

function cellAt({ x, y }) {
  const [column, row] = [Math.floor(x / units), Math.floor(y / units)];
  return column >= 0 && column < data.columns && row >= 0 && row < data.rows ? { column, row } : null;
}

function middleOf({ cell: [column, row], size }) {
  return { x: (column + size / 2) * units, y: (row + size / 2) * units };
}

function show(element, isShown) {
  element.toggleAttribute("hidden", !isShown);
}

function pointAt(cell) {
  if (!cell) return;
  cursor = cell;
  byId("cursor").setAttribute("x", cell.column * units);
  byId("cursor").setAttribute("y", cell.row * units);
  show(byId("cursor"), true);
  byId("readout").textContent = cellWords(data, data.tokens[viewer], cell);
}

/** Picks the token on a cell. Where several share it, each tap picks the next. */
function tap(cell) {
  if (!cell) return;
  const here = [...data.tokens.keys()].filter((index) => covers(data.tokens[index], cell));
  if (here.length) pickToken(here.find((index) => index > viewer) ?? here[0]);
  pointAt(cell);
}

function pickToken(index) {
  viewer = index;
  all("[name=token]")[index].checked = true;
  for (const element of all("[data-token]")) show(element, Number(element.dataset.token) === index);
  markPair(null, "");
  pointAt(cursor);
}

function pickPair(key) {
  const [from, to] = key.split("-").map(Number);
  const pair = [data.tokens[from], data.tokens[to]];
  const summary = document.querySelector(`.standing [value="${key}"] span`).textContent;
  pickToken(from);
  markPair(key, `${pair[0].name} to ${pair[1].name}: ${summary}`);
  viewport.frame(...pair.map(middleOf), CELLS_ROUND_A_PAIR * units);
  byId("chart").scrollIntoView({ block: "nearest" });
}

function markPair(key, words) {
  for (const lines of all("[data-pair]")) show(lines, lines.dataset.pair === key);
  for (const button of all("button[value]")) button.classList.toggle("chosen", button.value === key);
  byId("answer").textContent = words;
}

function showPlace({ x, y }) {
  const place = { x: x * units, y: y * units };
  byId("beacon").setAttribute("cx", place.x);
  byId("beacon").setAttribute("cy", place.y);
  show(byId("beacon"), true);
  viewport.look(place, Math.max(data.columns, data.rows) / CELLS_ROUND_A_PLACE);
  pointAt(cellAt(place));
}

function stepCursor([across, down]) {
  const [column, row] = cursor ? [cursor.column, cursor.row] : data.tokens[viewer].cell;
  const middle = middleOf({ cell: [column + across, row + down], size: 1 });
  pointAt(cellAt(middle));
  if (!viewport.holds(middle)) viewport.look(middle, viewport.zoom);
}

const zoomIn = () => viewport.zoomBy(ZOOM_STEP);
const zoomOut = () => viewport.zoomBy(1 / ZOOM_STEP);
const fit = () => viewport.fit();
const KEYS = { "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: fit, Enter: () => tap(cursor) };

byId("zoom-in").addEventListener("click", zoomIn);
byId("zoom-out").addEventListener("click", zoomOut);
byId("zoom-fit").addEventListener("click", fit);

byId("map").addEventListener("keydown", (event) => {
  const action = event.key in ARROWS ? () => stepCursor(ARROWS[event.key]) : KEYS[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

document.addEventListener("change", ({ target }) => {
  if (target.name === "token") pickToken(Number(target.value));
  if (target.name === "layer") {
    for (const group of all(`[data-layer="${target.value}"]`)) group.classList.toggle("off", !target.checked);
  }
});

document.addEventListener("click", ({ target }) => {
  const [pair, place] = [target.closest("button[value]"), target.closest("[data-x]")];
  if (pair) pickPair(pair.value);
  if (place) showPlace(place.dataset);
});

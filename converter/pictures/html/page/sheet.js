/** @import {Board, Cell} from "./cells.js" */
import { ARROWS, cells, cellWords } from "./cells.js";
import { Viewport, ZOOM_STEP } from "./viewport.js";

const NARROWEST_CELLS = 6;
const CELLS_ROUND_A_PLACE = 14;
const CELLS_ROUND_A_PAIR = 24;

/** @type {(selector: string) => HTMLInputElement[]} An input has every property that is used here. */
const all = (selector) => Array.from(document.querySelectorAll(selector));
const byId = (/** @type {string} */ id) => all(`#${id}`)[0];
const show = (/** @type {Element} */ element, /** @type {boolean} */ isShown) =>
  element.toggleAttribute("hidden", !isShown);

/** @type {Board} */
const data = JSON.parse(byId("data").textContent);
const units = data.unitsPerCell;
const viewport = new Viewport(/** @type {SVGSVGElement} */ (document.querySelector("svg#map")), {
  narrowest: NARROWEST_CELLS * units,
  onPoint: (point) => pointAt(cells.at(data, point)),
  onTap: (point) => tap(cells.at(data, point)),
});
let viewer = Number(all("[name=token]:checked")[0].value);
/** @type {Cell?} */
let cursor = null;

/** @param {Cell?} cell */
function pointAt(cell) {
  if (!cell) return;
  cursor = cell;
  byId("cursor").setAttribute("d", cells.outline(data, cell));
  show(byId("cursor"), true);
  byId("readout").textContent = cellWords(data, data.tokens[viewer], cell);
}

/** Picks the token on a cell. Where several share it, each tap picks the next. @param {Cell?} cell */
function tap(cell) {
  if (!cell) return;
  const here = [...data.tokens.keys()].filter((index) => cells.covers(data, data.tokens[index], cell));
  if (here.length) pickToken(here.find((index) => index > viewer) ?? here[0]);
  pointAt(cell);
}

/** @param {number} index */
function pickToken(index) {
  viewer = index;
  all("[name=token]")[index].checked = true;
  for (const element of all("[data-token]")) show(element, Number(element.dataset.token) === index);
  markPair("", "");
  pointAt(cursor);
}

/** @param {string} key */
function pickPair(key) {
  const [from, to] = key.split("-").map(Number);
  const pair = [data.tokens[from], data.tokens[to]];
  const summary = all(`.standing [value="${key}"] span`)[0].textContent;
  pickToken(from);
  markPair(key, `${pair[0].name} to ${pair[1].name}: ${summary}`);
  const [start, end] = pair.map(({ centre: [x, y] }) => ({ x, y }));
  viewport.frame(start, end, CELLS_ROUND_A_PAIR * units);
  byId("chart").scrollIntoView({ block: "nearest" });
}

/** @param {string} key @param {string} words */
function markPair(key, words) {
  for (const lines of all("[data-pair]")) show(lines, lines.dataset.pair === key);
  for (const button of all("button[value]")) button.classList.toggle("chosen", button.value === key);
  byId("answer").textContent = words;
}

/** @param {DOMStringMap} place In cells. */
function showPlace({ x, y }) {
  const place = { x: Number(x) * units, y: Number(y) * units };
  byId("beacon").setAttribute("cx", `${place.x}`);
  byId("beacon").setAttribute("cy", `${place.y}`);
  show(byId("beacon"), true);
  viewport.look(place, Math.max(data.columns, data.rows) / CELLS_ROUND_A_PLACE);
  pointAt(cells.at(data, place));
}

/** @param {number[]} step */
function stepCursor([across, down]) {
  const [column, row] = cursor ? [cursor.column, cursor.row] : data.tokens[viewer].cell;
  const middle = cells.centre(data, { column: column + across, row: row + down });
  pointAt(cells.at(data, middle));
  if (!viewport.holds(middle)) viewport.look(middle, viewport.zoom);
}

const zoomIn = () => viewport.zoomBy(ZOOM_STEP);
const zoomOut = () => viewport.zoomBy(1 / ZOOM_STEP);
const fit = () => viewport.fit();
/** @type {Record<string, () => void>} */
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
  if (!(target instanceof HTMLInputElement)) return;
  if (target.name === "token") pickToken(Number(target.value));
  if (target.name === "layer") {
    for (const group of all(`[data-layer="${target.value}"]`)) group.classList.toggle("off", !target.checked);
  }
});

document.addEventListener("click", ({ target }) => {
  const clicked = target instanceof Element && target.closest("button[value], [data-x]");
  if (clicked instanceof HTMLButtonElement) pickPair(clicked.value);
  if (clicked instanceof HTMLAnchorElement) showPlace(clicked.dataset);
});

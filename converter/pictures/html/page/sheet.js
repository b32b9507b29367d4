/** @import {Board, Cell, Point, Runs, Token} from "./cells.js" */
import { ARROWS, cells, cellWords, landingsOn, valueAt } from "./cells.js";
import { clamp, Viewport, ZOOM_STEP } from "./viewport.js";

const NARROWEST_CELLS = 6;
const CELLS_ROUND_A_PLACE = 14;
const CELLS_ROUND_A_PAIR = 24;
const GAPS_ACROSS = 30;
const CELLS_ROUND_A_GAP = { least: 0.05, most: 4 };
const MOST_FOUND = 20;
const UNBRIEFED = "This page has paths only for the nearest enemies; the workbench has them for any pair.";

/** @type {(selector: string) => HTMLInputElement[]} An input has every property that is used here. */
const all = (selector) => Array.from(document.querySelectorAll(selector));
const byId = (/** @type {string} */ id) => all(`#${id}`)[0];
const show = (/** @type {Element} */ element, /** @type {boolean} */ isShown) =>
  element.toggleAttribute("hidden", !isShown);

/** @param {string} base64 Of deflated JSON. */
function unpacked(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length).map((_, index) => letters.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/**
 * @typedef {Record<string, string>} Slots Markup, with names escaped, by the slot that it goes in.
 * @typedef {{slots: Slots, floors: {exposure: Runs, most: number, ambush: number[], chokepoints: number[]}[]}} Survey
 * @typedef {{name: string, cell: number[], centre: number[], floor: string, on: Record<number, Token>}} Member
 * @typedef {{lines: string[], areas: {title: string, words: string}[]}} Briefing
 */

/**
 * @type {{floors: (Board & {name: string})[], tokens: Member[], fragments: Slots[], surveys: Record<string, Survey>,
 *   briefings: Record<string, Briefing>}}
 */
const data = await unpacked(byId("data").textContent);
const boards = data.floors.map((floor, number) => ({
  ...floor,
  tokens: data.tokens.filter((member) => member.floor === floor.name).map((member) => member.on[number]),
}));
const units = boards[0].unitsPerCell;
const tabs = all("[role=tab]");
let tab = Number(all("g[data-tab]:not([hidden])")[0].dataset.tab); // the number of the floor on view
let viewer = Number(all("[name=token]:checked")[0]?.value ?? 0); // a players' sheet may have only foes
let surveyed = all("[name=survey]:checked")[0]?.value ?? ""; // the side whose survey is in place of the viewer's view
let shownPair = "";
let isTouched = false;
/** @type {Cell?} */
let cursor = null;
/** @type {HTMLElement?} What was pressed to come to the map. */
let cameFrom = null;

const cellAt = (/** @type {Point} */ point) => cells.at(boards[tab], point);

const hooks = {
  narrowest: NARROWEST_CELLS * units,
  onPoint: (/** @type {Point} */ point) => pointAt(cellAt(point)),
  onTap: (/** @type {Point} */ point) => tap(cellAt(point), isTouched),
  // Drawing back from a gap ends its close-up.
  onLook: () => viewport.viewSide >= NARROWEST_CELLS * units && markGap(""),
};
const viewport = new Viewport(/** @type {SVGSVGElement} */ (document.querySelector("svg#map")), hooks);

const radioOf = (/** @type {number} */ index) => all(`[name=token][value="${index}"]`)[0];
const summaryOf = (/** @type {string} */ key) => all(`.standing [value="${key}"] span`)[0]?.textContent;
const centreOf = (/** @type {number} */ index) => ({
  x: data.tokens[index].centre[0],
  y: data.tokens[index].centre[1],
});
/** -1 for a floor that a crop has left out. */
const tabOf = (/** @type {string} */ floor) => boards.findIndex(({ name }) => name === floor);
const homeOf = (/** @type {number} */ index) => tabOf(data.tokens[index].floor);
const tokensOn = (/** @type {Cell} */ cell) =>
  [...data.tokens.keys()].filter(
    (index) => homeOf(index) === tab && cells.covers(boards[tab], data.tokens[index].on[tab], cell),
  );
const waysFrom = (/** @type {Cell} */ cell) =>
  landingsOn(boards[tab], cell).flatMap(({ leadsTo }) => leadsTo.filter(({ floor }) => tabOf(floor) >= 0));

/** Keeps the zoom and the chosen pair, so that a path can be followed. @param {number} number */
function showFloor(number) {
  if (boards[number] && number !== tab) {
    tab = number;
    show(byId("beacon"), false);
  }
  for (const part of all("[data-tab]")) show(part, Number(part.dataset.tab) === tab);
  for (const [place, button] of tabs.entries()) {
    button.ariaSelected = `${place === tab}`;
    button.tabIndex = place === tab ? 0 : -1;
  }
  if (tabs.length) byId("away").textContent = surveyed || homeOf(viewer) === tab ? "" : awayWords();
  pointAt(cursor);
}

function awayWords() {
  const { name, floor, on } = data.tokens[viewer];
  const isCutOff = on[homeOf(viewer)]?.sight && !on[tab];
  return `${name} is on ${floor}${isCutOff ? ", and neither sees this floor nor reaches it in one move" : ""}.`;
}

/** Of several ends, as in a lift, it takes the next one up, and from the top the lowest. @param {Cell} cell */
function takeStairs(cell) {
  const ways = waysFrom(cell).sort((one, other) => tabOf(one.floor) - tabOf(other.floor));
  const { floor, at } = ways.find((way) => tabOf(way.floor) > tab) ?? ways[0];
  const place = { x: at[0], y: at[1] };
  showFloor(tabOf(floor));
  if (!viewport.holds(place)) viewport.look(place, viewport.zoom);
  markPlace(place);
}

/** @param {Cell?} cell */
function pointAt(cell) {
  if (!cell) return;
  cursor = cell;
  byId("cursor").setAttribute("d", cells.outline(boards[tab], cell));
  show(byId("cursor"), true);
  byId("map").classList.toggle("on-stairs", waysFrom(cell).length > 0);
  const summary = tokensOn(cell)
    .map((index) => summaryOf(`${viewer}-${index}`))
    .find(Boolean);
  const { name, on } = data.tokens[viewer];
  const words = surveyed ? surveyWords(cell) : cellWords(boards[tab], on[tab] ?? { name }, cell, summary);
  byId("readout").textContent = words;
}

/** @param {Cell} cell */
function surveyWords(cell) {
  const { exposure, most, ambush, chokepoints } = data.surveys[surveyed].floors[tab];
  const board = boards[tab];
  const index = cell.row * board.columns + cell.column;
  const count = valueAt(exposure, index);
  const words = [
    `seen by ${count || "none"}${count === most ? " or more" : ""} of the ${surveyed} side`,
    ambush.includes(index) && "an ambush can wait here",
    chokepoints.includes(index) && "chokepoint",
  ];
  return [cellWords(board, null, cell), ...(valueAt(board.shown, index) ? words.filter(Boolean) : [])].join(" · ");
}

/**
 * Picks the token on a cell, or else takes its stairs. Where several share it, each tap picks the next.
 * A finger cannot hover, so its first tap on a token gives the answer for it.
 * @param {Cell?} cell @param {boolean} asksFirst
 */
function tap(cell, asksFirst) {
  if (!cell) return;
  const here = tokensOn(cell).filter(radioOf);
  const next = here.find((index) => index > viewer) ?? here[0];
  const key = `${viewer}-${next}`;
  const isPicked = !surveyed && here.length === 1 && next === viewer;
  if (waysFrom(cell).length && (isPicked || !here.length)) {
    takeStairs(cell);
    return;
  }
  if (asksFirst && key !== shownPair && summaryOf(key)) markPair(key, "Tap it again for its own view.");
  else if (here.length) pickToken(next);
  pointAt(cell);
}

function switchLayers() {
  for (const { value, checked } of all("[name=layer]")) {
    for (const group of all(`[data-layer="${value}"]`)) group.classList.toggle("off", !checked);
  }
}

/** Only one view is in the document at a time, so that a crowd does not slow the page. */
function showView() {
  const slots = surveyed ? data.surveys[surveyed].slots : data.fragments[viewer];
  for (const slot of all("[data-slot]")) slot.innerHTML = slots[slot.dataset.slot ?? ""] ?? "";
  for (const radio of all("[name=token], [name=survey]")) radio.checked = radio.value === (surveyed || `${viewer}`);
  byId("chart").classList.toggle("surveying", Boolean(surveyed));
  switchLayers();
}

/** @param {number} index @param {string} side Of a survey to show instead. */
function pickToken(index, side = "") {
  const isNew = index !== viewer || side !== surveyed;
  [viewer, surveyed] = [index, side];
  if (isNew) showView(); // or else a button of its own would lose the focus
  markPair("");
  showFloor(side ? tab : homeOf(index));
}

/** @param {string} key */
function pickPair(key) {
  const [from, to] = key.split("-").map(Number);
  pickToken(from);
  markPair(key);
  viewport.frame(centreOf(from), centreOf(to), CELLS_ROUND_A_PAIR * units);
}

/** @param {string} key Empty for no pair. */
function markPair(key, hint = "") {
  shownPair = key;
  for (const button of all("button[value]")) button.classList.toggle("chosen", button.value === key);
  show(byId("briefing"), Boolean(key));
  const titles = data.briefings[key]?.areas.map(({ title }) => title) ?? [];
  byId("areas").replaceChildren(...(titles.length ? ["Path and sight", ...titles] : []).map(areaButton));
  markArea(-1, hint);
}

/** @param {string} title @param {number} place The first is for no area. */
function areaButton(title, place) {
  const button = Object.assign(document.createElement("button"), { className: "chip", textContent: title });
  button.addEventListener("click", () => markArea(place - 1));
  return button;
}

/** Draws and words one of the shown pair's areas or, for -1, its path and sight. @param {number} number */
function markArea(number, hint = "") {
  const drawn = number < 0 ? shownPair : `${shownPair}/${number}`;
  for (const group of all("[data-pair]")) show(group, group.dataset.pair === drawn);
  for (const key of all("[data-pairs]")) show(key, Boolean(key.dataset.pairs?.split(" ").includes(drawn)));
  for (const [place, button] of all("#areas button").entries()) button.ariaPressed = `${place === number + 1}`;
  byId("chart").classList.toggle("with-area", number >= 0);
  const answering = tabs.filter((_, place) => all(`#floor-${place} [data-pair]:not([hidden])`).length);
  for (const button of tabs) button.classList.toggle("answering", answering.includes(button));
  if (answering.length && !answering.includes(tabs[tab])) showFloor(tabs.indexOf(answering[0]));
  const [answer, detail] = shownPair ? pairWords(shownPair, number) : ["", ""];
  byId("answer").textContent = answer;
  byId("detail").textContent = `${detail} ${hint}`.trim();
}

/** One sentence, and then the detail. @param {string} key @param {number} area */
function pairWords(key, area) {
  const [from, to] = key.split("-").map((index) => data.tokens[Number(index)].name);
  const briefing = data.briefings[key];
  if (!briefing) return [`${from} to ${to}: ${summaryOf(key)}.`, Object.keys(data.briefings).length ? UNBRIEFED : ""];
  if (area >= 0) return [briefing.areas[area].words, `This is ${from}'s best placing against ${to}.`];
  const [verdict, ...detail] = briefing.lines;
  return [verdict, `${from} to ${to}: ${detail.join(" ")}`];
}

/** @param {Point} place */
function markPlace(place) {
  byId("beacon").setAttribute("cx", `${place.x}`);
  byId("beacon").setAttribute("cy", `${place.y}`);
  show(byId("beacon"), true);
  pointAt(cellAt(place));
}

/** @param {Point} place */
function showPlace(place) {
  viewport.frame(place, place, CELLS_ROUND_A_PLACE * units);
  markPlace(place);
}

/** So close that the gap can be seen, with thin lines for the walls, whose strokes would hide it. @param {Point[]} ends */
function showGap([a, b]) {
  const { least, most } = CELLS_ROUND_A_GAP;
  const side = clamp(Math.hypot(a.x - b.x, a.y - b.y) * GAPS_ACROSS, least * units, most * units);
  markGap(`M${a.x} ${a.y}L${b.x} ${b.y}`);
  const middle = { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
  viewport.look(middle, viewport.wholeSide / side);
  pointAt(cellAt(middle));
}

/** @param {string} path Empty for no gap. */
function markGap(path) {
  hooks.narrowest = (path ? CELLS_ROUND_A_GAP.least : NARROWEST_CELLS) * units;
  byId("gap").setAttribute("d", path);
  byId("chart").classList.toggle("close-up", Boolean(path));
}

/** Brings the map into view. The keyboard's focus comes too, if it would be left out of sight. */
function comeToMap(/** @type {HTMLElement} */ pressed, /** @type {boolean} */ byKeyboard) {
  byId("chart").scrollIntoView({ block: "nearest" });
  const { top, bottom } = pressed.getBoundingClientRect();
  cameFrom = top < 0 || bottom > innerHeight ? pressed : null;
  show(byId("back"), Boolean(cameFrom));
  if (cameFrom && byKeyboard) byId("map").focus({ preventScroll: true });
}

function goBack() {
  cameFrom?.focus({ preventScroll: true });
  cameFrom?.scrollIntoView({ block: "center" });
  cameFrom = null;
  show(byId("back"), false);
}

const simplified = (/** @type {string} */ text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** The tokens whose names have these words, in their chips' order but for a whole name. @param {string} words */
function tokensNamed(words) {
  const names = data.tokens.map(({ name }) => simplified(name));
  const order = new Set([...all("[name=token]").map(({ value }) => Number(value)), ...names.keys()]);
  const found = [...order].filter((index) => names[index].includes(words));
  return found.sort((one, other) => Number(names[other] === words) - Number(names[one] === words));
}

/** Leaves only the tokens that fit the search box, as attackers and as targets. Returns them. */
function search() {
  const words = simplified(byId("search").value.trim());
  const found = tokensNamed(words);
  const isFound = (/** @type {string | undefined} */ index) => found.includes(Number(index));
  for (const chip of all("[data-member]")) show(chip, isFound(chip.dataset.member));
  show(byId("nobody"), !found.length);
  for (const row of all("[data-attacker]")) {
    const buttons = [...row.querySelectorAll("button")];
    for (const button of buttons) show(button, button.value.split("-").some(isFound));
    show(row, isFound(row.dataset.attacker) || buttons.some((button) => !button.hidden));
  }
  if (byId("attacks")) showExchanges(words ? found : null);
  return found;
}

/** Puts these tokens' own tables in place of those of all pairs. @param {number[]?} found */
function showExchanges(found) {
  const listed = found?.slice(0, MOST_FOUND) ?? [];
  show(byId("unsearched"), !found);
  byId("found").innerHTML = listed.map((index) => data.fragments[index].exchanges).join("");
  byId("more-found").textContent =
    `The first ${MOST_FOUND} of ${found?.length} found. Type more of a name for the rest.`;
  show(byId("more-found"), (found?.length ?? 0) > MOST_FOUND);
}

/** @param {number} index */
function zoomTo(index) {
  if (radioOf(index)) pickToken(index);
  showFloor(homeOf(index));
  showPlace(centreOf(index));
}

/** @param {number[]} step */
function stepCursor([across, down]) {
  const [column, row] = cursor ? [cursor.column, cursor.row] : data.tokens[viewer].cell;
  const middle = cells.centre(boards[tab], { column: column + across, row: row + down });
  pointAt(cellAt(middle));
  if (!viewport.holds(middle)) viewport.look(middle, viewport.zoom);
}

const zoomIn = () => viewport.zoomBy(ZOOM_STEP);
const zoomOut = () => viewport.zoomBy(1 / ZOOM_STEP);
const fit = () => {
  markGap("");
  show(byId("beacon"), false);
  viewport.fit();
};
/** @type {Record<string, () => void>} */
const KEYS = { "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: fit, Enter: () => tap(cursor, false), Escape: goBack };
if (tabs.length) Object.assign(KEYS, { PageUp: () => showFloor(tab + 1), PageDown: () => showFloor(tab - 1) });

for (const [place, button] of tabs.entries()) {
  button.addEventListener("click", () => showFloor(place));
  button.addEventListener("keydown", (event) => {
    const next = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined || event.altKey) return;
    event.preventDefault();
    showFloor((next + tabs.length) % tabs.length);
    tabs[tab].focus();
  });
}

byId("zoom-in").addEventListener("click", zoomIn);
byId("zoom-out").addEventListener("click", zoomOut);
byId("zoom-fit").addEventListener("click", fit);
byId("back").addEventListener("click", goBack);

byId("map").addEventListener("pointerdown", (event) => {
  isTouched = event.pointerType === "touch";
});

byId("map").addEventListener("keydown", (event) => {
  const action = event.key in ARROWS ? () => stepCursor(ARROWS[event.key]) : KEYS[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

byId("search")?.addEventListener("input", search);
byId("search")?.addEventListener("keydown", ({ key }) => {
  const [first] = key === "Enter" ? search() : [];
  if (first === undefined) return;
  zoomTo(first);
  comeToMap(byId("search"), true);
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  if (target.name === "token") pickToken(Number(target.value));
  if (target.name === "survey") pickToken(viewer, target.value);
  if (target.name === "layer") switchLayers();
});

document.addEventListener("click", ({ target, detail }) => {
  const pressed =
    target instanceof Element && target.closest("button[value], [data-place], [data-zoom], [data-survey]");
  if (!(pressed instanceof HTMLButtonElement)) return;
  const { place, on = 0, zoom, survey } = pressed.dataset;
  const [x, y, ...far] = (place ?? "").split(" ").map((number) => Number(number) * units);
  markGap("");
  if (place) showFloor(Number(on));
  if (zoom) zoomTo(Number(zoom));
  else if (survey) {
    pickToken(viewer, survey);
    fit();
  } else if (!place) pickPair(pressed.value);
  else if (far.length)
    showGap([
      { x, y },
      { x: far[0], y: far[1] },
    ]);
  else showPlace({ x, y });
  comeToMap(pressed, detail === 0);
});

// The controls may have been used while the data was unpacked.
showView();
showFloor(surveyed ? tab : homeOf(viewer));
if (byId("search")?.value) search();
document.body.dataset.ready = "";

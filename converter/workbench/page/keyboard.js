/** Keys. On the map they steer a cursor that stands in for the mouse, so every tool works without one. */

import { ARROWS, cells } from "../../pictures/html/page/cells.js";
import { ZOOM_STEP } from "../../pictures/html/page/viewport.js";
import { byId } from "./dom.js";
import { climb } from "./floors.js";
import { centreOf, UNITS, viewport } from "./map.js";
import { cellNear } from "./snapping.js";
import { aimAt, change, choose, chosenTokens, state, update } from "./state.js";
import { removeArea } from "./tools/area.js";
import { takeUp, tool, tools } from "./tools/index.js";
import { raiseChosen, turnChosen } from "./tools/select.js";

const [DOUBLE_TAP_MS, DOUBLE_TAP_PX] = [350, 12];

export const cursor = { isShown: false };

export const KEY_WORDS = [
  ["1 to 9", "Tools"],
  ["Arrows", "Move the cursor; with Shift, finely"],
  ["Enter", "Click"],
  ["Space", "Pick up, and put down"],
  ["Q, E", "Turn"],
  ["L", "Put out the chosen light, or light it"],
  ["Page Up, Down", "Raise, lower"],
  ["U, D", "Go up or down a floor"],
  ["Delete", "Remove what the tool holds"],
  ["+, −, 0", "Zoom"],
  ["/", "Find a token"],
  ["Esc", "Finish, or let go"],
  ["Alt", "Hold off snapping"],
  ["Right drag", "Pan with any tool"],
];

const pointer = () => state.pointer ?? (chosenTokens().length ? centreOf(chosenTokens()[0]) : viewport.middle);

/** From cell to cell, or for walls from corner to corner. @param {number[]} step */
function steer([across, down]) {
  const [from, cell] = [pointer(), cellNear(pointer())];
  const isFine = state.keys.shift || ["walls", "grid", "review"].includes(state.tool) || !cell;
  const length = UNITS / (state.keys.shift ? 10 : 2);
  const along = (/** @type {number} */ value, /** @type {number} */ sign) =>
    (Math.round(value / length) + sign) * length;
  const next = cell && cells.centre(state.view.board, { column: cell.column + across, row: cell.row + down });
  const to =
    isFine || !next
      ? { x: along(from.x, across), y: along(from.y, down) }
      : cells.at(state.view.board, next)
        ? next
        : from;
  cursor.isShown = true;
  if (!viewport.holds(to)) viewport.look(to, viewport.zoom);
  if (viewport.drag) viewport.drag.move(to);
  else viewport.hooks.onPoint(to);
}

function pickUpOrPutDown() {
  const { drag } = viewport;
  viewport.drag = drag ? null : (viewport.hooks.onPress?.(pointer()) ?? null);
  cursor.isShown = true;
  drag?.end(pointer());
  update({ pointer: pointer() });
}

function backOut() {
  if (viewport.dropDrag() || tool().finish?.()) update();
  else if (state.target) aimAt(null);
  else if (state.placing) removeArea();
  else if (state.tool !== "select") takeUp("select");
  else choose([]);
}

const turn = (/** @type {number} */ sign) => (tool().turn ? tool().turn?.(sign) : turnChosen(45 * sign));

function find() {
  update({ tab: "tokens", showsPanel: true });
  requestAnimationFrame(() => byId("find")?.focus());
}

/** @type {Record<string, () => unknown>} */
const ON_THE_MAP = {
  Enter: () => (viewport.drag ? pickUpOrPutDown() : viewport.hooks.onTap(pointer())),
  " ": pickUpOrPutDown,
  PageUp: () => raiseChosen(1),
  PageDown: () => raiseChosen(-1),
  ...Object.fromEntries(Object.entries(ARROWS).map(([key, step]) => [key, () => steer(step)])),
};

/** @type {Record<string, () => unknown>} */
const ANYWHERE = {
  Escape: backOut,
  Delete: () => tool().remove?.(),
  q: () => turn(-1),
  e: () => turn(1),
  u: () => climb(1),
  d: () => climb(-1),
  l: () => tool().flip?.(),
  "+": () => viewport.zoomBy(ZOOM_STEP),
  "=": () => viewport.zoomBy(ZOOM_STEP),
  "-": () => viewport.zoomBy(1 / ZOOM_STEP),
  0: () => viewport.fit(),
  "/": find,
};

/** @param {"undo" | "redo"} way */
export function goBackOrOn(way) {
  const takeBack = way === "undo" ? tool().takeBack : undefined;
  if (!takeBack) tool().finish?.();
  if (!takeBack?.()) change(way);
}

/** @param {KeyboardEvent} event */
function actionFor({ key, target, ctrlKey, metaKey, shiftKey, altKey }) {
  if (target instanceof Element && target.matches("input:not([type=checkbox])")) return null;
  if (ctrlKey || metaKey)
    return /^[zy]$/i.test(key) ? () => goBackOrOn(shiftKey || /y/i.test(key) ? "redo" : "undo") : null;
  if (altKey || target instanceof HTMLSelectElement) return null;
  const name = /^[1-9]$/.test(key) && Object.keys(tools())[Number(key) - 1];
  return name
    ? () => takeUp(name)
    : (target === viewport.svg && ON_THE_MAP[key]) || ANYWHERE[key.length > 1 ? key : key.toLowerCase()];
}

/** @type {PointerEvent?} */
let lastTouch = null;

/** Pointer events do not count clicks. A mouse's own event does, but a finger's comes too late. @param {UIEvent} event */
function noteClicks(event) {
  if (event.type === "mousedown" || event.type === "keydown") state.isSecondClick = event.detail > 1;
  if (!(event instanceof PointerEvent && event.type === "pointerdown")) return;
  const last = event.pointerType === "touch" ? lastTouch : null;
  const isSoon = last && event.timeStamp - last.timeStamp < DOUBLE_TAP_MS;
  state.isSecondClick = Boolean(isSoon && Math.hypot(event.x - last.x, event.y - last.y) < DOUBLE_TAP_PX);
  lastTouch = event;
}

export function listenToKeys() {
  const noteKeys = (/** @type {MouseEvent | KeyboardEvent} */ event) => {
    state.keys = { alt: event.altKey, shift: event.shiftKey };
    noteClicks(event);
    if (!(event instanceof KeyboardEvent)) cursor.isShown = false;
    else if (event.key === "Alt") event.preventDefault(); // or Windows moves the focus to the browser's menu
    if (event instanceof KeyboardEvent) update();
  };
  for (const kind of /** @type {const} */ ([
    "keydown",
    "keyup",
    "pointerdown",
    "mousedown",
    "pointermove",
    "pointerup",
  ]))
    addEventListener(kind, noteKeys, true);
  addEventListener("keydown", (event) => {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

/** The walls that were found in the art, until the GM accepts them or rubs them out. */

/** @import {Child, Drag, Point, Suggestions, Tool, Wall} from "../types.js" */
import { button, iconButton, oneOf } from "../controls.js";
import { byId, draw, h } from "../dom.js";
import { along, endsOf, px, through } from "../map.js";
import { wallsNear } from "../snapping.js";
import { ask, change, state, suggested, update } from "../state.js";

const ASK_EVERY_MS = 300;
const MODES = { accept: "Accept some", reject: "Rub out some" };
const KINDS = { wall: "Walls", door: "Doors", window: "Windows" };

let mode = "reject";
/** @type {Set<Set<Wall>>} Strokes to show until the server has them. */
const wet = new Set();
let isAsking = false;

/** The server traces only for as long as it is asked how far it is. */
export async function followTracing() {
  const { view } = state;
  if (isAsking || !view.suggestions?.progress || state.trouble) return;
  isAsking = true;
  const reply = await ask("suggestions").catch(() => null);
  if (reply?.revision === view.revision) view.suggestions = reply.suggestions;
  update();
  setTimeout(() => {
    isAsking = false;
    update();
  }, ASK_EVERY_MS);
}

/** @param {Wall[]} stretches */
export const rubOut = (stretches) => change("reject_walls", { stretches });

/** @param {Point} point */
export const stretchAt = (point) => wallsNear(point, undefined, suggested()).slice(0, 1);

/** @param {Point} start @returns {Drag} */
function brushing(start) {
  /** @type {Set<Wall>} */
  const stroke = new Set();
  let last = start;
  const move = (/** @type {Point} */ point) => {
    for (const stretch of along(last, point, px(4)).flatMap(stretchAt)) stroke.add(stretch);
    last = point;
    wet.add(stroke);
  };
  const cancel = () => wet.delete(stroke);
  const end = (/** @type {Point} */ point) => {
    move(point);
    if (stroke.size) change(`${mode}_walls`, { stretches: [...stroke] }).then(cancel);
    else cancel();
  };
  return { move, end, cancel };
}

/** Stretches that follow each other are one line, so that its dashes run on. @param {Wall[]} stretches */
const pathOf = (stretches) =>
  stretches
    .map((one, index) => through(endsOf(one)).replace("M", `${one[0]}` === `${stretches[index - 1]?.[1]}` ? "L" : "M"))
    .join("");

/** @param {string} kind @param {string} d */
const dashes = (kind, d) => h("g", { class: `suggested ${kind}` }, h("path", { class: "casing", d }), h("path", { d }));

/** @type {Wall[]?} */
let painted = null;

export function paintSuggestions() {
  if (painted === suggested()) return;
  painted = suggested();
  const ofKind = (/** @type {string} */ kind) => suggested().filter((stretch) => stretch[2] === kind);
  draw(byId("suggested"), ...Object.keys(KINDS).map((kind) => dashes(kind, pathOf(ofKind(kind)))));
}

export const findButton = () =>
  state.view.canTrace &&
  button("Find walls", () => change("find_walls"), { disabled: !!state.view.suggestions?.progress });

const acceptAll = () => button("Accept all", () => change("accept_walls"), { class: "main" });
const discard = () => change("reject_walls");

/** For the Export panel. */
export const exportWarning = () =>
  (suggested().length > 0 || state.view.suggestions?.progress) &&
  h(
    "div",
    { class: "held" },
    h("p", {}, "Suggested walls are in no export until you accept them."),
    suggested().length > 0 && acceptAll(),
  );

/** It is up under every tool. @param {(name: string) => void} takeUp */
export function suggestionsCard(takeUp) {
  const { suggestions } = state.view;
  const content = suggestions && !state.players && cardContent(suggestions, takeUp);
  return content && h("section", { class: "float suggestions", "aria-label": "Suggested walls" }, ...content);
}

/** @param {Suggestions} suggestions @param {(name: string) => void} takeUp @returns {Child[]} */
function cardContent({ progress, words, stretches }, takeUp) {
  const said = h("p", { role: "status" }, words);
  if (progress) {
    const [done, total] = progress;
    const bar = h("progress", { "aria-label": "Finding walls", key: total, ...(total && { max: total, value: done }) });
    return [said, bar, button("Stop", discard)];
  }
  if (!stretches.length) return [said, findButton(), iconButton("close", "Dismiss", discard)];
  const setMode = (/** @type {string} */ key) => {
    mode = key;
    takeUp("review");
  };
  const key = Object.entries(KINDS)
    .filter(([kind]) => stretches.some((stretch) => stretch[2] === kind))
    .map(([kind, label]) => h("li", {}, h("svg", { viewBox: "0 0 38 14" }, dashes(kind, "M5 7H33")), label));
  return [
    h("div", {}, said, h("ul", { class: "swatches" }, key)),
    h(
      "div",
      { class: "chips" },
      acceptAll(),
      oneOf("Review", MODES, state.tool === "review" && mode, setMode),
      button("Discard them", discard),
    ),
  ];
}

/** @type {Tool} */
export const review = {
  label: "Review",
  hint: () =>
    `Click a stretch of the dashed lines, or drag along them, to ${mode === "accept" ? "accept it" : "rub it out"}.`,
  tap: (point) => state.isSecondClick || brushing(point).end(point),
  press: brushing,
  remove() {
    const pointed = state.pointer ? stretchAt(state.pointer) : [];
    if (pointed.length) rubOut(pointed);
  },
  marks() {
    const lit = wet.size ? [...wet].flatMap((stroke) => [...stroke]) : state.pointer ? stretchAt(state.pointer) : [];
    return [h("path", { class: mode === "accept" ? "lit" : "lit doomed", d: pathOf(lit) })];
  },
};

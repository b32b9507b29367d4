/** Placing and changing lights, and the light that is everywhere. Radii are in feet. */

/** @import {Sketch} from "../dom.js" */
/** @import {Drag, Glow, Light, Point, Tool} from "../types.js" */
import { cells } from "../../../pictures/html/page/cells.js";
import { clamp } from "../../../pictures/html/page/viewport.js";
import { button, field, heading, menu, oneOf, stepper, titled } from "../controls.js";
import { h } from "../dom.js";
import { apart, fromCells, px, sun, toCells, tokensAt, UNITS } from "../map.js";
import { areParted, snapSwitch, standingPlace } from "../snapping.js";
import { change, state, update } from "../state.js";
import { carrying } from "./select.js";

/** @type {Record<string, Glow>} */
export const GLOWS = {
  candle: { bright: 5, dim: 10 },
  torch: { bright: 20, dim: 40 },
  lantern: { bright: 30, dim: 60 },
  darkness: { bright: 15, dim: 15, darkens: true },
};
export const GLOW_NAMES = Object.fromEntries(Object.keys(GLOWS).map((name) => [name, titled(name)]));
/** @type {Record<string, string>} */
const HOURS = { bright: "Day", dim: "Dusk", dark: "Night" };
const [SIGN_PX, SMALLEST_SIGN_PX, REACH_PX] = [12, 6, 12];
const TURN_STEP_DEGREES = 15;

let next = "torch";
/** The chosen light's index. */
let held = -1;

/** Its name among the usual kinds, if it is one. @param {Glow} glow */
export const glowName = ({ bright, dim, darkens }) =>
  Object.keys(GLOWS).find(
    (name) => `${[bright, dim, !darkens]}` === `${[GLOWS[name].bright, GLOWS[name].dim, !GLOWS[name].darkens]}`,
  );

/** Bright light never reaches past dim, so one radius may push the other. @param {Glow} glow @param {(radii: Glow) => unknown} set */
export function radiusFields({ bright, dim, darkens }, set) {
  /** @type {(label: string, feet: number, radii: (feet: number) => Glow) => Sketch} */
  const radius = (label, feet, radii) =>
    field(
      `${label} (ft)`,
      stepper(label, feet, (to) => set(radii(to ?? 0)), { step: 5, min: 0 }),
    );
  if (darkens) return [radius("Dark to", dim, (to) => ({ bright: to, dim: to }))];
  return [
    radius("Bright to", bright, (to) => ({ bright: to, dim: Math.max(to, dim) })),
    radius("Dim to", dim, (to) => ({ bright: Math.min(to, bright), dim: to })),
  ];
}

const setAmbient = (/** @type {string} */ ambient) => change("set_ambient", { ambient });

export function ambientMenu() {
  const { own, chosen } = state.view.ambient;
  return menu("Day or night", { source: `${HOURS[own]} (map's own)`, ...HOURS }, chosen, setAmbient);
}

/** For wherever a light is being given that would show nothing. */
export const daylightNote = () =>
  state.view.ambient.isDay &&
  h(
    "div",
    { class: "row daylight" },
    h("small", {}, "It is day, so lights show nothing."),
    button("Make it night", () => setAmbient("dark")),
  );

/** It never snaps across a wall. @param {Point} point */
function placeFor(point) {
  const snapped = standingPlace(point, [1, 1]);
  return areParted(point, snapped) ? { x: Math.round(point.x), y: Math.round(point.y) } : snapped;
}

function hold(/** @type {number} */ index) {
  held = index;
  update();
}

/** @param {string} what @param {(light: Light) => object} [valuesOf] */
function changeHeld(what, valuesOf) {
  const [index, seen] = [held, state.view.lights];
  if (!seen[index]) return Promise.resolve();
  return change(what, () => {
    // As it is when the change's turn comes, unless its index may by then be another's.
    const light = (state.view.lights.length === seen.length ? state.view.lights : seen)[index];
    return { light: [index, light.at], values: valuesOf?.(light) };
  });
}

const switchHeld = () => changeHeld("change_light", ({ lit }) => ({ lit: !lit }));

function removeHeld() {
  changeHeld("remove_light");
  hold(-1);
}

/** The indices of those in reach, nearest first, or else of those in that cell, as the keyboard needs. @param {Point} point */
function lightsAt(point) {
  const cellOf = (/** @type {Point} */ at) => JSON.stringify(cells.at(state.view.board, at) ?? at);
  const all = state.view.lights.map(({ at }, index) => ({
    index,
    at: fromCells(at),
    away: apart(fromCells(at), point),
  }));
  const near = all.filter(({ away }) => away < px(REACH_PX));
  const found = near.length ? near : all.filter(({ at, away }) => away < 1.5 * UNITS && cellOf(at) === cellOf(point));
  return found.sort((one, other) => one.away - other.away).map(({ index }) => index);
}

/** @param {number} index @returns {Drag} */
function moving(index) {
  let dragged = state.draggedLight;
  const move = (/** @type {Point} */ point) => {
    dragged = { index, at: toCells(placeFor(point)) };
    held = index;
    update({ draggedLight: dragged });
  };
  const cancel = () => state.draggedLight === dragged && update({ draggedLight: null });
  const end = (/** @type {Point} */ point) => {
    move(point);
    changeHeld("change_light", () => ({ at: dragged?.at })).then(cancel);
  };
  return { move, end, cancel };
}

/** @param {number} index */
const placeOf = (index) =>
  fromCells(state.draggedLight?.index === index ? state.draggedLight.at : state.view.lights[index].at);

/** Signs shrink with the map, so that hundreds do not hide it. */
const signRadius = () => clamp(UNITS * 0.4, px(SMALLEST_SIGN_PX), px(SIGN_PX));

/** @param {number} index */
function marked(index) {
  const [{ x, y }, { bright, dim }] = [placeOf(index), state.view.lights[index]];
  // As far as it would shine if there were no walls.
  const radii = [bright, dim].map((feet) => (feet / state.view.feetPerCell) * UNITS);
  return h(
    "g",
    {},
    radii.map((r) => h("circle", { class: "shine", cx: x, cy: y, r })),
    index === held && h("circle", { class: "halo", cx: x, cy: y, r: signRadius() + px(4) }),
  );
}

/** Only a map that is not all bright can change with a drag. */
export function shadeQuestion() {
  const { view, chosen, dragged, draggedLight: light } = state;
  if (!view.shade || !(dragged.size || light)) return null;
  const places = Object.fromEntries([...dragged].map(([id, to]) => [id, toCells(to)]));
  return { question: "shade", body: { chosen, places, light } };
}

/** At the top of the panel, whichever tab is open. */
export function lightForm() {
  const chosen = state.tool === "light" && state.view.lights[held];
  if (!chosen) return null;
  const name = titled(glowName(chosen) ?? (chosen.darkens ? "darkness" : "light"));
  return h(
    "section",
    { class: "held", "aria-label": "Chosen light", key: held },
    heading(`${name} at ${chosen.cell}`, "Let go of the light", () => hold(-1)),
    radiusFields(chosen, (radii) => changeHeld("change_light", () => radii)),
    h(
      "div",
      { class: "row" },
      button(chosen.lit ? "Put out" : "Light it", switchHeld, { disabled: !chosen.dim }),
      button("Remove", removeHeld, { class: "danger" }),
    ),
  );
}

/** @type {Tool} */
export const light = {
  label: "Light",
  hint: () => "Click to place it. Drag a light to move it, or click it to change it or put it out.",
  options: () => [
    oneOf("New light", GLOW_NAMES, next, (name) => {
      next = name;
      update();
    }),
    snapSwitch(),
    next !== "darkness" && daylightNote(),
  ],
  finish() {
    const wasHolding = Boolean(state.view.lights[held]);
    hold(-1);
    return wasHolding;
  },
  remove: removeHeld,
  flip: switchHeld,
  turn(way) {
    if (state.view.lights[held]?.angle)
      changeHeld("change_light", ({ facing }) => ({ facing: ((facing ?? 0) + way * TURN_STEP_DEGREES + 360) % 360 }));
  },
  tap(point) {
    if (state.isSecondClick) return;
    const there = lightsAt(point);
    if (there.length) {
      update({ showsPanel: true });
      return hold(there[(there.indexOf(held) + 1) % there.length]);
    }
    const at = toCells(placeFor(point));
    hold(-1);
    change("add_light", { at, look: GLOWS[next] }).then(() => hold(lightsAt(fromCells(at))[0] ?? -1));
  },
  press(point) {
    const [there, [token]] = [lightsAt(point), tokensAt(point)];
    if (there.length) return moving(there.includes(held) ? held : there[0]);
    return token ? carrying(token, point) : null;
  },
  marks() {
    const [{ lights }, { pointer }] = [state.view, state];
    const isDragging = state.draggedLight || state.dragged.size;
    const [pointed] = pointer && !isDragging ? lightsAt(pointer) : [];
    const fresh = pointer && !isDragging && pointed === undefined && placeFor(pointer);
    /** @type {(at: Point, glow: Glow, look: string) => Sketch} */
    const sign = (at, { darkens }, look) => sun(at, signRadius(), darkens ? `darkens ${look}` : look);
    return [
      h("g", {}, [...new Set([held, pointed])].filter((index) => lights[index]).map(marked)),
      h(
        "g",
        {},
        lights.map((one, index) => sign(placeOf(index), one, one.lit ? "" : "out")),
      ),
      fresh && sign(fresh, GLOWS[next], "fresh"),
    ];
  },
};

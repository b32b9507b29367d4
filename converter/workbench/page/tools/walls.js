/** @import {Drag, Point, Tool} from "../types.js" */
import { button, oneOf } from "../controls.js";
import { h } from "../dom.js";
import { apart, endsOf, grip, px, through, toCells } from "../map.js";
import { cornerAt, snapSwitch, wallPlace, wallsNear } from "../snapping.js";
import { change, state, update } from "../state.js";
import { findButton, rubOut, stretchAt } from "./review.js";

const KINDS = {
  wall: "Wall",
  door: "Door",
  "secret-door": "Secret door",
  window: "Window",
  cover: "Low cover",
  curtain: "Curtain",
};
const EDITS = { move: "Move", erase: "Erase" };
/** @type {Record<string, string>} */
const HINTS = {
  move: "Drag a corner, or a whole piece of wall.",
  erase: "Click a piece of wall, a door or a window to take it away.",
  door: "Click its two ends, or drag. Drawn along a wall, it makes its own opening.",
  wall: "Click from corner to corner, and click the last one again to finish.",
};

let mode = "wall";
/** @type {Point[]} The corners of the one that is being drawn. The next piece starts at the last. */
let line = [];
/** @type {Set<Point[][]>} Lines to show until the server has them. */
const pending = new Set();

const runsOn = () => !/door|window/.test(mode);

/** @param {Point} a @param {Point} b */
function drawPiece(a, b) {
  const lines = [[a, b]];
  pending.add(lines);
  change("draw_wall", { a: toCells(a), b: toCells(b), kind: mode }).then(() => pending.delete(lines));
}

/** @param {Point} start @returns {Drag} */
function drawing(start) {
  const from = wallPlace(start);
  return {
    move: () => {
      line = [from];
    },
    end: (point) => {
      drawPiece(from, wallPlace(point));
      line = [];
    },
    cancel: () => {},
  };
}

/** The walls that end at these corners follow them. @param {Point[]} corners @param {Point} start @returns {Drag} */
function moving(corners, start) {
  const walls = [...new Set(corners.flatMap((corner) => wallsNear(corner, 0.01)))].map(endsOf);
  /** @type {Point[][]} */
  const lines = [];
  const placesFor = (/** @type {Point} */ { x, y }) => {
    const to = wallPlace({ x: corners[0].x + x - start.x, y: corners[0].y + y - start.y }, corners);
    return corners.map((corner) => ({ x: corner.x + to.x - corners[0].x, y: corner.y + to.y - corners[0].y }));
  };
  const move = (/** @type {Point} */ point) => {
    const places = placesFor(point);
    const moved = (/** @type {Point} */ end) => places[corners.findIndex((corner) => apart(corner, end) < 0.01)] ?? end;
    lines.splice(0, Infinity, ...walls.map((ends) => ends.map(moved)));
    pending.add(lines);
  };
  const cancel = () => pending.delete(lines);
  const end = (/** @type {Point} */ point) => {
    const moves = placesFor(point).map((to, index) => [toCells(corners[index]), toCells(to)]);
    change("move_corners", { moves }).then(cancel);
  };
  return { move, end, cancel };
}

function finish() {
  const wasDrawing = line.length > 0;
  line = [];
  update();
  return wasDrawing;
}

/** A first corner is only on the page. Any other ends a piece, which the server undoes. */
function takeBack() {
  const wasFirst = line.length === 1;
  line.pop();
  update();
  return wasFirst;
}

/** A real wall, or else a suggested one. @param {Point?} point */
function eraseAt(point) {
  if (!point || mode !== "erase") return;
  const [[wall], stretches] = [wallsNear(point), stretchAt(point)];
  if (wall) change("erase_wall", { wall: wall.slice(0, 3) });
  else if (stretches.length) rubOut(stretches);
}

/** @param {string} key */
function setMode(key) {
  mode = key;
  finish();
}

/** @type {Tool} */
export const walls = {
  label: "Walls",
  hint: () => HINTS[mode] ?? HINTS[runsOn() ? "wall" : "door"],
  options: () => [
    oneOf("Draw", KINDS, mode, setMode),
    oneOf("Change", EDITS, mode, setMode),
    snapSwitch(),
    !state.view.suggestions && findButton(),
    button("Finish", finish, { class: "main", disabled: !line.length }),
  ],
  finish,
  takeBack,
  remove: () => eraseAt(state.pointer),
  tap(point) {
    const [at, last] = [wallPlace(point), line.at(-1)];
    if (state.isSecondClick) return finish();
    if (mode in EDITS) return eraseAt(point);
    if (!last) {
      line = [at];
    } else if (apart(last, at) < px(3)) {
      finish();
    } else {
      drawPiece(last, at);
      line = runsOn() && apart(line[0], at) > 0.01 ? [...line, at] : [];
    }
  },
  press(point) {
    if (mode in KINDS) return line.length ? null : drawing(point);
    const [corner, wall] = [cornerAt(point), wallsNear(point)[0]];
    return mode === "move" && wall ? moving(corner ? [corner] : endsOf(wall), point) : null;
  },
  marks() {
    const [{ pointer }, last] = [state, line.at(-1)];
    const at = pointer && (mode === "move" ? cornerAt(pointer) : mode in KINDS && wallPlace(pointer));
    const wall =
      pointer && !at && !pending.size && (wallsNear(pointer)[0] ?? (mode === "erase" && stretchAt(pointer)[0]));
    const lines = [...[...pending].flat(), ...(last && at ? [[last, at]] : [])];
    return [
      lines.length > 0 && h("path", { class: "stroke", d: lines.map(through).join("") }),
      wall && h("path", { class: mode === "erase" ? "lit doomed" : "lit", d: through(endsOf(wall)) }),
      [last, at].map((dot) => dot && grip(dot, 5)),
    ];
  },
};

/** @import {Point, Tool} from "../types.js" */
/** @import {Cell} from "../../../pictures/html/page/cells.js" */
import { cells } from "../../../pictures/html/page/cells.js";
import { field, oneOf, stepper } from "../controls.js";
import { h } from "../dom.js";
import { along, cellsPath, UNITS } from "../map.js";
import { cellNear, cellsBetween } from "../snapping.js";
import { change, state, update } from "../state.js";

const KINDS = {
  difficult: "Difficult",
  "greater-difficult": "Very difficult",
  impassable: "Impassable",
  obstacle: "Solid",
  cover: "Low cover",
  ground: "Raised",
  "open-air": "Open air",
  open: "Clear",
};
/** @type {Record<string, string>} */
const HINTS = {
  open: "Drag over cells to make them open and level again.",
  "open-air":
    "Drag over the cells that have no floor. Only a flier goes there, and the floors see each other through them.",
};
const SHAPES = { brush: "Brush", box: "Box" };

const brush = { kind: "difficult", shape: "brush", height: /** @type {number?} */ (null) };
/** @type {Set<Map<string, Cell>>} Strokes to show until the server has them. */
const wet = new Set();

const height = () => brush.height ?? state.view.board.cell.size;

function set(/** @type {Partial<typeof brush>} */ changes) {
  Object.assign(brush, changes);
  update();
}

/** @param {Point} from @param {Point} to */
function crossed(from, to) {
  const points = along(from, to, UNITS / 4);
  return points.map((point) => cells.at(state.view.board, point)).filter((cell) => cell !== null);
}

/** @param {Point} from @param {Point} to */
function within(from, to) {
  const [one, other] = [cellNear(from), cellNear(to)];
  return one && other ? cellsBetween(one, other) : [];
}

/** @param {Point} start */
function painting(start) {
  /** @type {Map<string, Cell>} */
  const stroke = new Map();
  let last = start;
  const move = (/** @type {Point} */ point) => {
    if (brush.shape === "box") stroke.clear();
    for (const cell of brush.shape === "box" ? within(start, point) : crossed(last, point))
      stroke.set(`${cell.column},${cell.row}`, cell);
    last = point;
    wet.add(stroke);
  };
  const cancel = () => wet.delete(stroke);
  const end = (/** @type {Point} */ point) => {
    move(point);
    const painted = [...stroke.values()].map(({ column, row }) => [column, row]);
    change("paint", { cells: painted, kind: brush.kind, elevation: height() }).then(cancel);
  };
  return { move, end, cancel };
}

/** @type {Tool} */
export const ground = {
  label: "Ground",
  hint: () => HINTS[brush.kind] ?? "Drag over the cells to paint.",
  options() {
    const { size, unit } = state.view.board.cell;
    return [
      oneOf("Kind of ground", KINDS, brush.kind, (kind) => set({ kind })),
      brush.kind === "ground" &&
        field(
          `To (${unit || "cells"})`,
          stepper("Ground's height", height(), (to) => set({ height: to }), { step: size }),
        ),
      oneOf("Shape", SHAPES, brush.shape, (shape) => set({ shape })),
    ];
  },
  tap: (point) => painting(point).end(point),
  press: painting,
  marks() {
    const under = state.pointer && cells.at(state.view.board, state.pointer);
    const shown = wet.size ? [...wet].flatMap((stroke) => [...stroke.values()]) : under ? [under] : [];
    return [h("path", { class: "patch", d: cellsPath(shown) })];
  },
};

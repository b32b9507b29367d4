/** Lining up a plain picture's grid. Lengths here are in the picture's pixels. */

/** @import {Drag, Point, Tool} from "../types.js" */
import { button, field, oneOf, stepper } from "../controls.js";
import { h } from "../dom.js";
import { boxPath, px, rectangle, through } from "../map.js";
import { change, state, update } from "../state.js";

/** @typedef {{cell: number, corner: Point}} Lines */

const MODES = { box: "Box", stretch: "Stretch", shift: "Shift" };
/** @type {Record<string, string>} */
const HINTS = {
  box: "Zoom in, and drag a box over a few of the picture's own cells, from corner to corner.",
  stretch: "If the lines drift far from the dot, drag a crossing there on to the picture's own.",
  shift: "Drag the grid across the picture.",
};
const SMALLEST_CELL_PX = 8;
const SUGGESTED_WITHIN = 0.03;

let [mode, cellsInBox] = ["box", 3];
/** @type {Point[]?} */
let box = null;
/** @type {Lines?} While they are being dragged or saved. */
let trial = null;

const sizePx = () => state.view.picture?.sizePx ?? [1, 1];
const pixelsPerUnit = () => sizePx()[0] / rectangle(state.view.extent).width;

/** @type {(point: Point) => Point} */
function toPicture(point) {
  const { x, y } = rectangle(state.view.extent);
  return { x: (point.x - x) * pixelsPerUnit(), y: (point.y - y) * pixelsPerUnit() };
}

/** @type {(point: Point) => Point} */
function toMap(point) {
  const { x, y } = rectangle(state.view.extent);
  return { x: x + point.x / pixelsPerUnit(), y: y + point.y / pixelsPerUnit() };
}

/** Their corner is the one that stays still in stretching: the box's, or else the first. @returns {Lines} */
function current() {
  const [cell, first] = [state.view.board.unitsPerCell * pixelsPerUnit(), toPicture({ x: 0, y: 0 })];
  const nearest = (/** @type {number} */ wanted, /** @type {number} */ line) =>
    line + Math.round((wanted - line) / cell) * cell;
  return trial ?? { cell, corner: box ? { x: nearest(box[0].x, first.x), y: nearest(box[0].y, first.y) } : first };
}

/** @param {Point[]} corners @returns {Lines} */
function fromBox([a, b]) {
  const [short, long] = [Math.abs(a.x - b.x), Math.abs(a.y - b.y)].sort((one, other) => one - other);
  const shortCells = Math.round((short / long) * cellsInBox);
  return { cell: (long + (shortCells ? short : 0)) / (cellsInBox + shortCells), corner: a };
}

/** @param {Lines} lines */
function keep(lines) {
  trial = lines.cell >= SMALLEST_CELL_PX ? lines : null;
  if (!trial) return update();
  return change("line_up_picture", { cell_px: lines.cell, corner_px: [lines.corner.x, lines.corner.y] }).then(() => {
    if (trial === lines) trial = null;
  });
}

/** @param {Point} point @returns {Drag} */
function press(point) {
  const [start, { cell, corner }, boxBefore] = [toPicture(point), current(), box];
  const [across, down] = [Math.round((start.x - corner.x) / cell), Math.round((start.y - corner.y) / cell)];
  const linesFor = (/** @type {Point} */ pointer) => {
    const { x, y } = toPicture(pointer);
    if (mode === "box") {
      box = [start, { x, y }];
      return fromBox(box);
    }
    if (mode === "shift" || !(across || down))
      return { cell, corner: { x: corner.x + x - start.x, y: corner.y + y - start.y } };
    return { cell: ((x - corner.x) * across + (y - corner.y) * down) / (across ** 2 + down ** 2), corner };
  };
  return {
    move: (pointer) => {
      trial = linesFor(pointer);
    },
    end: (pointer) => keep(linesFor(pointer)),
    cancel: () => {
      [trial, box] = [null, boxBefore];
    },
  };
}

/** Most maps are a whole number of cells each way. If the grid is nearly that, it is offered, and never assumed. */
function edgeToEdge() {
  const [[width, height], { cell, corner }] = [sizePx(), current()];
  const nearest = Math.round(width / cell);
  const counts = [0, 1, -1, 2, -2]
    .map((step) => nearest + step)
    .filter((columns) => Math.abs(width / columns / cell - 1) < SUGGESTED_WITHIN);
  const columns = counts.find((count) => Math.abs((((height * count) / width + 0.5) % 1) - 0.5) < 0.05);
  if (!columns || state.view.picture?.needsGrid) return null;
  const exact = width / columns;
  const offset = (/** @type {number} */ at) => Math.abs(at / exact - Math.round(at / exact));
  const miss = Math.max(offset(corner.x), offset(corner.y));
  if (miss > 0.15 || (miss < 1e-3 && Math.abs(exact - cell) < 1e-3)) return null;
  return button(`Fit ${columns} by ${Math.round(height / exact)} to the edges`, () =>
    keep({ cell: exact, corner: { x: 0, y: 0 } }),
  );
}

function setCellsInBox(/** @type {number?} */ count) {
  cellsInBox = Math.round(count ?? cellsInBox);
  if (box) keep(fromBox(box));
  update();
}

function setMode(/** @type {string} */ key) {
  mode = key;
  update();
}

/** @type {Tool} */
export const grid = {
  label: "Grid",
  hint: () =>
    HINTS[mode] + (state.ground.walls.length || state.view.tokens.length ? " Walls and tokens keep their cells." : ""),
  options() {
    const isLinedUp = !state.view.picture?.needsGrid;
    const columns = isLinedUp ? Number((sizePx()[0] / current().cell).toFixed(2)) : null;
    const setColumns = (/** @type {number?} */ count) =>
      count && keep({ cell: sizePx()[0] / Math.round(count), corner: { x: 0, y: 0 } });
    return [
      isLinedUp && oneOf("How to line it up", MODES, mode, setMode),
      mode === "box" &&
        field("Cells along the box", stepper("Cells along the box", cellsInBox, setCellsInBox, { min: 1, max: 200 })),
      field(
        "Or across the picture",
        stepper("Cells across the picture", columns, setColumns, { min: 2, max: 500, usual: 30 }),
      ),
      edgeToEdge(),
      button("Done", () => update({ tool: "select" }), { class: "main", disabled: !isLinedUp }),
    ];
  },
  press,
  marks() {
    const [[width, height], { cell, corner }] = [sizePx(), current()];
    if ((state.view.picture?.needsGrid && !trial) || cell < SMALLEST_CELL_PX) return [];
    const places = (/** @type {number} */ at, /** @type {number} */ length) =>
      Array.from(
        { length: Math.ceil(length / cell) + 1 },
        (_, index) => (((at % cell) + cell) % cell) + index * cell,
      ).filter((one) => one <= length + 0.5);
    const lines = [
      ...places(corner.x, width).map((x) => [
        { x, y: 0 },
        { x, y: height },
      ]),
      ...places(corner.y, height).map((y) => [
        { x: 0, y },
        { x: width, y },
      ]),
    ];
    return [
      h("path", { class: "trial", d: lines.map((line) => through(line.map(toMap))).join("") }),
      mode === "box" && box && h("path", { class: "patch", d: boxPath(box.map(toMap)) }),
      mode === "stretch" && h("circle", { class: "grip", cx: toMap(corner).x, cy: toMap(corner).y, r: px(6) }),
    ];
  },
};

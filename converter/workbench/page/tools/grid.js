/** Lining up a plain picture's grid. Lengths here are in the picture's pixels. */

/** @import {Drag, Picture, Point, Tool} from "../types.js" */
import { button, field, menu, oneOf, stepper } from "../controls.js";
import { h } from "../dom.js";
import { isJoined } from "../floors.js";
import { apart, boxPath, grip, px, rectangle, through } from "../map.js";
import { tell } from "../notices.js";
import { change, state, update } from "../state.js";

/** @typedef {{cell: number, corner: Point, shape: string}} Lines On hexes, `corner` is the centre of one. */

const MODES = { shift: "Shift", stretch: "Stretch", box: "Start again" };
export const SHAPES = { square: "Squares", "hex-rows": "Hexes in rows", "hex-columns": "Hexes in columns" };
/** @type {Record<string, string>} */
const HINTS = {
  box: "Zoom in, and drag a box over a few of the picture's own cells, from corner to corner.",
  hexes: "Zoom in, and drag from the centre of a hex to the centre of one a few along in a straight line.",
  stretch: "If the lines drift far from the dot, drag a crossing there on to the picture's own.",
  shift: "Drag the grid across the picture.",
};
const SMALLEST_CELL_PX = 8;
const SUGGESTED_WITHIN = 0.03;

let [chosenMode, firstShape, cellsInBox] = ["shift", "square", 3];
/** @type {Point[]?} Only its first corner is kept once the grid has been stretched. */
let box = null;
/** @type {Lines?} While they are being dragged or saved. */
let trial = null;

const picture = () => /** @type {Picture} */ (state.view.picture);
const hasLines = () => !picture().needsGrid || Boolean(picture().guess);
const mode = () => (hasLines() ? chosenMode : "box");
const sizePx = () => picture().sizePx;
const pixelsPerUnit = () => sizePx()[0] / rectangle(picture().box).width;

/** @type {(point: Point) => Point} */
function toPicture(point) {
  const { x, y } = rectangle(picture().box);
  return { x: (point.x - x) * pixelsPerUnit(), y: (point.y - y) * pixelsPerUnit() };
}

/** @type {(point: Point) => Point} */
function toMap(point) {
  const { x, y } = rectangle(picture().box);
  return { x: x + point.x / pixelsPerUnit(), y: y + point.y / pixelsPerUnit() };
}

/** On squares their corner, which stays still in stretching, is the one nearest the box's. @returns {Lines} */
function current() {
  const { cellPx: cell, cornerPx, shape: ownShape } = picture().guess ?? picture();
  const [shape, [x, y]] = [hasLines() ? ownShape : firstShape, cornerPx];
  const nearest = (/** @type {number} */ wanted, /** @type {number} */ line) =>
    line + Math.round((wanted - line) / cell) * cell;
  const corner = box && shape === "square" ? { x: nearest(box[0].x, x), y: nearest(box[0].y, y) } : { x, y };
  return trial ?? { cell, corner, shape };
}

/** @param {Point[]} corners @returns {Lines} */
function fromBox([a, b]) {
  const { shape } = current();
  if (shape !== "square") return { cell: apart(a, b) / cellsInBox, corner: a, shape };
  const [short, long] = [Math.abs(a.x - b.x), Math.abs(a.y - b.y)].sort((one, other) => one - other);
  const shortCells = Math.round((short / long) * cellsInBox);
  return { cell: (long + (shortCells ? short : 0)) / (cellsInBox + shortCells), corner: a, shape };
}

/** @param {Lines} lines */
function keep(lines) {
  const { cell, corner, shape } = lines;
  trial = cell >= SMALLEST_CELL_PX ? lines : null;
  if (!trial) {
    tell(`Such cells would be only ${cell.toFixed(1)} px wide. Give fewer, or use a larger copy of the picture.`);
    return update();
  }
  chosenMode = chosenMode === "box" ? "shift" : chosenMode; // a further drag adjusts it
  return change("line_up_picture", { cell_px: cell, corner_px: [corner.x, corner.y], shape }).then(() => {
    if (trial === lines) trial = null;
  });
}

/** @param {string} shape */
export function setShape(shape) {
  [firstShape, box] = [shape, null];
  return hasLines() ? keep({ ...current(), shape }) : update();
}

/** @param {Point} point @returns {Drag} */
function press(point) {
  const [start, lines, how, boxBefore] = [toPicture(point), current(), mode(), box];
  const { cell, corner, shape } = lines;
  const inCells = (/** @type {number} */ length) => (shape === "square" ? Math.round(length / cell) : length / cell);
  const [across, down] = [inCells(start.x - corner.x), inCells(start.y - corner.y)];
  const linesFor = (/** @type {Point} */ pointer) => {
    const { x, y } = toPicture(pointer);
    if (how === "box") {
      box = [start, { x, y }];
      return fromBox(box);
    }
    if (how === "shift" || Math.hypot(across, down) < 1) {
      box = null;
      return { ...lines, corner: { x: corner.x + x - start.x, y: corner.y + y - start.y } };
    }
    box = box && [box[0]];
    return { ...lines, cell: ((x - corner.x) * across + (y - corner.y) * down) / (across ** 2 + down ** 2) };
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

/** One tile of the lines, which repeats. @param {Lines} lines */
function tile({ cell, corner, shape }) {
  const [side, at] = [cell / pixelsPerUnit(), toMap(corner)];
  const [half, edge] = [side / 2, side / Math.sqrt(3)];
  const hexes = `M0 ${edge}L${half} ${edge / 2}L${side} ${edge}M0 ${2 * edge}L${half} ${2.5 * edge}L${side} ${2 * edge}
    M${half} 0V${edge / 2}M${half} ${2.5 * edge}V${3 * edge}M0 ${edge}V${2 * edge}M${side} ${edge}V${2 * edge}`;
  const isSquare = shape === "square";
  const patternTransform = `translate(${at.x} ${at.y})${shape === "hex-columns" ? " matrix(0 1 1 0 0 0)" : ""}`;
  // A tile's rim would cut a line in half, so a square's lines cross in its middle.
  const [x, height] = isSquare ? [half, side] : [0, 3 * edge];
  return h(
    "pattern",
    { id: "trial", patternUnits: "userSpaceOnUse", x, y: x, width: side, height, patternTransform },
    h("path", {
      class: "trial",
      "stroke-width": px(1.4),
      d: isSquare ? `M${half} 0V${side}M0 ${half}H${side}` : hexes,
    }),
  );
}

/** Most maps are a whole number of cells each way. If the grid is nearly that, it is offered, and never assumed. */
function edgeToEdge() {
  const [[width, height], { cell, corner, shape }] = [sizePx(), current()];
  const nearest = Math.round(width / cell);
  const counts = [0, 1, -1, 2, -2]
    .map((step) => nearest + step)
    .filter((columns) => Math.abs(width / columns / cell - 1) < SUGGESTED_WITHIN);
  const columns = counts.find((count) => Math.abs((((height * count) / width + 0.5) % 1) - 0.5) < 0.05);
  if (!columns || !hasLines() || shape !== "square") return null;
  const exact = width / columns;
  const offset = (/** @type {number} */ at) => Math.abs(at / exact - Math.round(at / exact));
  const miss = Math.max(offset(corner.x), offset(corner.y));
  if (miss > 0.15 || (miss < 1e-3 && Math.abs(exact - cell) < 1e-3)) return null;
  return button(`Fit ${columns} by ${Math.round(height / exact)} to the edges`, () =>
    keep({ cell: exact, corner: { x: 0, y: 0 }, shape }),
  );
}

/** The first map's grid is offered for a joined picture of another size, and never assumed. */
function borrowed() {
  const {
    cellPx: cell,
    cornerPx: [x, y],
    needsGrid,
    shape,
  } = picture();
  const columns = sizePx()[0] / cell;
  const fits = shape !== "square" || Math.abs(columns - Math.round(columns)) < 0.01;
  const label = `Take ${Math.round(columns)} across, to match the other floors`;
  return needsGrid && isJoined() && fits && button(label, () => keep({ cell, corner: { x, y }, shape }));
}

function setCellsInBox(/** @type {number?} */ count) {
  cellsInBox = Math.round(count ?? cellsInBox);
  if (box?.[1]) keep(fromBox(box));
  update();
}

function finish() {
  [chosenMode, box] = ["shift", null];
  return false;
}

async function done() {
  if (picture().needsGrid) await keep(current());
  finish();
  update({ tool: "select" });
}

function setMode(/** @type {string} */ key) {
  chosenMode = key;
  update();
}

function whyItAsks() {
  if (!picture().needsGrid) return "";
  if (Math.min(...sizePx()) < 4 * SMALLEST_CELL_PX)
    return `This picture is only ${sizePx().join(" by ")} px, which is too small to find a grid or walls in. `;
  return picture().guess
    ? "This grid is only a guess. If it lies on the picture's own, click Done; otherwise correct it, or start again. "
    : "No grid was found in this picture. If it is a map, give its cells across, or line one up. ";
}

/** @type {Tool} */
export const grid = {
  label: "Grid",
  hint: () => whyItAsks() + HINTS[mode() === "box" && current().shape !== "square" ? "hexes" : mode()],
  options() {
    const [isLinedUp, lines] = [hasLines(), current()];
    const columns = isLinedUp ? Number((sizePx()[0] / lines.cell).toFixed(2)) : null;
    const setColumns = (/** @type {number?} */ count) =>
      count && keep({ ...lines, cell: sizePx()[0] / Math.round(count), corner: { x: 0, y: 0 } });
    return [
      menu("Shape of the cells", SHAPES, lines.shape, setShape),
      isLinedUp && oneOf("How to line it up", MODES, mode(), setMode),
      (mode() === "box" || box?.[1]) &&
        field("Cells along the box", stepper("Cells along the box", cellsInBox, setCellsInBox, { min: 1, max: 200 })),
      field(
        "Or across the picture",
        stepper("Cells across the picture", columns, setColumns, { min: 2, max: 500, usual: 30 }),
      ),
      edgeToEdge(),
      borrowed(),
      button("Done", done, { class: "main", disabled: !isLinedUp }),
    ];
  },
  press,
  finish,
  marks() {
    const lines = current();
    if ((!hasLines() && !trial) || lines.cell < SMALLEST_CELL_PX) return [];
    const [dot, corners] = [toMap(lines.corner), box?.[1] && box.map(toMap)];
    return [
      tile(lines),
      h("rect", { ...rectangle(picture().box), fill: "url(#trial)", "data-shape": lines.shape }),
      corners && h("path", { class: "patch", d: lines.shape === "square" ? boxPath(corners) : through(corners) }),
      mode() === "stretch" && grip(dot, 6),
    ];
  },
};

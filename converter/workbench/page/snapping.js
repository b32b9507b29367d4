/** Finding the wall, the corner or the cell that a pointer means. */

/** @import {Point, Wall} from "./types.js" */
/** @import {Cell} from "../../pictures/html/page/cells.js" */
import { cells } from "../../pictures/html/page/cells.js";
import { clamp } from "../../pictures/html/page/viewport.js";
import { toggle } from "./controls.js";
import { apart, endsOf, fromCells, px, UNITS, wholeCells } from "./map.js";
import { state, suggested, update } from "./state.js";

const reach = () => px(matchMedia("(pointer: coarse)").matches ? 18 : 10);

export const isSnapping = () => state.snaps && !state.keys.alt;
export const snapSwitch = () =>
  toggle("Snap", state.snaps, (snaps) => update({ snaps }), { title: "Snap to the grid. Hold Alt to place freely." });

/** The cell under a point, or the nearest at the rim. @param {Point} point */
export const cellNear = (point) => cells.at(state.view.board, keptOnMap(point));

/** All of a box, given two opposite corners. @param {Cell} one @param {Cell} other */
export function cellsBetween(one, other) {
  const span = (/** @type {number} */ a, /** @type {number} */ b) =>
    Array.from({ length: Math.abs(a - b) + 1 }, (_, step) => Math.min(a, b) + step);
  return span(one.row, other.row).flatMap((row) => span(one.column, other.column).map((column) => ({ column, row })));
}

/** Where a token with these sides would stand. @param {Point} point @param {number[]} sides */
export function standingPlace(point, sides) {
  const { board } = state.view;
  const [cell, [across, down]] = [cellNear(point), wholeCells(sides)];
  if (!isSnapping() || !cell) return { x: Math.round(point.x), y: Math.round(point.y) };
  if (board.outline.length > 4) return across * down > 1 ? point : cells.centre(board, cell);
  /** @type {(middle: number, side: number) => number} */
  const snap = (middle, side) => (Math.round(middle / UNITS - side / 2) + side / 2) * UNITS;
  return { x: snap(point.x, across), y: snap(point.y, down) };
}

/** @param {Wall} wall @param {Point} point */
function footOn(wall, point) {
  const [a, b] = endsOf(wall);
  const share = clamp(((point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y)) / (apart(a, b) ** 2 || 1), 0, 1);
  return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
}

/** Nearest first, and of those on one spot the last drawn. @param {Point} point @param {number} within @param {Wall[]} walls */
export function wallsNear(point, within = reach(), walls = state.ground.walls) {
  const [x, slack] = [point.x / UNITS, within / UNITS + 1e-9];
  // This rules out most of thousands of walls, at every frame, for next to nothing.
  const spansTheColumn = (/** @type {Wall} */ wall) =>
    Math.min(wall[0][0], wall[1][0]) <= x + slack && Math.max(wall[0][0], wall[1][0]) >= x - slack;
  const near = walls.filter((wall) => spansTheColumn(wall) && apart(footOn(wall, point), point) <= within);
  return near
    .reverse()
    .sort((one, other) => Math.round(apart(footOn(one, point), point) - apart(footOn(other, point), point)));
}

/** Whether a wall lies between two points that are close together. One that only touches either does not. @param {Point} one @param {Point} other */
export function areParted(one, other) {
  /** @type {(from: Point, to: Point, point: Point) => number} */
  const sideOf = (from, to, { x, y }) =>
    Math.sign(Math.round(((to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x)) / apart(from, to)));
  return wallsNear(one, apart(one, other))
    .map(endsOf)
    .some(([a, b]) => sideOf(a, b, one) * sideOf(a, b, other) < 0 && sideOf(one, other, a) !== sideOf(one, other, b));
}

/** @param {Point} point */
export function keptOnMap({ x, y }) {
  const [, , right, bottom] = state.view.box;
  return { x: clamp(x, 1, right * UNITS - 1), y: clamp(y, 1, bottom * UNITS - 1) };
}

/** @param {Point} point */
export const doorAt = (point) =>
  wallsNear(point, Math.max(reach(), UNITS / 6)).find(([, , kind]) => kind.endsWith("door"));

/** @type {(points: Point[], to: Point) => Point | undefined} */
const nearest = (points, to) => points.toSorted((one, other) => apart(one, to) - apart(other, to))[0];

/** The end of a wall, if one is in reach. @param {Point} point @param {Point[]} but @param {Wall[]} walls */
export function cornerAt(point, but = [], walls = state.ground.walls) {
  const ends = wallsNear(point, reach(), walls).flatMap(endsOf);
  const corner = nearest(
    ends.filter((end) => but.every((other) => apart(end, other) > 0.01)),
    point,
  );
  return corner && apart(corner, point) <= reach() ? corner : null;
}

/** The nearest corner of a cell, or its centre or the middle of a side if that is close. @param {Point} point */
export function gridPlace(point) {
  const cell = cellNear(point);
  if (!cell) return point;
  const { x, y } = cells.centre(state.view.board, cell);
  const corners = state.view.board.outline.map(([across, down]) => ({ x: x + across, y: y + down }));
  const middles = corners.map((one, index) => {
    const next = corners[(index + 1) % corners.length];
    return { x: (one.x + next.x) / 2, y: (one.y + next.y) / 2 };
  });
  const close = [...middles, { x, y }].filter((middle) => apart(middle, point) < UNITS / 5);
  return nearest([...corners, ...close], point) ?? point;
}

/** For the end of a wall: another's end, a place along one, or the grid. @param {Point} point @param {Point[]} but Ends that are being moved. */
export function wallPlace(point, but = []) {
  if (state.keys.alt) return point;
  const corner = cornerAt(point, but) ?? cornerAt(point, but, suggested());
  if (corner || !cellNear(point)) return corner ?? point;
  const onGrid = state.snaps ? gridPlace(point) : point;
  const wall = wallsNear(point).find(([a, b]) =>
    but.every((end) => Math.min(apart(end, fromCells(a)), apart(end, fromCells(b))) > 0.01),
  );
  if (!wall) return onGrid;
  return footOn(wall, apart(footOn(wall, onGrid), onGrid) < 1 ? onGrid : point);
}

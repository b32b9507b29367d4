/** @import {Point, Tool} from "../types.js" */
import { h } from "../dom.js";
import { apart, caption, px, through, UNITS } from "../map.js";
import { state } from "../state.js";

/** @type {Point[]} Its start and, once that is fixed, its end. */
let ends = [];

/** A straight line with its length, in inches too where the map is a table. @param {Point} from @param {Point} to */
export function measured(from, to) {
  const { board, game, inchesPerCell, isAnInchMap } = state.view;
  const cells = apart(from, to) / UNITS;
  const rounded = (/** @type {number} */ length) => Number(length.toFixed(1));
  const inches = game.isFreeform || isAnInchMap ? `${rounded(cells * inchesPerCell)} in · ` : "";
  return [
    h("path", { class: "ruler", d: through([from, to]) }),
    caption({ x: to.x, y: to.y - px(30) }, [`${inches}${rounded(cells * board.cell.size)} ${board.cell.unit}`]),
  ];
}

function finish() {
  const wasUp = ends.length > 0;
  ends = [];
  return wasUp;
}

/** @type {Tool} */
export const ruler = {
  label: "Ruler",
  hint: () => "Drag, or click two places, for the straight length. Aim gives the game's own distance.",
  finish,
  tap(point) {
    ends = ends.length === 1 ? [...ends, point] : [point];
  },
  press(start) {
    const move = (/** @type {Point} */ point) => {
      ends = [start, point];
    };
    return { move, end: move, cancel: () => {} };
  },
  marks() {
    const [from, to = state.pointer] = ends;
    return from && to ? measured(from, to) : [];
  },
};

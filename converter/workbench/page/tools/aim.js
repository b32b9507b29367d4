/** @import {Aimed, Point, Tool} from "../types.js" */
import { cells } from "../../../pictures/html/page/cells.js";
import { h } from "../dom.js";
import { cellsPath, tokensAt } from "../map.js";
import { aimAt, choose, pointAt, state } from "../state.js";

/** A token's id, or else the cell. @param {Point} point @returns {Aimed?} */
function targetAt(point) {
  const cell = cells.at(state.view.board, point);
  return tokensAt(point)[0]?.id ?? (cell && [cell.column, cell.row, state.view.floor]);
}

/** @type {Tool} */
export const aim = {
  label: "Aim",
  hint: () =>
    state.chosen.length === 1
      ? `Point at any token or cell${state.view.floors[1] ? ", on any floor" : ""}. Click to keep its answer up.`
      : "Click the token that is aiming.",
  point: (point) => pointAt(state.target ?? targetAt(point)),
  tap(point) {
    if (state.isSecondClick) return;
    const target = targetAt(point);
    if (state.chosen.length === 1) aimAt(`${target}` === `${state.target}` ? null : target);
    else if (typeof target === "string") choose([target]);
  },
  marks() {
    const cell = state.pointer && cells.at(state.view.board, state.pointer);
    return [cell && h("path", { class: "patch", d: cellsPath([cell]) })];
  },
};

/** Sliding a joined floor over the one next to it, until their walls meet. */

/** @import {Point, Tool} from "../types.js" */
import { button } from "../controls.js";
import { h } from "../dom.js";
import { artOf, endsOf, through, toCells } from "../map.js";
import { snapSwitch, standingPlace } from "../snapping.js";
import { change, guide, state, update } from "../state.js";

const STILL = { x: 0, y: 0 };

/** How far it has been dragged, until the server has that. */
let trial = STILL;

export const guideQuestion = () => (state.tool === "align" && !state.players ? { question: "guide", body: {} } : null);

/** From one cell's centre to another's, so that hexes keep their places too. @param {Point} start @param {Point} end */
function wayBetween(start, end) {
  const [from, to] = [start, end].map((point) => standingPlace(point, [1, 1]));
  return { x: to.x - from.x, y: to.y - from.y };
}

/** @type {Tool} */
export const align = {
  label: "Align",
  hint: () => `Drag this floor until it lies true over ${guide.reply?.name ?? "the other"}, whose walls are blue.`,
  options: () => [snapSwitch(), button("Done", () => update({ tool: "select" }), { class: "main" })],
  press(start) {
    const move = (/** @type {Point} */ point) => {
      trial = wayBetween(start, point);
    };
    const cancel = () => {
      trial = STILL;
    };
    const end = (/** @type {Point} */ point) => {
      move(point);
      const { x, y } = trial;
      if (x || y) change("shift_floor", { floor: state.view.floor, by: toCells({ x, y }) }).then(cancel);
    };
    return { move, end, cancel };
  },
  marks() {
    const [{ view, ground }, { reply }] = [state, guide];
    /** @param {import("../types.js").Wall[]} walls @param {string} look */
    const lines = (walls, look) => h("path", { class: look, d: walls.map(endsOf).map(through).join("") });
    return [
      reply?.frame === view.frame && h("g", {}, artOf(reply.name, reply.art), lines(reply.walls, "guide")),
      h(
        "g",
        { class: "sliding", transform: `translate(${trial.x} ${trial.y})` },
        artOf(view.floor, view.art),
        lines(ground.walls, "stroke"),
      ),
    ];
  },
};

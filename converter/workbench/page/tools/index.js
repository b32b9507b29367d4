/** @import {Tool} from "../types.js" */
import { isJoined } from "../floors.js";
import { aimAt, state, suggested, update } from "../state.js";
import { add } from "./add.js";
import { aim } from "./aim.js";
import { align } from "./align.js";
import { area } from "./area.js";
import { grid } from "./grid.js";
import { ground } from "./ground.js";
import { light } from "./light.js";
import { move } from "./move.js";
import { review } from "./review.js";
import { ruler } from "./ruler.js";
import { select } from "./select.js";
import { stairs } from "./stairs.js";
import { walls } from "./walls.js";

/** Those that can be used now, in the order of their number keys. @returns {Record<string, Tool>} */
export function tools() {
  const { picture } = state.view;
  if (picture?.needsGrid) return { grid };
  return state.players
    ? { select, aim, ruler, area }
    : {
        select,
        add,
        aim,
        walls,
        ground,
        move,
        ruler,
        area,
        light,
        stairs,
        ...(picture && { grid }),
        ...(isJoined() && { align }),
        ...(suggested().length > 0 && { review }),
      };
}

export const tool = () => tools()[state.tool] ?? Object.values(tools())[0];

/** @param {string} name */
export function takeUp(name) {
  tool().finish?.();
  update({ tool: name });
  aimAt(name === "select" || name === "aim" ? state.target : null);
}

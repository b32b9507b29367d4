/** Going from one floor of a building to another. */

/** @import {Landing, Place, Point, Token} from "./types.js" */
import { cells } from "../../pictures/html/page/cells.js";
import { button, menu } from "./controls.js";
import { h } from "./dom.js";
import { cellsPath, fromCells, viewport } from "./map.js";
import { tell } from "./notices.js";
import { isSnapping } from "./snapping.js";
import { change, chosenTokens, showFloor, state, update } from "./state.js";

/** Whether this floor comes from another map. */
export const isJoined = () => state.view.floors.some(({ name, joined }) => name === state.view.floor && joined);

/** The other floor whose tab a drag has come to. @param {Point} point */
export function tabAt(point) {
  const { x, y } = new DOMPoint(point.x, point.y).matrixTransform(viewport.svg.getScreenCTM() ?? undefined);
  const name = document.elementFromPoint(x, y)?.closest("[data-floor]")?.getAttribute("data-floor");
  return name === state.view.floor ? undefined : name;
}

/** @param {number} step 1 is up. */
export function floorBeside(step) {
  const names = state.view.floors.map(({ name }) => name);
  return /** @type {string | undefined} */ (names[names.indexOf(state.view.floor) + step]);
}

/** @param {number} step */
export const climb = (step) => showFloor(floorBeside(step) ?? state.view.floor);

/** 'F7', or on another floor 'Cellar/F7'. @param {Place} place */
export const whereIs = ({ floor, cell }) => (floor === state.view.floor ? cell : `${floor}/${cell}`);

/** The view moves only if it must. @param {Place} place */
export async function goToPlace({ floor, at }) {
  if (floor !== state.view.floor) await showFloor(floor);
  if (!viewport.holds(fromCells(at))) viewport.look(fromCells(at), viewport.zoom);
}

/** The tab follows them. @param {Token[]} tokens @param {string} floor */
export function takeTo(tokens, floor) {
  const places = Object.fromEntries(tokens.map(({ id, at }) => [id, at]));
  update({ chosen: Object.keys(places), target: null });
  return change("place_tokens", { places, snaps: isSnapping(), floor });
}

export const tokensFloorMenu = () =>
  menu("Token's floor", state.view.floors.map(({ name }) => [name, name]).reverse(), state.view.floor, (floor) =>
    takeTo(chosenTokens(), floor),
  );

/** The smallest whose cells have this point. @param {Point} point */
export function landingAt(point) {
  const cell = cells.at(state.view.board, point);
  const index = cell ? cell.row * state.view.board.columns + cell.column : -1;
  return state.ground.landings
    .filter((landing) => landing.cells.includes(index))
    .sort((one, other) => one.cells.length - other.cells.length)[0];
}

/** Its cells, as an SVG path. @param {Landing} landing */
export function outlineOf(landing) {
  const { columns } = state.view.board;
  return cellsPath(landing.cells.map((index) => ({ column: index % columns, row: Math.floor(index / columns) })));
}

/** Stairs that only arrive are followed back. Where there are several ways, he is asked. @param {Landing} landing */
export function follow(landing) {
  const onward = landing.ends.filter((end) => end.leadsThere);
  const ends = onward.length || landing.wayOut ? onward : landing.ends;
  const way = (/** @type {Place} */ end) =>
    button(h("bdi", {}, whereIs(end)), () => goToPlace(end).then(() => tell("")));
  if (ends.length === 1) goToPlace(ends[0]);
  else if (ends.length) tell("From here to", ends.map(way));
  else tell(landing.wayOut ? `This leads to ${landing.wayOut}, which is not on this map.` : "This leads nowhere.");
}

/** For a token that stands on stairs: a button for each way on. @param {Token} token */
export const stairsButtons = (token) =>
  token.waysOn.map((way) =>
    button(h("bdi", {}, `Take the ${way.kind} to ${whereIs(way)}`), () =>
      takeTo([{ ...token, at: way.at }], way.floor).then(() => goToPlace({ ...way, floor: state.view.floor })),
    ),
  );

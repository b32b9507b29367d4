/** @import {Drag, Point, Token, Tool, Wall} from "../types.js" */
import { h } from "../dom.js";
import { follow, landingAt, outlineOf, tabAt, takeTo } from "../floors.js";
import {
  apart,
  boxPath,
  centreOf,
  endsOf,
  facingOf,
  fromSpine,
  grip,
  px,
  radiusOf,
  through,
  toCells,
  tokensAt,
  toward,
} from "../map.js";
import { doorAt, isSnapping, snapSwitch, standingPlace } from "../snapping.js";
import { change, choose, chosenTokens, everyone, pointAt, state, update } from "../state.js";

const TURN_STEP_DEGREES = 15;

/** @type {number?} */
let turningTo = null;
/** @type {Point[]?} */
let box = null;

/** Gives each chosen token some values, which may count from its own. @param {(token: Token) => object} valuesOf */
export function setChosen(valuesOf, ids = chosenTokens().map(({ id }) => id)) {
  if (!ids.length) return Promise.resolve();
  const tokens = () => state.view.tokens.filter((token) => ids.includes(token.id));
  return change("set_tokens", () => ({
    values: Object.fromEntries(tokens().map((token) => [token.id, valuesOf(token)])),
  }));
}

export const turnChosen = (/** @type {number} */ degrees) =>
  setChosen((token) => ({ facing: ((token.facing ?? 0) + degrees + 360) % 360 }));

export const raiseChosen = (/** @type {number} */ cells) =>
  setChosen((token) => ({ elevation: Number((token.elevation + cells * state.view.board.cell.size).toFixed(4)) }));

export function removeChosen() {
  const ids = chosenTokens().map(({ id }) => id);
  if (ids.length) change("remove_tokens", { ids });
}

/** The grip by which a lone chosen token is turned. */
function turningHandle() {
  const [token, another] = chosenTokens();
  if (!token || another || state.players || state.dragged.size) return null;
  const centre = centreOf(token);
  return { centre, at: toward(centre, turningTo ?? token.facing ?? 0, radiusOf(token) + px(8)) };
}

/** @param {Point} centre @returns {Drag} */
function turning(centre) {
  const cancel = () => {
    turningTo = null;
    update();
  };
  const move = (/** @type {Point} */ point) => {
    const step = state.keys.alt ? 1 : TURN_STEP_DEGREES;
    turningTo = (Math.round(facingOf(centre, point) / step) * step + 360) % 360;
  };
  const end = () => {
    const facing = turningTo;
    setChosen(() => ({ facing })).then(cancel);
  };
  return { move, end, cancel };
}

/** All the chosen tokens go along, if this is one of them. On another floor's tab, they keep their places. @param {Token} held @param {Point} start @returns {Drag} */
export function carrying(held, start) {
  const [tokens, home] = [state.chosen.includes(held.id) ? chosenTokens() : [held], centreOf(held)];
  const homes = tokens.map(centreOf);
  let dragged = state.dragged;
  const move = (/** @type {Point} */ { x, y }) => {
    const to = standingPlace({ x: home.x + x - start.x, y: home.y + y - start.y }, held.sides);
    dragged = new Map(
      tokens.map(({ id }, index) => [id, { x: homes[index].x + to.x - home.x, y: homes[index].y + to.y - home.y }]),
    );
    update({ dragged });
  };
  const cancel = () => state.dragged === dragged && update({ dragged: new Map() });
  const end = (/** @type {Point} */ point) => {
    const floor = tabAt(point);
    if (floor) return takeTo(tokens, floor).then(cancel);
    move(point);
    if (!state.chosen.includes(held.id)) update({ chosen: [held.id], target: null });
    pointAt(null);
    const places = Object.fromEntries([...dragged].map(([id, to]) => [id, toCells(to)]));
    change("place_tokens", { places, snaps: isSnapping() }).then(cancel);
  };
  return { move, end, cancel };
}

/** @param {Point} start @returns {Drag} */
function boxing(start) {
  const cancel = () => {
    box = null;
  };
  const move = (/** @type {Point} */ end) => {
    box = [start, end];
  };
  const end = (/** @type {Point} */ { x, y }) => {
    const isInside = (/** @type {Point} */ at) =>
      (at.x - start.x) * (at.x - x) <= 0 && (at.y - start.y) * (at.y - y) <= 0;
    choose(state.view.tokens.filter((token) => isInside(centreOf(token))).map((token) => token.id));
    cancel();
  };
  return { move, end, cancel };
}

/** As it is by now. @param {Wall} door */
const isOpen = (door) => state.ground.walls.some((wall) => wall[3] && `${wall.slice(0, 3)}` === `${door.slice(0, 3)}`);

/** A door wins over the rim of a token that stands beside it, and both over stairs. @param {Point} point */
function pointedAt(point) {
  const [tokens, door] = [tokensAt(point), state.players ? undefined : doorAt(point)];
  const isOnRim = tokens.every((token) => fromSpine(token, point) > radiusOf(token) * 0.75);
  return door && isOnRim ? { tokens: [], door } : { tokens, landing: tokens.length ? undefined : landingAt(point) };
}

/** @type {Tool} */
export const select = {
  label: "Select",
  hint() {
    if (state.pointer && pointedAt(state.pointer).landing) return "Click to see where it leads.";
    if (!everyone().length) return "Add a token to see what it can see and reach. Click a door to open it.";
    if (!state.chosen.length) return "Click a token to see what it sees. Drag it to move it. Click a door to open it.";
    if (!state.view.board.tokens.some((token) => token.sight) && !chosenTokens().length)
      return "None of this floor is in its sight or its reach. Point at a token for the way there.";
    return "Point at another token for the answer. Drag the dot to turn. Shift adds to the choice.";
  },
  options: () => [snapSwitch()],
  remove: removeChosen,
  point: (point) => pointAt(tokensAt(point)[0]?.id ?? null),
  tap(point) {
    if (state.isSecondClick) return;
    const { tokens, door, landing } = pointedAt(point);
    const ids = tokens.map((token) => token.id);
    const next = ids[(ids.indexOf(state.chosen[0]) + 1) % ids.length];
    if (door) change("swing_door", () => ({ wall: door.slice(0, 3), open: !isOpen(door) }));
    else if (landing && !state.keys.shift) follow(landing);
    else if (!state.keys.shift) choose(next ? [next] : []);
    else if (next)
      choose(state.chosen.includes(ids[0]) ? state.chosen.filter((id) => id !== ids[0]) : [...state.chosen, ids[0]]);
  },
  press(point) {
    pointAt(null);
    const [handle, tokens] = [turningHandle(), tokensAt(point)];
    if (handle && apart(handle.at, point) < Math.min(px(11), ...tokens.map((token) => apart(centreOf(token), point))))
      return turning(handle.centre);
    if (tokens.length && !state.players)
      return carrying(tokens.find((token) => state.chosen.includes(token.id)) ?? tokens[0], point);
    return state.keys.shift ? boxing(point) : null;
  },
  marks() {
    const handle = turningHandle();
    const { door, landing } = (state.pointer && !state.dragged.size && pointedAt(state.pointer)) || {};
    return [
      handle && grip(handle.at, 6),
      door && h("path", { class: "lit", d: through(endsOf(door)) }),
      landing && h("path", { class: "patch way", d: outlineOf(landing) }),
      box && h("path", { class: "patch", d: boxPath(box) }),
    ];
  },
};

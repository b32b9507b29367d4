/** Drawing a token's move, turn by turn. Each point is saved at once, so the move is always the server's. */

/** @import {Drag, Leg, Pair, Point, Step, Token, Tool, TypedMove} from "../types.js" */
import { button, oneOf, toggle } from "../controls.js";
import { h } from "../dom.js";
import { apart, centreOf, fromCells, grip, px, toCells, tokensAt, UNITS } from "../map.js";
import { snapSwitch, standingPlace } from "../snapping.js";
import { change, choose, chosenTokens, state, update } from "../state.js";
import { measured } from "./ruler.js";
import { carrying } from "./select.js";

/** @typedef {Leg[][]} Routes A token's moves, each as its turns. Nearly always there is one. */

const CURVE_STEP_CELLS = 1;
const GRIP_PX = 11;

let [pace, findsWay] = ["walk", false];
/** @type {{id: string, turn: number}?} The turn that clicks add to. It exists once it has a point. */
let drawing = null;
/** @type {{id: string, at: Pair}?} The point that was last taken hold of. */
let held = null;
/** @type {((routes: Routes) => void)?} What a drag would do if it ended now. */
let trial = null;

const mover = () => (state.chosen.length === 1 ? chosenTokens()[0] : undefined);
const turnDrawn = () => (drawing && drawing.id === mover()?.id ? drawing.turn : null);

/** A copy to change. @param {Token | undefined} token @returns {Routes} */
const routesOf = (token) => structuredClone(token?.moves ?? []).map(({ then = [], ...first }) => [first, ...then]);

/** @param {Routes} routes @returns {TypedMove[]} */
const asTyped = (routes) =>
  routes
    .map((turns) => turns.filter((turn) => turn.path.length))
    .filter((turns) => turns.length)
    .map(([first, ...then]) => ({ ...first, then }));

/** @param {Step} step @returns {Pair[]} */
const pointsOf = (step) => (Array.isArray(step) ? [step] : "to" in step ? [step.to] : step.curve);
const pointsIn = (/** @type {Leg[]} */ turns) => turns.flatMap((turn) => turn.path.flatMap(pointsOf));
const isAt = (/** @type {Pair} */ at) => (/** @type {Pair} */ other) => apart(fromCells(at), fromCells(other)) < 0.1;
const heldAt = () => (held && held.id === mover()?.id ? held.at : null);

/** It counts from the move as that is when its turn comes. @param {(routes: Routes) => void} alter */
function save(alter) {
  const id = mover()?.id;
  return change("set_moves", () => {
    const routes = routesOf(state.view.tokens.find((token) => token.id === id));
    alter(routes);
    return { token_id: id, moves: asTyped(routes) };
  });
}

function newTurn() {
  const token = mover();
  if (token) [drawing, held] = [{ id: token.id, turn: routesOf(token).at(-1)?.length ?? 0 }, null];
  update();
}

/** @param {Step} step @param {number} number The turn's. */
const adding = (step, number) => (/** @type {Routes} */ routes) => {
  if (!routes.length) routes.push([]);
  const turns = routes[routes.length - 1];
  if (!turns[number]) turns.push({ pace, path: [] });
  turns[Math.min(number, turns.length - 1)].path.push(step);
};

/** The point that is held, or else the last. */
function removePoint() {
  const at = heldAt();
  held = null;
  if (!mover()?.moves.length) return;
  save((routes) => {
    const points = pointsIn(routes.flat());
    const doomed = at ? points.findLast(isAt(at)) : points.at(-1);
    for (const turn of routes.flat()) {
      const steps = turn.path.map((step) =>
        "curve" in step ? { curve: step.curve.filter((point) => point !== doomed) } : step,
      );
      turn.path = steps.filter((step) => pointsOf(step).some((point) => point !== doomed));
    }
  });
}

/** The turn whose point is held, or the one being drawn. @param {Routes} routes @param {Pair?} at @param {number?} number */
const turnAt = (routes, at, number) =>
  at ? routes.flat().findLast((turn) => pointsIn([turn]).some(isAt(at))) : routes.at(-1)?.[number ?? Infinity];

/** @param {string} key */
function setPace(key) {
  const [at, number] = [heldAt(), turnDrawn()];
  pace = key;
  if (turnAt(routesOf(mover()), at, number))
    save((routes) => Object.assign(turnAt(routes, at, number) ?? {}, { pace: key }));
  update();
}

function finish() {
  const wasDrawing = turnDrawn() !== null || Boolean(heldAt());
  [drawing, held] = [null, null];
  update();
  return wasDrawing;
}

function setFindsWay(/** @type {boolean} */ isOn) {
  findsWay = isOn;
  update();
}

/** Where the next point is drawn from. @param {Token} token */
function endOf(token) {
  const last = pointsIn(routesOf(token).at(-1) ?? []).at(-1);
  return last ? fromCells(last) : centreOf(token);
}

/** @param {Point} point */
const gripAt = (point) =>
  pointsIn(routesOf(mover()).flat()).findLast((at) => apart(fromCells(at), point) < px(GRIP_PX));
const placeFor = (/** @type {Point} */ point) => standingPlace(point, mover()?.sides ?? [1, 1]);

/** @param {(point: Point) => (routes: Routes) => void} altering @returns {Drag} */
function dragging(altering) {
  const move = (/** @type {Point} */ point) => {
    trial = altering(point);
  };
  const cancel = () => {
    trial = null;
  };
  const end = (/** @type {Point} */ point) => {
    const alter = altering(point);
    trial = null;
    save(alter);
  };
  return { move, end, cancel };
}

/** @param {Token} token @param {Pair} at */
const shifting = (token, at) =>
  dragging((point) => {
    const to = toCells(placeFor(point));
    held = { id: token.id, at: to };
    return (routes) => Object.assign(pointsIn(routes.flat()).findLast(isAt(at)) ?? [], to);
  });

/** @param {Point} from */
function curving(from) {
  const points = [from];
  return dragging((point) => {
    if (turnDrawn() === null) newTurn();
    if (apart(points[points.length - 1], point) >= CURVE_STEP_CELLS * UNITS) points.push(point);
    // The last bend gives way to the pointer, so that no stub of a leg is charged for a turn.
    const curve = [...points.slice(1, -1), point].map(toCells);
    return adding({ curve: curve.map(([x, y]) => [+x.toFixed(2), +y.toFixed(2)]) }, turnDrawn() ?? 0);
  });
}

function routesShown() {
  const routes = routesOf(mover());
  trial?.(routes);
  return routes;
}

/** @type {Tool} */
export const move = {
  label: "Move",
  hint() {
    if (!mover()) return "Click the token that will move.";
    if (turnDrawn() === null && mover()?.moves.length) return "Drag a dot to change the move. Click to add a turn.";
    return "Click each corner of its way, or drag from its end to draw a curve.";
  },
  options() {
    const [routes, isDrawing] = [routesOf(mover()), turnDrawn() !== null];
    return [
      oneOf("Pace", { walk: "Walk", run: "Run" }, turnAt(routes, heldAt(), turnDrawn())?.pace ?? pace, setPace),
      toggle("Find the way", findsWay, setFindsWay, { title: "Go round walls by the cheapest route" }),
      snapSwitch(),
      button("New turn", newTurn, { disabled: !routes.length }),
      button("Remove a point", removePoint, { disabled: !routes.length }),
      button("Remove its move", () => save((all) => all.splice(0)).then(finish), { disabled: !routes.length }),
      button("Finish", finish, { class: "main", disabled: !isDrawing }),
    ];
  },
  finish,
  takeBack: () =>
    turnDrawn() !== null && !state.waitingFor && !turnAt(routesOf(mover()), null, turnDrawn()) && finish(),
  remove: removePoint,
  question() {
    const [token, typed] = [mover(), asTyped(routesShown()).at(-1)];
    return token && typed ? { question: "move", body: { token_id: token.id, move: typed } } : null;
  },
  tap(point) {
    const [token, other, corner] = [mover(), tokensAt(point)[0], gripAt(point)];
    if (turnDrawn() === null && token && corner) held = { id: token.id, at: corner };
    else if (turnDrawn() === null && other) choose([other.id]);
    else if (token && turnDrawn() !== null && (state.isSecondClick || apart(endOf(token), point) < px(GRIP_PX)))
      finish();
    else if (token) {
      if (turnDrawn() === null) newTurn();
      const to = toCells(placeFor(point));
      held = null;
      save(adding(findsWay ? { to } : to, turnDrawn() ?? 0));
    }
  },
  press(start) {
    const [token, corner] = [mover(), gripAt(start)];
    if (!token) return null;
    const isAtTheEnd = apart(endOf(token), start) < Math.max(UNITS * 0.7, px(GRIP_PX));
    if (isAtTheEnd && (turnDrawn() !== null || !token.moves.length)) return curving(endOf(token));
    if (corner) return shifting(token, corner);
    return tokensAt(start).includes(token) ? carrying(token, start) : null;
  },
  marks() {
    const [token, at, { pointer }] = [mover(), heldAt(), state];
    const grips = pointsIn(routesShown().flat()).map((point) => grip(fromCells(point), at && isAt(at)(point) ? 8 : 5));
    const isFree = pointer && !trial && !state.dragged.size && !gripAt(pointer) && !tokensAt(pointer).length;
    return [h("g", {}, grips), token && isFree && measured(endOf(token), placeFor(pointer))];
  },
};

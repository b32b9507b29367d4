/** An area of effect, as a shape to drag and turn. The server says where it lies and whom it catches. */

/** @import {Drag, Listed, Pair, Placing, Point, Tool} from "../types.js" */
import { cells } from "../../../pictures/html/page/cells.js";
import { field, oneOf, stepper, toggle } from "../controls.js";
import { h } from "../dom.js";
import { apart, centreOf, facingOf, fromCells, grip, px, through, toCells, tokensAt, toward, UNITS } from "../map.js";
import { areParted, gridPlace, isSnapping, keptOnMap, snapSwitch, standingPlace } from "../snapping.js";
import { choose, everyone, inquiries, state, update } from "../state.js";

const SHAPES = { burst: "Burst", cone: "Cone", line: "Line", cube: "Cube" };
/** @type {Record<string, number>} */
const USUAL_FT = { burst: 20, cone: 15, line: 60, cube: 15 };
const TURN_STEP_DEGREES = 15;
const EAST = 90;
const GRIP_PX = 12;

/** Each shape keeps its own size. */
const wanted = { shape: "burst", spreads: false, sizesFt: /** @type {Record<string, number>} */ ({}) };

/** These start at their origin, where the others lie round it. */
const isAimed = (shape = wanted.shape) => shape === "cone" || shape === "line";

function set(/** @type {Partial<typeof wanted>} */ changes) {
  Object.assign(wanted, changes);
  update();
}

/** Until he gives one, the whole number of cells that is nearest the usual size. */
function sizeCells() {
  const [{ feetPerCell }, feet] = [state.view, wanted.sizesFt[wanted.shape]];
  return feet ? Number((feet / feetPerCell).toFixed(6)) : Math.max(1, Math.round(USUAL_FT[wanted.shape] / feetPerCell));
}

function sizeField() {
  const { board, game, feetPerCell, inchesPerCell } = state.view;
  const [perCell, unit] = game.isFreeform ? [inchesPerCell, "in"] : [board.cell.size, board.cell.unit || "cells"];
  const setSize = (/** @type {number?} */ size) =>
    set({ sizesFt: { ...wanted.sizesFt, [wanted.shape]: (size ? size / perCell : sizeCells()) * feetPerCell } });
  return field(
    `${{ burst: "Radius", cube: "Side" }[wanted.shape] ?? "Length"} (${unit})`,
    stepper("Area's size", Number((sizeCells() * perCell).toFixed(2)), setSize, { step: perCell, min: 0 }),
  );
}

/** A token's area keeps its aim: a cone points at where the burst was, and a burst lands on the cone's tip. @param {string} shape */
function setShape(shape) {
  const [{ placing }, was, isSameKind] = [state, laid(), isAimed(shape) === isAimed()];
  set({ shape });
  if (!placing || placing.target || !was || isSameKind) return;
  if (!placing.viewer) place({ ...originAt(was.origin), heading: isAimed() ? EAST : 0 });
  else place({ viewer: placing.viewer, ...originAt((was.source && was.tip) || was.origin) });
}

/** @param {Listed} token */
const mayCast = (token) => !state.players || state.view.party.includes(token.id);

/** It may stand on another floor. */
function caster() {
  const [token, another] = everyone().filter(({ id }) => state.chosen.includes(id));
  return token && !another && mayCast(token) ? token : undefined;
}

const tokenWith = (/** @type {string | undefined} */ id) => everyone().find((token) => token.id === id);

/** @param {Omit<Placing, "extent" | "floor">} placing */
const place = (placing) => update({ placing: { ...placing, extent: state.view.extent, floor: state.view.floor } });

export function removeArea() {
  update({ placing: null });
}

/** The same spot of the map, after a change of its grid. @param {Pair} at @param {number[]} was The extent then. */
function onThisGrid(at, was) {
  const now = state.view.extent;
  if (`${was}` === `${now}`) return at;
  return at.map((value, axis) => {
    const share = (value - was[axis]) / (was[axis + 2] - was[axis]);
    return now[axis] + share * (now[axis + 2] - now[axis]);
  });
}

/** There is none on another floor, or while a token that it rests on is gone: an undo brings it back. */
export function areaQuestion() {
  if (state.placing?.floor !== state.view.floor) return null;
  const { extent, viewer, target, at, near, heading } = state.placing;
  if ((viewer && !tokenWith(viewer)) || (target && tokenWith(target)?.floor !== state.view.floor)) return null;
  const places = { at: at && onThisGrid(at, extent), near: near && onThisGrid(near, extent) };
  const shape = { shape: wanted.shape, size_cells: sizeCells(), spreads: wanted.spreads };
  return { question: "area", body: { ...shape, viewer, target, ...places, heading, players: state.players } };
}

/** From the origin to where a heading leaves the outline. @param {Point[]} outline @param {Point} origin @param {number} heading */
function lengthAlong(outline, origin, heading) {
  const corners = outline.map((point) =>
    toward({ x: 0, y: 0 }, facingOf(origin, point) - heading, apart(origin, point)),
  );
  const crossings = corners.map((from, index) => {
    const to = corners[(index + 1) % corners.length];
    return from.x < 0 === to.x < 0 ? 0 : -(from.y + ((to.y - from.y) * from.x) / (from.x - to.x));
  });
  return Math.max(...crossings);
}

/** The shape where he has put it, which during a drag is ahead of the server. */
function laid() {
  const [{ reply }, { placing }] = [inquiries.area, state];
  if (!reply || placing?.floor !== state.view.floor || reply.frame !== state.view.frame) return null;
  const at = placing.heading !== undefined && placing.at && onThisGrid(placing.at, placing.extent);
  const [origin, heading] = [fromCells(at || reply.origin), at ? (placing.heading ?? 0) : reply.heading];
  const home = fromCells(reply.origin);
  const outline = reply.outline
    .map(fromCells)
    .map((point) => toward(origin, facingOf(home, point) + heading - reply.heading, apart(home, point)));
  const tip = reply.shape === "burst" ? null : toward(origin, heading, lengthAlong(outline, origin, heading));
  const source = reply.startsAtViewer && !at ? tokenWith(placing.viewer) : undefined;
  const dot = tip && toward(tip, heading, px(GRIP_PX)); // clear of a token that it only just catches
  return { origin, heading, outline, tip, dot, source, viewer: placing.viewer, near: reply.near };
}

/** @typedef {NonNullable<ReturnType<typeof laid>>} Laid */

/** Every outline is convex, so a point inside is on one side of all its edges. @param {Point[]} outline @param {Point} point */
function holds(outline, { x, y }) {
  const sides = outline.map((from, index) => {
    const to = outline[(index + 1) % outline.length];
    return (to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x);
  });
  return sides.every((side) => side >= 0) || sides.every((side) => side <= 0);
}

/** To a hex's centre. On squares a cube covers whole ones, and the rest take a corner unless a middle is close. @param {Point} point */
function snapped(point) {
  const { board } = state.view;
  const hex = board.outline.length > 4 && cells.at(board, point);
  if (hex) return cells.centre(board, hex);
  if (isAimed()) return gridPlace(point);
  const isCentral = apart(standingPlace(point, [1, 1]), point) < UNITS / 5;
  const across = wanted.shape === "cube" ? sizeCells() : isCentral ? 1 : 2;
  return standingPlace(point, [across, across]);
}

/** It never snaps across a wall, and `near` tells on which side of one through it he meant. @param {Point} pointer */
function originAt(pointer) {
  const point = keptOnMap(pointer);
  const spots = isSnapping() ? [snapped(point), standingPlace(point, [1, 1])] : [];
  return { at: toCells(spots.find((spot) => !areParted(point, spot)) ?? point), near: toCells(point) };
}

/** From the caster if there is one, and otherwise from that point. @param {Point} point */
function layAt(point) {
  const viewer = caster()?.id;
  if (viewer && isAimed()) place({ viewer, at: toCells(point) });
  else place({ viewer, ...originAt(point), heading: laid()?.heading ?? (isAimed() ? EAST : 0) });
}

/** One that starts at a token swings round it. @param {Laid} shape @param {number} heading */
function turnTo({ origin, source, viewer, near }, heading) {
  place(source ? { viewer, heading } : { viewer, at: toCells(origin), near, heading });
}

/** @param {number} degrees */
function stepped(degrees) {
  const step = isSnapping() ? TURN_STEP_DEGREES : 1;
  return Math.round(degrees / step) * step;
}

/** Escape puts it back where it was. @param {(point: Point) => void} move @returns {Drag} */
function dragging(move) {
  const { placing } = state;
  return { move, end: move, cancel: () => update({ placing }) };
}

/** @param {Laid} shape @param {Point} start */
function turning(shape, start) {
  const pivot = shape.source ? centreOf(shape.source) : shape.origin;
  return dragging((point) => turnTo(shape, stepped(shape.heading + facingOf(pivot, point) - facingOf(pivot, start))));
}

/** @param {Laid} shape @param {Point} start */
function carrying({ origin, heading, viewer }, start) {
  return dragging(({ x, y }) =>
    place({ viewer, ...originAt({ x: origin.x + x - start.x, y: origin.y + y - start.y }), heading }),
  );
}

function hint() {
  const [shape, name] = [laid(), caster()?.name];
  if (!shape && !name) return "Click the token that makes it, or click where the area goes.";
  const next = name ? `Click a foe for the best placing, or ${name} to deselect.` : "";
  if (!shape) return `Click where it goes. ${next}`;
  if (shape.source) return `Drag the area to aim it. ${next}`;
  return `Drag the area to move it${shape.tip ? ", and its dot to turn it" : ""}. ${next}`;
}

/** @type {Tool} */
export const area = {
  label: "Area",
  hint,
  options: () => [
    oneOf("Area's shape", SHAPES, wanted.shape, setShape),
    sizeField(),
    toggle("Spreads round corners", wanted.spreads, (spreads) => set({ spreads }), { title: "As a fireball does" }),
    snapSwitch(),
  ],
  remove: removeArea,
  turn(sign) {
    const shape = laid();
    // The reply may be behind a quick run of keys.
    const heading = state.placing?.heading ?? shape?.heading ?? 0;
    if (shape?.tip) turnTo(shape, (Math.round(heading / TURN_STEP_DEGREES) + sign) * TURN_STEP_DEGREES);
  },
  tap(point) {
    if (state.isSecondClick) return;
    const [viewer, [token]] = [caster(), tokensAt(point)];
    const isAFoe = viewer && token && token !== viewer && (token.side !== viewer.side || token.side === "neutral");
    if (isAFoe) place({ viewer: viewer.id, target: token.id });
    else if (token && mayCast(token)) choose(token === viewer ? [] : [token.id]);
    else layAt(point);
  },
  press(start) {
    const shape = laid();
    const isAt = (/** @type {Point?} */ dot) => dot && apart(dot, start) < px(GRIP_PX);
    if (shape && isAt(shape.dot)) return turning(shape, start);
    if (shape && isAt(shape.origin)) return carrying(shape, start);
    if (shape && holds(shape.outline, start)) return (shape.source ? turning : carrying)(shape, start);
    if (caster() || !isAimed()) return dragging(layAt);
    return dragging((point) => place({ ...originAt(start), heading: stepped(facingOf(start, point)) }));
  },
  marks() {
    const shape = laid();
    return shape
      ? [
          h("path", { class: "shape", d: `${through(shape.outline)}z` }),
          grip(shape.origin, 4),
          shape.dot && grip(shape.dot, 7),
        ]
      : [];
  },
};

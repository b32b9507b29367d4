/** Drawing and changing stairs. Each end of them is a box of cells, given by two opposite corners. */

/** @import {Drag, End, Landing, Pair, Point, Tool} from "../types.js" */
import { button, field, heading, oneOf, textBox, tick, titled, toggle } from "../controls.js";
import { h } from "../dom.js";
import { floorBeside, goToPlace, landingAt, outlineOf, whereIs } from "../floors.js";
import { cellsPath } from "../map.js";
import { cellNear, cellsBetween } from "../snapping.js";
import { change, state, update } from "../state.js";

const MARKS = { one_way: "One-way", secret: "Secret", teleport: "Teleport" };
/** @type {Record<string, number>} */
const STEPS = { up: 1, down: -1 };

const next = { way: "up", values: /** @type {Record<string, boolean>} */ ({}) };
/** @type {{floor: string, box: Pair[]}?} The end that has been drawn, while the other is being placed. */
let first = null;
/** @type {Pair[]?} The box that is being dragged or saved. */
let trial = null;
/** The chosen landing's id. */
let held = "";

const heldLanding = () => state.ground.landings.find(({ id }) => id === held);

function hold(/** @type {string} */ id) {
  held = id;
  update({ showsPanel: state.showsPanel || Boolean(id) });
}

/** Those that this floor has. @returns {Record<string, string>} */
function ways() {
  const beside = Object.entries(STEPS).filter(([, step]) => floorBeside(step));
  const words = beside.map(([way, step]) => [way, `${titled(way)} to ${floorBeside(step)}`]);
  return { ...Object.fromEntries(words), elsewhere: "Elsewhere" };
}

const way = () => (next.way in ways() ? next.way : Object.keys(ways())[0]);

/** @param {Point} point @returns {Pair} */
function cellOf(point) {
  const { column, row } = cellNear(point) ?? { column: 0, row: 0 };
  return [column, row];
}

/** It stays whole, and on the map. @param {Pair[]} box @param {Pair} from @param {Pair} to */
function shifted(box, from, to) {
  const { columns, rows } = state.view.board;
  const [across, down] = [columns, rows].map((count, axis) => {
    const sides = box.map((corner) => corner[axis]);
    return Math.max(-Math.min(...sides), Math.min(to[axis] - from[axis], count - 1 - Math.max(...sides)));
  });
  return box.map(([column, row]) => /** @type {Pair} */ ([column + across, row + down]));
}

/** What a click would draw: one cell or, for the second end, as many as the first has. @param {Point} point @returns {Pair[]} */
function boxAt(point) {
  if (!first) return [cellOf(point), cellOf(point)];
  const [[left, top], [right, bottom]] = first.box;
  return shifted(first.box, [Math.min(left, right), Math.min(top, bottom)], cellOf(point));
}

/** @param {Pair[]} box */
async function draw(box) {
  const [from, here] = [first, { floor: state.view.floor, box }];
  held = "";
  first = !from && way() === "elsewhere" ? here : null;
  if (first) return;
  const to = from ? { to_floor: here.floor, to_cells: box } : { to_floor: floorBeside(STEPS[way()]) };
  await change("add_stairs", { cells: (from ?? here).box, ...to, values: { ...next.values } }, (from ?? here).floor);
}

/** @param {(point: Point) => Pair[]} boxFor @param {(box: Pair[]) => Promise<unknown>} keep @returns {Drag} */
function dragging(boxFor, keep) {
  const move = (/** @type {Point} */ point) => {
    trial = boxFor(point);
  };
  const end = async (/** @type {Point} */ point) => {
    const box = boxFor(point);
    await keep(box);
    if (`${trial}` === `${box}`) trial = null;
    update();
  };
  const cancel = () => {
    trial = null;
  };
  return { move, end, cancel };
}

/** A change may give it another id, so it is found again by its place. @param {Landing} landing @param {object} values @param {Pair[]} box */
async function alter(landing, values, box = landing.box) {
  await change("change_stairs", { landing: landing.id, values });
  if (!heldLanding()) hold(state.ground.landings.find((one) => `${one.box}` === `${box}`)?.id ?? "");
}

/** @param {Landing} landing @param {Point} start */
const moving = (landing, start) =>
  dragging(
    (point) => shifted(landing.box, cellOf(start), cellOf(point)),
    async (box) => {
      hold(landing.id);
      if (`${box}` !== `${landing.box}`) await alter(landing, { cells: box }, box);
    },
  );

function removeHeld() {
  if (heldLanding()) change("remove_stairs", { landing: held });
  hold("");
}

function finish() {
  const wasBusy = Boolean(first || heldLanding());
  first = null;
  hold("");
  return wasBusy;
}

/** At the top of the panel, whichever tab is open. */
export function stairsForm() {
  const landing = state.tool === "stairs" && !state.players && heldLanding();
  if (!landing) return null;
  const { ends, wayOut, kind, secret, name } = landing;
  const setter = (/** @type {string} */ key) => (/** @type {unknown} */ value) => alter(landing, { [key]: value });
  const other = (/** @type {End} */ end) =>
    button([end.leadsThere ? "To" : "From", h("bdi", {}, whereIs(end))], () => goToPlace(end).then(() => hold(end.id)));
  return h(
    "section",
    { class: "held", "aria-label": "Chosen stairs", key: held },
    heading(`${titled(kind)} at ${landing.cell}`, "Let go of the stairs", () => hold("")),
    h("div", { class: "chips" }, ends.map(other)),
    !ends.length && h("p", { class: "faint" }, wayOut ? `To ${wayOut}, which is not on this map.` : "To nowhere."),
    field(
      "Name",
      textBox("Name of the stairs", name, (text) => setter("name")(text.trim())),
    ),
    ends.length > 0 &&
      tick(
        "One-way",
        ends.some((end) => !end.bothWays),
        setter("one_way"),
      ),
    tick("Secret", secret, setter("secret"), "No path takes them, and players are not shown them."),
    tick("Teleport", kind === "teleport", setter("teleport"), "One step, however far."),
    button("Remove", removeHeld, { class: "danger" }),
  );
}

/** @type {Tool} */
export const stairs = {
  label: "Stairs",
  hint() {
    if (first) return `Now click where they arrive${state.view.floors[1] ? ", on any floor's tab" : ""}.`;
    return `Click a cell, or drag a box${way() === "elsewhere" ? ", where they start" : ""}. Click stairs to change them.`;
  },
  options: () => [
    first
      ? button("Cancel", finish)
      : oneOf("Where they lead", ways(), way(), (key) => Object.assign(next, { way: key }) && update()),
    Object.entries(MARKS).map(([key, label]) =>
      toggle(label, Boolean(next.values[key]), (isOn) => Object.assign(next.values, { [key]: isOn }) && update()),
    ),
  ],
  finish,
  spansFloors: true,
  takeBack: () => Boolean(first) && finish(),
  remove: removeHeld,
  tap(point) {
    if (state.isSecondClick) return;
    const there = !first && landingAt(point);
    if (there) hold(there.id);
    else draw(boxAt(point));
  },
  press(start) {
    const there = !first && landingAt(start);
    return there ? moving(there, start) : dragging((point) => [cellOf(start), cellOf(point)], draw);
  },
  marks() {
    const { floor } = state.view;
    const patch = (/** @type {Pair[]} */ box, /** @type {string} */ look) => {
      const [from, to] = box.map(([column, row]) => ({ column, row }));
      return h("path", { class: look, d: cellsPath(cellsBetween(from, to)) });
    };
    const [{ pointer }, chosen] = [state, heldLanding()];
    const pointed = pointer && !first && !trial && landingAt(pointer);
    const box = trial ?? (pointer && !pointed && boxAt(pointer));
    return [
      chosen && h("path", { class: "patch firm", d: outlineOf(chosen) }),
      pointed && h("path", { class: "patch way", d: outlineOf(pointed) }),
      first && patch(first.box, first.floor === floor ? "patch firm" : "shine"),
      box && patch(box, "patch"),
    ];
  },
};

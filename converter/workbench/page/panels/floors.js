/** The floors' tabs, joining another map as a floor, and a floor's name, height and place. */

/** @import {Neighbour} from "../types.js" */
import { button, field, heading, icon, stepper, textBox } from "../controls.js";
import { h } from "../dom.js";
import { tabAt } from "../floors.js";
import { tell } from "../notices.js";
import { ask, change, everyone, showFloor, state, update } from "../state.js";
import { takeUp } from "../tools/index.js";

const MOST_SHOWN = 12;

/** @type {{maps: Neighbour[]?, sought: string}?} While he is choosing. */
let offer = null;

/** From the lowest. A dot marks each that has a chosen token. */
export function floorBar() {
  const { floors, floor } = state.view;
  const chosen = everyone().filter(({ id }) => state.chosen.includes(id));
  const dropsOn = state.dragged.size && state.pointer && tabAt(state.pointer);
  const tabs = floors.map(({ name, elevationFt }) =>
    button(
      [h("bdi", {}, name), chosen.some((token) => token.floor === name) && h("span", { class: "dot" })],
      () => showFloor(name),
      {
        role: "tab",
        "aria-selected": name === floor,
        "data-floor": name,
        class: name === dropsOn ? "taking" : "",
        title: `${name}, at ${elevationFt} ft`,
      },
    ),
  );
  return h(
    "nav",
    { class: floors.length > 1 ? "floors several" : "floors" },
    floors.length > 1 && h("div", { class: "tabs", role: "tablist", "aria-label": "Floors" }, tabs),
    !state.players &&
      button([icon("floors"), h("span", { class: "wide" }, "Add a floor")], offerMaps, {
        "aria-label": "Add a floor",
      }),
  );
}

function closeOffer() {
  offer = null;
  update();
}

async function offerMaps() {
  const own = { maps: null, sought: "" };
  offer = own;
  update({ tab: "game", showsPanel: true });
  await ask("neighbours").then(
    ({ maps }) => Object.assign(own, { maps }),
    (error) => {
      tell(error);
      closeOffer();
    },
  );
  update();
}

/** @param {Neighbour} neighbour @param {boolean} below */
async function join({ join }, below) {
  const count = state.view.floors.length;
  await change("join_floor", { ...join, below });
  if (state.view.floors.length > count) closeOffer();
}

/** @param {Neighbour} neighbour */
function row(neighbour) {
  const { title, isBelow, isLikely } = neighbour;
  const way = (/** @type {string} */ word, /** @type {boolean} */ below) =>
    button(word, () => join(neighbour, below), {
      class: isLikely && below === isBelow ? "main" : "",
      "aria-label": `${word}: ${title}`,
      disabled: state.waitingFor > 0,
    });
  return h(
    "div",
    { class: "row" },
    h("p", {}, h("bdi", {}, neighbour.join.name), h("small", { dir: "auto" }, title)),
    way("Above", false),
    way("Below", true),
  );
}

/** @param {NonNullable<typeof offer>} shown */
function chooser(shown) {
  const { maps, sought } = shown;
  const found = maps?.filter(({ title }) => title.toLowerCase().includes(sought.trim().toLowerCase())) ?? [];
  const oninput = (/** @type {any} */ { target }) => Object.assign(shown, { sought: target.value }) && update();
  return h(
    "section",
    { class: "held neighbours", "aria-label": "Maps to add", "aria-busy": !maps },
    heading("Add a floor", "Add no floor", closeOffer),
    !maps && h("p", { class: "faint" }, "Looking for maps beside this one…"),
    maps && maps.length > MOST_SHOWN && textBox("Find a map", sought, () => {}, { placeholder: "Find a map", oninput }),
    found.slice(0, MOST_SHOWN).map(row),
    found.length > MOST_SHOWN && h("small", {}, `And ${found.length - MOST_SHOWN} more.`),
    maps &&
      h(
        "small",
        {},
        maps.length
          ? "These lie in the same folder as this map."
          : "No other map lies in this one's folder. Put the other floors' files there, or drop them all on this page together.",
      ),
  );
}

function floorForm() {
  const { floors, floor, picture } = state.view;
  const [{ elevationFt, joined, file, canRename }] = floors.filter(({ name }) => name === floor);
  /** A new name may still be on its way. @param {object} values */
  const set = (values) => change("change_floor", () => ({ floor: state.view.floor, ...values }));
  return h(
    "section",
    { class: "form", "aria-label": "This floor" },
    h("h3", {}, "This floor"),
    field(
      "Name",
      textBox("Floor's name", floor, (name) => set({ name: name.trim() }), { disabled: !canRename }),
    ),
    field(
      "Elevation (ft)",
      stepper("Floor's elevation", elevationFt, (feet) => set({ elevation_ft: feet ?? 0 }), { step: 5 }),
      "How high it lies in the building",
    ),
    joined && [
      file && h("small", {}, "From ", h("bdi", {}, file), ", which is left as it is."),
      h(
        "div",
        { class: "row" },
        button("Align it", () => takeUp("align"), { disabled: picture?.needsGrid }),
        button("Take this floor away", () => change("unjoin_floor", () => ({ floor: state.view.floor })), {
          class: "danger",
        }),
      ),
    ],
  );
}

export const floorSections = () =>
  state.players ? [] : [offer && chooser(offer), state.view.floors.length > 1 && floorForm()];

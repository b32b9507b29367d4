/** The game and its options, the board's cells, and where the work is kept. */

import { button, field, menu, textBox, tick, titled } from "../controls.js";
import { h } from "../dom.js";
import { change, compareWith, state, update } from "../state.js";
import { SHAPES, setShape } from "../tools/grid.js";
import { floorSections } from "./floors.js";

let isConfirming = false;

export const gameMenu = () =>
  menu("Game", state.view.games, state.view.game.name, (game) =>
    change("set_game", { game }).then(() => update({ snaps: !state.view.game.isFreeform })),
  );

export function besideMenu() {
  const others = Object.entries(state.view.games).filter(([name]) => name !== state.view.game.name);
  return menu("Compare with", [["", "Compare…"], ...others], state.beside, compareWith);
}

export function gamePanel() {
  const { game, grid, hasOwnHexes, picture, scale, size, undoesEnlargement } = state.view;
  const option = (/** @type {string} */ name) => {
    const { about, choices, default: usual } = game.options[name];
    const set = (/** @type {unknown} */ value) =>
      change("set_game", () => ({ game: game.name, options: { ...state.view.game.chosen, [name]: value } }));
    if (!choices) return tick(titled(name), game.chosen[name] ?? usual, set, about);
    const words = choices.map((choice) => [`${choice}`, titled(`${choice}`)]);
    return h(
      "div",
      {},
      field(titled(name), menu(titled(name), words, game.chosen[name] ?? usual, set)),
      h("small", {}, about),
    );
  };
  const grids = { ...SHAPES, ...((hasOwnHexes || grid === "source") && { source: "The map's own hexes" }) };
  return [
    ...floorSections(),
    h(
      "section",
      { class: "form" },
      h("h3", {}, "Board"),
      h("small", {}, size),
      field(
        "Cells",
        picture
          ? menu("Cells", SHAPES, picture.shape, setShape)
          : menu("Cells", grids, grid, (key) => change("set_board", { grid: key })),
      ),
      field(
        "A map cell is",
        textBox("A map cell is", scale.given, (text) => change("set_board", { scale: text.trim() }), {
          placeholder: scale.own,
          list: "scales",
        }),
        "Such as 10 ft or 1.5 m",
      ),
      h(
        "datalist",
        { id: "scales" },
        ["5 ft", "10 ft", "1 m", "1.5 m", "2 m"].map((value) => h("option", { value })),
      ),
      undoesEnlargement !== null &&
        tick("Shrink the map back on to its grid", undoesEnlargement, (isOn) =>
          change("set_board", { undo_enlargement: isOn }),
        ),
    ),
    h(
      "section",
      { class: "form" },
      h("h3", {}, `Options of ${state.view.games[game.name]}`),
      Object.keys(game.options).reverse().map(option),
    ),
    h(
      "section",
      { class: "form" },
      h("h3", {}, "A second game"),
      besideMenu(),
      h("small", {}, "Its answers are set beside the first's."),
    ),
    !state.players && keeping(),
  ];
}

function keeping() {
  const confirm = (/** @type {boolean} */ isOn) => () => {
    isConfirming = isOn;
    update();
  };
  const question = [
    h("p", {}, "This changes the inch map itself, takes the same things out of the notes, and cannot be undone."),
    h(
      "div",
      { class: "row" },
      button("Save into it", () => change("save_into_map").then(confirm(false)), { class: "main" }),
      button("Cancel", confirm(false)),
    ),
  ];
  return h(
    "section",
    { class: "form" },
    h("h3", {}, "Your work"),
    h(
      "p",
      {},
      "Each change is saved at once in ",
      h("code", {}, state.saving.file),
      ". The map's own file is left as it is.",
    ),
    state.view.fitsItsInchMap &&
      (isConfirming ? question : button("Save into the inch map…", confirm(true), { disabled: !state.saving.exists })),
  );
}

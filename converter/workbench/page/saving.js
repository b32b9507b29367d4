/** What is not saved, and work that is not on the map but can be had back. */

/** @import {Child} from "./types.js" */
import { button } from "./controls.js";
import { h } from "./dom.js";
import { change, sendUnsent, state, suggested, update } from "./state.js";
import { keepUnsent, unsent } from "./unsent.js";

/** @type {Record<string, string>} */
const ACTIONS = {
  add_tokens: "adding tokens",
  place_tokens: "moving a token",
  set_tokens: "changing a token",
  rename_token: "renaming a token",
  remove_tokens: "removing a token",
  set_moves: "drawing a move",
  paint: "painting the ground",
  draw_wall: "drawing a wall",
  erase_wall: "erasing a wall",
  accept_walls: "accepting suggested walls",
  reject_walls: "rubbing out suggested walls",
  move_corners: "moving a wall",
  swing_door: "opening or shutting a door",
  add_light: "placing a light",
  change_light: "changing a light",
  remove_light: "removing a light",
  set_ambient: "turning day or night",
  add_stairs: "drawing stairs",
  change_stairs: "changing stairs",
  remove_stairs: "removing stairs",
  join_floor: "adding a floor",
  change_floor: "changing a floor",
  shift_floor: "aligning a floor",
  unjoin_floor: "taking a floor away",
  mend: "mending a fault",
  set_game: "choosing the game",
  line_up_picture: "lining up the grid",
  restore: "bringing work back",
  undo: "an undo",
  redo: "a redo",
};

/** 'Not saved: moving a token (3 times), drawing a wall.' @param {string[]} actions */
function notSaved(actions) {
  const kinds = [...Map.groupBy(actions, (action) => ACTIONS[action] ?? "a setting")];
  const words = kinds.map(([what, { length }]) => (length > 1 ? `${what} (${length} times)` : what));
  return actions.length ? `Not saved: ${words.join(", ")}.` : "";
}

/** For the top of the page. */
export function savingWords() {
  const { failure, fault, exists } = state.saving;
  if (failure || unsent.length) return "Not saved";
  if (fault || state.trouble) return "Not saving";
  if (suggested().length) return "Suggested walls are saved once you accept them";
  return exists ? "Saved" : "Saves as you go";
}

/** @param {string} mood @param {string} words @param {Child[]} buttons */
const notice = (mood, words, ...buttons) =>
  h("div", { class: `notice ${mood}`, role: "alert" }, h("p", {}, words), ...buttons);

export function savingNotices() {
  const { failure, unsaved, fault, offers } = state.saving;
  const waiting = unsent.map((one) => one.do);
  if (state.trouble) {
    const lost = notSaved([...unsaved, ...waiting]);
    const kept = lost ? `${lost} Open this map again, and you can try again there.` : "All your changes were saved.";
    return [notice("grave", state.players ? "The map cannot be brought up to date." : `${state.trouble} ${kept}`)];
  }
  if (state.players) return []; // these name files
  const discard = () => {
    keepUnsent([]);
    update();
  };
  return [
    fault &&
      notice(
        "grave",
        `The notes were changed in another program, and cannot be used. ${fault}\nMend them there, or set them aside: a copy is kept beside them.`,
        button("Set them aside", () => change("take", { offer: "working" })),
      ),
    failure &&
      notice(
        "grave",
        `${notSaved(unsaved)} Your work is still on the screen, but could not be saved. ${failure}.`,
        button("Try again", () => change("save")),
      ),
    waiting.length > 0 &&
      notice(
        "grave",
        `vttgrid had stopped. ${notSaved(waiting)}`,
        button("Try again", sendUnsent),
        button("Let it go", discard),
      ),
    ...(fault ? [] : offers).map(({ id, file }) =>
      notice(
        "",
        file
          ? `There is work in ${file} that may be for this map, under an earlier name or export.`
          : "Some work that was done here is not in the notes: another program saved over it, or it could not be saved.",
        button(file ? "Use it here" : "Bring it back", () => change("take", { offer: id }), { class: "main" }),
        button("No", () => change("decline", { offer: id })),
      ),
    ),
  ];
}

/** Any format, with what it loses and how to import it. */

import { button, field, icon, items, menu, textBox, tick, titled } from "../controls.js";
import { h } from "../dom.js";
import { foundryVersionField } from "../exporting.js";
import { tell } from "../notices.js";
import { addressOf, ask, state, update } from "../state.js";
import { exportWarning } from "../tools/review.js";

const WALLS = { mended: "With gaps closed", drawn: "As drawn", grid: "On cell edges" };
const REVEALS = {
  public: "All but the secrets",
  all: "The whole map",
  reachable: "Where they could walk",
  seen: "What they see now",
};
const PICTURE = ["show", "crop", "outlines"];
const FOR_PLAYERS_ONLY = ["outlines", "reveal"];
const VTT = ["walls"];
/** @type {Record<string, string[]>} The choices that mean something to each format, where they are not any VTT's. */
const CHOICES = {
  board: [],
  foundry: ["foundry_version", "foundry_path", ...VTT],
  "foundry-module": ["foundry_version", ...VTT],
  png: PICTURE,
  jpeg: PICTURE,
  webp: PICTURE,
  svg: PICTURE,
  html: ["crop"],
  pdf: ["paper", "crop", "tokens", "outlines"],
};

const form = {
  to: "foundry",
  players: false,
  mat_for_players: true,
  walls: "mended",
  foundry_version: "",
  foundry_path: "",
  paper: "a4",
  show: true,
  crop: "",
  tokens: false,
  outlines: false,
  reveal: "public",
};
/** @type {{asked: string, files: {name: string, bytes: number}[], losses: string[], steps: string[]}?} */
let result = null;
let isWorking = false;

const setter = (/** @type {keyof typeof form} */ key) => (/** @type {unknown} */ value) => {
  Object.assign(form, { [key]: value });
  update();
};

/** A mat lies before the players, so it has a tick of its own, which starts on. */
const playersTick = () => (form.to === "pdf" ? "mat_for_players" : "players");
const isForPlayers = () => form[playersTick()] || state.players;
const choices = () =>
  [...(CHOICES[form.to] ?? VTT), "reveal"].filter((key) => isForPlayers() || !FOR_PLAYERS_ONLY.includes(key));

function request() {
  /** @type {Record<string, unknown>} */
  const options = Object.fromEntries(Object.entries(form).filter(([key]) => choices().includes(key)));
  const players = isForPlayers();
  const walls = !players || form.outlines || !state.view.art ? ["walls"] : [];
  options.crop ||= null;
  options.foundry_version ||= null;
  if (form.to === "pdf") options.layers = [...walls, ...(form.tokens ? ["tokens"] : [])];
  if ("show" in options) {
    // The players' map has only the party's views. It numbers its tokens anew, so there they go by name.
    const party = state.view.tokens.some((token) => token.side === "friendly") ? "friendly" : "neutral";
    const shown = state.view.tokens.filter(
      (token) => form.show && state.chosen.includes(token.id) && !(players && (token.hidden || token.side !== party)),
    );
    options.show = shown.map((token) => (players ? token.name : token.id));
    // A handout with nobody on it is not shaded, since the torches have yet to come.
    const isAMapToPlayOn = players && state.view.tokens.every((token) => token.hidden || token.side === "hostile");
    options.layers = [
      ...walls,
      "tokens",
      ...(isAMapToPlayOn ? [] : ["light"]),
      ...(shown.length ? ["bands", "cover", "reach"] : []),
      ...(players ? [] : ["moves"]),
    ];
    // A plain handout is left to the writer, which judges each floor by itself.
    if (players && !form.outlines && !shown.length) options.layers = null;
  }
  return { to: form.to, players, options };
}

const stamp = () => JSON.stringify([request(), state.view.revision]);

async function prepare() {
  const asked = stamp();
  isWorking = true;
  update();
  result = await ask("export", request()).then((answer) => ({ ...answer, asked }), tell);
  isWorking = false;
  update();
}

export function exportPanel() {
  /** @type {Record<string, () => import("../dom.js").Sketch>} */
  const controls = {
    walls: () => field("Walls", menu("Walls", WALLS, form.walls, setter("walls"))),
    foundry_version: () => foundryVersionField(form.foundry_version, setter("foundry_version")),
    foundry_path: () =>
      field(
        "Picture's folder",
        textBox("Picture's folder", form.foundry_path, setter("foundry_path"), { placeholder: "maps" }),
        "Where the picture will be inside Foundry. If this is empty, a scene from Foundry keeps its own.",
      ),
    paper: () => field("Paper", menu("Paper", { a4: "A4", letter: "Letter" }, form.paper, setter("paper"))),
    show: () => tick("Show what the chosen tokens see", form.show, setter("show")),
    crop: () =>
      field("Part", textBox("Part", form.crop, setter("crop"), { placeholder: "all" }), "Cells like A1:M20, or tokens"),
    tokens: () => tick("Print the tokens", form.tokens, setter("tokens")),
    outlines: () => tick("Draw the walls over the art", form.outlines, setter("outlines")),
    reveal: () => field("Reveal", menu("Reveal", REVEALS, form.reveal, setter("reveal"))),
  };
  const formats = Object.entries(state.view.formats).map(([name, title]) => [
    name,
    name === "board" ? title : titled(title),
  ]);
  const ready = result?.asked === stamp() ? result : null;
  return [
    exportWarning(),
    h(
      "section",
      { class: "form" },
      menu("Format", formats, form.to, setter("to")),
      h(
        "div",
        { class: "form", key: form.to },
        choices().map((key) => controls[key]()),
      ),
      tick("For the players", isForPlayers(), setter(playersTick()), "Without anything that they should not know."),
      button(isWorking ? "Working…" : "Prepare the export", prepare, {
        class: ready ? "" : "main",
        disabled: isWorking,
      }),
    ),
    ready && outcome(ready),
    h("small", {}, "To export many maps at once, go to ", h("a", { href: "?list" }, "the list of maps"), "."),
  ];
}

/** @param {NonNullable<typeof result>} ready */
function outcome({ files, losses, steps }) {
  const link = (/** @type {typeof files[0]} */ { name, bytes }) =>
    h(
      "a",
      { class: "download", href: addressOf("download", { name }), download: name },
      icon("save"),
      h("bdi", {}, name),
      h("small", {}, bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`),
    );
  return h(
    "section",
    { class: "form", "aria-label": "Export", "aria-live": "polite" },
    files.map(link),
    h("h3", {}, "What is lost or changed"),
    losses.length ? h("ul", {}, items(losses)) : h("p", { class: "sound" }, "Nothing that this format is for."),
    steps.length > 0 && [h("h3", {}, "What to do next"), h("ol", {}, items(steps))],
  );
}

/** Exporting all the maps of a list: the choices, how far it is, and what came of it. */

import { button, countOf, field, items, menu } from "./controls.js";
import { h, storage } from "./dom.js";
import { tell } from "./notices.js";
import { post } from "./server.js";

/**
 * @typedef {{name: string, losses: string[], steps: string[]}} Written
 * @typedef {{folder: string, written: Written[], failed: string[], joined: string[], next: string, steps: string[], stopped?: true, failure?: string}} Outcome
 * @typedef {{program: string, done: number, total: number, stopping: boolean, outcome: Outcome?}} Export
 */

const FOUNDRY_VERSIONS = [
  ["", "Automatic"],
  ["14", "14"],
  ["13", "13"],
  ["12", "12"],
];
const ASK_EVERY_MS = 400;
const KEPT_AS = "vttgrid export";

/** @type {{programs: Record<string, string>, export: Export?}} */
let known = { programs: {}, export: null };
/** @type {{scenes: string[], title: string}?} The maps for which the choices are on show. */
let offered = null;
const choices = { to: "foundry-module", foundry_version: "", ...JSON.parse(storage()?.getItem(KEPT_AS) ?? "{}") };
let redraw = () => {};
let timer = 0;

/** @param {string} version @param {(version: string) => unknown} set */
export const foundryVersionField = (version, set) =>
  field("Foundry version", menu("Foundry version", FOUNDRY_VERSIONS, version, set));

const isRunning = () => Boolean(known.export && !known.export.outcome);

/** An export goes on while a map is open, so the list takes it up again. @param {() => void} onChange */
export function followExport(onChange) {
  redraw = onChange;
  return ask("state");
}

/** @param {string} what @param {object} [body] */
async function ask(what, body) {
  try {
    known = await post(`exports/${what}`, body);
    clearTimeout(timer);
    if (isRunning()) timer = setTimeout(() => ask("state"), ASK_EVERY_MS);
  } catch (error) {
    tell(error);
  }
  redraw();
}

/** @param {string[]} scenes @param {string} title */
export function exportButton(scenes, title) {
  const offer = () => {
    offered = { scenes, title };
    redraw();
    document.querySelector(".exporting")?.scrollIntoView({ block: "center" });
    document.querySelector(".exporting")?.querySelector("select")?.focus();
  };
  return scenes.length > 1 && button("Export all…", offer, { disabled: isRunning() });
}

export function exportCard() {
  const { export: now } = known;
  const content = offered ? form(offered) : now && (now.outcome ? outcome(now, now.outcome) : running(now));
  return content && h("section", { class: "exporting", "aria-label": "Export all" }, ...content);
}

/** @param {NonNullable<typeof offered>} maps */
function form(maps) {
  const setter = (/** @type {string} */ key) => (/** @type {string} */ value) => {
    choices[key] = value;
    storage()?.setItem(KEPT_AS, JSON.stringify(choices));
    redraw();
  };
  const close = () => {
    offered = null;
    redraw();
  };
  const start = () => {
    const program = known.programs[choices.to];
    known.export = { program, done: 0, total: maps.scenes.length, stopping: false, outcome: null };
    close();
    return ask("start", { ...maps, ...choices }).then(() => ask("state"));
  };
  const programs = { ...known.programs, uvtt: "Another (Universal VTT)" };
  return [
    h("h2", { dir: "auto" }, `Export ${countOf(maps.scenes.length, "map")} of ${maps.title}`),
    h("p", { class: "faint" }, "With all your changes, and into a new folder. Nothing of yours is replaced."),
    field("Your VTT", menu("Your VTT", programs, choices.to, setter("to"))),
    choices.to === "foundry-module" && [
      foundryVersionField(choices.foundry_version, setter("foundry_version")),
      h("small", {}, "A map with floors needs 14 to stay one scene. For an earlier Foundry, each floor is a scene."),
    ],
    h("div", { class: "chips" }, button("Export", start, { class: "main" }), button("Cancel", close)),
  ];
}

/** @param {Export} now */
function running({ program, done, total, stopping }) {
  const words = done < total ? `${done} of ${countOf(total, "map")} done.` : "Saving…";
  return [
    h("h2", {}, `Exporting for ${program}`),
    h("progress", { max: total, "aria-label": "Maps done", value: done }),
    h("p", {}, words, h("span", { class: "faint" }, " You can open a map meanwhile; leave vttgrid running.")),
    h(
      "div",
      { class: "chips" },
      button(stopping ? "Stopping…" : "Stop", () => ask("stop"), { disabled: stopping }),
    ),
  ];
}

/** @param {Export} now @param {Outcome} outcome */
function outcome({ program, total }, { folder, written, failed, joined, next, steps, stopped, failure }) {
  const count = `${written.length < total ? `${written.length} of ` : ""}${countOf(total, "map")}`;
  const title = written.length ? `Exported ${count} for ${program}` : "Nothing was exported";
  const told = written.filter((one) => one.losses.length || one.steps.length);
  const details = (/** @type {Written} */ { name, losses, steps }) =>
    h(
      "details",
      { key: name },
      h("summary", {}, h("bdi", {}, name), losses.length > 0 && h("span", { class: "badge" }, losses.length)),
      h("ul", {}, items([...losses, ...steps])),
    );
  return [
    h("h2", { role: "status" }, stopped ? `Stopped. ${title}` : title),
    failure && h("p", { class: "failure", role: "alert" }, failure),
    joined.length > 0 && h("p", { class: "faint" }, joined.join(" ")),
    written.length > 0 && h("p", {}, "They are in ", h("code", {}, folder), ", with a copy of what is said here."),
    h(
      "div",
      { class: "chips" },
      written.length > 0 && button("Open the folder", () => ask("show"), { class: "main" }),
      button("Close", () => ask("dismiss")),
    ),
    failed.length > 0 && h("div", { class: "failure" }, h("h3", {}, "Not exported"), h("ul", {}, items(failed))),
    steps.length > 0 && [h("h3", {}, next), h("ol", {}, items(steps))],
    written.length > 0 && [
      h("h3", {}, "What is lost or changed, by map"),
      told.length > 0 && h("div", { class: "losses" }, told.map(details)),
      told.length < written.length &&
        h(
          "p",
          { class: "sound" },
          `Nothing in ${countOf(written.length - told.length, told.length ? "other map" : "map")}.`,
        ),
    ],
  ];
}

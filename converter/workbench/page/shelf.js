/** The list of maps, and the ways to bring in another. */

import { button, countOf, field, stepper, textBox } from "./controls.js";
import { byId, draw, h } from "./dom.js";
import { exportButton, exportCard, followExport } from "./exporting.js";
import { tell } from "./notices.js";
import { post } from "./server.js";

/**
 * @typedef {{id: string, name: string, folders: string[], file: string}} Entry
 * @typedef {{drop: string | false, title: string, scenes: Entry[], failures: string[]}} Source What was opened, or one drop.
 * @typedef {{opened: string?, folder: string, sources: Source[]}} Listing
 * @typedef {{thumbnail?: string, size?: string, tokens?: number, lacksWalls?: boolean, troubles?: Record<string, number>, failure?: string}} Card
 */

const TROUBLE_NOUNS = { fault: "fault", doubt: "doubt", repaired: "repair" };
const MANY_SCENES = 8;

/** @type {Listing} */
let listing;
let [sought, failure] = ["", ""];
/** @type {Map<string, Card>} */
const cards = new Map();
const newScene = new URLSearchParams(location.search).get("new");
const table = { name: "New table", width_in: 36, height_in: 24 };
const addressOf = (/** @type {string} */ id) => `?scene=${id}`;

/** @param {boolean} skipsForOne Whether a lone scene opens at once. @param {string} why A map could not be opened. */
export async function showShelf(skipsForOne, why = "") {
  [listing, failure] = [await post("shelf/list"), why];
  const [{ scenes, failures } = { scenes: [], failures: [] }] = listing.sources;
  if (skipsForOne && listing.opened && scenes.length === 1 && !failures.length) {
    return location.replace(addressOf(scenes[0].id));
  }
  byId("shelf").hidden = false;
  await followExport(redraw);
  document.querySelector(".new")?.scrollIntoView({ block: "start" });
  addEventListener("scroll", fetchCards);
  addEventListener("resize", fetchCards);
}

const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;
const isLone = (/** @type {Source} */ { drop, scenes }) => drop && scenes.length === 1;
const titleOf = (/** @type {Source} */ source) =>
  source.title || (isLone(source) ? source.scenes[0].name : source.drop || "");
const idsIn = (/** @type {Source} */ { scenes }) => scenes.map(({ id }) => id);
const isSought = (/** @type {string} */ name) => name.toLowerCase().includes(sought.toLowerCase());
const isNew = (/** @type {Source} */ { scenes }) => scenes.some(({ id }) => id === newScene);

function redraw() {
  const { opened } = listing;
  const sources = listing.sources.toSorted((one, other) => inOrder(titleOf(one), titleOf(other)));
  const [lone, failures] = [sources.filter(isLone), sources.flatMap((source) => source.failures)];
  const oninput = (/** @type {any} */ { target }) => {
    sought = target.value;
    redraw();
  };
  draw(
    byId("shelf"),
    h(
      "header",
      {},
      h("img", { src: "workbench/page/icon.svg", alt: "" }),
      h("h1", { dir: "auto" }, opened ?? "vttgrid"),
    ),
    failure && h("p", { class: "failure", role: "alert" }, `That map cannot be opened. ${failure}`),
    exportCard(),
    !opened && waysIn(),
    sources.flatMap((source) => source.scenes).length > MANY_SCENES &&
      h("input", { type: "search", placeholder: "Find a scene", "aria-label": "Find a scene", oninput }),
    lone.length > 0 &&
      h(
        "section",
        { class: "source" },
        h("div", { class: "row" }, h("h2", {}, "Your maps"), exportButton(lone.flatMap(idsIn), "Your maps")),
        h("div", { class: "cards" }, lone.filter((source) => isSought(titleOf(source))).map(loneCard)),
      ),
    h("div", { class: "sources" }, sources.filter((source) => !isLone(source)).map(section)),
    failures.length > 0 &&
      h(
        "section",
        { class: "failure" },
        h("h2", {}, "Could not be read"),
        failures.map((words) => h("p", {}, words)),
      ),
    opened && waysIn(),
  );
  fetchCards();
}

/** @param {Source} source */
function section(source) {
  const { drop, scenes } = source;
  const path = (/** @type {Entry} */ scene) => [...scene.folders, scene.name, scene.file].join("/");
  const names = Map.groupBy(scenes, (scene) => scene.name);
  const shown = scenes
    .filter((scene) => isSought(scene.name))
    .sort((one, other) => inOrder(one.name, other.name) || inOrder(path(one), path(other)))
    .map((scene) => card(scene, scene.name, names.get(scene.name)?.length === 1 ? "" : scene.file));
  const title = [titleOf(source), countOf(scenes.length, "scene")].filter(Boolean).join(" · ");
  return h(
    "section",
    { class: `source${isNew(source) ? " new" : ""}`, key: drop },
    h(
      "div",
      { class: "row" },
      h("h2", { dir: "auto" }, title),
      h(
        "div",
        { class: "chips" },
        exportButton(idsIn(source), titleOf(source) || (listing.opened ?? "").replace(/\.(zip|db|json|mod)$/i, "")),
        drop && keeping(source),
      ),
    ),
    h("div", { class: "cards" }, shown),
  );
}

/** Those of one name are told apart by their folders. @param {Source} source */
function loneCard(source) {
  const hasNamesake = listing.sources.some((other) => other !== source && titleOf(other) === titleOf(source));
  const about = hasNamesake ? `${source.drop} / ${source.scenes[0].file}` : "";
  return h("div", { class: "kept", key: source.drop }, card(source.scenes[0], titleOf(source), about), keeping(source));
}

/** @param {Source} source */
function keeping(source) {
  const ask = async (/** @type {string} */ what, /** @type {object} */ more = {}) => {
    listing = await post(`shelf/${what}`, { drop: source.drop, ...more }).catch((error) => {
      tell(error);
      return listing;
    });
    redraw();
  };
  const rename = () => {
    const title = prompt("A new name", titleOf(source));
    return title !== null && ask("rename", { title });
  };
  const remove = () => confirm(`Move “${titleOf(source)}” and your work on it to the Recycle Bin?`) && ask("remove");
  return h("div", { class: "chips" }, button("Rename", rename), button("Remove", remove, { class: "danger" }));
}

/** @param {Entry} scene @param {string} name @param {string} about */
function card({ id, folders }, name, about) {
  const { thumbnail, size, tokens, lacksWalls, troubles, failure } = cards.get(id) ?? {};
  const counts = Object.entries(TROUBLE_NOUNS).filter(([severity]) => troubles?.[severity]);
  const badges = counts.map(([severity, noun]) =>
    h("span", { class: `badge ${severity}` }, countOf(troubles?.[severity] ?? 0, noun)),
  );
  return h(
    "a",
    { class: "card", href: addressOf(id), key: id, "data-id": id },
    h("div", { class: "thumbnail" }, thumbnail && h("img", { src: thumbnail, alt: "" })),
    h("strong", { dir: "auto" }, name),
    h(
      "small",
      {},
      failure ??
        [[...folders, about].filter(Boolean).join(" / "), size, tokens && countOf(tokens, "token")]
          .filter(Boolean)
          .join(" · "),
    ),
    h(
      "div",
      { class: "badges" },
      badges,
      lacksWalls
        ? h("span", { class: "badge" }, "No walls")
        : troubles && !badges.length && h("span", { class: "badge sound" }, "No faults"),
    ),
  );
}

let isFetching = false;

/** One at a time, and only those in view, so that a click never waits behind a queue of them. */
async function fetchCards() {
  const next = [...document.querySelectorAll("a.card")].find((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return !cards.has(element.getAttribute("data-id") ?? "") && bottom > 0 && top < innerHeight * 1.3;
  });
  const id = next?.getAttribute("data-id");
  if (!id || isFetching) return;
  isFetching = true;
  cards.set(id, await post(`scenes/${id}/card`).catch((error) => ({ failure: error.message })));
  isFetching = false;
  redraw();
}

function waysIn() {
  const onchange = (/** @type {any} */ target) => {
    const files = [...target.files];
    target.value = ""; // or choosing the same file again, once it is mended, would do nothing
    return upload(files.map((file) => [file.name, file]));
  };
  const inches = (/** @type {"width_in" | "height_in"} */ key, /** @type {string} */ label) =>
    field(
      label,
      stepper(label, table[key], (value) => Object.assign(table, { [key]: value ?? table[key] }) && redraw(), {
        step: 6,
        min: 1,
      }),
    );
  return h(
    "div",
    { class: "ways" },
    h(
      "section",
      { class: "drop" },
      h("h2", {}, "Drop a map here"),
      h("p", {}, "A plain picture, a Foundry scene or module, Universal VTT, Roll20, Fantasy Grounds and more."),
      h(
        "div",
        { class: "row" },
        button("Choose files", () => byId("files").click(), { class: "main" }),
        button("Try a sample", () => bringIn("keep_sample")),
      ),
      h("input", { id: "files", type: "file", multiple: true, hidden: true, onchange }),
      h("small", {}, "A copy is kept, with your work on it, in ", h("code", {}, listing.folder)),
    ),
    h(
      "section",
      {},
      h("h2", {}, "Or start an empty table"),
      field(
        "Name",
        textBox("Name", table.name, (name) => Object.assign(table, { name: name.trim() || table.name })),
      ),
      inches("width_in", "Inches across"),
      inches("height_in", "Inches down"),
      button("Start the table", () => bringIn("keep_table", table)),
    ),
  );
}

/** @param {string} what @param {object} [body] */
async function bringIn(what, body) {
  document.body.classList.add("busy");
  if (what === "drop") tell("Copying and reading what you dropped…");
  try {
    const { added } = await post(`shelf/${what}`, body);
    location.assign(added.length === 1 ? addressOf(added[0]) : `?list&new=${added[0]}`);
  } catch (error) {
    tell(error);
  }
  document.body.classList.remove("busy");
}

/** @param {[string, File][]} files Each with its path. */
function upload(files) {
  const form = new FormData();
  for (const [path, file] of files) form.append("files", file, path);
  return bringIn("drop", form);
}

/** @param {any} entry A file or a folder. @returns {Promise<[string, File][]>} */
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, failed) => entry.file(done, failed))]];
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const batch = await new Promise((done, failed) => reader.readEntries(done, failed));
    if (!batch.length) return (await Promise.all(found.map(filesIn))).flat();
    found.push(...batch);
  }
}

export function acceptDrops() {
  // Without the first, a drop is refused if what lies under it has just changed, as when a thumbnail arrives.
  for (const kind of ["dragenter", "dragover"]) {
    addEventListener(kind, (event) => {
      event.preventDefault();
      document.body.classList.add("dropping");
    });
  }
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    const items = [...(event.dataTransfer?.items ?? [])].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), /** @type {File} */ (item.getAsFile())];
      return entry ? filesIn(entry) : [/** @type {[string, File]} */ ([file.name, file])];
    });
    if (items.length) Promise.all(found).then((files) => upload(files.flat()), tell);
  });
}

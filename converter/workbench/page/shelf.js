/** The list of maps, and the ways to bring in another. */

import { button, countOf, field, stepper, textBox } from "./controls.js";
import { byId, draw, h } from "./dom.js";
import { tell } from "./notices.js";
import { post } from "./server.js";

/**
 * @typedef {{id: string, name: string, folders: string[]}} Entry
 * @typedef {{opened: string?, folder: string, scenes: Entry[], failures: string[], added: string[]}} Listing
 * @typedef {{thumbnail?: string, size?: string, tokens?: number, troubles?: Record<string, number>, failure?: string}} Card
 */

const TROUBLE_NOUNS = { fault: "fault", doubt: "doubt", repaired: "repair" };
const MANY_SCENES = 8;

/** @type {Listing} */
let listing;
let [sought, failure] = ["", ""];
/** @type {Map<string, Card>} */
const cards = new Map();
const table = { name: "New table", width_in: 36, height_in: 24 };
const addressOf = (/** @type {string} */ id) => `?scene=${id}`;

/** @param {boolean} skipsForOne Whether a lone scene opens at once. @param {string} why A map could not be opened. */
export async function showShelf(skipsForOne, why = "") {
  [listing, failure] = [await post("shelf/list"), why];
  if (skipsForOne && listing.opened && listing.scenes.length === 1 && !listing.failures.length) {
    return location.replace(addressOf(listing.scenes[0].id));
  }
  byId("shelf").hidden = false;
  redraw();
  addEventListener("scroll", fetchCards);
  addEventListener("resize", fetchCards);
}

function redraw() {
  const { opened, scenes, failures } = listing;
  const shown = scenes.filter((scene) => scene.name.toLowerCase().includes(sought.toLowerCase()));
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
    !opened && waysIn(),
    scenes.length > 0 &&
      h(
        "div",
        { class: "row" },
        h("h2", {}, opened ? countOf(scenes.length, "scene") : "Your maps"),
        scenes.length > MANY_SCENES &&
          h("input", { type: "search", placeholder: "Find a scene", "aria-label": "Find a scene", oninput }),
      ),
    h("div", { class: "cards" }, shown.map(card)),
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

/** @param {Entry} scene */
function card({ id, name, folders }) {
  const { thumbnail, size, tokens, troubles, failure } = cards.get(id) ?? {};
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
      failure ?? [folders.join(" / "), size, tokens && countOf(tokens, "token")].filter(Boolean).join(" · "),
    ),
    h(
      "div",
      { class: "badges" },
      badges,
      troubles && !badges.length && h("span", { class: "badge sound" }, "No faults"),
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
  const onchange = (/** @type {any} */ target) => upload([...target.files].map((file) => [file.name, file]));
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
        button("Try a sample", () => bringIn("sample")),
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
      button("Start the table", () => bringIn("table", table)),
    ),
  );
}

/** @param {string} what @param {object} [body] */
async function bringIn(what, body) {
  document.body.classList.add("busy");
  try {
    const { added } = await post(`shelf/${what}`, body);
    location.assign(added.length === 1 ? addressOf(added[0]) : "?list");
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
  addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dropping");
  });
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

/** What `check` finds, one place at a time. */

/** @import {Finding} from "../types.js" */
import { button, countOf, iconButton, items, titled } from "../controls.js";
import { h } from "../dom.js";
import { endsOf, fromCells, px, showPlace, through, UNITS, viewport } from "../map.js";
import { Dropped } from "../server.js";
import { wallsNear } from "../snapping.js";
import { ask, change, state, update } from "../state.js";
import { takeUp } from "../tools/index.js";

const [CELLS_ROUND_A_PLACE, CELLS_ROUND_A_GAP] = [12, 4];
const MOST_RINGS = 300;

let isAsking = false;
let showsNextWhenAsked = false;

const findings = () => state.check.findings ?? [];
const isOpen = () => state.tab === "check" && state.showsPanel && !state.players;
export const inspected = () => (isOpen() ? findings()[state.check.index] : undefined);
export const troubleCount = () => findings().filter((finding) => finding.severity !== "note").length;

/** Checking is slow on a large map, so with the list closed it waits for the walls to change and the tool to be put down. */
export async function keepChecked() {
  const { view, ground, check } = state;
  const isDue = isOpen() ? check.revision !== view.revision : check.ground !== ground.key && state.tool === "select";
  if (!isDue || isAsking || state.waitingFor || state.players || state.trouble) return;
  isAsking = true;
  const found = await ask("findings").catch((error) =>
    error instanceof Dropped ? null : { findings: check.findings },
  );
  isAsking = false;
  if (!found) return update();
  const index = Math.min(state.check.index, (found.findings?.length ?? 0) - 1);
  update({ check: { revision: view.revision, ground: ground.key, findings: found.findings, index } });
  if (showsNextWhenAsked) show(findings()[index]?.severity === "note" ? -1 : index);
  showsNextWhenAsked = false;
}

/** @param {number} index */
function show(index) {
  const finding = findings()[index];
  update({ check: { ...state.check, index } });
  if (finding?.at) showPlace(fromCells(finding.at), finding.gap ? CELLS_ROUND_A_GAP : CELLS_ROUND_A_PLACE);
  else if (finding) viewport.fit();
}

/** @param {number[]} indices */
function mend(indices) {
  showsNextWhenAsked = true;
  change("mend", { findings: indices.map((index) => findings()[index].id) });
}

export function checkPanel() {
  const [all, { index }, { warnings, stale }] = [findings(), state.check, state.view];
  if (state.players)
    return [h("p", { class: "empty" }, "Players are not shown faults, since one could give away a secret door.")];
  if (!state.check.findings) return [h("p", { class: "empty" }, "Checking…")];
  const kinds = [...Map.groupBy(all.keys(), (one) => `${all[one].severity} ${all[one].code}`).values()];
  const row = (/** @type {number[]} */ indices) => {
    const { severity, message } = all[indices[0]];
    const label = [h("span", { class: `badge ${severity}` }, `${indices.length}`), h("span", {}, message)];
    return button(label, () => show(indices[0]), { class: "line", "aria-pressed": indices.includes(index) });
  };
  const step = (/** @type {number} */ by) => () =>
    show((Math.max(index, by > 0 ? -1 : 0) + by + all.length) % all.length);
  return [
    !troubleCount() && h("p", { class: "sound" }, "No faults were found."),
    all.length > 0 &&
      h(
        "div",
        { class: "row" },
        iconButton("back", "Previous finding", step(-1)),
        h("span", {}, index < 0 ? `${all.length} to step through` : `${index + 1} of ${all.length}`),
        iconButton("next", "Next finding", step(1)),
      ),
    all[index] && card(all[index], index, kinds.find((indices) => indices.includes(index)) ?? []),
    h("div", { class: "lines" }, kinds.map(row)),
    warnings.length > 0 &&
      h(
        "section",
        {},
        h("h3", {}, "Guessed, repaired or left out"),
        h("ul", {}, items(warnings)),
        stale > 0 && button(`Forget the ${countOf(stale, "note")} that changed nothing`, () => change("forget_stale")),
      ),
  ];
}

/** @param {Finding} finding @param {number} index @param {number[]} alike */
function card({ severity, cell, message, advice, mend: words, code }, index, alike) {
  const disabled = state.waitingFor > 0 || state.check.revision !== state.view.revision;
  return h(
    "section",
    { class: "finding", "aria-label": "Finding", "aria-live": "polite" },
    h("div", { class: "row" }, h("span", { class: `badge ${severity}` }, titled(severity)), h("small", {}, cell)),
    h("p", {}, message),
    advice && h("p", { class: "faint" }, advice),
    h(
      "div",
      { class: "chips" },
      words && button(words, () => mend([index]), { class: "main", disabled }),
      words && alike.length > 1 && button(`Do so for all ${alike.length}`, () => mend(alike), { disabled }),
      cell && !code.startsWith("token") && button("Mend by hand", () => takeUp("walls")),
    ),
  );
}

/** Rings round the places and, since a wall's stroke is wider than most gaps, the walls at a gap as thin lines. */
export function checkMarks() {
  const current = inspected();
  const isRinged = (/** @type {Finding} */ finding, /** @type {number} */ index) =>
    finding === current || (finding.severity !== "note" && index < MOST_RINGS);
  const rings = (isOpen() ? findings().filter(isRinged) : []).map((finding) => {
    const at = finding.at && fromCells(finding.at);
    return (
      at && h("circle", { class: `ring ${finding.severity}`, cx: at.x, cy: at.y, r: px(finding === current ? 46 : 13) })
    );
  });
  const near = current?.gap ? wallsNear(fromCells(current.gap[0]), CELLS_ROUND_A_GAP * UNITS) : [];
  return [
    h("g", {}, rings),
    near.length > 0 && h("path", { class: "thin", d: near.map(endsOf).map(through).join("") }),
    current?.gap && h("path", { class: "gap", d: through(current.gap.map(fromCells)) }),
  ];
}

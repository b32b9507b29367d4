/** The list of tokens and, for those that are chosen, their form and their targets. */

/** @import {Field, Listed, Token} from "../types.js" */
import { button, countOf, field, iconButton, menu, oneOf, SIDES, stepper, textBox, tick, titled } from "../controls.js";
import { h } from "../dom.js";
import { goToPlace, stairsButtons, tokensFloorMenu, whereIs } from "../floors.js";
import { toCells, viewport } from "../map.js";
import { aimAt, change, choose, chosenTokens, everyone, pointAt, shade, state, update } from "../state.js";
import { takeUp } from "../tools/index.js";
import { daylightNote, GLOW_NAMES, GLOWS, glowName, radiusFields } from "../tools/light.js";
import { removeChosen, setChosen, turnChosen } from "../tools/select.js";

/** @type {Record<string, string>} */
const ILL_SEEN = { dimly: "seen dimly", unseen: "in the dark", blocked: "out of sight" };

let sought = "";

/** 'Goblin' for Goblin 2. @param {Listed} token */
const kindOf = (token) => token.name.replace(/[\s#(]*\d+\)?$/, "");

/** @param {Listed} token */
function goTo(token) {
  choose(state.keys.shift ? [...new Set([...state.chosen, token.id])] : [token.id]);
  goToPlace(token);
  sought = "";
}

export function tokenPanel() {
  const tokens = everyone();
  const chosen = tokens.filter((token) => state.chosen.includes(token.id));
  const found = tokens.filter((token) => token.label.toLowerCase().includes(sought.trim().toLowerCase()));
  const search = h("input", {
    id: "find",
    type: "search",
    placeholder: "Find a token",
    "aria-label": "Find a token",
    value: sought,
    oninput: (/** @type {any} */ { target }) => {
      sought = target.value;
      update();
    },
    onkeydown: (/** @type {any} */ { key, target }) => {
      if (key !== "Enter" || !found.length) return;
      goTo(found[0]);
      target.blur();
      viewport.svg.focus();
      update();
    },
  });
  if (state.view.picture?.needsGrid)
    return [h("p", { class: "empty" }, "First line up the grid. Then the walls are found for you.")];
  if (!tokens.length)
    return [
      h(
        "div",
        { class: "empty" },
        h("p", {}, "There is nobody on this map yet."),
        !state.players && button("Add tokens", () => takeUp("add"), { class: "main" }),
      ),
      strays(),
    ];
  return [search, ...(chosen.length && !sought ? details(chosen) : [list(found), strays()])];
}

const sideMark = (/** @type {Listed} */ token) => h("span", { class: `side ${token.side}`, title: titled(token.side) });

/** @param {Listed[]} tokens */
function list(tokens) {
  const rows = tokens.map((token) => {
    const about = [
      whereIs(token),
      token.hidden && "hidden",
      token.dead && "dead",
      ILL_SEEN[shade()?.illSeen[token.id] ?? ""],
    ]
      .filter(Boolean)
      .join(" · ");
    return button([sideMark(token), h("bdi", {}, token.name), h("small", {}, about)], () => goTo(token), {
      class: "line",
    });
  });
  return h(
    "div",
    { class: "lines", role: "group", "aria-label": "Tokens" },
    rows,
    !rows.length && h("p", {}, "No token has that name."),
  );
}

function strays() {
  const row = (/** @type {{id: string, name: string}} */ { id, name }) =>
    h(
      "div",
      { class: "row" },
      h("bdi", {}, name),
      button("Bring it on", () =>
        change("place_tokens", { places: { [id]: toCells(viewport.middle) }, snaps: true }).then(() => choose([id])),
      ),
    );
  return state.view.strays.length > 0 && h("section", {}, h("h3", {}, "Off the map"), state.view.strays.map(row));
}

/** Only those on this floor can be changed. @param {Listed[]} chosen */
function details(chosen) {
  const [first, isAlone, here] = [chosen[0], chosen.length === 1, chosenTokens()];
  const alike = everyone().filter((token) => token.floor === first.floor && kindOf(token) === kindOf(first));
  const afar = Map.groupBy(chosen.slice(here.length), (token) => token.floor);
  const rename = (/** @type {string} */ name) => change("rename_token", { token_id: first.id, name });
  const title = isAlone ? first.name : countOf(chosen.length, "token");
  return [
    h(
      "div",
      { class: "row heading", key: `${state.chosen}` },
      iconButton("back", "All tokens", () => choose([])),
      isAlone && here[0]?.canRename && !state.players
        ? textBox("Name", first.name, rename)
        : h("h2", { dir: "auto" }, title),
      isAlone && h("small", {}, whereIs(first)),
    ),
    alike.length > chosen.length &&
      button(`Choose all ${alike.length} like it`, () => choose(alike.map((token) => token.id))),
    [...afar].map(([floor, some]) =>
      button(`Go to ${some[1] ? `the ${some.length}` : some[0].name} on ${floor}`, () => goToPlace(some[0])),
    ),
    !state.view.players && here.length > 0 && form(here),
    isAlone && first.targets.length > 0 && targets(first),
  ];
}

/** @type {(one: Listed, other: Listed) => boolean} */
const areEnemies = (one, other) => one.side !== other.side && one.side !== "neutral" && other.side !== "neutral";

/** Enemies first, then those that it sees best, and otherwise as they came: nearest first. @param {Listed} viewer */
function targets(viewer) {
  const byId = new Map(everyone().map((token) => [token.id, token]));
  const rows = viewer.targets.flatMap((target) => {
    const other = byId.get(target.id);
    return other
      ? [
          {
            ...target,
            other,
            rank: 3 * Number(!areEnemies(viewer, other)) + ["clear", "cover", "none"].indexOf(target.sight),
          },
        ]
      : [];
  });
  const row = (/** @type {typeof rows[0]} */ { id, other, sight, summary }) =>
    button(
      [
        sideMark(other),
        h("bdi", {}, other.label),
        other.floor !== viewer.floor && h("bdi", { class: "badge" }, other.floor),
        h("small", { class: `sight ${sight}` }, summary),
      ],
      () => aimAt(state.target === id ? null : id),
      {
        class: "line target",
        "aria-pressed": state.target === id,
        onpointerenter: () => pointAt(id),
        onpointerleave: () => pointAt(null),
      },
    );
  return h(
    "section",
    { class: "lines", "aria-label": "Targets" },
    h("h3", {}, "Targets"),
    rows.sort((one, other) => one.rank - other.rank).map(row),
  );
}

/**
 * One value of the chosen tokens. Each change is worked out from each token's own, so the rest of it is kept.
 * @typedef {{all: any[], shared: any, set: (value: unknown) => unknown, alter: (altered: (own: any) => unknown) => unknown}} Value
 * @param {Token[]} chosen @param {(token: Token) => any} read @param {(value: any, token: Token) => object} write
 * @returns {Value}
 */
function sharedValue(chosen, read, write) {
  const [ids, all] = [chosen.map((token) => token.id), chosen.map((token) => read(token) ?? null)];
  /** @type {Value["alter"]} */
  const alter = (altered) => setChosen((token) => write(altered(read(token) ?? null), token), ids);
  return { all, shared: differ(all) ? null : all[0], set: (value) => alter(() => value), alter };
}

const differ = (/** @type {unknown[]} */ values) => new Set(values.map((value) => JSON.stringify(value))).size > 1;

/** @param {string} label @param {Value} value @param {import("../controls.js").Range} range */
const number = (label, { all, shared, set, alter }, range) =>
  stepper(label, shared, set, { ...range, stepEach: differ(all) ? alter : null });

/** Whole cells, and halves below one, so that a step back always undoes a step. */
const SIZES = {
  min: 0.25,
  max: 100,
  usual: 1,
  /** @param {number} size @param {number} sign */
  next: (size, sign) => (size >= (sign > 0 ? 1 : 2) ? size + sign : size * 2 ** sign),
};

/** @param {Token[]} chosen */
function form(chosen) {
  /** @param {keyof Token} key @param {string} noted Its key in the notes. */
  const own = (key, noted = key) =>
    sharedValue(
      chosen,
      (token) => token[key],
      (value) => ({ [noted]: value }),
    );
  const flag = (/** @type {string} */ label, /** @type {Value} */ { shared, set }) => tick(label, shared, set);
  /** @param {string} label @param {number} axis */
  const sideField = (label, axis) => {
    const side = sharedValue(
      chosen,
      (token) => token.sides[axis],
      (cells, token) => ({ size: token.sides.with(axis, cells ?? 1) }),
    );
    return field(label, number(label, side, SIZES), "In cells, for a long token");
  };
  const aboveGround = sharedValue(
    chosen,
    (token) => Number((token.elevation - token.ground).toFixed(3)),
    (height, token) => ({ elevation: token.ground + (height ?? 0) }),
  );
  const { size: step, unit } = state.view.board.cell;
  const stats = Object.entries(state.view.game.stats);
  const isMain = (/** @type {[string, Field]} */ [name, stat]) =>
    stat.expected ||
    stat.type === "names" ||
    (name === "darkvision" && !state.view.ambient.isDay) ||
    chosen.some((token) => name in token.actorStats);
  const statField = (/** @type {[string, Field]} */ [name, stat]) =>
    statControl(
      name,
      stat,
      sharedValue(
        chosen,
        (token) => token.stats[name] ?? (stat.type === "boolean" ? Boolean(stat.default) : null),
        (value) => ({ stats: { [name]: value } }),
      ),
    );
  const [side, facing, light] = [own("side"), own("facing"), own("light")];
  return h(
    "section",
    { class: "form", "aria-label": "Token" },
    chosen.length === 1 && stairsButtons(chosen[0]),
    oneOf("Side", SIDES, side.shared, side.set),
    state.view.floors.length > 1 && field("Floor", tokensFloorMenu(), "Or drag it on to a floor's tab"),
    field("Size", number("Size", own("size"), SIZES), "Cells across"),
    field(`Elevation (${unit || "cells"})`, number("Elevation", own("elevation"), { step }), "How high its feet are"),
    chosen.some((token) => token.ground) &&
      field("Above its ground", number("Above its ground", aboveGround, { step, min: 0 })),
    field(
      "Facing",
      h(
        "span",
        { class: "stepper" },
        iconButton("left", "Turn left", () => turnChosen(-45)),
        textBox("Facing", facing.shared, (text) => facing.set(text.trim() || null), {
          inputmode: "decimal",
          placeholder: "none",
        }),
        iconButton("right", "Turn right", () => turnChosen(45)),
      ),
      "Degrees clockwise from north",
    ),
    lightField(chosen, light),
    chosen.some((token) => token.light && !token.shines) && h("small", {}, "A hidden token gives no light."),
    light.shared && !light.shared.darkens && daylightNote(),
    stats.filter(isMain).map(statField),
    fromActors(chosen),
    h(
      "details",
      {},
      h("summary", {}, "More"),
      h(
        "div",
        { class: "form" },
        field(
          `Height (${unit || "cells"})`,
          number("Height", own("height"), { step: step / 5, min: step / 5, usual: chosen[0].usualHeight }),
          "How tall it is",
        ),
        ["West to east", "North to south"].map(sideField),
        light.shared ? radiusFields(light.shared, (radii) => light.alter((glow) => ({ ...glow, ...radii }))) : [],
        flag("Keep its name from the players", own("nameHidden", "name_hidden")),
        stats.filter((stat) => !isMain(stat)).map(statField),
      ),
    ),
    h(
      "div",
      { class: "row" },
      flag("Hidden", own("hidden")),
      flag("Dead", own("dead")),
      button("Remove", removeChosen, { class: "danger" }),
    ),
  );
}

/** What they carry: a usual kind, none, or what the map gave them. @param {Token[]} chosen @param {Value} value */
function lightField(chosen, { all, shared, set }) {
  const now = differ(all) ? "mixed" : shared ? (glowName(shared) ?? `${shared.bright} and ${shared.dim} ft`) : "none";
  const choices = {
    none: "None",
    ...GLOW_NAMES,
    ...(chosen.some((one) => one.hasOwnLight) && { own: "The map's own" }),
  };
  /** @type {Record<string, unknown>} */
  const written = { ...GLOWS, torch: "torch", none: "none", own: null };
  return field(
    "Carries a light",
    menu("Carries a light", { [now]: now, ...choices }, now, (key) => set(written[key])),
  );
}

/** Which stats are as their Foundry actors have them, and the way back for those that he has changed. @param {Token[]} chosen */
function fromActors(chosen) {
  const changedOf = (/** @type {Token} */ { stats, actorStats }) =>
    Object.keys(actorStats).filter((name) => differ([stats[name], actorStats[name]]));
  const changed = new Set(chosen.flatMap(changedOf));
  const kept = new Set(chosen.flatMap((token) => Object.keys(token.actorStats)).filter((name) => !changed.has(name)));
  const words = (/** @type {Set<string>} */ stats) =>
    new Intl.ListFormat("en-GB").format(Object.keys(state.view.game.stats).filter((name) => stats.has(name)));
  const takeBack = () =>
    setChosen((token) => ({ stats: Object.fromEntries(changedOf(token).map((name) => [name, null])) }));
  return [
    kept.size > 0 && h("small", {}, `From the Foundry actor: ${words(kept)}.`),
    changed.size > 0 && button(`Use the actor's ${words(changed)}`, takeBack),
  ];
}

/** @param {string} name @param {Field} stat @param {Value} value */
function statControl(name, stat, value) {
  const label = titled(name);
  if (stat.type === "boolean") return h("div", { title: stat.about }, tick(label, value.shared, value.set));
  if (stat.type === "names") return names(label, stat, value);
  if (stat.choices) {
    const word = (/** @type {unknown} */ choice) => (stat.type === "die" ? `d${choice}` : `${choice}`);
    const usual = stat.default === undefined ? "not set" : `${word(stat.default)} (usual)`;
    const choices = stat.choices.map((choice) => [`${choice}`, word(choice)]);
    return field(
      label,
      menu(label, [["", differ(value.all) ? "mixed" : usual], ...choices], value.shared, (key) =>
        value.set(stat.choices?.find((choice) => `${choice}` === key) ?? null),
      ),
      stat.about,
    );
  }
  const range = {
    min: stat.minimum ?? 0,
    max: stat.maximum,
    usual: stat.default,
    step: stat.unit === state.view.board.cell.unit ? state.view.board.cell.size : 1,
  };
  return field(label + (stat.unit ? ` (${stat.unit})` : ""), number(label, value, range), stat.about);
}

/** 'longbow', or with all that describes it: 'dart gun (range 30/90 ft)'. @param {string | Record<string, any>} entry */
function entryWords(entry) {
  if (typeof entry === "string") return entry;
  const { name, kind, band, ...lengths } = entry;
  const figures = Object.entries(lengths).map(([key, feet]) => `${key} ${[feet].flat().join("/")} ft`);
  const details = figures.length ? figures : [kind, band].filter(Boolean);
  return details.length ? `${name} (${details.join(", ")})` : name;
}

/** A chip for each that any of them has. @param {string} label @param {Field} stat @param {Value} value */
function names(label, stat, { all, alter }) {
  const lists = all.map((held) => /** @type {string[]} */ ((held ?? []).map(entryWords)));
  /** @param {any[]?} held @param {string} words */
  const without = (held, words) => (held ?? []).filter((entry) => entryWords(entry) !== words);
  const add = (/** @type {string | object} */ entry) =>
    entry && alter((held) => (held?.includes(entry) ? held : [...(held ?? []), entry]));
  const chips = [...new Set(lists.flat())].map((words) => {
    const holders = lists.filter((list) => list.includes(words)).length;
    return button(
      [
        holders < lists.length ? `${words} (${holders} of ${lists.length})` : words,
        h("span", { "aria-hidden": true }, "×"),
      ],
      () => alter((held) => held && without(held, words)),
      { class: "chip", "aria-label": `Remove ${words}` },
    );
  });
  const choices = (stat.suggestions ?? []).toSorted().map((name) => [name, titled(name)]);
  const adder = choices.length
    ? menu(`Add to ${label.toLowerCase()}`, [["", "Add…"], ...choices], "", add)
    : textBox(`Add to ${label.toLowerCase()}`, "", (name) => add(name.trim()), {
        placeholder: "Add…",
        key: chips.length,
      });
  return h(
    "div",
    { class: "form" },
    field(label, adder, stat.about),
    chips.length > 0 && h("div", { class: "chips" }, chips),
    stat.rangeExample && ownWeapon(stat, add, chips.length),
  );
}

/** Its boxes empty when it has been added, and not when it is refused. @param {Field} stat @param {(entry: string | object) => unknown} add @param {number} count */
function ownWeapon({ rangeExample, suggestions = [] }, add, count) {
  const onsubmit = (/** @type {any} */ event) => {
    event.preventDefault();
    const [name, range] = [...new FormData(event.target).values()].map((text) => `${text}`.trim());
    add(range ? { name, range } : name);
  };
  /** @param {string} label @param {Record<string, any>} more */
  const box = (label, more) =>
    field(label, h("input", { name: label, "aria-label": label, autocomplete: "off", ...more }));
  return h(
    "details",
    {},
    h("summary", {}, "Type a weapon"),
    h(
      "form",
      { class: "form", key: `${state.chosen} ${count}`, onsubmit },
      box("Weapon's name", { list: "weapons", required: true }),
      h(
        "datalist",
        { id: "weapons" },
        suggestions.map((value) => h("option", { value })),
      ),
      box("Range (ft)", { placeholder: `such as ${rangeExample}` }),
      h("button", {}, "Add the weapon"),
    ),
  );
}

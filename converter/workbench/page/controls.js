/** @import {Child} from "./dom.js" */
import { h } from "./dom.js";

/** @type {Record<string, string>} Strokes on a square of 24. */
const ICONS = {
  select: "M6 3l13 8-6 1.5L10 19z",
  add: "M17.5 12.5A7.5 7.5 0 1 1 11.5 6M18 2v8M14 6h8",
  aim: "M12 5a7 7 0 1 0 .01 0M12 2v6M12 16v6M2 12h6M16 12h6",
  walls: "M3 5h18v14H3zM3 12h18M9 5v7M15 12v7",
  ground: "M2 19l7-12 4 7 3-4 6 9z",
  move: "M4 20c0-9 10-1 13-13M13 9l4.5-4L21 10",
  ruler: "M3 16L16 3l5 5L8 21zM7 12l2 2M10 9l2 2M13 6l2 2",
  area: "M4 20L9 4a17 17 0 0 1 11 11zM12 11h.01",
  light: "M12 8a4 4 0 1 0 .01 0M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M19 19l-1.5-1.5M19 5l-1.5 1.5M5 19l1.5-1.5",
  stairs: "M3 20h5v-5h4v-5h4V5h5",
  align: "M4 4h11v11H4zM9 9h11v11H9z",
  floors: "M3 9l9-5 9 5-9 5zM3 15l9 5 9-5",
  grid: "M4 4h16v16H4zM4 12h16M12 4v16",
  review: "M3 19h3M9 19h3M15 19h3M6 9l4 4 9-9",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  redo: "M15 5l5 5-5 5M20 10H10a5 5 0 0 0 0 10h3",
  back: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  eye: "M2 12c5-9 15-9 20 0-5 9-15 9-20 0zM12 9a3 3 0 1 0 .01 0",
  panel: "M3 5h18v14H3zM15 5v14",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  close: "M6 6l12 12M18 6L6 18",
  left: "M5 4v5h5M5.5 9A7.5 7.5 0 1 1 5 14",
  right: "M19 4v5h-5M18.5 9A7.5 7.5 0 1 0 19 14",
  save: "M12 4v11M7 11l5 5 5-5M4 20h16",
};

export const icon = (/** @type {string} */ name) =>
  h("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));

/** A double click's second half is ignored: by then another thing may lie under it. @param {Child} label @param {() => unknown} action @param {Record<string, any>} more */
export const button = (label, action, more = {}) =>
  h(
    "button",
    { type: "button", onclick: (/** @type {MouseEvent} */ { detail }) => detail < 2 && action(), ...more },
    label,
  );

/** These step or turn something, so every click counts. @param {string} name @param {string} label @param {() => unknown} action @param {Record<string, any>} more */
export const iconButton = (name, label, action, more = {}) =>
  button(icon(name), action, { class: "square", onclick: () => action(), title: label, "aria-label": label, ...more });

/** A button that stays down. @param {Child} label @param {boolean} isOn @param {(isOn: boolean) => unknown} set @param {Record<string, any>} more */
export const toggle = (label, isOn, set, more = {}) =>
  button(label, () => set(!isOn), { "aria-pressed": isOn, ...more });

/** A row of buttons, of which one is down. @param {string} label @param {Record<string, string>} words @param {unknown} chosen @param {(key: string) => unknown} set */
export const oneOf = (label, words, chosen, set) =>
  h(
    "div",
    { class: "one-of", role: "group", "aria-label": label },
    Object.entries(words).map(([key, word]) => toggle(word, key === `${chosen}`, () => set(key))),
  );

/** @param {string} label @param {Record<string, string> | string[][]} words @param {unknown} chosen @param {(key: string) => unknown} set */
export function menu(label, words, chosen, set) {
  const options = (Array.isArray(words) ? words : Object.entries(words)).map(([value, word]) =>
    h("option", { value }, word),
  );
  return h(
    "select",
    { "aria-label": label, value: `${chosen ?? ""}`, onchange: (/** @type {any} */ target) => set(target.value) },
    options,
  );
}

/** `set` is called when typing ends. @param {string} label @param {unknown} value @param {(text: string) => unknown} set @param {Record<string, any>} more */
export const textBox = (label, value, set, more = {}) =>
  h("input", {
    "aria-label": label,
    value,
    autocomplete: "off",
    onchange: (/** @type {any} */ target) => set(target.value),
    ...more,
  });

/**
 * A number, with buttons that step it. Blank is null. Where it stands for several that differ, `stepEach` steps them.
 * @typedef {(value: number?) => number} Stepping
 * @typedef {{step?: number, min?: number, max?: number, usual?: number, next?: (from: number, sign: number) => number, stepEach?: ((stepped: Stepping) => unknown) | null}} Range
 * @param {string} label @param {number?} value @param {(value: number?) => unknown} set @param {Range} range
 */
export function stepper(label, value, set, { step = 1, min = -Infinity, max = Infinity, usual, next, stepEach } = {}) {
  const within = (/** @type {number} */ number) => Math.min(Math.max(Number(number.toFixed(4)), min), max);
  const numberIn = (/** @type {string} */ text) => Number.parseFloat(text.replace(",", "."));
  const typed = (/** @type {string} */ text) =>
    text.trim() ? Number.isNaN(numberIn(text)) || set(within(numberIn(text))) : set(null);
  /** @param {number} amount @returns {Stepping} */
  const stepping = (amount) => (old) => {
    const from = old ?? usual ?? 0;
    return within(next ? next(from, Math.sign(amount)) : from + amount);
  };
  // It counts from what the box shows, which is ahead of `value` while the server is busy.
  const by =
    (/** @type {number} */ amount) =>
    (/** @type {any} */ { currentTarget }) => {
      if (stepEach) return stepEach(stepping(amount));
      const box = currentTarget.parentElement.querySelector("input");
      box.value = stepping(amount)(Number.isNaN(numberIn(box.value)) ? null : numberIn(box.value));
      box.dispatchEvent(new Event("change"));
    };
  const side = (/** @type {string} */ name, /** @type {string} */ word, /** @type {number} */ amount) =>
    iconButton(name, `${word} ${label.toLowerCase()}`, () => {}, { tabindex: -1, onclick: by(amount) });
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "ArrowUp" || event.key === "ArrowDown") by(event.key === "ArrowUp" ? step : -step)(event);
  };
  const box = textBox(label, value, typed, {
    inputmode: "decimal",
    placeholder: stepEach ? "mixed" : usual,
    onkeydown,
  });
  return h("span", { class: "stepper" }, side("minus", "Less", -step), box, side("plus", "More", step));
}

/** @param {string} label @param {boolean?} isOn Null where several differ. @param {(isOn: boolean) => unknown} set @param {string} [about] */
export function tick(label, isOn, set, about) {
  const box = h("input", {
    type: "checkbox",
    checked: isOn,
    indeterminate: isOn === null,
    onchange: (/** @type {any} */ target) => set(target.checked),
  });
  return h("label", { class: "tick" }, box, h("span", {}, label, about && h("small", {}, about)));
}

/** @param {string} label @param {Child} control @param {string} [about] */
export const field = (label, control, about) =>
  h("div", { class: "field", title: about }, h("span", {}, label), control);

export const items = (/** @type {string[]} */ lines) => lines.map((line) => h("li", { dir: "auto" }, line));

/** With a button that closes what it heads. @param {string} title @param {string} closeLabel @param {() => unknown} close */
export const heading = (title, closeLabel, close) =>
  h("div", { class: "row heading" }, h("h2", {}, title), iconButton("close", closeLabel, close));

/** 'armour_penalty' is 'Armour penalty'. @param {string} name */
export const titled = (name) => name[0].toUpperCase() + name.slice(1).replaceAll(/[_-]/g, " ");

export const countOf = (/** @type {number} */ count, /** @type {string} */ noun) =>
  `${count} ${noun}${count === 1 ? "" : "s"}`;

export const SIDES = { friendly: "Friendly", hostile: "Hostile", neutral: "Neutral" };

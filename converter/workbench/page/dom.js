/**
 * The page is described as values and patched to match, so that focus, scrolling and half-typed text outlive a redraw.
 * Text only ever becomes text nodes. The one way in for markup, `markup`, is for what our own SVG writer made.
 *
 * @typedef {{tag: string, props: Record<string, any>, children: (Sketch | string)[]}} Sketch
 * @typedef {Sketch | string | number | false | null | undefined} Item
 * @typedef {Item | (Item | Item[])[]} Child
 */

const SVG = "http://www.w3.org/2000/svg";
const LIVE = new Set(["value", "checked", "indeterminate"]);
/** @type {WeakMap<Node, Sketch>} */
const drawn = new WeakMap();

/** A `key` makes a new element whenever it changes. `onchange` is given the control, and may return a promise. @param {string} tag @param {Record<string, any>} props @param {Child[]} children @returns {Sketch} */
export function h(tag, props = {}, ...children) {
  return { tag, props, children: flattened(children) };
}

/** What is absent keeps its place, so that its neighbours keep their elements. @param {Child[]} children */
const flattened = (children) => children.flat(2).map((child) => (typeof child === "number" ? `${child}` : child || ""));

/** @param {Element} parent @param {Child[]} children */
export function draw(parent, ...children) {
  const wanted = flattened(children);
  wanted.forEach((sketch, index) => {
    const old = parent.childNodes[index];
    const node = typeof sketch === "string" ? asText(old, sketch) : asElement(old, sketch, parent);
    if (!old) parent.append(node);
    else if (node !== old) old.replaceWith(node);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/** @param {Node | undefined} old @param {string} text */
function asText(old, text) {
  return old instanceof Text && old.data === text ? old : new Text(text);
}

/** @param {Node | undefined} old @param {Sketch} sketch @param {Element} parent */
function asElement(old, sketch, parent) {
  const { tag, props } = sketch;
  const last = old && drawn.get(old);
  const isKept = last?.tag === tag && last.props.key === props.key;
  const before = isKept ? last.props : {};
  const namespace = tag === "svg" ? SVG : parent.namespaceURI;
  const element = /** @type {any} */ (isKept ? old : document.createElementNS(namespace, tag));
  if (!("markup" in props || "markup" in before)) draw(element, sketch.children);
  for (const name in { ...before, ...props }) setProp(element, name, props[name], before[name]);
  drawn.set(element, sketch);
  return element;
}

/** @param {any} element @param {string} name @param {any} value @param {any} before */
function setProp(element, name, value, before) {
  const isAria = name.startsWith("aria-");
  if (name === "onchange") {
    element.onchange = value && (() => awaitChange(element, value));
  } else if (name.startsWith("on")) {
    element[name] = value ?? null;
  } else if (LIVE.has(name) && !element.matches("option")) {
    const wanted = name === "value" ? `${value ?? ""}` : Boolean(value);
    if (!isTheGms(element) && element[name] !== wanted) element[name] = wanted;
  } else if (value !== before && name === "markup") {
    element.innerHTML = value ?? "";
  } else if (value !== before && name !== "key") {
    if (value == null || (value === false && !isAria)) element.removeAttribute(name);
    else element.setAttribute(name, value === true && !isAria ? "" : value);
  }
}

/** @type {WeakMap<Element, number>} For each control, how many of its changes are on their way to the server. */
const awaited = new WeakMap();
/** @type {EventTarget?} */
let typedIn = null;
addEventListener("input", ({ target }) => {
  typedIn = target;
});

/** Whether a control shows something newer than the state does. @param {Element} control */
const isTheGms = (control) => awaited.get(control) || (control === typedIn && control === document.activeElement);

/** @param {Element} control @param {(control: any) => unknown} handle */
async function awaitChange(control, handle) {
  typedIn = null;
  awaited.set(control, (awaited.get(control) ?? 0) + 1);
  await handle(control);
  awaited.set(control, (awaited.get(control) ?? 1) - 1);
}

export const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** A browser that blocks cookies refuses even to be asked for it. */
export function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

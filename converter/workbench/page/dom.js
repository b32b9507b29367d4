/**
 * The page is described as values and patched to match, so that focus, scrolling and half-typed text outlive a redraw.
 * Text only ever becomes text nodes. The one way in for markup, `markup`, is for what our own SVG writer made.
 *
 * @typedef {{tag: string, props: Record<string, any>, children: (Sketch | string)[]}} Sketch
 * @typedef {Sketch | string | number | false | null | undefined} Item
 * @typedef {Item | (Item | Item[])[]} Child
 */

const SVG = "http://www.w3.org/2000/svg";
/** @type {WeakMap<Node, Sketch>} */
const drawn = new WeakMap();

/** A `key` makes a new element whenever it changes. @param {string} tag @param {Record<string, any>} props @param {Child[]} children @returns {Sketch} */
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
  for (const name in { ...before, ...props }) {
    const value = props[name];
    const isBeingTyped = element === document.activeElement && element.matches("input") && value === before[name];
    if (name === "value" && !isBeingTyped && element.value !== `${value ?? ""}`) element.value = value ?? "";
    else if (name === "checked" || name === "indeterminate" || name.startsWith("on")) element[name] = value ?? null;
    else if (value === before[name] || name === "value" || name === "key") continue;
    else if (name === "markup") element.innerHTML = value ?? "";
    else if (name.startsWith("aria-") ? value == null : !value && value !== 0) element.removeAttribute(name);
    else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
  if (props.value === "" && tag === "option") element.setAttribute("value", "");
  drawn.set(element, sketch);
  return element;
}

export const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** The map: still layers that the server drew, and over them a live one for tokens and whatever is being done. */

/** @import {Child, Pair, Point, Token, Wall} from "./types.js" */
/** @import {Cell} from "../../pictures/html/page/cells.js" */
/** @import {Hooks} from "../../pictures/html/page/viewport.js" */
import { cells } from "../../pictures/html/page/cells.js";
import { Viewport } from "../../pictures/html/page/viewport.js";
import { byId, draw, h } from "./dom.js";
import { addressOf, inquiries, shade, state, update } from "./state.js";

export const UNITS = 100;
const MARGIN = 0.07;
const SETTLE_MS = 250;
const SMALLEST_TOKEN_PX = 16;
const NAME_PX = 13;
const CAPTION_PX = 15;
const SMALLEST_NAMED_CELL_PX = 15;

/** @type {(at: number[]) => Point} */
export const fromCells = ([x, y]) => ({ x: x * UNITS, y: y * UNITS });
/** @type {(point: Point) => Pair} */
export const toCells = ({ x, y }) => [x / UNITS, y / UNITS];
/** @type {(one: Point, other: Point) => number} */
export const apart = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);
/** In degrees clockwise from north. @type {(from: Point, to: Point) => number} */
export const facingOf = (from, to) => (Math.atan2(to.x - from.x, from.y - to.y) * 180) / Math.PI;
/** @type {(from: Point, facing: number, length: number) => Point} */
export const toward = ({ x, y }, facing, length) => ({
  x: x + Math.sin((facing * Math.PI) / 180) * length,
  y: y - Math.cos((facing * Math.PI) / 180) * length,
});
/** @type {(points: Point[]) => string} */
export const through = (points) => `M${points.map(({ x, y }) => `${x} ${y}`).join("L")}`;
/** @type {(wall: Wall) => Point[]} */
export const endsOf = ([a, b]) => [fromCells(a), fromCells(b)];
/** The path round a box, given two opposite corners. @param {Point[]} corners */
export const boxPath = ([a, b]) => `${through([a, { x: b.x, y: a.y }, b, { x: a.x, y: b.y }])}z`;

/** The path round each of some cells. @param {Cell[]} some */
export const cellsPath = (some) => some.map((cell) => cells.outline(state.view.board, cell)).join("");
/** A dot to take hold of. @param {Point} point @param {number} radiusPx */
export const grip = ({ x, y }, radiusPx) => h("circle", { class: "grip", cx: x, cy: y, r: px(radiusPx) });

/** Points from one to another, both included. @param {Point} from @param {Point} to @param {number} widestGap */
export function along(from, to, widestGap) {
  const steps = Math.ceil(apart(from, to) / widestGap) || 1;
  return Array.from({ length: steps + 1 }, (_, step) => ({
    x: from.x + ((to.x - from.x) * step) / steps,
    y: from.y + ((to.y - from.y) * step) / steps,
  }));
}

const svg = /** @type {SVGSVGElement} */ (document.querySelector("svg#map"));
/** @type {Viewport} */
export let viewport;
let unitsPerPx = 1;
/** The SVG units in so many pixels of the screen. */
export const px = (/** @type {number} */ pixels) => pixels * unitsPerPx;

/** @param {Omit<Hooks, "narrowest">} hooks */
export function mount(hooks) {
  viewport = new Viewport(svg, { ...hooks, narrowest: 1.5 * UNITS, fillsPage: true, onLook: glide });
  new ResizeObserver(settle).observe(svg);
  svg.addEventListener("contextmenu", (event) => event.preventDefault());
}

/** @type {DOMMatrix?} */
let settledAt = null;
let settling = 0;

/** Drawing thousands of walls again would take many frames, so while the view moves their picture is only shifted. */
function glide() {
  const now = toFrame();
  unitsPerPx = 1 / now.a;
  // A shift by whole pixels needs no resampling.
  const { a: scale, e: x, f: y } = now.multiply(settledAt?.inverse());
  if (settledAt)
    byId("still").style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${scale.toFixed(4)})`;
  clearTimeout(settling);
  settling = setTimeout(settle, SETTLE_MS);
  update();
}

function settle() {
  byId("still").children[0].setAttribute("viewBox", svg.getAttribute("viewBox") ?? "");
  byId("still").style.transform = "";
  settledAt = toFrame();
  unitsPerPx = 1 / settledAt.a;
  update();
}

/** From SVG units to pixels from the map's corner. */
function toFrame() {
  const { left, top } = svg.getBoundingClientRect();
  return new DOMMatrix().translate(-left, -top).multiply(svg.getScreenCTM() ?? undefined);
}

/** @param {string} level @param {string} version */
export const artAddress = (level, version) =>
  addressOf("art", { level, version, ...(state.view.players && { players: "1" }) });

/** A new element for each, or the last floor's art would stay up until this one's has come. @param {string} level @param {string?} version */
export const artOf = (level, version) =>
  version &&
  h("image", {
    ...rectangle(state.view.extent),
    href: artAddress(level, version),
    preserveAspectRatio: "none",
    key: version,
  });

/** @type {import("./types.js").View?} */
let framed = null;

/** When the cells change size, the same part of the art stays in view. A picture that is being lined up may be only a part of the map. */
function reframe() {
  const [last, { view }] = [framed, state];
  const isLiningUp = state.tool === "grid" && last?.level === view.level;
  const [from, to] = [last, view].map((one) => (isLiningUp && one?.picture?.box) || one?.extent);
  framed = view;
  if (!to || `${[from, last?.extent]}` === `${[to, view.extent]}`) return;
  const [{ whole, middle, zoom }, { x, y, width, height }] = [viewport, rectangle(view.extent)];
  const margin = Math.max(width, height) * MARGIN;
  // Most of the room across is on the side of the tools.
  viewport.whole = { x: x - margin * 1.6, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
  if (from) {
    const [was, now] = [rectangle(from), rectangle(to)];
    const scale = now.width / was.width;
    const there = { x: now.x + (middle.x - was.x) * scale, y: now.y + (middle.y - was.y) * scale };
    viewport.look(there, (zoom * viewport.whole.width) / (whole.width * scale));
  } else viewport.fit();
  settle();
}

/** @param {number[]} box In cells. */
export function rectangle([left, top, right, bottom]) {
  return { x: left * UNITS, y: top * UNITS, width: (right - left) * UNITS, height: (bottom - top) * UNITS };
}

/** Brings a place to the middle, with at most so many cells round it. @param {Point} point @param {number} cellsAcross */
export function showPlace(point, cellsAcross) {
  viewport.look(point, Math.min(viewport.whole.width, viewport.whole.height) / (cellsAcross * UNITS));
}

/** @param {Pick<Token, "id" | "at">} token */
export const centreOf = (token) => state.dragged.get(token.id) ?? fromCells(token.at);
/** @param {number[]} sides */
export const wholeCells = (sides) => sides.map((side) => Math.max(1, Math.round(side)));
/** Of its body, which is as wide as its narrower side. @param {Token} token */
export const radiusOf = (token) => (Math.min(...wholeCells(token.sides)) * UNITS) / 2;
/** How far a long token reaches past its body, across and down. @param {Token} token */
const overhangOf = (token) => wholeCells(token.sides).map((side) => (side * UNITS) / 2 - radiusOf(token));

/** The distance from a token's centre or, if it is long, from the line down its middle. @param {Token} token @param {Point} point */
export function fromSpine(token, point) {
  const [{ x, y }, [across, down]] = [centreOf(token), overhangOf(token)];
  return Math.hypot(Math.max(Math.abs(point.x - x) - across, 0), Math.max(Math.abs(point.y - y) - down, 0));
}

/** A token never shrinks out of sight. @param {Token} token */
const shownRadiusOf = (token) => Math.max(radiusOf(token), px(SMALLEST_TOKEN_PX / 2));

/** Those under a point, the smallest and nearest first. @param {Point} point */
export function tokensAt(point) {
  const near = state.view.tokens.filter((token) => fromSpine(token, point) <= shownRadiusOf(token));
  return near.sort(
    (one, other) => one.size - other.size || apart(centreOf(one), point) - apart(centreOf(other), point),
  );
}

/** @param {Child[]} marks What the tool and the panel have to show. */
export function paintMap(marks) {
  const { view, ground } = state;
  reframe();
  const rim = h(
    "clipPath",
    { id: "rim" },
    h("rect", rectangle(view.box.map((edge, side) => edge + (side < 2 ? -0.2 : 0.2)))),
  );
  draw(
    byId("floor"),
    h("g", { markup: definitions() }),
    rim,
    h("rect", { ...rectangle(view.box), class: "paper" }),
    artOf(view.level, view.art),
    h("g", { markup: ground.floor }),
  );
  const shaded = shade()?.blocks.map((markup) => h("g", { markup }));
  draw(byId("under"), h("g", {}, shaded), h("g", { markup: view.under }), overlay("survey"));
  paintUprights(ground);
  draw(byId("over"), h("g", { markup: view.over }), overlay("survey", "overWalls"));
  const largestFirst = view.tokens.toSorted((one, other) => other.size - one.size);
  draw(
    svg,
    overlay("area"),
    overlay("answer"),
    h("g", { class: "tokens" }, largestFirst.map(figure), names()),
    h("g", { class: "prices" }, state.dragged.size ? [] : view.prices.map(price)),
    h("g", {}, ...marks),
  );
  byId("table").dataset.without = [...state.hiddenLayers].join(" ");
}

let paintedGround = "";

/** Only the blocks that differ are drawn again. @param {import("./types.js").Ground} ground */
function paintUprights({ key, uprights }) {
  if (paintedGround === key) return;
  const block = (/** @type {string} */ markup) => h("g", { markup });
  const layers = uprights.map(([name, blocks]) => h("g", { "data-layer": name }, blocks.map(block)));
  draw(byId("uprights"), h("g", { "clip-path": "url(#rim)" }, layers));
  paintedGround = key;
}

/** The server's patterns only grow in number, so the longest list has them all. */
function definitions() {
  const lists = [state.view, shade(), ...Object.values(inquiries).map(({ reply }) => reply)].map(
    (one) => one?.definitions ?? "",
  );
  return lists.reduce((longest, list) => (list.length > longest.length ? list : longest));
}

/** One from before the last change fades, and one for another grid or floor is not drawn. @param {keyof typeof inquiries} name @param {"svg" | "overWalls"} part */
function overlay(name, part = "svg") {
  const { reply, isStale } = inquiries[name];
  const markup = reply?.frame === state.view.frame && reply.level === state.view.level ? reply[part] : "";
  return h("g", { "data-overlay": name, class: reply && isStale ? "stale" : "", markup });
}

/** Lines of text below a point, as large on any map and at any zoom. @param {Point} point @param {string[]} lines */
export const caption = ({ x, y }, lines) =>
  h(
    "g",
    { class: "names caption", "font-size": px(CAPTION_PX), "stroke-width": px(7) },
    lines.map((line, index) => h("text", { x, y: y + px(CAPTION_PX * 1.25 * index) }, line)),
  );

/** @param {{at: Pair, words: string[]}} leg */
const price = ({ at, words }) => caption({ x: fromCells(at).x, y: fromCells(at).y + px(24) }, words);

const SUN = `${through(Array.from({ length: 16 }, (_, point) => toward({ x: 0, y: 0 }, 22.5 * point, point % 2 ? 0.62 : 1)))}z`;

/** A light's sign, as in the pictures. @param {Point} at @param {number} radius @param {string} look */
export const sun = ({ x, y }, radius, look) =>
  h("path", {
    class: `sun ${look}`,
    d: look.includes("out") ? `${SUN}M-.8 .8L.8 -.8` : SUN,
    transform: `translate(${x} ${y}) scale(${radius})`,
  });

/** For one who is seen `dimly`, or struck through for one who is not seen. @param {Point} at @param {number} radius @param {string} why */
export const eye = ({ x, y }, radius, why) =>
  h(
    "g",
    { class: `eye ${why}`, transform: `translate(${x} ${y}) scale(${radius / 10})` },
    h("circle", { r: 10 }),
    h("path", { d: `M-7 0Q0-8 7 0Q0 8-7 0M0-1a1 1 0 1 0 .01 0${why === "dimly" ? "" : "M-7 7L7-7"}` }),
  );

/** @param {Token} token */
function figure(token) {
  const [{ x, y }, home] = [centreOf(token), fromCells(token.at)];
  const relation = inquiries.area.reply?.caught[token.id];
  const growth = shownRadiusOf(token) / radiusOf(token);
  const rx = radiusOf(token) + Math.max(10, px(4) / growth);
  const why = shade()?.illSeen[token.id];
  const badgeRadius = Math.max(UNITS / 4, px(5.5) / growth);
  const badgeAt = (/** @type {number} */ facing) => toward(home, facing, radiusOf(token) * 0.85 + badgeRadius / 2);
  const glow = token.shines ? (token.light?.darkens ? "darkens" : "") : "out";
  /** @param {string} look @param {number} radius */
  const ring = (look, radius) => {
    const [width, height] = overhangOf(token).map((overhang) => 2 * (overhang + radius));
    return h("rect", { class: look, x: home.x - width / 2, y: home.y - height / 2, width, height, rx: radius });
  };
  return h(
    "g",
    { "data-token": token.name, transform: `translate(${x} ${y}) scale(${growth}) translate(${-home.x} ${-home.y})` },
    relation && ring(`caught ${relation}`, rx + px(3) / growth),
    state.chosen.includes(token.id) && ring("halo", rx),
    h("g", { class: why, markup: token.svg }),
    shade() && token.light && sun(badgeAt(-45), badgeRadius * 1.1, glow),
    why && why !== "blocked" && eye(badgeAt(45), badgeRadius, why),
  );
}

/** As many as have room, beginning with the one pointed at and those chosen. The rest go by their initials. */
function names() {
  const pointed = state.pointer && tokensAt(state.pointer)[0];
  const rank = (/** @type {Token} */ token) => (token === pointed ? 2 : Number(state.chosen.includes(token.id)));
  const taken = state.view.tokens.map((token) => ({
    ...centreOf(token),
    across: overhangOf(token)[0] + radiusOf(token) * 0.8,
    down: overhangOf(token)[1] + radiusOf(token) * 0.8,
  }));
  const labels = state.view.tokens
    .toSorted((one, other) => rank(other) - rank(one))
    .map((token) => {
      const [text, { x, y }] = [`${token.name} ${token.raised}`.trim(), centreOf(token)];
      const [across, down] = [px(text.length * NAME_PX * 0.3), px(NAME_PX * 0.55)];
      const spots = [1, -1].map((side) => ({
        x,
        y: y + side * (overhangOf(token)[1] + shownRadiusOf(token) + px(NAME_PX * 0.8)),
        across,
        down,
      }));
      const isFree = (/** @type {typeof spots[0]} */ spot) =>
        taken.every(
          (other) =>
            Math.abs(other.x - spot.x) > other.across + across || Math.abs(other.y - spot.y) > other.down + down,
        );
      const isWanted = rank(token) || UNITS > px(SMALLEST_NAMED_CELL_PX);
      const spot = isWanted && (spots.find(isFree) ?? (token === pointed && spots[0]));
      if (spot) taken.push(spot);
      return spot && h("text", { x: spot.x, y: spot.y }, text);
    });
  return h("g", { class: "names", "font-size": px(NAME_PX), "stroke-width": px(3.5) }, labels);
}

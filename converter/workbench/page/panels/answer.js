/** The cards that float on the map with the answer for a target, the price of a move, or whom an area catches. */

/** @import {Answer} from "../types.js" */
import { iconButton, toggle } from "../controls.js";
import { h } from "../dom.js";
import { centreOf, eye, viewport } from "../map.js";
import { aimAt, inquiries, shade, showFloor, state } from "../state.js";
import { removeArea } from "../tools/area.js";
import { besideMenu } from "./game.js";

const [TOOLS_WIDTH_PX, CARD_WIDTH_PX, CARD_HEIGHT_PX] = [75, 400, 340];
const FADED = h("circle", { r: 9, fill: "currentColor", opacity: 0.3 });

/** @param {Answer["games"][0]} game */
function column({ title, sight, lines: [verdict, ...details] }) {
  return h(
    "div",
    {},
    h("h3", {}, title),
    h("p", { class: "verdict", dir: "auto" }, verdict),
    details.map((line, index) => h("p", { class: sight && !index ? `sight ${sight}` : "" }, line)),
  );
}

/** Where it is drawn, if that is not only here. @param {Answer} answer */
function floorsOf({ floors = [] }) {
  const way = (/** @type {string} */ name) =>
    toggle(h("bdi", {}, name), name === state.view.floor, () => showFloor(name));
  return (
    state.target &&
    floors.some((name) => name !== state.view.floor) &&
    h("div", { class: "chips", role: "group", "aria-label": "Its floors" }, floors.map(way))
  );
}

/** Whether its usual corner would hide what it is about. @param {Answer} answer */
function mustStandAside({ games }) {
  const { left, bottom } = viewport.svg.getBoundingClientRect();
  const tokens = state.view.tokens.filter(({ id }) => id === state.chosen[0] || id === state.target);
  const places = [...tokens.map(centreOf), ...(state.pointer && !state.target ? [state.pointer] : [])];
  return places
    .map(({ x, y }) => new DOMPoint(x, y).matrixTransform(viewport.svg.getScreenCTM() ?? undefined))
    .some(({ x, y }) => x < left + TOOLS_WIDTH_PX + CARD_WIDTH_PX * games.length && y > bottom - CARD_HEIGHT_PX);
}

export function answerCard() {
  const [answer, { target }] = [inquiries.answer.reply, state];
  if (!answer) return null;
  const close = iconButton("close", "Close the answer", () => aimAt(null));
  return h(
    "section",
    {
      class: `float answer${target ? " kept" : ""}${mustStandAside(answer) ? " aside" : ""}`,
      "aria-label": "Answer",
      "aria-live": "polite",
    },
    h("div", { class: "row" }, h("h2", { dir: "auto" }, answer.title), target && [besideMenu(), close]),
    floorsOf(answer),
    h("div", { class: `games${inquiries.answer.isStale ? " stale" : ""}` }, answer.games.map(column)),
  );
}

/** Whom the light hides from the chosen tokens, or from the party. It gives way to an answer. */
export function unseenCard() {
  const lines = (inquiries.answer.reply ? [] : (shade()?.lines ?? [])).map(([why, words]) =>
    h(
      "p",
      { dir: "auto" },
      h("svg", { viewBox: "-12 -12 24 24" }, why === "blocked" ? FADED : eye({ x: 0, y: 0 }, 10, why)),
      words,
    ),
  );
  return (
    lines.length > 0 && h("section", { class: "float ill-seen", "aria-label": "Unseen", "aria-live": "polite" }, lines)
  );
}

export function areaCard() {
  const { reply, refusal, isStale } = inquiries.area;
  return (
    (reply || refusal) &&
    h(
      "section",
      { class: "float row catches", "aria-label": "Area", "aria-live": "polite" },
      h("p", { class: reply && isStale ? "stale" : "", dir: "auto" }, reply?.words ?? refusal),
      iconButton("close", "Remove the area", removeArea),
    )
  );
}

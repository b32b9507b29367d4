/** One scene's page: the bar above the map, the controls that float on it, and the panel beside it. */

/** @import {Drag, Point} from "./types.js" */
import { cells, cellWords } from "../../pictures/html/page/cells.js";
import { ZOOM_STEP } from "../../pictures/html/page/viewport.js";
import { button, countOf, icon, iconButton, toggle } from "./controls.js";
import { byId, draw, h } from "./dom.js";
import { cursor, goBackOrOn, KEY_WORDS, listenToKeys } from "./keyboard.js";
import { caughtSwatches, layerSwitches, legendList } from "./layers.js";
import { artAddress, mount, paintMap, px, viewport } from "./map.js";
import { tell, warn } from "./notices.js";
import { answerCard, areaCard, unseenCard } from "./panels/answer.js";
import { checkMarks, checkPanel, inspected, keepChecked, troubleCount } from "./panels/check.js";
import { exportPanel } from "./panels/export.js";
import { floorBar } from "./panels/floors.js";
import { gameMenu, gamePanel } from "./panels/game.js";
import { isSurveying, surveyPanel, surveyQuestion } from "./panels/survey.js";
import { tokenPanel } from "./panels/tokens.js";
import { savingNotices, savingWords } from "./saving.js";
import {
  dragShade,
  everyone,
  guide,
  inquire,
  inquiries,
  isLeaving,
  keepWatch,
  load,
  painters,
  pointAt,
  shade,
  showPlayers,
  state,
  suggested,
  update,
} from "./state.js";
import { guideQuestion } from "./tools/align.js";
import { areaQuestion } from "./tools/area.js";
import { takeUp, tool, tools } from "./tools/index.js";
import { ambientMenu, lightForm, shadeQuestion } from "./tools/light.js";
import { followTracing, paintSuggestions, suggestionsCard } from "./tools/review.js";
import { stairsForm } from "./tools/stairs.js";
import { recallUnsent } from "./unsent.js";

/** @type {Record<string, [string, () => import("./dom.js").Child[]]>} */
const TABS = {
  tokens: ["Tokens", tokenPanel],
  survey: ["Survey", surveyPanel],
  check: ["Check", checkPanel],
  game: ["Setup", gamePanel],
  export: ["Export", exportPanel],
};
const VIEW_LAYERS = { bands: "Range", cover: "Cover", reach: "Reach" };
const MAP_LAYERS = {
  grid: "Grid",
  walls: "Walls",
  terrain: "Ground",
  stairs: "Stairs",
  moves: "Moves",
  edges: "Walls on the grid",
};

export async function open() {
  await load();
  const { game, art, level, stale } = state.view;
  recallUnsent(new URLSearchParams(location.search).get("scene") ?? "", update);
  if (art)
    await Object.assign(new Image(), { src: artAddress(level, art) })
      .decode()
      .catch(() => {});
  [byId("shelf").hidden, byId("bench").hidden] = [true, false];
  mount({ onPoint, onTap, onPress });
  viewport.svg.addEventListener("pointerleave", onLeave);
  listenToKeys();
  painters.push(paint);
  update({ snaps: !game.isFreeform });
  addEventListener("beforeunload", (event) => {
    // One who has only looked at the map is let go.
    const isHalfDone = suggested().length > 0 && state.saving.canUndo;
    if (!isLeaving && (state.saving.failure || state.waitingFor || isHalfDone)) event.preventDefault();
  });
  if (stale) tell(`The map has changed, and no longer fits ${countOf(stale, "note")} of yours. Check has the list.`);
  keepWatch();
}

/** @param {Point} pointer */
function onPoint(pointer) {
  update({ pointer });
  tool().point?.(pointer);
}

/** @param {Point} pointer */
function onTap(pointer) {
  update({ pointer });
  tool().tap?.(pointer);
}

/** @param {Point} start @returns {Drag?} */
function onPress(start) {
  const drag = tool().press?.(start);
  if (!drag) return null;
  const drawn = (/** @type {(pointer: Point) => void} */ step) => (/** @type {Point} */ pointer) => {
    update({ pointer });
    step(pointer);
  };
  return { ...drag, move: drawn(drag.move), end: drawn(drag.end) };
}

/** @param {PointerEvent} event */
function onLeave({ relatedTarget }) {
  update({ pointer: null });
  const isOnTheAnswer = relatedTarget instanceof Element && relatedTarget.closest(".answer");
  if (!isOnTheAnswer && state.tool !== "move") pointAt(null);
}

let paintedAt = "";
/** @type {string?} */
let paintedFloor = null;

/** What is half done on one floor must not be finished on another. */
function leaveFloor() {
  viewport.dropDrag();
  if (!tool().spansFloors) tool().finish?.();
  if (state.view.picture?.needsGrid) state.tool = "grid";
  else if (state.tool === "grid" || state.tool === "align") state.tool = "select";
  state.check = { revision: "", ground: "", findings: null, index: -1 };
  paintedFloor = state.view.level;
}

function paint() {
  if (paintedFloor !== state.view.level) leaveFloor();
  if (state.tool === "review" && !suggested().length) state.tool = "select";
  const [{ pointer }, { answer, area, survey }] = [state, inquiries];
  if (tool().question) inquire(tool().question?.() ?? null);
  area.want(areaQuestion());
  survey.want(surveyQuestion());
  dragShade.want(shadeQuestion());
  guide.want(guideQuestion());
  followTracing();
  paintSuggestions();
  const keyboard =
    cursor.isShown && pointer && h("circle", { class: "cursor", cx: pointer.x, cy: pointer.y, r: px(11) });
  paintMap([h("g", {}, ...checkMarks()), h("g", {}, ...(tool().marks?.() ?? [])), keyboard]);
  const moods = {
    inspecting: inspected()?.gap,
    pricing: state.tool === "move" && answer.reply,
    surveying: isSurveying(),
    relighting: dragShade.reply && state.view.tokens.some(({ id, shines }) => shines && state.dragged.has(id)),
    players: state.players,
    veiled: state.players && !state.view.players,
    narrow: !state.showsPanel,
  };
  byId("bench").className = Object.entries(moods)
    .flatMap(([name, isOn]) => (isOn ? [name] : []))
    .join(" ");
  document.title = `${state.view.name} · vttgrid`;
  byId("bench").dataset.tool = tool().label.toLowerCase();
  byId("bench").setAttribute(
    "aria-busy",
    `${Boolean(state.waitingFor || area.underWay || survey.underWay || dragShade.underWay || guide.underWay)}`,
  );
  draw(byId("top"), ...topBar());
  draw(
    byId("controls"),
    toolBar(),
    toolOptions(),
    h(
      "div",
      { class: "foot" },
      h("div", { class: "said" }, answerCard(), readout(), unseenCard(), areaCard(), suggestionsCard(takeUp)),
      viewControls(),
    ),
  );
  draw(
    byId("panel"),
    tabBar(),
    h("div", { class: "body", role: "tabpanel", key: state.tab }, lightForm(), stairsForm(), ...TABS[state.tab][1]()),
  );
  if (paintedAt !== `${state.chosen}`) byId("panel").lastElementChild?.scrollTo(0, 0);
  paintedAt = `${state.chosen}`;
  warn(savingNotices());
  keepChecked();
}

/** @param {boolean} isOn */
function setPlayers(isOn) {
  tool().finish?.();
  showPlayers(isOn);
}

function topBar() {
  const { view, saving, players } = state;
  const kept = savingWords();
  return [
    !players && h("a", { class: "square", href: "?list", title: "All maps", "aria-label": "All maps" }, icon("back")),
    h(
      "div",
      { class: "title" },
      h("h1", { dir: "auto" }, view.name),
      !players &&
        h(
          "small",
          { id: "kept", title: saving.file, class: kept.startsWith("Not") ? "bad" : "" },
          `${kept} · `,
          h("bdi", {}, saving.file),
        ),
    ),
    floorBar(),
    !players && !view.picture?.needsGrid && ambientMenu(),
    gameMenu(),
    iconButton("undo", "Undo", () => goBackOrOn("undo"), { disabled: !saving.canUndo || players }),
    iconButton("redo", "Redo", () => goBackOrOn("redo"), { disabled: !saving.canRedo || players }),
    toggle([icon("eye"), h("span", { class: "wide" }, "Players' view")], players, setPlayers, {
      "aria-label": "Players' view",
    }),
    iconButton("panel", "Panel", () => update({ showsPanel: !state.showsPanel }), {
      "aria-expanded": state.showsPanel,
    }),
  ];
}

function toolBar() {
  const buttons = Object.entries(tools()).map(([name, one], index) =>
    toggle([icon(name), one.label], one === tool(), () => takeUp(name), {
      title: index < 9 ? `${one.label} (${index + 1})` : one.label,
    }),
  );
  return h("div", { class: "float tools", role: "toolbar", "aria-label": "Tools" }, buttons);
}

function toolOptions() {
  const isLocked = state.players && state.tool !== "area";
  const hint = isLocked
    ? "This is the map without its secrets, or any foe that the party cannot see. Nothing can be changed here."
    : tool().hint();
  const options = isLocked ? [] : (tool().options?.() ?? []);
  return h(
    "div",
    { class: "float options", key: tool().label, role: "group", "aria-label": "Tool" },
    ...options,
    h("p", { class: "hint" }, hint),
  );
}

function readout() {
  const { board, picture } = state.view;
  const cell = state.pointer && !picture?.needsGrid && !dragShade.reply && cells.at(board, state.pointer);
  const viewer =
    state.chosen.length === 1 ? board.tokens[everyone().findIndex((token) => token.id === state.chosen[0])] : null;
  const thisFloor = { ...board, tokens: board.tokens.slice(0, state.view.tokens.length) };
  return cell && h("p", { class: "float readout", role: "status" }, cellWords(thisFloor, viewer, cell));
}

function viewControls() {
  const parts = [shade(), state.view, ...Object.values(inquiries).map(({ reply }) => reply), state.ground];
  const swatches = [...caughtSwatches(), ...parts.flatMap((part) => part?.legend ?? [])];
  const keys = KEY_WORDS.map(([key, meaning]) => h("li", {}, h("kbd", {}, key), meaning));
  const sheet = h(
    "div",
    { class: "float legend" },
    h("div", { class: "chips" }, layerSwitches(MAP_LAYERS)),
    legendList(swatches),
    h("h3", {}, "Keys"),
    h("ul", {}, keys),
  );
  return h(
    "div",
    { class: "float views", role: "group", "aria-label": "View" },
    layerSwitches({ ...(shade() && { light: "Shade" }), ...VIEW_LAYERS }),
    h("details", {}, h("summary", {}, "Legend"), sheet),
    iconButton("minus", "Zoom out", () => viewport.zoomBy(1 / ZOOM_STEP)),
    iconButton("plus", "Zoom in", () => viewport.zoomBy(ZOOM_STEP)),
    iconButton("fit", "Show the whole map", () => viewport.fit()),
  );
}

function tabBar() {
  const count = state.players ? 0 : troubleCount();
  const tabs = Object.entries(TABS).map(([tab, [label]]) =>
    button([label, tab === "check" && count > 0 && h("span", { class: "badge fault" }, count)], () => update({ tab }), {
      role: "tab",
      "aria-selected": tab === state.tab,
    }),
  );
  return h("div", { class: "tabs", role: "tablist" }, tabs);
}

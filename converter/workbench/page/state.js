/** What the page knows, and its exchanges with the server. Every answer about the game comes from there. */

/** @import {Aimed, Answer, Area, Finding, Ground, Guide, Listed, Pair, Placing, Point, Saving, Shade, Survey, View, Wall} from "./types.js" */
import { tell } from "./notices.js";
import { Dropped, post, Unreachable } from "./server.js";
import { keepUnsent, unsent } from "./unsent.js";

const PULSE_MS = 2000;
const LINGER_MS = 150;
const PATIENCE_MS = 300;
/** The changes that name places, and so hold only on the grid and floor that they were made on. */
const WITH_PLACES =
  /^(add_tokens|place_tokens|set_moves|paint|mend|\w+_(walls?|light|stairs)|move_corners|swing_door)$/;
/** Those that are about the file as it now is, and must not be tried again later. */
const OF_THE_FILE = /^(undo|redo|save|save_into_map|take|decline)$/;
const place = new URLSearchParams(location.search);

export const state = {
  view: /** @type {View} */ ({}),
  ground: /** @type {Ground} */ ({ key: "" }),
  saving: /** @type {Saving} */ ({}),
  /** Why the server cannot give the map as it now is. */
  trouble: "",
  waitingFor: 0,
  /** Tokens' ids, on any floor. */
  chosen: /** @type {string[]} */ ([]),
  /** It is in the address, so that no reload shows the secrets. */
  players: place.has("players"),
  beside: "",
  tool: "select",
  tab: "tokens",
  showsPanel: true,
  snaps: true,
  hiddenLayers: new Set(["edges"]),
  pointer: /** @type {Point?} */ (null),
  keys: { alt: false, shift: false },
  isSecondClick: false,
  /** Where tokens are being dragged to, by id. */
  dragged: /** @type {Map<string, Point>} */ (new Map()),
  draggedLight: /** @type {{index: number, at: Pair}?} */ (null),
  /** The token or cell whose answer stays up. */
  target: /** @type {Aimed?} */ (null),
  /** Where the area is. It stays up under other tools, and is never saved. */
  placing: /** @type {Placing?} */ (null),
  check: { revision: "", ground: "", findings: /** @type {Finding[]?} */ (null), index: -1 },
};

/** @type {(() => void)[]} */
export const painters = [];
let isDue = false;

/** Changes some of the state, if asked to, and redraws before the next frame. @param {Partial<typeof state>} changes */
export function update(changes = {}) {
  Object.assign(state, changes);
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    for (const paint of painters) paint();
  });
}

/** This floor's tokens, and then the other floors'. @returns {Listed[]} */
export const everyone = () => [...state.view.tokens, ...state.view.afar];

/** Those on this floor. No tool or key changes a token that is not shown. */
export const chosenTokens = () => state.view.tokens.filter((token) => state.chosen.includes(token.id));

/** @type {Wall[]} */
const NO_WALLS = [];

/** The stretches of wall that were found on this floor, and are neither accepted nor rubbed out. */
export const suggested = () => state.view.suggestions?.stretches ?? NO_WALLS;

/** @param {string} what @param {Record<string, string>} more */
export function addressOf(what, more = {}) {
  return `scenes/${encodeURIComponent(place.get("scene") ?? "")}/${what}?${new URLSearchParams({ level: state.view.level, ...more })}`;
}

/** @param {string} question @param {object} body */
export const ask = (question, body = {}) => post(addressOf(question), body);

/** An empty value takes it out. @param {string} key @param {string} value */
function keepInAddress(key, value) {
  if ((place.get(key) ?? "") === value) return;
  if (value) place.set(key, value);
  else place.delete(key);
  history.replaceState(null, "", `?${place}`);
}

/** To another scene of the same file, in the same view. @param {{scene: string, level: string}} address */
function goTo({ scene, level }) {
  place.set("scene", scene);
  place.set("level", level);
  isLeaving = true;
  location.replace(`?${place}`);
}

export let isLeaving = false;

/** @param {boolean} players */
export function showPlayers(players) {
  keepInAddress("players", players ? "1" : "");
  tell(""); // it may name a secret
  for (const inquiry of Object.values(inquiries)) inquiry.forget();
  // The GM's area may start at a hidden foe, or be placed to catch one.
  look({ players, chosen: [], placing: null });
}

/** @type {Map<string, Ground>} By floor, so that going back to one sends no wall again. */
const grounds = new Map();

/** The server sends only the walls that lie between those that are the same. @param {Ground & {keptWalls: Pair}} news @param {Wall[]} known */
function withKeptWalls({ keptWalls: [first, last], ...news }, known) {
  return { ...news, walls: known.slice(0, first).concat(news.walls, known.slice(known.length - last)) };
}

/** The server answers with another floor if this one is gone, or if a change leads there. @param {object} [change] @param {string} level */
export async function load(change, level = place.get("level") ?? "") {
  const [{ chosen, players }, known] = [state, grounds.get(level)];
  const view = await post(addressOf("view", { level }), { chosen, players, ground: known?.key, change });
  if (view.elsewhere) return goTo(view.elsewhere);
  const isAnotherRoster = !change && state.view.roster && view.roster !== state.view.roster;
  const ground = known && view.ground.key === known.key ? known : withKeptWalls(view.ground, known?.walls ?? []);
  grounds.set(view.level, ground);
  keepInAddress("level", view.level);
  update({
    view,
    ground,
    saving: view.saving,
    trouble: "",
    chosen: isAnotherRoster ? [] : state.chosen === chosen ? view.chosen : state.chosen,
  });
  for (const inquiry of [...Object.values(inquiries), guide]) inquiry.askAgain();
}

let queue = Promise.resolve();

/** Exchanges that can change the view go one at a time, in order. @param {() => Promise<unknown>} exchange */
function inTurn(exchange) {
  update({ waitingFor: state.waitingFor + 1 });
  queue = queue
    .then(exchange)
    .catch((error) => (error instanceof Unreachable ? update({ trouble: error.message }) : tell(error)))
    .then(() => update({ waitingFor: state.waitingFor - 1 }));
  return queue;
}

/** `how` may be a function, for a change that counts from how things stand when its turn comes. @param {string} what @param {object | (() => object)} how @param {string} on The floor of its places. */
export function change(what, how = {}, on = state.view.level) {
  if (state.players || state.view.players)
    return Promise.resolve(tell("This is what the players see. Leave their view to change the map."));
  const places = WITH_PLACES.test(what) && { frame: state.view.frame, level: on };
  return inTurn(() => {
    const { roster, revision, level } = state.view;
    const seen = /^(un|re)do$/.test(what) ? { revision, level } : { roster, level, ...places };
    return send({ do: what, seen, ...(typeof how === "function" ? how() : how) });
  });
}

/** One that is refused may have been made on an outdated map. @param {{do: string}} asked */
async function send(asked) {
  await load(asked).catch(async (error) => {
    if (!(error instanceof Unreachable)) await load().catch(() => {});
    else if (!OF_THE_FILE.test(asked.do)) keepUnsent([...unsent, asked]);
    throw error;
  });
}

export function sendUnsent() {
  for (const asked of unsent) inTurn(() => send(asked));
  keepUnsent([]);
}

/** @param {Partial<typeof state>} changes Those that the server's view depends on. */
export function look(changes) {
  update(changes);
  aimAt(null);
  return inTurn(() => load());
}

/** The view, the choice of tokens and the answer that is up all stay. @param {string} name */
export function showFloor(name) {
  const level = state.view.floors.find((floor) => floor.name === name)?.level;
  return inTurn(async () => level === state.view.level || load(undefined, level));
}

/** @param {string[]} ids */
export function choose(ids) {
  if (`${ids}` !== `${state.chosen}`) look({ chosen: ids });
}

const asSentence = (/** @type {string} */ words) =>
  words.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, ".");

/** @typedef {{question: string, body: object} | null} Wanted */

/** Keeps one question answered, whatever happens to the map. @template {{revision: string}} Reply */
class Inquiry {
  /** @type {Wanted} */
  wanted = null;
  /** The latest, which may be to an earlier question. @type {Reply?} */
  reply = null;
  /** Why there is none. */
  refusal = "";
  /** @type {{at: number}?} */
  underWay = null;

  /** Whether the map has changed since the reply. */
  get isStale() {
    return this.reply?.revision !== state.view.revision;
  }

  /** @param {Wanted} wanted */
  want(wanted) {
    if (JSON.stringify(wanted) === JSON.stringify(this.wanted)) return;
    this.wanted = wanted;
    if (wanted) this.askAgain();
    else this.forget();
  }

  /** A reply that is on its way is forgotten too. */
  forget() {
    Object.assign(this, { wanted: null, reply: null, refusal: "", underWay: null });
    update();
  }

  /** Of those that come while the server is busy only the last is asked, at once if the one before it is slow. */
  async askAgain() {
    const asked = this.wanted && { ...this.wanted };
    this.wanted = asked;
    if (!asked || (this.underWay && performance.now() - this.underWay.at < PATIENCE_MS)) return;
    const own = { at: performance.now() };
    const askIfOutdated = () => this.wanted !== asked && this.askAgain();
    const impatience = setTimeout(() => this.underWay === own && askIfOutdated(), PATIENCE_MS + 1);
    this.underWay = own;
    const outcome = await ask(asked.question, asked.body).then(
      (reply) => ({ reply, refusal: "" }),
      // What gave way to a change is asked again after it.
      (error) =>
        error instanceof Dropped && state.waitingFor ? {} : { reply: null, refusal: asSentence(error.message) },
    );
    clearTimeout(impatience);
    if (this.underWay !== own) return;
    Object.assign(this, outcome, { underWay: null });
    update();
    askIfOutdated();
  }
}

export const inquiries = {
  /** For a target, or for the move that is being drawn. @type {Inquiry<Answer>} */
  answer: new Inquiry(),
  /** @type {Inquiry<Area>} */
  area: new Inquiry(),
  /** @type {Inquiry<Survey>} */
  survey: new Inquiry(),
};

/** The shade as it would be if what is being dragged were put down. @type {Inquiry<{revision: string, shade: Shade?}>} */
export const dragShade = new Inquiry();

/** @type {Inquiry<Guide>} */
export const guide = new Inquiry();

export const shade = () => (dragShade.reply ?? state.view).shade;

/** Under the second game too, if there is one. @param {Wanted} wanted */
export const inquire = (wanted) =>
  inquiries.answer.want(wanted && { ...wanted, body: { ...wanted.body, beside: state.beside || null } });

let [pointedAt, lingering] = ["", 0];

/** Players are shown no foe's view. @param {string} id */
const isShownAsViewer = (id) => !state.players || state.view.party.includes(id);

/** Shows the chosen token's answer for a target, or for the one that stays up. @param {Aimed?} target */
export function pointAt(target) {
  const [viewer, other] = [state.chosen[0], target ?? state.target];
  const isAQuestion = state.chosen.length === 1 && isShownAsViewer(viewer) && other && other !== viewer;
  const wanted = isAQuestion ? { question: "answer", body: { viewer, target: other, players: state.players } } : null;
  if (JSON.stringify(wanted) === pointedAt && inquiries.answer.wanted?.question !== "move") return;
  pointedAt = JSON.stringify(wanted);
  clearTimeout(lingering);
  // The pointer may only be passing over it.
  if (target && target !== state.target) lingering = setTimeout(inquire, LINGER_MS, wanted);
  else inquire(wanted);
}

/** @param {Aimed?} target */
export function aimAt(target) {
  update({ target });
  pointedAt = "";
  pointAt(null);
}

/** @param {string} beside A second game, or nothing. */
export function compareWith(beside) {
  update({ beside });
  inquire(inquiries.answer.wanted);
}

/** Notices a change from outside, and a server that has stopped or come back. */
export async function keepWatch() {
  const { revision } = state.view;
  try {
    const pulse = document.hidden || state.waitingFor ? null : await ask("pulse");
    if (pulse && !state.waitingFor && state.view.revision === revision) {
      update({ saving: pulse.saving, trouble: "" });
      if (pulse.revision !== revision)
        await inTurn(() => load()).then(() => tell("The map was changed elsewhere, and is shown as it now is."));
    }
  } catch (error) {
    update({ trouble: /** @type {Error} */ (error).message });
  }
  setTimeout(keepWatch, PULSE_MS);
}

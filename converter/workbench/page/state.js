/** What the page knows, and its exchanges with the server. Every answer about the game comes from there. */

/** @import {Answer, Finding, Ground, Point, Saving, View} from "./types.js" */
import { tell } from "./notices.js";
import { post, Unreachable } from "./server.js";

const PULSE_MS = 2000;
const LINGER_MS = 150;
const place = new URLSearchParams(location.search);

export const state = {
  view: /** @type {View} */ ({}),
  ground: /** @type {Ground} */ ({ key: "" }),
  saving: /** @type {Saving} */ ({}),
  /** Why the server cannot give the map as it now is. */
  trouble: "",
  waitingFor: 0,
  chosen: /** @type {string[]} */ ([]),
  players: false,
  beside: "",
  tool: "select",
  tab: "tokens",
  showsPanel: true,
  snaps: true,
  hiddenLayers: new Set(["edges"]),
  pointer: /** @type {Point?} */ (null),
  keys: { alt: false, shift: false },
  /** Where tokens are being dragged to, by id. */
  dragged: /** @type {Map<string, Point>} */ (new Map()),
  /** The token or cell whose answer stays up. */
  target: /** @type {string | number[] | null} */ (null),
  answer: /** @type {Answer?} */ (null),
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

export const chosenTokens = () => state.view.tokens.filter((token) => state.chosen.includes(token.id));

/** @param {string} what @param {Record<string, string>} more */
export function addressOf(what, more = {}) {
  return `scenes/${encodeURIComponent(place.get("scene") ?? "")}/${what}?${new URLSearchParams({ level: place.get("level") ?? "", ...more })}`;
}

/** @param {string} question @param {object} body */
export const ask = (question, body = {}) => post(addressOf(question), body);

/** @param {object} [change] */
export async function load(change) {
  const { chosen, players } = state;
  const view = await ask("view", { chosen, players, ground: state.ground.key, revision: state.view.revision, change });
  if (view.refused)
    tell("The notes had been changed elsewhere, so that was not done. The map now shows them as they are.");
  const ground = view.ground.key === state.ground.key ? state.ground : view.ground;
  update({
    view,
    ground,
    saving: view.saving,
    trouble: "",
    chosen: state.chosen === chosen ? view.chosen : state.chosen,
  });
  inquire(inquiry);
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

/** `how` may be a function, for a change that counts from how things stand when its turn comes. @param {string} what @param {object | (() => object)} how */
export function change(what, how = {}) {
  if (state.players) return Promise.resolve(tell("This is what the players see. Leave their view to change the map."));
  return inTurn(() => load({ do: what, ...(typeof how === "function" ? how() : how) }));
}

/** @param {Partial<typeof state>} changes Those that the server's view depends on. */
export function look(changes) {
  update(changes);
  aimAt(null);
  return inTurn(load);
}

/** @param {string[]} ids */
export function choose(ids) {
  if (`${ids}` !== `${state.chosen}`) look({ chosen: ids });
}

/** @typedef {{question: string, body: object} | null} Inquiry */

/** @type {Inquiry} */
let inquiry = null;
let isInquiring = false;

/** Keeps one question answered. Of those that come while the server is busy, only the last is asked. @param {Inquiry} wanted */
export async function inquire(wanted) {
  inquiry = wanted && { ...wanted };
  if (!inquiry && state.answer) update({ answer: null });
  if (!inquiry || isInquiring) return;
  const asked = inquiry;
  isInquiring = true;
  const answer = await ask(asked.question, { ...asked.body, beside: state.beside || null }).catch(() => null);
  isInquiring = false;
  if (inquiry) update({ answer });
  if (inquiry !== asked) inquire(inquiry);
}

let [pointedAt, lingering] = ["", 0];

/** Shows the chosen token's answer for a target, or for the one that stays up. @param {string | number[] | null} target */
export function pointAt(target) {
  const [viewer, other] = [state.chosen[0], target ?? state.target];
  const isAQuestion = state.chosen.length === 1 && other && other !== viewer;
  const wanted = isAQuestion ? { question: "answer", body: { viewer, target: other, players: state.players } } : null;
  if (JSON.stringify(wanted) === pointedAt && inquiry?.question !== "move") return;
  pointedAt = JSON.stringify(wanted);
  clearTimeout(lingering);
  // An answer can take a second on a large map, and a token that is only being picked up must not wait behind it.
  if (target && target !== state.target) lingering = setTimeout(inquire, LINGER_MS, wanted);
  else inquire(wanted);
}

/** @param {string | number[] | null} target */
export function aimAt(target) {
  update({ target });
  pointedAt = "";
  pointAt(null);
}

/** @param {string} beside A second game, or nothing. */
export function compareWith(beside) {
  update({ beside });
  inquire(inquiry);
}

/** Notices a change from outside, and a server that has stopped or come back. */
export async function keepWatch() {
  const { revision } = state.view;
  try {
    const pulse = document.hidden || state.waitingFor ? null : await ask("pulse");
    if (pulse && !state.waitingFor && state.view.revision === revision) {
      update({ saving: pulse.saving, trouble: "" });
      if (pulse.revision !== revision)
        await inTurn(load).then(() => tell("The map was changed elsewhere, and is shown as it now is."));
    }
  } catch (error) {
    update({ trouble: /** @type {Error} */ (error).message });
  }
  setTimeout(keepWatch, PULSE_MS);
}

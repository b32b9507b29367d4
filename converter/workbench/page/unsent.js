/** Changes that did not reach the server. The browser keeps them, for the page that the next workbench opens. */

import { storage } from "./dom.js";

/** @typedef {{do: string}} Change */

let key = "";
/** @type {Change[]} */
export let unsent = [];

/** @param {string} scene @param {() => void} onChange For when another tab takes them. */
export function recallUnsent(scene, onChange) {
  key = `unsent ${scene}`;
  const recall = () => {
    unsent = JSON.parse(storage()?.getItem(key) ?? "[]");
    onChange();
  };
  recall();
  addEventListener("storage", recall);
}

/** @param {Change[]} changes */
export function keepUnsent(changes) {
  unsent = changes;
  if (changes.length) storage()?.setItem(key, JSON.stringify(changes));
  else storage()?.removeItem(key);
}

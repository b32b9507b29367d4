/** @import {Child} from "./dom.js" */
import { iconButton } from "./controls.js";
import { byId, draw, h } from "./dom.js";

const SHOWN_MS = 7000;

/** @type {Child[]} */
let standing = [];
let passing = "";
/** @type {Child} */
let choices = null;
let timer = 0;

function show() {
  const close = iconButton("close", "Dismiss", () => tell(""));
  draw(
    byId("notices"),
    h("div", {}, ...standing),
    passing && h("div", { class: "notice", role: "alert" }, h("p", {}, passing), choices, close),
  );
}

/** Something that has just happened. A longer message stays for longer. @param {unknown} what @param {Child} buttons */
export function tell(what, buttons = null) {
  choices = buttons;
  passing = what instanceof Error ? what.message : `${what}`;
  clearTimeout(timer);
  timer = setTimeout(() => passing && tell(""), SHOWN_MS + passing.length * 60);
  show();
}

/** Notices that stay until they are dealt with. @param {Child[]} content */
export function warn(content) {
  standing = content;
  show();
}

// What is missing from a run or doubtful in it. The server puts the worst first.

import { chip, h, longList, section } from "./dom.js";
import { placeName } from "./format.js";
import { spotButton } from "./quotes.js";

/**
 * @param {Run} run
 * @param {Choose} choose
 */
export function warningSection({ warnings }, choose) {
  const line = (/** @type {Warning} */ { level, text, at, rejected }) => [
    level === "missing" ? chip("failed", "failed") : chip("check", "warning"),
    h("span", {}, at && [spotButton(placeName(at), at, choose), " "], text, rejected && [" ", h("s", {}, rejected)]),
  ];
  const grave = warnings.filter(({ level }) => level !== "note");
  const list = h("div", { class: "notice", "data-tone": "warning", tabindex: 0 }, longList(grave, line, "warnings"));
  return grave.length > 0 && section("Warnings", "the worst first", list);
}

/** @param {Run} run */
export function noteSection({ warnings }) {
  const notes = warnings.filter(({ level }) => level === "note").map(({ text }) => text);
  return notes.length > 0 && section("Notes", "", longList(notes, String, "lines muted"));
}

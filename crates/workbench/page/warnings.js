// What is missing from a run or doubtful in it. The server puts the worst first.

import { chip, h, longList, section } from "./dom.js";
import { placeName, spoken } from "./format.js";
import { spotButton } from "./quotes.js";

/**
 * @param {Run} run
 * @param {Choose} choose
 */
export function warningSection({ warnings }, choose) {
  const line = (/** @type {Warning} */ { level, label, at, item, text, rejected = [] }) => [
    level === "missing" ? chip("failed", "failed") : chip("check", "warning"),
    h(
      "span",
      {},
      `${spoken(label)}: `,
      at && [spotButton(placeName(at), { ...at, number: item }, choose), " "],
      text,
      rejected.flatMap((words) => [" ", h("s", {}, words)]),
    ),
  ];
  const grave = warnings.filter(({ level }) => level !== "note");
  const list = h("div", { class: "notice", "data-tone": "warning", tabindex: 0 }, longList(grave, line, "warnings"));
  return grave.length > 0 && section("Warnings", "the worst first", list);
}

/** @param {Run} run */
export function noteSection({ warnings }) {
  const notes = warnings.filter(({ level }) => level === "note");
  const line = (/** @type {Warning} */ { label, text }) => (label === "Note" ? text : `${spoken(label)}: ${text}`);
  return notes.length > 0 && section("Notes", "", longList(notes, line, "lines muted"));
}

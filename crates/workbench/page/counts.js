// What delegate counted itself: a log's patterns, and how much of the sources the worker read.

import { chip, h, longList, longTable, section } from "./dom.js";
import { counted, figure, percent, placeName, spoken } from "./format.js";
import { spotButton } from "./quotes.js";

const NAMED_SPANS = 3;

/**
 * @param {Run} run
 * @param {Choose} choose
 */
export function patternSection({ patterns, matches }, choose) {
  if (patterns.length === 0) return undefined;
  const cells = (/** @type {Pattern} */ pattern) => {
    const repeated = pattern.values.filter(({ count }) => count > 1);
    const fields = [...Map.groupBy(repeated, ({ field }) => field).values()].map((values) => {
      const counts = values.map(({ value, count, at_least }) => `${value} ×${figure(count)}${at_least ? "+" : ""}`);
      return h("p", { class: "meta" }, counts.join(", "));
    });
    const times = [...new Set([pattern.time, pattern.last_time].filter(Boolean))].join(" to ");
    const link = spotButton(pattern.pattern, pattern, choose, { title: `First at ${placeName(pattern)}` });
    return [h("strong", {}, figure(pattern.count)), [link, ...fields, times && h("p", { class: "meta" }, times)]];
  };
  const phrases = Object.entries(matches).map(([phrase, count]) =>
    h("p", {}, `“${phrase}”: ${counted(count, "line")}`),
  );
  const table = longTable(["Lines", "Pattern"], patterns, cells, 10);
  return section("Patterns", "lines that differ only at <*>, counted by delegate", ...phrases, table);
}

/** @param {Run} run */
export function searchSection({ coverage: { searched }, patterns, looks }) {
  if (!searched) return undefined;
  const { files, chars, sent_chars } = searched;
  const chosen = looks.length > 0 ? "what it asked for" : "the passages that matched best";
  const meaning =
    patterns.length > 0
      ? "It saw the counts and some chosen lines."
      : `It saw ${chosen}, so an answer elsewhere may be missed.`;
  const card = h(
    "div",
    { class: "card" },
    h("p", {}, `Searched ${counted(files, "file")} with ${counted(chars, "character")}.`),
    h("progress", { value: sent_chars, max: chars, "data-tone": "ready", "aria-label": "Share that was read" }),
    h("p", {}, `The worker read ${figure(sent_chars)} (${percent(sent_chars / chars)}). ${meaning}`),
  );
  return section("Searched and read", "", card);
}

/**
 * @param {Run} run
 * @param {Choose} choose
 */
export function partSection(run, choose) {
  /** @type {(part: Run["parts"][number], index: number) => Child[]} */
  const row = ({ spans, quotes, unread }, index) => {
    const link = (/** @type {Span} */ span) => spotButton(placeName(span), span, choose);
    const others = spans.slice(NAMED_SPANS);
    const more =
      others.length > 0 &&
      h("details", {}, h("summary", {}, `and ${figure(others.length)} more`), longList(others, link, "lines"));
    const hasQuotes = run.quotes.length > 0 && !run.coverage.rows;
    const state = unread
      ? chip(`not read: ${spoken(unread)}`, "failed")
      : chip(hasQuotes ? counted(quotes, "quote") : "read", quotes > 0 ? "done" : "plain");
    const links = h("div", { class: "meta apart" }, spans.slice(0, NAMED_SPANS).map(link), more);
    return [h("span", { class: "muted" }, `${index + 1}`), links, state];
  };
  const remark = run.patterns.length > 0 ? "the lines that were counted" : "what each worker call was given";
  return run.parts.length > 0 && section("Parts", remark, longList(run.parts, row, "parts"));
}

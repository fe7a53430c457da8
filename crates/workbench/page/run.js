// One run: the answer and its evidence, beside the source.

import { button, chip, emptyState, fill, h, longList } from "./dom.js";
import { counted, figure, queryString, spoken, when } from "./format.js";
import { feed } from "./refresh.js";
import { sourcePane } from "./source.js";

const NAMED_SPANS = 3;

/** The lines among the warnings that cast no doubt on the answer. */
const REMARK = /^(Note|Masked):/;

/**
 * @param {Backend} backend
 * @param {string} id
 * @param {() => Promise<void>} refreshNow
 * @returns {View}
 */
export function runView(backend, id, refreshNow) {
  const element = h("div");
  /** @type {ReturnType<typeof sourcePane> | undefined} */
  let pane;

  /** @param {Run} run */
  function draw(run) {
    const source = (pane = sourcePane(backend, run, refreshNow));
    const hasDoubts = !run.warnings.every((text) => REMARK.test(text));
    const details = [
      answerSection(run),
      hasDoubts && warningSection(run),
      quoteSection(run, source.choose),
      !hasDoubts && warningSection(run),
      partSection(run, source.choose),
    ];
    const columns = h("div", { class: "evidence" }, h("div", {}, details), patchSection(run) ?? source.element);
    element.replaceChildren(runHeading(run), columns);
  }

  const refreshRun = feed(
    backend,
    "run",
    () => ({ id }),
    draw,
    (message) => {
      pane = undefined;
      fill(element, emptyState("This run cannot be shown", message, h("a", { href: "#runs" }, "All runs")));
    },
  );
  return { element, refresh: async () => [await refreshRun(), await pane?.refresh()].includes(true) };
}

/** @param {Run} run */
function runHeading({ instruction, kind, status, created_ms, builds_on, outcome }) {
  const { coverage, usage } = outcome;
  const tokens =
    usage.input_tokens === null && usage.output_tokens === null
      ? "unknown"
      : `${figure(usage.input_tokens)} in, ${figure(usage.output_tokens)} out`;
  const facts = [
    ...(coverage.parts ? [["Coverage", `${figure(coverage.read)} of ${counted(coverage.parts, "part")} read`]] : []),
    ["Calls", figure(usage.calls) + (outcome.cached ? ", from the cache" : "")],
    ["Tokens", tokens],
    ...(usage.credits ? [["Credits", figure(usage.credits)]] : []),
    ["Worker", [outcome.worker, outcome.model].filter(Boolean).join(" / ")],
  ];
  return h(
    "header",
    { class: "run-heading" },
    h("h1", { title: instruction }, instruction),
    h(
      "p",
      { class: "meta" },
      chip(status === "complete" ? "draft to judge" : status, status),
      chip(spoken(kind)),
      h("span", {}, when(created_ms)),
      h("code", {}, outcome.id),
      builds_on.length > 0 && "builds on",
      builds_on.map((earlier) => h("a", { href: `#run?${queryString({ id: earlier })}` }, h("code", {}, earlier))),
    ),
    h(
      "dl",
      {},
      facts.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
    ),
  );
}

/**
 * @param {string} title
 * @param {string} remark
 * @param {...Child} content
 */
function section(title, remark, ...content) {
  return h("section", { "aria-label": title }, h("h2", {}, title, remark && h("small", {}, remark)), ...content);
}

/** @param {Run} run */
function answerSection({ kind, outcome }) {
  const look = kind === "code_draft" ? "answer prose code" : "answer prose";
  return (
    outcome.answer && section("Answer", "the worker's words", h("div", { class: look, tabindex: 0 }, outcome.answer))
  );
}

/** @param {Run} run */
function patchSection({ patch, outcome }) {
  if (!patch) return undefined;
  const line = (/** @type {string} */ text) => h("div", { "data-sign": text[0] }, text || " ");
  const next = patch.state === "unapplied" && h("code", { class: "clip" }, `delegate apply ${outcome.id}`);
  const heading = h("header", {}, h("h2", { class: "apart" }, "Patch"), next, chip(patch.state));
  const diff = h("div", { class: "source-text", tabindex: 0 }, longList(patch.diff.split(/\r?\n/), line, "diff", 500));
  return h("section", { class: "source", "aria-label": "Patch" }, heading, diff);
}

/** @param {Run} run */
function warningSection({ warnings, outcome }) {
  const line = (/** @type {string} */ text) => h("span", { class: REMARK.test(text) && "muted" }, text.trim());
  const rejected = longList(
    outcome.rejected,
    ({ source, quote, reason }) => [h("s", {}, quote), ` ${source}, ${spoken(reason)}`],
    "lines",
  );
  const isOnlyNotes = warnings.every((text) => REMARK.test(text));
  const content = h(
    "div",
    { class: "notice", "data-tone": isOnlyNotes ? "plain" : "warning" },
    longList(warnings, line, "lines"),
    outcome.rejected.length > 0 &&
      h("details", {}, h("summary", {}, "Rejected quotes, which are not evidence"), rejected),
  );
  return warnings.length > 0 && section(isOnlyNotes ? "Notes" : "Warnings", "", content);
}

/**
 * @param {Run} run
 * @param {(place: Quote, from: HTMLElement) => void} choose
 */
function quoteSection({ outcome }, choose) {
  const quotes = [...outcome.evidence, ...outcome.items];
  /** @type {(quote: Quote, index: number) => HTMLElement} */
  const card = (quote, index) => {
    const value = "value" in quote && (typeof quote.value === "string" ? quote.value : JSON.stringify(quote.value));
    const place = h(
      "span",
      { class: "meta" },
      h("code", { class: "place" }, `${quote.source}:${quote.line}`),
      (quote.occurrences ?? 1) > 1 && `1 of ${quote.occurrences} occurrences`,
    );
    const content = [value && h("code", { class: "value" }, value), h("span", { class: "prose" }, quote.quote), place];
    const element = button(content, () => choose(quote, element), {
      class: "card quote",
      "aria-current": String(index === 0),
    });
    return element;
  };
  const title = outcome.items.length > 0 ? "Items" : "Evidence";
  return (
    quotes.length > 0 &&
    section(title, `${counted(quotes.length, "quote")}, copied from the sources`, longList(quotes, card, "cards"))
  );
}

/**
 * @param {Run} run
 * @param {(place: Quote, from: HTMLElement) => void} choose
 */
function partSection({ parts, outcome }, choose) {
  const hasQuotes = outcome.evidence.length + outcome.items.length > 0;
  /** @type {(part: Run["parts"][number], index: number) => Child[]} */
  const row = ({ spans, quotes, unread }, index) => {
    const links = spans.slice(0, NAMED_SPANS).map(({ source, line, end_line }) => {
      const element = button(`${source}:${line}–${end_line}`, () => choose({ source, line, quote: "" }, element), {
        class: "link",
      });
      return element;
    });
    const unnamed = spans.length > NAMED_SPANS && `and ${counted(spans.length - NAMED_SPANS, "more source")}`;
    const state = unread
      ? chip(`unread: ${spoken(unread)}`, "failed")
      : chip(hasQuotes ? counted(quotes, "quote") : "read", quotes > 0 ? "done" : "plain");
    return [h("span", { class: "muted" }, `${index + 1}`), h("span", { class: "meta apart" }, links, unnamed), state];
  };
  return parts.length > 0 && section("Parts", "what each worker call was given", longList(parts, row, "parts"));
}

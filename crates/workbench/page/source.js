// A run's source as it is now, with a quote highlighted in it.

import { button, chip, emptyState, fill, h, notice, select } from "./dom.js";
import { figure } from "./format.js";
import { feed } from "./refresh.js";

/** Only this many rows either side of the quote are drawn at first, so a large file opens as fast as a small one. */
const REACH = 60;

/** A longer line takes several rows. */
const ROW_CHARS = 1000;

/** @typedef {{ start: number, end: number, line: number }} Row */

/**
 * @param {Backend} backend
 * @param {Run} run
 * @param {() => Promise<void>} refreshNow
 */
export function sourcePane(backend, run, refreshNow) {
  const quotes = [...run.outcome.evidence, ...run.outcome.items];
  const read = run.parts.flatMap((part) => part.spans.map((span) => span.source));
  const names = [...new Set([...quotes.map((quote) => quote.source), ...read, ...run.files])];
  let place = quotes[0] ?? { source: names[0], line: 1, quote: "" };
  /** The button that chose the place. @type {HTMLElement | undefined} */
  let chooser;
  /** @type {Views["source"] & { name: string, rows: Row[] } | undefined} */
  let file;
  /** The rows that are drawn, and the one that they were chosen around. */
  let [first, last, centre] = [0, 0, -1];

  const [heading, remarks] = [h("header"), h("div")];
  const scroller = h("div", { class: "source-text", tabindex: 0, role: "region", "aria-label": "Source text" });
  const element = h("section", { class: "source", "aria-label": "Source" }, heading, remarks, scroller);

  function goBack() {
    chooser?.scrollIntoView({ block: "center" });
    chooser?.focus();
  }

  /** @param {Child} state */
  function drawHeading(state) {
    const picker = select(
      "Source file",
      names.map((name) => [name, name]),
      place.source,
      (source) => {
        choose(quotes.find((quote) => quote.source === source) ?? { source, line: 1, quote: "" }, undefined);
      },
    );
    const back = button("Back", goBack, { class: "button back" });
    fill(heading, picker, state, chooser && back);
  }

  function draw() {
    if (!file) return;
    const { text, rows, changed } = file;
    const lineStart = rows.find((row) => row.line >= place.line)?.start ?? text.length;
    const start = place.quote ? nearest(text, place.quote, lineStart, changed) : -1;
    const focus = Math.max(
      0,
      rows.findLastIndex((row) => row.start <= (start < 0 ? lineStart : start)),
    );
    drawHeading(
      changed ? chip("changed", "warning") : chip("unchanged", "done", "The same text as the worker was given"),
    );
    fill(
      remarks,
      changed &&
        notice(
          "warning",
          "This file has changed since the run. ",
          place.quote && fate(start, rows[focus].line, place.line),
        ),
    );

    const marked = start < 0 ? { start: 0, end: 0 } : { start, end: start + place.quote.length };
    /** @type {(from: number, to: number) => HTMLElement[]} */
    const drawRows = (from, to) =>
      rows.slice(from, to).map((row, index) => drawRow(text, row, rows[from + index - 1], marked));
    // A log that only grows must not pull its reader back to the quote.
    const [hasMoved, wasAt] = [centre !== focus, scroller.scrollTop];
    if (hasMoved) [first, last, centre] = [Math.max(0, focus - REACH), focus + REACH, focus];
    const body = h("div", {}, drawRows(first, last));
    const earlier = button(
      "Show earlier lines",
      () => {
        const [height, top] = [scroller.scrollHeight, scroller.scrollTop];
        body.prepend(...drawRows(Math.max(0, first - 2 * REACH), first));
        first = Math.max(0, first - 2 * REACH);
        earlier.hidden = first === 0;
        scroller.scrollTop = top + scroller.scrollHeight - height;
      },
      { class: "button more", hidden: first === 0 },
    );
    const later = button(
      "Show later lines",
      () => {
        body.append(...drawRows(last, (last += 2 * REACH)));
        later.hidden = last >= rows.length;
      },
      { class: "button more", hidden: last >= rows.length },
    );
    scroller.replaceChildren(earlier, body, later);
    const target = body.querySelector("mark") ?? body.children[focus - first];
    const offset = target.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
    scroller.scrollTop = hasMoved ? scroller.scrollTop + offset - scroller.clientHeight / 3 : wasAt;
  }

  /**
   * @param {Quote} chosen
   * @param {HTMLElement | undefined} from
   */
  function choose(chosen, from) {
    [place, chooser, centre] = [chosen, from, -1];
    for (const card of document.querySelectorAll(".quote")) card.ariaCurrent = String(card === from);
    if (file?.name === place.source) draw();
    else refreshNow();
    // In a narrow panel the source is below the answer.
    element.scrollIntoView({ block: "nearest" });
  }

  const refresh = feed(
    backend,
    "source",
    () => ({ id: run.outcome.id, name: place.source }),
    (source) => {
      file = { ...source, name: place.source, rows: rowsOf(source.text) };
      draw();
    },
    (message) => {
      [file, centre] = [undefined, -1];
      drawHeading(false);
      fill(remarks);
      const isGiven = place.source === "text" && !run.files.includes("text");
      const why = isGiven
        ? "This text was given directly, and is not kept. Its quotes were checked during the run."
        : message;
      fill(scroller, emptyState("This source cannot be shown", why));
    },
  );
  element.hidden = names.length === 0;
  return { element, choose, refresh: names.length > 0 ? refresh : async () => false };
}

/** @param {string} text */
function rowsOf(text) {
  /** @type {Row[]} */
  const rows = [];
  for (let [start, line] = [0, 1]; start < text.length || rows.length === 0; line++) {
    const found = text.indexOf("\n", start);
    const lineEnd = found < 0 ? text.length : found;
    do {
      let end = Math.min(start + ROW_CHARS, lineEnd);
      // Not between the halves of one character.
      if ((text.charCodeAt(end) & 0xfc00) === 0xdc00) end--;
      rows.push({ start, end, line });
      start = end;
    } while (start < lineEnd);
    start++;
  }
  return rows;
}

/**
 * Where a quote starts: at its own line or, if the file has changed, as near to it as it still occurs.
 * @param {string} text
 * @param {string} quote
 * @param {number} lineStart
 * @param {boolean} changed
 */
function nearest(text, quote, lineStart, changed) {
  const [after, before] = [text.indexOf(quote, lineStart), changed ? text.lastIndexOf(quote, lineStart) : -1];
  if (after < 0 || before < 0) return Math.max(after, before);
  const linesTo = (/** @type {number} */ at) =>
    text.slice(Math.min(at, lineStart), Math.max(at, lineStart)).split("\n").length;
  return linesTo(after) <= linesTo(before) ? after : before;
}

/**
 * @param {number} start
 * @param {number} lineNow
 * @param {number} lineThen
 */
function fate(start, lineNow, lineThen) {
  if (start < 0) return "The quote is no longer in it.";
  return lineNow === lineThen ? "The quote is still at its line." : `The quote is now at line ${figure(lineNow)}.`;
}

/**
 * @param {string} text
 * @param {Row} row
 * @param {Row | undefined} previous
 * @param {{ start: number, end: number }} marked
 */
function drawRow(text, { start, end, line }, previous, marked) {
  const within = (/** @type {number} */ at) => Math.min(Math.max(at, start), end);
  const [from, to] = [within(marked.start), within(marked.end)];
  const words = h(
    "span",
    {},
    text.slice(start, from),
    from < to && h("mark", {}, text.slice(from, to)),
    text.slice(to, end),
  );
  return h("div", { class: from < to ? "row marked" : "row", "data-line": previous?.line === line ? "" : line }, words);
}

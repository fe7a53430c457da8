// A long text as numbered lines, of which only those near the place of interest are drawn.

import { button, fill, h } from "./dom.js";

/** Only this many rows either side of that place are drawn at first, so a large file opens as fast as a small one. */
const REACH = 60;

/** A longer line takes several rows. */
const ROW_CHARS = 1000;

/** @typedef {{ start: number, end: number, line: number, number?: number, heading?: string, hasCells: boolean }} Row */
/** @typedef {{ text: string, rows: Row[], isWorkbook: boolean }} Lines */
/** @typedef {{ line: number, end_line: number, look: string, note?: string }} Band Lines that get a class. */

/**
 * @param {string} text
 * @param {Views["source"]["places"]} places
 * @returns {Lines}
 */
export function linesOf(text, places = []) {
  const placeAt = new Map(places.map((place) => [place.line, place]));
  const isWorkbook = places.some((place) => place.row);
  /** @type {Row[]} */
  const rows = [];
  for (let [start, line, title] = [0, 1, ""]; start < text.length || rows.length === 0; line++) {
    const found = text.indexOf("\n", start);
    const [lineStart, lineEnd, place] = [start, found < 0 ? text.length : found, placeAt.get(line)];
    // A workbook's rows go by their own numbers, and tabs divide the cells of any document's tables.
    const number = isWorkbook ? (place?.row ?? undefined) : line;
    const hasCells = places.length > 0 && text.slice(lineStart, lineEnd).includes("\t");
    do {
      let end = Math.min(start + ROW_CHARS, lineEnd);
      // Not between the halves of one character.
      if ((text.charCodeAt(end) & 0xfc00) === 0xdc00) end--;
      const heading = place && place.title !== title ? (title = place.title) : undefined;
      rows.push({ start, end, line, number: start === lineStart ? number : undefined, heading, hasCells });
      start = end;
    } while (start < lineEnd);
    start++;
  }
  return { text, rows, isWorkbook };
}

/**
 * The server counts whole characters, and a string counts halves.
 * @param {Lines} lines
 * @param {number} line
 * @param {number} column
 */
function offsetOf({ text, rows }, line, column = 0) {
  let offset = rows.find((row) => row.line >= line)?.start ?? text.length;
  for (let passed = 0; passed < column; passed++) offset += (text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;
  return offset;
}

/** @param {string} label */
export function linesPane(label) {
  const element = h("div", { class: "source-text", tabindex: 0, role: "region", "aria-label": label });
  const [earlier, later] = [
    button("Show earlier lines", () => extend(first - 2 * REACH, last), { class: "button more" }),
    button("Show later lines", () => extend(first, last + 2 * REACH), { class: "button more" }),
  ];
  const body = h("div");
  /** The rows that are drawn, and the one that they were chosen around. */
  let [first, last, centre] = [0, 0, -1];
  /** @type {Row[]} */
  let rows = [];
  /** @type {(from: number, to: number) => HTMLElement[]} */
  let drawRows = () => [];
  /** Where a script last scrolled to, which tells that from a person's scrolling. */
  let scripted = 0;

  const drawn = () => [...body.querySelectorAll(".row")];
  const heightOf = (/** @type {Element} */ part) =>
    part.getBoundingClientRect().top - element.getBoundingClientRect().top;

  /** @param {number} top */
  function scrollTo(top) {
    element.scrollTop = top;
    scripted = element.scrollTop;
  }

  /**
   * Draws these rows too, and keeps the others where they are on the screen.
   * @param {number} from
   * @param {number} to
   */
  function extend(from, to) {
    const [height, top] = [element.scrollHeight, element.scrollTop];
    body.prepend(...drawRows(Math.max(0, from), first));
    first = Math.max(0, Math.min(first, from));
    earlier.hidden = first === 0;
    scrollTo(top + element.scrollHeight - height);
    body.append(...drawRows(last, to));
    last = Math.max(last, to);
    later.hidden = last >= rows.length;
  }

  /**
   * @param {Lines} lines
   * @param {{ line: number, end_line?: number, column?: number, end_column?: number }} target Lit if it has columns.
   * @param {Band[]} bands
   */
  function show(lines, target, bands) {
    const start = offsetOf(lines, target.line, target.column);
    const end = target.end_column ? offsetOf(lines, target.end_line ?? target.line, target.end_column) : start;
    rows = lines.rows;
    drawRows = (from, to) => rows.slice(from, to).flatMap((row) => drawRow(lines.text, row, { start, end }, bands));
    const focus = rows.findLastIndex((row) => row.start <= start);
    // A log that only grows must not pull its reader back to the quote.
    const [hasMoved, wasAt] = [centre !== focus, element.scrollTop];
    if (hasMoved) [first, last, centre] = [Math.max(0, focus - REACH), focus + REACH, focus];
    body.className = lines.isWorkbook ? "workbook" : "document";
    body.replaceChildren(...drawRows(first, last));
    [earlier.hidden, later.hidden] = [first === 0, last >= rows.length];
    element.replaceChildren(earlier, body, later);
    const shown = body.querySelector("mark") ?? drawn()[focus - first];
    scrollTo(hasMoved ? element.scrollTop + heightOf(shown) - element.clientHeight / 3 : wasAt);
  }

  /**
   * Scrolls until a line stands this far below the top.
   * @param {number} line It may have a fraction.
   * @param {number} height
   */
  function bring(line, height) {
    const index = rows.findLastIndex((row) => row.line <= line);
    if (index < 0 || !body.isConnected) return;
    extend(index - REACH, index + REACH);
    const row = drawn()[index - first];
    scrollTo(element.scrollTop + heightOf(row) + (line % 1) * row.clientHeight - height);
  }

  /** @param {(line: number, height: number) => unknown} listener Is told which line a person has scrolled where. */
  function onScroll(listener) {
    element.addEventListener("scroll", () => {
      if (element.scrollTop === scripted || !body.isConnected) return;
      scripted = -1;
      // Where `show` puts a line, but nearer the top at the start, so that two texts start together.
      const [height, all] = [Math.min(element.scrollTop, element.clientHeight / 3), drawn()];
      const index = Math.max(
        0,
        all.findLastIndex((row) => heightOf(row) <= height),
      );
      const passed = Math.max(0, Math.min(0.99, (height - heightOf(all[index])) / all[index].clientHeight));
      listener(rows[first + index].line + passed, heightOf(all[index]) + passed * all[index].clientHeight);
    });
  }

  return {
    element,
    show,
    bring,
    onScroll,
    /** Makes the next `show` scroll, even to the same place. */
    rewind: () => (centre = -1),
    /** @param {Child} content What stands in place of the text. */
    replace(content) {
      centre = -1;
      fill(element, content);
    },
  };
}

/**
 * @param {string} text
 * @param {Row} row
 * @param {{ start: number, end: number }} lit
 * @param {Band[]} bands
 */
function drawRow(text, { start, end, line, number, heading, hasCells }, lit, bands) {
  let offset = start;
  const cells = hasCells ? text.slice(start, end).split("\t") : [text.slice(start, end)];
  const spans = cells.map((cell) => {
    const [from, to] = [lit.start, lit.end].map((at) => Math.min(Math.max(at - offset, 0), cell.length));
    offset += cell.length + 1;
    return h("span", {}, cell.slice(0, from), from < to && h("mark", {}, cell.slice(from, to)), cell.slice(to));
  });
  const looks = new Set(bands.filter((band) => band.line <= line && line <= band.end_line).map((band) => band.look));
  if (Math.max(lit.start, start) < Math.min(lit.end, end)) looks.add("marked");
  if (hasCells) looks.add("cells");
  const row = h("div", { class: ["row", ...looks].join(" "), "data-line": number ?? "" }, spans);
  const endsLine = end === text.length || text[end] === "\n";
  const note = endsLine && bands.find((band) => band.note && band.end_line === line)?.note;
  return [heading && h("h3", { class: "divider" }, heading), row, note && h("p", { class: "row-note" }, note)].flatMap(
    (part) => part || [],
  );
}

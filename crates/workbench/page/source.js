// A run's source as it is now. The server says where each quote stands in it.

import { button, chip, emptyState, fill, h, notice, select } from "./dom.js";
import { figure } from "./format.js";
import { linesOf, linesPane } from "./lines.js";
import { feed, messageOf } from "./refresh.js";

/**
 * @param {Backend} backend
 * @param {Run} run
 * @param {() => Promise<void>} refreshNow
 * @param {(spot: Spot, alignment?: Alignment | null) => void} [onShow] Is told what is shown.
 */
export function sourcePane(backend, run, refreshNow, onShow) {
  const read = run.parts.filter((part) => !part.unread).flatMap((part) => part.spans);
  /** @type {Spot[]} */
  const spots = [...run.quotes, ...run.shown, ...run.patterns, ...flaggedLines(run), ...read];
  const names = [...new Set([...[...run.outputs, ...spots].map(({ source }) => source), ...run.files])];
  const firstSpotIn = (/** @type {string} */ name) =>
    spots.find(({ source }) => source === name) ?? { source: name, line: 1 };
  let spot = spots[0] ?? firstSpotIn(names[0]);
  /** The button that chose the spot. @type {HTMLElement | undefined} */
  let chooser;
  /** The last source that was fetched. @type {Views["source"] & { name: string, lines: import("./lines.js").Lines } | undefined} */
  let file;
  /** The last one that was refused, and why. @type {{ name: string, why: string } | undefined} */
  let refusal;

  const [heading, remarks, pane] = [h("header"), h("div"), linesPane("Source text")];
  const element = h("section", { class: "source", "aria-label": "Source" }, heading, remarks, pane.element);

  function goBack() {
    chooser?.scrollIntoView({ block: "center" });
    chooser?.focus();
  }

  /** @param {Child} state */
  function drawHeading(state) {
    /** @type {[string, string][]} */
    const options = names.map((name) => [name, name]);
    const picker = select("Source file", options, spot.source, (name) => choose(firstSpotIn(name), undefined));
    fill(heading, picker, state, chooser && button("Back", goBack, { class: "button back" }));
  }

  /** @param {string} [failure] Why the source could not be fetched. */
  function draw(failure) {
    if (file?.name !== spot.source) return drawWithoutText(refusal?.name === spot.source ? refusal.why : failure);
    const { changed, lines } = file;
    const quote = file.quotes.find(({ number }) => number === spot.number);
    drawHeading(changed ? chip("changed", "warning") : chip("unchanged", "done", "The same text as in the run"));
    fill(remarks, changed && notice("warning", "This file has changed since the run. ", fate(quote)));
    const own = (/** @type {Span[]} */ spans, /** @type {string} */ look) =>
      spans.filter(({ source }) => source === spot.source).map((span) => ({ ...span, look }));
    // The parts of a log name the lines that were counted, which the worker did not see.
    const showsRead = run.coverage.searched && run.patterns.length === 0 && !changed;
    const bands = [...own(flaggedLines(run), "flagged"), ...own(showsRead ? read : [], "read")];
    // Where there are no words to light, the line is pointed out.
    if (quote ? quote.state === "changed" : chooser) bands.push(...own([{ ...spot, end_line: spot.line }], "pointed"));
    pane.show(lines, quote ?? { line: spot.line }, bands);
    onShow?.(spot, file.alignment);
  }

  /** @param {string | undefined} why */
  function drawWithoutText(why) {
    drawHeading(false);
    fill(remarks);
    pane.replace(why ? emptyState("This source cannot be shown", why) : h("p", { class: "empty muted" }, "Loading…"));
    onShow?.(spot);
  }

  /** @type {Choose} */
  function choose(chosen, from) {
    [spot, chooser] = [chosen, from];
    for (const link of document.querySelectorAll("[data-quote]")) {
      link.ariaCurrent = String(link.getAttribute("data-quote") === String(spot.number));
    }
    pane.rewind();
    draw();
    if (file?.name !== spot.source) refreshNow();
    // In a narrow panel the source is below the answer.
    element.scrollIntoView({ block: "nearest" });
  }

  const fetchSource = feed(
    backend,
    "source",
    () => ({ id: run.id, name: spot.source }),
    (source) => {
      [file, refusal] = [{ ...source, name: spot.source, lines: linesOf(source.text, source.places) }, undefined];
      draw();
    },
    (message) => {
      const isGiven = spot.source === "text" && !run.files.includes("text");
      const why = isGiven ? "This text was given directly, and is not kept. It was checked during the run." : message;
      [file, refusal] = [undefined, { name: spot.source, why }];
      draw();
    },
  );
  element.hidden = names.length === 0;
  return {
    element,
    text: pane,
    choose,
    refresh: async () => names.length > 0 && fetchSource(),
    /** @param {unknown} error Why a refresh failed. Only a source that was never fetched gives way to it. */
    fail: (error) => file?.name === spot.source || draw(messageOf(error)),
  };
}

/**
 * The lines that were not read, or failed a check.
 * @param {Run} run
 */
export function flaggedLines({ warnings }) {
  return warnings.flatMap(({ level, at }) => (level === "missing" && at ? [at] : []));
}

/** @param {QuoteNow | undefined} quote */
function fate(quote) {
  if (!quote) return "Its lines may have moved.";
  const line = figure(quote.line);
  return {
    same: "The quote is still at its line.",
    moved: `The quote is now at line ${line}.`,
    changed: `The quoted words were changed or removed. They stood at line ${line}.`,
  }[quote.state];
}

// The new text of a translated or rewritten source, which follows the source beside it.

import { chip, emptyState, fill, h } from "./dom.js";
import { counted } from "./format.js";
import { linesOf, linesPane } from "./lines.js";
import { flaggedLines } from "./source.js";

/** @param {Run} run */
export function writtenPane(run) {
  const title = run.kind === "translate" ? "Translation" : "Rewrite";
  const [heading, pane] = [h("header"), linesPane(`${title} text`)];
  /** @type {Alignment["borders"]} */
  let borders = [];

  /**
   * @param {Spot} spot Where the source stands.
   * @param {Alignment | null} [alignment] There is none until the source has been read.
   */
  function follow({ source, line }, alignment) {
    const output = run.outputs.find((output) => output.source === source);
    const problems = flaggedLines(run).filter((span) => span.source === source);
    const state = problems.length > 0 && chip(counted(problems.length, "problem"), "failed");
    fill(heading, h("h2", {}, title), h("code", { class: "clip apart" }, source), state);
    borders = alignment?.borders ?? [];
    if (!output) return pane.replace(emptyState("There is no new text for this file", ""));
    const bands = (alignment?.problems ?? []).map(({ is_kept, ...lines }) => ({
      ...lines,
      look: "flagged",
      note: is_kept ? "The original text was kept here." : undefined,
    }));
    pane.rewind();
    pane.show(linesOf(output.text.replaceAll("\r\n", "\n")), { line: Math.floor(across(borders, 0, line)) }, bands);
  }

  /** @param {ReturnType<typeof linesPane>} source */
  function scrollWith(source) {
    source.onScroll((line, height) => borders.length > 0 && pane.bring(across(borders, 0, line), height));
    pane.onScroll((line, height) => borders.length > 0 && source.bring(across(borders, 1, line), height));
  }

  return { element: h("section", { class: "source", "aria-label": title }, heading, pane.element), follow, scrollWith };
}

/**
 * The place on the other side that is as far between two borders as `line` is on its own.
 * @param {Alignment["borders"]} borders
 * @param {0 | 1} side 0 for the source.
 * @param {number} line It may have a fraction.
 */
function across(borders, side, line) {
  const index = borders.findLastIndex((border) => border[side] <= line);
  const [start, end, other] = [borders[index], borders[index + 1], 1 - side];
  if (!start || !end) return start?.[other] ?? 1;
  return start[other] + ((line - start[side]) * (end[other] - start[other])) / (end[side] - start[side]);
}

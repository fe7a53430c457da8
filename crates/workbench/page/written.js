// The new text of a translated or rewritten source, which follows the source beside it.

import { chip, emptyState, fill, h } from "./dom.js";
import { counted } from "./format.js";
import { linesOf, linesPane } from "./lines.js";
import { flaggedLines } from "./source.js";

/** @param {Run} run */
export function writtenPane(run) {
  const title = run.kind === "translate" ? "Translation" : "Rewrite";
  const [heading, pane] = [h("header"), linesPane(`${title} text`)];

  /**
   * @param {Spot} spot Where the source stands.
   * @param {number} [sourceLines]
   */
  function follow({ source, line }, sourceLines) {
    const output = run.outputs.find((output) => output.source === source);
    const problems = flaggedLines(run).filter((span) => span.source === source);
    const state = problems.length > 0 && chip(counted(problems.length, "problem"), "failed");
    fill(heading, h("h2", {}, title), h("code", { class: "clip apart" }, source), state);
    if (!output) return pane.replace(emptyState("There is no new text for this file", ""));
    const lines = linesOf(output.text.replaceAll("\r\n", "\n"));
    const ownLines = lines.rows.at(-1)?.line ?? 1;
    // Problems name lines of the source. Those are ours too only if no paragraph was wrapped anew.
    const bands = ownLines === sourceLines ? problems.map((span) => ({ ...span, look: "flagged" })) : [];
    pane.show(lines, { line: Math.round((line * ownLines) / (sourceLines ?? ownLines)) }, bands);
  }

  return { element: h("section", { class: "source", "aria-label": title }, heading, pane.element), follow };
}

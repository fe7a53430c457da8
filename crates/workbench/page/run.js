// One run: what came of it, beside the source.

import { partSection, patternSection, searchSection } from "./counts.js";
import { chip, emptyState, fill, h, longList, projectName } from "./dom.js";
import { counted, figure, queryString, spoken, when } from "./format.js";
import { computedSection, lookSection, shownSection } from "./looks.js";
import { answerSection, quoteSection } from "./quotes.js";
import { feed } from "./refresh.js";
import { rowsPane } from "./rows.js";
import { sourcePane } from "./source.js";
import { noteSection, warningSection } from "./warnings.js";
import { writtenPane } from "./written.js";

/**
 * @param {Backend} backend
 * @param {string} id
 * @param {() => Promise<void>} refreshNow
 * @returns {View}
 */
export function runView(backend, id, refreshNow) {
  const element = h("div", { class: "run" });
  /** @type {ReturnType<typeof sourcePane> | undefined} */
  let pane;
  /** @type {ReturnType<typeof rowsPane>} */
  let rows;

  /** @param {Run} run */
  function draw(run) {
    run.quotes.sort((a, b) => Number(!a.marks) - Number(!b.marks));
    const written = run.outputs.length > 0 ? writtenPane(run) : undefined;
    pane = sourcePane(backend, run, refreshNow, written?.follow);
    written?.scrollWith(pane.text);
    const { choose } = pane;
    rows = rowsPane(backend, run, choose);
    const warnings = warningSection(run, choose);
    const rest = [noteSection(run), partSection(run, choose)];
    const findings = [
      answerSection(run, choose),
      warnings,
      searchSection(run),
      patternSection(run, choose),
      quoteSection(run, choose),
      computedSection(run),
      shownSection(run, choose),
      lookSection(run),
      rows?.element,
    ];
    const body = written
      ? h("div", {}, warnings, h("div", { class: "evidence written" }, written.element, pane.element), rest)
      : h("div", { class: "evidence" }, h("div", {}, findings, rest), patchSection(run) ?? pane.element);
    element.replaceChildren(runHeading(run), body);
  }

  const refreshRun = feed(
    backend,
    "run",
    () => ({ id }),
    draw,
    (message) => {
      pane = rows = undefined;
      fill(element, emptyState("This run cannot be shown", message, h("a", { href: "#runs" }, "All runs")));
    },
  );

  async function refresh() {
    try {
      return [await refreshRun(), await rows?.refresh(), await pane?.refresh()].includes(true);
    } catch (error) {
      pane?.fail(error);
      throw error;
    }
  }

  return { element, refresh };
}

/** @param {Run} run */
function runHeading({ id, instruction, kind, status, created_ms, builds_on, project, coverage, usage, ...run }) {
  const tokens =
    usage.input_tokens === null && usage.output_tokens === null
      ? "unknown"
      : `${figure(usage.input_tokens)} in, ${figure(usage.output_tokens)} out`;
  // Of a search, "1 of 1 part read" would claim too much.
  const isOfParts = coverage.parts > 0 && !coverage.searched;
  const workers = Object.entries(usage.workers ?? {}).map(([name, calls]) => `${name} ${figure(calls)}`);
  const facts = [
    ...(isOfParts ? [["Coverage", `${figure(coverage.read)} of ${counted(coverage.parts, "part")} read`]] : []),
    ["Calls", [figure(usage.calls), ...workers, ...(run.cached ? ["from the cache"] : [])].join(", ")],
    ["Tokens", tokens],
    ...(usage.credits ? [["Credits", figure(usage.credits)]] : []),
    ["Worker", [run.worker, run.model].filter(Boolean).join(" / ")],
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
      h("code", {}, id),
      projectName(project),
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

/** @param {Run} run */
function patchSection({ patch, id }) {
  if (!patch) return undefined;
  const line = (/** @type {string} */ text) => h("div", { "data-sign": text[0] }, text || " ");
  const next = patch.state === "unapplied" && h("code", { class: "clip" }, `delegate apply ${id}`);
  const heading = h("header", {}, h("h2", { class: "apart" }, "Patch"), next, chip(patch.state));
  const diff = h("div", { class: "source-text", tabindex: 0 }, longList(patch.diff.split(/\r?\n/), line, "diff", 500));
  return h("section", { class: "source", "aria-label": "Patch" }, heading, diff);
}

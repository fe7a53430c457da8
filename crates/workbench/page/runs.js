// The history of runs, with its search.

import { button, chip, emptyState, fill, h, notice } from "./dom.js";
import { counted, queryString, spoken, when } from "./format.js";
import { feed } from "./refresh.js";

/**
 * @param {Backend} backend
 * @param {string} words
 * @param {() => void} refreshNow
 * @returns {View}
 */
export function runsView(backend, words, refreshNow) {
  const placeholder = "Search questions, answers, quotes, files";
  const search = h("input", { type: "search", value: words, placeholder, "aria-label": "Search runs", maxlength: 200 });
  const [list, pager] = [h("div"), h("div", { class: "pager" })];
  /** Where each page up to the one that is shown starts. @type {number[]} */
  let starts = [];
  /** @type {number | null} */
  let older = null;
  let typing = 0;

  search.addEventListener("input", () => {
    // The address keeps the search, so Back returns to it.
    history.replaceState(null, "", `#runs?${queryString({ q: search.value })}`);
    starts = [];
    clearTimeout(typing);
    typing = setTimeout(refreshNow, 60);
  });

  /** @param {number[]} next */
  function turnTo(next) {
    starts = next;
    window.scrollTo(0, 0);
    refreshNow();
  }

  /** @param {Views["runs"]} page */
  function draw(page) {
    older = page.older;
    const nothing = search.value.trim() ? emptyState("No run matches", "Every word must occur. Try fewer.") : noRuns();
    fill(list, page.runs.length > 0 ? h("ul", { class: "runs" }, page.runs.map(runEntry)) : nothing);
    fill(
      pager,
      starts.length > 0 && button("Newer", () => turnTo(starts.slice(0, -1))),
      older !== null && button("Older", () => older && turnTo([...starts, older])),
    );
  }

  const query = () => ({ q: search.value, from: starts.at(-1) });
  return {
    element: h(
      "div",
      { class: "reading" },
      h("div", { class: "toolbar" }, h("h1", { class: "apart" }, "Runs"), search),
      list,
      pager,
    ),
    refresh: feed(backend, "runs", query, draw, (message) => fill(list, notice("warning", message))),
  };
}

function noRuns() {
  return emptyState(
    "No runs yet",
    "Allow a folder and ask a question about it, or let your agent call the delegate tool. The answer appears here, beside its sources.",
    h("pre", {}, 'delegate roots add .\ndelegate run "When is the launch?" notes'),
  );
}

/** @param {RunSummary} run */
function runEntry(run) {
  const files = run.file && (run.files > 1 ? `${run.file} and ${run.files - 1} more` : run.file);
  const link = h(
    "a",
    { href: `#run?${queryString({ id: run.id })}`, "data-key": run.id },
    h(
      "span",
      { class: "meta split" },
      h("span", { class: "title clip" }, run.instruction),
      h("time", {}, when(run.created_ms)),
    ),
    h("span", { class: "clip" }, run.answer),
    h(
      "span",
      { class: "meta" },
      chip(spoken(run.kind)),
      run.status !== "complete" && chip(run.status, run.status),
      run.quotes > 0 && chip(counted(run.quotes, "quote"), "done"),
      run.warnings > 0 && chip(counted(run.warnings, "warning"), "warning"),
      h("span", { class: "clip" }, [files, run.worker, run.cached && "cached"].filter(Boolean).join(" · ")),
    ),
  );
  return h("li", {}, link);
}

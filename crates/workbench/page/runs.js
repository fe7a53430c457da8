// The history of runs, with its search.

import { button, checkbox, chip, emptyState, fill, h, notice, projectName } from "./dom.js";
import { counted, queryString, spoken, when } from "./format.js";
import { feed } from "./refresh.js";

/**
 * @param {Backend} backend
 * @param {URLSearchParams} address It holds the search, the filter and the page, so that Back returns to them.
 * @param {() => void} refreshNow
 * @returns {View}
 */
export function runsView(backend, address, refreshNow) {
  const [value, placeholder] = [address.get("q"), "Search questions, answers, quotes, files"];
  const search = h("input", { type: "search", value, placeholder, "aria-label": "Search runs", maxlength: 200 });
  const [hidden, list, pager] = [h("div"), h("div"), h("div", { class: "pager" })];
  let onlyFlagged = address.has("flagged");
  /** Where each page up to the one that is shown starts. */
  let starts = address.get("pages")?.split("-") ?? [];
  /** @type {number | null} */
  let older = null;
  /** The run that was opened from this list, until it is in view again. @type {string | undefined} */
  let opened = history.state?.opened;
  let waiting = 0;
  const filters = () => ({ q: search.value, flagged: Number(onlyFlagged) });

  /** @param {string[]} next */
  function turnTo(next) {
    starts = next;
    history.replaceState(null, "", `#runs?${queryString({ ...filters(), pages: starts.join("-") })}`);
    window.scrollTo(0, 0);
    // The person may still be typing.
    clearTimeout(waiting);
    waiting = setTimeout(refreshNow, 60);
  }

  search.addEventListener("input", () => turnTo([]));
  const filter = checkbox("With warnings", onlyFlagged, (checked) => {
    onlyFlagged = checked;
    turnTo([]);
  });

  /** @param {Views["runs"]} page */
  function draw(page) {
    older = page.older;
    fill(hidden, page.hidden.runs > 0 && hiddenRuns(page.hidden));
    fill(list, page.runs.length > 0 ? h("ul", { class: "runs" }, page.runs.map(runEntry)) : nothing(page));
    fill(
      pager,
      starts.length > 0 && button("Newer", () => turnTo(starts.slice(0, -1))),
      older !== null && button("Older", () => older && turnTo([...new Set([...starts, `${older}`])])),
    );
    const link = [...list.querySelectorAll("a")].find((link) => link.dataset.key === opened);
    link?.scrollIntoView({ block: "center" });
    link?.focus();
    opened = undefined;
  }

  /** @param {Views["runs"]} page */
  function nothing(page) {
    if (search.value.trim()) return emptyState("No run matches", "Every word must occur. Try fewer.");
    if (onlyFlagged) return emptyState("No run has a warning", "");
    return page.hidden.runs === 0 && noRuns();
  }

  const toolbar = h("div", { class: "toolbar" }, h("h1", { class: "apart" }, "Runs"), filter, search);
  const query = () => ({ ...filters(), from: starts.at(-1) });
  return {
    element: h("div", { class: "reading" }, toolbar, hidden, list, pager),
    refresh: feed(backend, "runs", query, draw, (message) => fill(list, notice("warning", message))),
  };
}

/** @param {Views["runs"]["hidden"]} hidden */
function hiddenRuns({ runs, command }) {
  const [are, their, them] = runs === 1 ? ["is", "its", "it"] : ["are", "their", "them"];
  return notice(
    "plain",
    `${counted(runs, "run")} ${are} hidden, because ${their} files are outside the allowed folders.`,
    command && [` To see ${them}, start the page again with `, h("code", { class: "command" }, command)],
  );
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
      run.rows ? chip(counted(run.rows, "row"), "done") : run.quotes > 0 && chip(counted(run.quotes, "quote"), "done"),
      run.warnings > 0 && chip(counted(run.warnings, "warning"), "warning"),
      h("span", { class: "clip" }, [files, run.worker, run.cached && "cached"].filter(Boolean).join(" · ")),
      projectName(run.project),
    ),
  );
  link.addEventListener("click", () => history.replaceState({ opened: run.id }, ""));
  return h("li", {}, link);
}

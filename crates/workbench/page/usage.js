// Calls, tokens and cache hits by day, against the daily limit.

import { emptyState, fill, h, notice, select } from "./dom.js";
import { counted, figure } from "./format.js";
import { feed } from "./refresh.js";

/** @type {[string, string][]} */
const PERIODS = [7, 30, 90, 365].map((days) => [`${days}`, `Last ${days} days`]);

/**
 * @param {Backend} backend
 * @param {() => void} refreshNow
 * @returns {View}
 */
export function usageView(backend, refreshNow) {
  const period = select("Period", PERIODS, "30", refreshNow);
  const content = h("div");

  /** @param {Views["usage"]} view */
  function draw({ usage, budget }) {
    const reserved = budget.reserved > 0 ? `, ${figure(budget.reserved)} set aside` : "";
    const unreported =
      usage.calls_without_usage > 0 ? `; ${counted(usage.calls_without_usage, "call")} unreported` : "";
    const tiles = [
      tile(
        "Calls today",
        `${figure(budget.used)} of ${figure(budget.limit)}`,
        `${figure(budget.remaining)} left${reserved}`,
        bar(budget.used, budget.limit),
      ),
      tile(
        "Calls",
        figure(usage.calls),
        `for ${counted(usage.tasks, "run")}${usage.credits ? `, ${figure(usage.credits)} credits` : ""}`,
      ),
      tile("Tokens in", figure(usage.input_tokens), `${figure(usage.output_tokens)} out${unreported}`),
      tile("Cache hits", figure(usage.cache_hits), "answers that took no call"),
    ];
    const nothing = emptyState(
      "Nothing was used in this period",
      "Run a task, and its calls and tokens are counted here.",
      h("pre", {}, 'delegate run "When is the launch?" notes'),
    );
    fill(
      content,
      h("dl", { class: "tiles" }, tiles),
      usage.by_day.length > 0 ? dayTable(usage.by_day, budget.limit) : nothing,
    );
  }

  return {
    element: h(
      "div",
      { class: "reading" },
      h("div", { class: "toolbar" }, h("h1", { class: "apart" }, "Usage"), period),
      content,
    ),
    refresh: feed(
      backend,
      "usage",
      () => ({ days: period.value }),
      draw,
      (message) => fill(content, notice("warning", message)),
    ),
  };
}

/**
 * @param {string} name
 * @param {string} value
 * @param {string} remark
 * @param {Child} [more]
 */
function tile(name, value, remark, more) {
  return h(
    "div",
    { class: "card" },
    h("dt", {}, name),
    h("dd", {}, h("strong", {}, value), more, h("small", {}, remark)),
  );
}

/**
 * @param {number} calls
 * @param {number} limit
 */
function bar(calls, limit) {
  const tone = calls >= limit ? "failed" : calls >= limit * 0.8 ? "warning" : "ready";
  return h("progress", {
    value: calls,
    max: Math.max(limit, 1),
    "data-tone": tone,
    "aria-label": `${calls} of ${limit} calls`,
  });
}

/**
 * @param {DayUsage[]} entries One for each day, worker and model.
 * @param {number} limit
 */
function dayTable(entries, limit) {
  const rows = [...Map.groupBy(entries, (entry) => entry.day)].map(([day, own]) => {
    const total = (/** @type {(entry: DayUsage) => number | null} */ of) =>
      own.reduce((sum, entry) => sum + (of(entry) ?? 0), 0);
    const calls = total((entry) => entry.calls);
    /** @param {"input_tokens" | "output_tokens"} key */
    const tokens = (key) => {
      if (calls > 0 && own.every((entry) => entry[key] === null || entry.calls === 0)) return "unknown";
      return (total((entry) => entry.calls_without_usage) > 0 ? "≥ " : "") + figure(total((entry) => entry[key]));
    };
    return h(
      "tr",
      {},
      h(
        "th",
        { scope: "row", title: own.map(({ worker, model }) => [worker, model].filter(Boolean).join("/")).join(", ") },
        day,
      ),
      h("td", {}, figure(calls)),
      h("td", { class: "share" }, bar(calls, limit)),
      [tokens("input_tokens"), tokens("output_tokens"), figure(total((entry) => entry.cache_hits))].map((text) =>
        h("td", {}, text),
      ),
    );
  });
  const names = ["Day", "Calls", `Limit: ${figure(limit)}`, "Tokens in", "Tokens out", "Cache hits"];
  const head = h(
    "tr",
    {},
    names.map((name, index) => h("th", { scope: "col", class: index === 2 && "share" }, name)),
  );
  return h(
    "div",
    { class: "days", tabindex: 0, role: "region", "aria-label": "By day" },
    h("table", {}, h("thead", {}, head), h("tbody", {}, rows)),
  );
}

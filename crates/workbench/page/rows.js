// A table's rows in the user's own columns, with their values, under totals that filter them.

import { button, fill, h, longTable, notice, section } from "./dom.js";
import { figure } from "./format.js";
import { spotButton } from "./quotes.js";
import { feed } from "./refresh.js";

/** @typedef {{ name: string, count: number, tone: string, holds: (row: TableRow) => boolean }} Total */

/**
 * @param {Backend} backend
 * @param {Run} run
 * @param {Choose} choose
 */
export function rowsPane(backend, { id, quotes, totals, coverage, kind }, choose) {
  if (!coverage.rows) return undefined;
  const { answered, rows: all } = coverage.rows;
  const [tallies, body] = [h("div", { class: "totals" }), h("div", { class: "own-columns" })];
  const values = new Map(quotes.map((quote) => [quote.number, quote.value ?? []]));
  const fieldsOf = (/** @type {TableRow} */ row) => values.get(row.number ?? 0) ?? [];
  const names = [...new Set([...values.values()].flat().map(([name]) => name))];
  /** @type {Views["rows"] | undefined} */
  let tables;

  /** @type {Total[]} */
  const filters = Object.entries(totals).map(([name, count]) => ({
    name,
    count,
    tone: "ready",
    holds: (row) => fieldsOf(row).some(([field, text]) => name === (field ? `${field}=${text}` : text)),
  }));
  filters.sort((a, b) => b.count - a.count);
  if (answered < all) {
    filters.push({ name: "unanswered", count: all - answered, tone: "failed", holds: (row) => row.number === null });
  }

  /**
   * @param {Views["rows"][number]} table
   * @param {Total | undefined} chosen
   */
  function drawTable({ source, columns, rows }, chosen) {
    const headings = ["Row", ...names.map((name) => name || (kind === "classify" ? "Label" : "Value")), ...columns];
    const cells = (/** @type {TableRow} */ row) => [
      spotButton(`${row.row}`, { source, ...row }, choose, { "aria-label": `Row ${row.row}` }),
      ...names.map((name) => h("strong", { class: "cell" }, fieldsOf(row).find(([field]) => field === name)?.[1])),
      ...columns.map((_, column) => h("span", { class: "cell" }, row.cells[column])),
    ];
    const table = longTable(headings, chosen ? rows.filter(chosen.holds) : rows, cells);
    return h("div", {}, tables?.length !== 1 && h("h3", { class: "divider" }, source), table);
  }

  /** @param {Total | undefined} chosen */
  function show(chosen) {
    const tally = (/** @type {Total} */ total) => {
      const share = h("progress", { value: total.count, max: all, "data-tone": total.tone, "aria-hidden": "true" });
      const content = [h("span", { class: "clip" }, total.name), h("strong", {}, figure(total.count)), share];
      const disabled = !tables?.some(({ rows }) => rows.some(total.holds));
      const state = { class: "card", "data-key": total.name, "aria-pressed": String(total === chosen), disabled };
      return button(content, () => show(total === chosen ? undefined : total), state);
    };
    fill(tallies, filters.map(tally));
    body.replaceChildren(...(tables ?? []).map((table) => drawTable(table, chosen)));
  }

  const fetchTables = feed(
    backend,
    "rows",
    () => ({ id }),
    (fetched) => {
      tables = fetched;
      show(undefined);
    },
    (message) => fill(body, notice("warning", message)),
  );
  return {
    element: section("Rows", `${figure(answered)} of ${figure(all)} answered, and counted by delegate`, tallies, body),
    /** The rows are those of the run, so they are fetched once. */
    refresh: async () => !tables && fetchTables(),
  };
}

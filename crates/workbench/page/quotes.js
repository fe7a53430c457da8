// An answer with its claims linked to their quotes, and the quotes as cards or as a table of rows.

import { button, checkbox, fill, h, longList, longTable, section } from "./dom.js";
import { counted, figure, placeName } from "./format.js";

/**
 * A button that shows a spot in the source.
 * @param {string | Child[]} label
 * @param {Spot} spot
 * @param {Choose} choose
 * @param {Record<string, string | undefined>} [attributes]
 */
export function spotButton(label, spot, choose, attributes = {}) {
  const own = { class: "link", "data-quote": spot.number?.toString(), ...attributes };
  /** @type {HTMLElement} */
  const element = button(label, () => choose(spot, element), own);
  return element;
}

/**
 * @param {Run} run
 * @param {Choose} choose
 */
export function answerSection({ kind, answer, quotes, coverage, patterns }, choose) {
  // For rows, the totals say the same.
  if (answer.length === 0 || coverage.rows) return undefined;
  const citation = (/** @type {number} */ number) => {
    const quote = quotes.find((quote) => quote.number === number);
    const attributes = { class: "citation", title: quote?.quote, "aria-label": `Quote ${number}` };
    return quote && spotButton(`${number}`, quote, choose, attributes);
  };
  const look = kind === "code_draft" ? "answer prose code" : "answer prose";
  const claims = answer.flatMap((claim) => [claim.text, ...claim.quotes.map(citation)]);
  // Over items and logs, delegate may have written the answer itself.
  const remark = patterns.length > 0 || quotes.some((quote) => quote.value) ? "" : "the worker's words";
  return section("Answer", remark, h("div", { class: look, tabindex: 0 }, claims));
}

/**
 * @param {Run} run
 * @param {Choose} choose
 */
export function quoteSection({ quotes, coverage }, choose) {
  if (quotes.length === 0 || coverage.rows) return undefined;
  const [list, marked] = [h("div"), quotes.filter((quote) => quote.marks)];
  const card = (/** @type {Quote} */ quote) =>
    spotButton(quoteCard(quote), quote, choose, { class: "card quote", "aria-current": String(quote === quotes[0]) });
  const show = (/** @type {boolean} */ onlyMarked) =>
    list.replaceChildren(longList(onlyMarked ? marked : quotes, card, "cards"));
  show(false);
  const filter = marked.length > 0 && checkbox(`Only the ${figure(marked.length)} to check`, false, show);
  const title = quotes.some((quote) => quote.value) ? "Items" : "Evidence";
  return section(title, `${counted(quotes.length, "quote")}, copied from the sources`, filter, list);
}

/** @param {Quote} quote */
function quoteCard(quote) {
  const { number, value, marks, under, occurrences = 1 } = quote;
  const fields = value?.map(([name, text]) => h("span", {}, name && h("small", {}, `${name} `), text));
  return [
    fields && h("code", { class: "value" }, fields),
    h("span", { class: "prose" }, quote.quote),
    marks && h("span", { class: "doubt" }, `Check this item: ${marks.join("; ")}.`),
    h(
      "span",
      { class: "meta" },
      h("span", { class: "citation" }, `${number}`),
      h("code", { class: "place" }, placeName(quote)),
      under && h("span", {}, `under ${under}`),
      occurrences > 1 && `1 of ${occurrences} occurrences`,
    ),
  ];
}

/**
 * A table's rows with their values, under totals that filter them.
 * @param {Run} run
 * @param {Choose} choose
 */
export function rowSection({ quotes: rows, totals, coverage, kind }, choose) {
  if (!coverage.rows) return undefined;
  const [tallies, table] = [h("div", { class: "totals" }), h("div")];
  const names = [...new Set(rows.flatMap((row) => row.value?.map(([name]) => name) ?? []))];
  const headings = ["Row", "Text", ...names.map((name) => name || (kind === "classify" ? "Label" : "Value"))];
  const cells = (/** @type {Quote} */ row) => [
    spotButton(`${row.row}`, row, choose, { "aria-label": `Row ${row.row}`, title: placeName(row) }),
    row.quote,
    ...names.map((name) => h("strong", {}, row.value?.find((field) => field[0] === name)?.[1])),
  ];
  const byTotal = Map.groupBy(
    rows.flatMap((row) => row.value?.map(([name, text]) => ({ row, total: name ? `${name}=${text}` : text })) ?? []),
    ({ total }) => total,
  );

  /** @param {string | undefined} chosen */
  function show(chosen) {
    const tally = (/** @type {[string, number]} */ [total, count]) => {
      const share = h("progress", { value: count, max: rows.length, "data-tone": "ready", "aria-hidden": "true" });
      const content = [h("span", { class: "clip" }, total), h("strong", {}, figure(count)), share];
      const state = { "aria-pressed": String(total === chosen), disabled: !byTotal.has(total) };
      return button(content, () => show(total === chosen ? undefined : total), {
        class: "card",
        "data-key": total,
        ...state,
      });
    };
    const mostFirst = Object.entries(totals).sort(([, a], [, b]) => b - a);
    fill(tallies, mostFirst.map(tally));
    const shown = chosen === undefined ? rows : (byTotal.get(chosen) ?? []).map(({ row }) => row);
    table.replaceChildren(longTable(headings, shown, cells));
  }

  show(undefined);
  const { answered, rows: all } = coverage.rows;
  return section("Rows", `${figure(answered)} of ${figure(all)} answered, and counted by delegate`, tallies, table);
}

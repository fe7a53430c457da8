// An answer with its claims linked to their quotes, and the quotes as cards.

import { button, checkbox, h, longList, section } from "./dom.js";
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
  const stated = (/** @type {string} */ name) => {
    const own = quote.fields?.[name];
    return own && h("small", {}, ` ${[own.unit, own.place ?? `line ${own.line}`].filter(Boolean).join(", ")}`);
  };
  const fields = value?.map(([name, text]) => h("span", {}, name && h("small", {}, `${name} `), text, stated(name)));
  return [
    fields && h("code", { class: "value" }, fields),
    h("span", { class: quote.is_code ? "prose code" : "prose" }, quote.quote),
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

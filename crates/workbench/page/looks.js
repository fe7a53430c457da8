// What the worker looked at, what we computed for it, and the whole spans that it chose for the lead.

import { h, longList, longTable, section } from "./dom.js";
import { placeName } from "./format.js";
import { spotButton } from "./quotes.js";

/** @param {Run} run */
export function lookSection({ looks }) {
  if (looks.length === 0) return undefined;
  const cells = (/** @type {Run["looks"][number]} */ { look, found }) => [h("code", {}, look), found];
  return section("Looks", "what the worker asked to see, in order", longTable(["Look", "Found"], looks, cells, 16));
}

/**
 * @param {Run} run
 * @param {Choose} choose
 */
export function shownSection({ shown }, choose) {
  if (shown.length === 0) return undefined;
  const row = (/** @type {Run["shown"][number]} */ span) => [
    spotButton(placeName(span), span, choose),
    span.under && h("span", { class: "muted" }, ` under ${span.under}`),
  ];
  return section("Shown", "whole spans, copied from the sources", longList(shown, row, "lines"));
}

/** @param {Run} run */
export function computedSection({ computed }) {
  if (computed.length === 0) return undefined;
  const cells = (/** @type {unknown[]} */ row) => row.map((cell) => String(cell ?? ""));
  const one = (/** @type {Run["computed"][number]} */ own) =>
    h(
      "div",
      {},
      h("p", {}, h("code", {}, own.sql ?? own.diff?.join(" → ") ?? `${own.formula} = ${own.value}`)),
      own.rows && longTable(own.columns ?? [], own.rows, cells, 16),
      own.more_rows ? h("p", { class: "muted" }, `And ${own.more_rows} more.`) : undefined,
      ...(own.notes ?? []).map((note) => h("p", { class: "muted" }, note)),
    );
  return section("Computed", "by delegate, and not by the worker", h("div", {}, ...computed.map(one)));
}

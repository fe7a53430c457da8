// What the worker looked at, and the whole spans that it chose for the lead.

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

// Numbers, times and queries as text.

const NUMBER = new Intl.NumberFormat("en");
const PERCENT = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 });
const CLOCK = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit" });
const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });

/**
 * A figure that nobody reported is not zero.
 * @param {number | null} value
 */
export function figure(value) {
  return value === null ? "unknown" : NUMBER.format(value);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} share From 0 to 1. */
export function percent(share) {
  return PERCENT.format(share);
}

/**
 * Such as `a.md:3–5` or `report.pdf, p.12`.
 * @param {Spot} spot
 */
export function placeName({ source, line, end_line = line, place }) {
  return place ? `${source}, ${place}` : `${source}:${line}${end_line > line ? `–${end_line}` : ""}`;
}

/** @param {number} ms Since 1970. */
export function when(ms) {
  const [then, now] = [new Date(ms), new Date()];
  const year = then.getFullYear() === now.getFullYear() ? "" : ` ${then.getFullYear()}`;
  return `${then.toDateString() === now.toDateString() ? "Today" : DAY.format(then) + year}, ${CLOCK.format(then)}`;
}

/** @param {string} code Such as `not_in_source`. */
export function spoken(code) {
  return code.replaceAll("_", " ");
}

/**
 * A URL's query, without what is empty.
 * @param {Query} query
 */
export function queryString(query) {
  return String(
    new URLSearchParams(Object.entries(query).flatMap(([key, value]) => (value ? [[key, `${value}`]] : []))),
  );
}

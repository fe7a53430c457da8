// Numbers, times and queries as text.

const NUMBER = new Intl.NumberFormat("en");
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

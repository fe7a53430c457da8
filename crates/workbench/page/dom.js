// Builds elements. A string only ever becomes a text node or an attribute's value, never markup.

import { figure } from "./format.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined>} [attributes]
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...present(children));
  return element;
}

/** @param {(Child | Child[])[]} children */
function present(children) {
  return children.flat().flatMap((child) => (child ? [child] : []));
}

/**
 * Replaces a container's children, unless they are the same already. So a refresh leaves selected
 * text alone, and a handler must not hold data that its element does not show.
 * The focus stays on whatever has the same `data-key`.
 * @param {HTMLElement} container
 * @param {...(Child | Child[])} children
 */
export function fill(container, ...children) {
  const nodes = present(children).map((child) => (typeof child === "string" ? new Text(child) : child));
  const old = container.childNodes;
  if (nodes.length === old.length && nodes.every((node, index) => node.isEqualNode(old[index]))) return;
  const focused = container.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  container.replaceChildren(...nodes);
  if (focused) focusKey(container, focused);
}

/**
 * @param {ParentNode} container
 * @param {string} key
 */
export function focusKey(container, key) {
  const element = container.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (element instanceof HTMLElement) element.focus({ preventScroll: true });
}

/**
 * @param {string | Child[]} label
 * @param {(event: MouseEvent) => unknown} onClick
 * @param {Record<string, string | boolean | undefined>} [attributes]
 */
export function button(label, onClick, attributes = {}) {
  const key = typeof label === "string" ? label : undefined;
  const element = h("button", { type: "button", class: "button", "data-key": key, ...attributes }, label);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * Ignores the second click of a double-click, which would land on whatever button the first one brought.
 * @param {() => unknown} onClick
 */
export function singleClick(onClick) {
  return (/** @type {MouseEvent} */ event) => event.detail > 1 || onClick();
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => unknown} onChange
 */
export function checkbox(label, checked, onChange) {
  const box = h("input", { type: "checkbox", checked });
  box.addEventListener("change", () => onChange(box.checked));
  return h("label", { class: "checkbox" }, box, label);
}

/**
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} chosen
 * @param {(value: string) => unknown} onChange
 */
export function select(label, options, chosen, onChange) {
  const choices = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  const element = h("select", { "aria-label": label, "data-key": label }, choices);
  element.addEventListener("change", () => onChange(element.value));
  return element;
}

/**
 * @param {string} text
 * @param {string} [tone] A state, or `warning`. Only `running` animates.
 * @param {string} [title]
 */
export function chip(text, tone = "plain", title) {
  return h("span", { class: "chip", "data-tone": tone, title }, text);
}

/** @param {string} folder A long one loses its start, since its end tells projects apart. */
export function projectName(folder) {
  return h("span", { class: "clip project", title: folder }, h("bdi", { dir: "ltr" }, folder));
}

/**
 * @param {string} title
 * @param {string} remark
 * @param {...Child} content
 */
export function section(title, remark, ...content) {
  return h("section", { "aria-label": title }, h("h2", {}, title, remark && h("small", {}, remark)), ...content);
}

/** @param {Source} source */
export function sourceLabel(source) {
  const title = source === "observed" ? "delegate did this itself" : "Someone said so, and nothing checked it";
  return h("span", { class: "source-label", "data-source": source, title }, source);
}

/**
 * @param {"warning" | "failed" | "plain"} tone
 * @param {...(Child | Child[])} children
 */
export function notice(tone, ...children) {
  return h("div", { class: "notice", "data-tone": tone, role: tone === "failed" ? "alert" : "status" }, ...children);
}

/**
 * @param {string} heading
 * @param {string} advice
 * @param {...Child} more
 */
export function emptyState(heading, advice, ...more) {
  return h("div", { class: "empty" }, h("h2", {}, heading), h("p", {}, advice), ...more);
}

/**
 * The button below a list that is cut short, if it is.
 * @param {number} left
 * @param {() => void} onClick
 */
export function moreButton(left, onClick) {
  return left > 0 && button(`Show more (${figure(left)} left)`, onClick, { class: "button more", "data-key": "more" });
}

/**
 * Draws a page more of fixed entries at each click, so that a long list opens as fast as a short one.
 * @template Entry
 * @param {HTMLElement} container
 * @param {Entry[]} entries
 * @param {(entry: Entry, index: number) => HTMLElement} draw
 * @param {number} page
 * @returns What stands below the container.
 */
function paged(container, entries, draw, page) {
  const footer = h("div");
  function extend() {
    const first = container.children.length;
    container.append(...entries.slice(first, first + page).map((entry, index) => draw(entry, first + index)));
    fill(footer, moreButton(entries.length - container.children.length, extend));
  }
  extend();
  return footer;
}

/**
 * @template Entry
 * @param {Entry[]} entries
 * @param {(entry: Entry, index: number) => Child | Child[]} draw
 * @param {string} look
 */
export function longList(entries, draw, look, page = 50) {
  const list = h("ul", { class: look });
  const footer = paged(list, entries, (entry, index) => h("li", {}, draw(entry, index)), page);
  return h("div", {}, list, footer);
}

/**
 * @template Entry
 * @param {string[]} headings
 * @param {Entry[]} entries
 * @param {(entry: Entry) => (Child | Child[])[]} cellsOf
 */
export function longTable(headings, entries, cellsOf, page = 50) {
  const [head, body] = [headings.map((heading) => h("th", {}, heading)), h("tbody")];
  const cells = (/** @type {Entry} */ entry) => cellsOf(entry).map((cell) => h("td", {}, cell));
  const footer = paged(body, entries, (entry) => h("tr", {}, cells(entry)), page);
  return h("div", { class: "long-table" }, h("table", {}, h("thead", {}, h("tr", {}, head)), body), footer);
}

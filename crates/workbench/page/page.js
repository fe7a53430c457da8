// The page: its bar, its addresses and its connection to `delegate ui`.

import { boardView } from "./board.js";
import { leaveDialog } from "./dialog.js";
import { button, h } from "./dom.js";
import { queryString } from "./format.js";
import { ProblemError, READ_PATIENCE_MS, Refresher } from "./refresh.js";
import { runView } from "./run.js";
import { runsView } from "./runs.js";
import { usageView } from "./usage.js";

/**
 * @param {string} path
 * @param {RequestInit} options
 */
async function call(path, options) {
  const response = await fetch(`api/${path}`, options).catch((cause) => {
    throw new Error("The server does not answer. If `delegate ui` has stopped, start it and open its new link.", {
      cause,
    });
  });
  if (response.headers.get("content-type") !== "application/json") throw new Error(await response.text());
  const body = await response.json();
  if (!response.ok) throw new ProblemError(body);
  return body;
}

/** @type {Backend} */
const server = {
  read: (name, query) => call(`${name}?${queryString(query)}`, { signal: AbortSignal.timeout(READ_PATIENCE_MS) }),
  write: async (update) => (await call("board", { method: "POST", body: JSON.stringify(update) })).text,
};

const refresher = new Refresher();
const refreshNow = () => refresher.now();
const main = h("main", { tabindex: -1 });
const links = ["Runs", "Board", "Usage"].map((name) => h("a", { class: "tab", href: `#${name.toLowerCase()}` }, name));
const [, boardLink] = links;

/** Shows what the address names: `#runs?q=`, `#run?id=&board=`, `#board?name=` or `#usage`. */
function route() {
  const [, name, rest] = /^#?(\w*)\??(.*)/s.exec(location.hash) ?? [];
  const query = new URLSearchParams(rest);
  const section = ["board", "usage"].includes(name) ? name : "runs";
  for (const link of links) link.ariaCurrent = link.text.toLowerCase() === section ? "page" : null;
  document.title = `${links.find((link) => link.ariaCurrent)?.text} · delegate`;
  if (name === "board" || query.has("board")) {
    // The Board tab leads back to the board that the person came from.
    const board = query.get("name") ?? query.get("board") ?? "";
    boardLink.hash = `board?${queryString({ name: board })}`;
  }
  leaveDialog();

  const view = viewOf(name, query);
  const hadFocus = main.contains(document.activeElement);
  main.replaceChildren(view.element);
  if (hadFocus) main.focus({ preventScroll: true });
  window.scrollTo(0, 0);
  refresher.follow(view);
}

/**
 * @param {string} name
 * @param {URLSearchParams} query
 */
function viewOf(name, query) {
  switch (name) {
    case "run":
      return runView(server, query.get("id") ?? "", refreshNow);
    case "board":
      return boardView(server, {
        name: query.get("name") ?? undefined,
        refreshNow,
        switchTo: (board) => (location.hash = `board?${queryString({ name: board })}`),
        runLink: (id) => `#run?${queryString({ id, board: query.get("name") ?? "" })}`,
      });
    case "usage":
      return usageView(server, refreshNow);
    default:
      return runsView(server, query, refreshNow);
  }
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
}

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
document.body.append(
  h(
    "header",
    { class: "bar" },
    h(
      "span",
      { class: "brand" },
      h("img", { src: "icon.svg", alt: "", width: 22, height: 22 }),
      h("strong", {}, "delegate"),
    ),
    h("nav", { class: "tabs apart" }, links),
    refresher.indicator,
    button("", switchTheme, { class: "button quiet theme", "aria-label": "Switch theme", title: "Switch theme" }),
  ),
  refresher.banner,
  main,
);
// The list of runs finds its own place again.
history.scrollRestoration = "manual";
window.addEventListener("hashchange", route);
route();

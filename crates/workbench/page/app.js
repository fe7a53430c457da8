// The board as an MCP App: it talks JSON-RPC with the host that framed it, and has no network.

import { boardView } from "./board.js";
import { fill, h, notice } from "./dom.js";
import { queryString } from "./format.js";
import { ProblemError, READ_PATIENCE_MS, Refresher, messageOf } from "./refresh.js";

/** @type {Map<number, { resolve: (result: unknown) => void, reject: (error: Error) => void }>} */
const awaited = new Map();
let lastId = 0;

/** @param {Record<string, unknown>} message */
function tellHost(message) {
  // A sandboxed frame is not told its host's origin.
  window.parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

/**
 * @template Result
 * @param {string} method
 * @param {Record<string, unknown>} params
 * @param {number} [patienceMs]
 * @returns {Promise<Result>}
 */
function askHost(method, params, patienceMs) {
  const id = ++lastId;
  const answer = new Promise((resolve, reject) => {
    awaited.set(id, { resolve, reject });
    if (patienceMs) setTimeout(() => reject(new Error("The host did not answer.")), patienceMs);
  });
  tellHost({ id, method, params });
  return answer.finally(() => awaited.delete(id));
}

/** @type {Backend} */
const host = {
  async read(_name, query) {
    const uri = `delegate://board/view?${queryString(query)}`;
    /** @type {{ contents: { text: string }[] }} */
    const { contents } = await askHost("resources/read", { uri }, READ_PATIENCE_MS);
    const view = JSON.parse(contents[0].text);
    if (view.code) throw new ProblemError(view);
    return view;
  },
  async write(update) {
    /** @type {{ content: { text: string }[], isError?: boolean }} */
    const { content, isError } = await askHost("tools/call", { name: "board_update", arguments: update });
    if (!isError) return content[0].text;
    const [, status, code, message] = /^(refused|failed) \((\w+)\): (.*)/s.exec(content[0].text) ?? [];
    if (!code) throw new Error(content[0].text);
    throw new ProblemError({ status: status === "refused" ? status : "failed", code, message, action: "" });
  },
};

const refresher = new Refresher();
const main = h("main");

/** @param {string | undefined} name */
function showBoard(name) {
  const view = boardView(host, { name, refreshNow: () => refresher.now(), switchTo: showBoard });
  main.replaceChildren(view.element);
  refresher.follow(view);
}

/** @param {{ theme?: string } | undefined} context */
function applyTheme(context) {
  if (context?.theme) document.documentElement.dataset.theme = context.theme;
}

window.addEventListener("message", ({ source, data }) => {
  if (source !== window.parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result, error } = data;
  if (!method) {
    if (error) awaited.get(id)?.reject(new Error(`The host says: ${error.message}.`));
    else awaited.get(id)?.resolve(result);
  } else if (method === "ui/notifications/tool-input" && typeof params?.arguments?.board === "string") {
    showBoard(params.arguments.board);
  } else if (method === "ui/notifications/host-context-changed") {
    applyTheme(params);
  } else if (method === "ui/resource-teardown") {
    refresher.follow(undefined);
    tellHost({ id, result: {} });
  } else if (id !== undefined) {
    tellHost(method === "ping" ? { id, result: {} } : { id, error: { code: -32601, message: "Unknown method" } });
  }
});

async function connect() {
  const appInfo = { name: "delegate-board", version: "1" };
  /** @type {{ hostContext?: { theme?: string } }} */
  const { hostContext } = await askHost("ui/initialize", {
    protocolVersion: "2026-01-26",
    appInfo,
    appCapabilities: {},
  });
  applyTheme(hostContext);
  tellHost({ method: "ui/notifications/initialized" });
  showBoard(undefined);
  new ResizeObserver(() => {
    tellHost({ method: "ui/notifications/size-changed", params: { height: document.body.offsetHeight } });
  }).observe(document.body);
}

const bar = h("header", { class: "bar" }, h("strong", { class: "apart" }, "delegate board"), refresher.indicator);
document.body.append(bar, refresher.banner, main);
connect().catch((error) => fill(main, notice("failed", messageOf(error))));

// How long each view of the page takes to become usable, with 10,000 runs and 2,000 tasks.
//
// The store is filled through the MCP tools, with the mock as the worker. A time runs from the start of
// a page load, a keystroke or a click to the first frame after the view's content is in the document.

import { execFileSync } from "node:child_process";
import { availableParallelism, loadavg } from "node:os";
import { join } from "node:path";
import { Home, ROOT, TARGET, launch } from "../crates/workbench/browser/harness.js";

const [RUNS, TASKS, MEMBERS, FILES] = [10_000, 2_000, 50, 500];
const [REPEATS, TARGET_MS] = [11, 300];

/** @typedef {import("../crates/workbench/browser/harness.js").Page} Page */

/**
 * @param {Home} home
 * @returns {Promise<string>} The id of a run whose source has 20,000 lines.
 */
async function fill(home) {
  const lines = (/** @type {number} */ count, /** @type {number} */ file) =>
    Array.from(
      { length: count },
      (_, line) => `Note ${line} of meeting ${file}: the team reviewed the berth bookings, 并确认了退款期限。\n`,
    );
  for (let file = 0; file < FILES; file++) home.write(`notes/${file}.md`, lines(20, file).join(""));
  home.write("long.md", lines(20_000, 0).join(""));
  home.configure({ more: "daily_call_limit = 1000000" });
  const request = await home.mcp();
  /** @type {(name: string, args: object) => Promise<string>} */
  const call = async (name, args) => {
    const { content, isError } = await request("tools/call", { name, arguments: args });
    if (isError) throw new Error(content[0].text);
    return content[0].text;
  };
  const update = (/** @type {object} */ args) => call("board_update", args);

  for (let run = 1; run < RUNS; run++) {
    const files = [0, 1, 2].map((next) => `notes/${(run + next) % FILES}.md`);
    const instruction = `What was decided about topic ${run}? ${run === 1 ? "zebra" : ""}`;
    await call("delegate", { instruction, kind: "extract", risk: "low", files });
  }
  for (let task = 1; task <= TASKS; task++) {
    const after = task > TASKS / 2 ? [`t-${task - TASKS / 2}`, `t-${task - TASKS / 2 + 1}`] : [];
    await update({ action: "add", title: `Review the bookings of marina ${task} 并核对退款`, after });
    if (task <= 700) await update({ action: "claim", id: `t-${task}`, revision: 1, owner: `agent-${task % MEMBERS}` });
    if (task <= 500)
      await update({ action: "complete", id: `t-${task}`, revision: 2, owner: `agent-${task % MEMBERS}` });
  }
  for (let number = 0; number < MEMBERS; number++) {
    const member = `agent-${number}`;
    await update({ action: "member", member, parent: number > 0 ? `agent-${number >> 2}` : "", state: "done" });
    for (let record = 0; record < 20; record++)
      await update({ action: "record", member, text: lines(2, record).join("") });
  }
  return home.run("run", "What was reviewed?", "long.md").id;
}

/** Runs in the page: notes the time of the first frame after something matches `selector`. */
const WATCH = `window.usable = (selector) => new Promise((done) => {
  const observer = new MutationObserver(() => {
    if (!document.querySelector(selector)) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now())));
  });
  observer.observe(document, { childList: true, subtree: true });
});
window.loaded = window.name && usable(window.name);`;

/**
 * Loads the page anew, with nothing cached.
 * @param {Page} page
 * @param {string} hash
 * @param {string} selector
 * @returns {Promise<number>}
 */
async function load(page, hash, selector) {
  await page.evaluate(`window.name = ${JSON.stringify(selector)}; history.replaceState(null, "", "#${hash}")`);
  await page.reload({ waitUntil: "commit" });
  return page.evaluate("loaded");
}

/**
 * @param {Page} page
 * @param {string} script What the person does.
 * @param {string} selector
 * @returns {Promise<number>}
 */
function act(page, script, selector) {
  return page.evaluate(`(async () => {
    const [started, ended] = [performance.now(), usable(${JSON.stringify(selector)})];
    ${script};
    return (await ended) - started;
  })()`);
}

/** @param {string} words */
const typing = (words) =>
  `Object.assign(document.querySelector("input"), { value: "${words}" }).dispatchEvent(new Event("input"))`;

/** @param {string} selector */
const clicking = (selector) => `document.querySelector("${selector}").click()`;

if (!process.env.DELEGATE_BINARY) {
  execFileSync("cargo", ["build", "--release", "-p", "delegate-cli"], { cwd: ROOT, stdio: "inherit" });
}
const home = new Home(process.env.DELEGATE_BINARY ?? join(TARGET, "release/delegate"));
const browser = await launch();
try {
  const longRun = await fill(home);
  const { page } = await home.open(browser);
  await page.addInitScript(WATCH);
  const [runs, board] = [() => load(page, "runs", ".runs a"), () => load(page, "board", ".task")];
  /** @type {[string, () => Promise<number>][]} */
  const cases = [
    ["Runs, page load", runs],
    [
      "Search that finds only the oldest run",
      () => runs().then(() => act(page, typing("zebra"), ".runs li:only-child")),
    ],
    ["Search that must parse every run", () => runs().then(() => act(page, typing("coverage"), ".empty"))],
    ["A run with its quote, from the list", () => runs().then(() => act(page, clicking(".runs li + li a"), "mark"))],
    ["A run with a 20,000-line source, page load", () => load(page, `run?id=${longRun}`, "mark")],
    ["Board, page load", board],
    ["A task's dialog", () => board().then(() => act(page, clicking(".task"), "dialog"))],
    ["Members and records", () => board().then(() => act(page, clicking("[data-key=Members]"), ".records li"))],
    ["Usage, page load", () => load(page, "usage", "tbody tr")],
  ];
  console.log(
    `Chromium ${browser.version()}, ${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}, ${REPEATS} repeats\n`,
  );
  console.log("| View | Median, ms | Slowest, ms |\n|---|---|---|");
  for (const [name, measure] of cases) {
    const times = [];
    for (let repeat = 0; repeat < REPEATS; repeat++) times.push(Math.round(await measure()));
    const median = times.sort((a, b) => a - b)[REPEATS >> 1];
    console.log(`| ${name} | ${median} | ${times.at(-1)} |`);
    if (median > TARGET_MS) process.exitCode = 1;
  }
  if (process.exitCode) console.log(`\nA median is over the target of ${TARGET_MS} ms.`);
} finally {
  await home.remove();
  await browser.close();
}

// A throwaway user with the real binary and a real Chromium, for the tests, the benchmark and the screenshot.

import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../../..");
export const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").Browser} Browser */

/** Long enough for a loaded machine. */
const PATIENCE_MS = 30_000;

/** The exit code of a partial result. */
const PARTIAL = 4;

export function launch() {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = candidates.find(existsSync);
  if (!executablePath) throw new Error("There is no chromium on PATH.");
  // Chromium's own sandbox does not start as root.
  return chromium.launch({ executablePath, chromiumSandbox: process.getuid?.() !== 0 });
}

export class Home {
  path = realpathSync(mkdtempSync(join(tmpdir(), "delegate-")));
  project = join(this.path, "project");
  /** Script errors, and whatever the content security policy blocked. @type {string[]} */
  pageErrors = [];
  #binary;
  /** @type {(() => Promise<unknown>)[]} */
  #cleanups = [];

  constructor(binary = process.env.DELEGATE_BINARY ?? resolve(TARGET, "debug/delegate-under-test")) {
    this.#binary = resolve(binary);
    mkdirSync(this.project);
    mkdirSync(join(this.path, ".delegate"));
    this.configure();
  }

  /**
   * The mock as the worker, with these steps, and the project as the one root.
   * @param {{ steps?: object[], more?: string }} [settings]
   */
  configure({ steps = [], more = "" } = {}) {
    writeFileSync(join(this.path, ".delegate/script.json"), JSON.stringify(steps));
    const settings = `worker = 'mock'\nallowed_roots = ['${this.project}']\ntoolsets = ['board']\n${more}\n`;
    writeFileSync(join(this.path, ".delegate/config.toml"), `${settings}[workers.mock]\nscript = 'script.json'\n`);
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  write(name, text) {
    mkdirSync(dirname(join(this.project, name)), { recursive: true });
    writeFileSync(join(this.project, name), text);
  }

  get #options() {
    return { cwd: this.project, env: { HOME: this.path, USERPROFILE: this.path, PATH: join(this.path, "bin") } };
  }

  /**
   * Runs a command to its end, and returns what it printed with --json. Its result may be partial.
   * @param {...string} words
   */
  run(...words) {
    const { status, stdout, stderr } = spawnSync(this.#binary, ["--json", ...words], {
      ...this.#options,
      encoding: "utf8",
      maxBuffer: Infinity,
    });
    if (status !== 0 && status !== PARTIAL) throw new Error(`delegate ${words.join(" ")}: ${stdout}${stderr}`);
    return JSON.parse(stdout);
  }

  /** @param {...string} words */
  start(...words) {
    const child = spawn(this.#binary, words, this.#options);
    const ended = new Promise((done) => child.on("exit", done));
    const stop = () => (child.kill("SIGKILL"), ended);
    this.#cleanups.push(stop);
    return { child, stop };
  }

  /** Starts `delegate ui`. `nextLink` waits for the one that follows a used link. */
  async serve(/** @type {string[]} */ ...flags) {
    const { child, stop } = this.start("ui", ...flags);
    const [out, err] = [child.stdout, child.stderr].map((input) => createInterface({ input })[Symbol.asyncIterator]());
    /** @type {(lines: AsyncIterator<string>) => Promise<string>} */
    const linkIn = async (lines) => {
      const { value, done } = await lines.next();
      if (done) throw new Error("delegate ui ended without a link.");
      return /http:\S+/.exec(value)?.[0] ?? linkIn(lines);
    };
    return { link: await linkIn(out), nextLink: () => linkIn(err), stop };
  }

  /** @param {Browser} browser */
  async blankPage(browser, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
    this.#cleanups.push(() => page.close());
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.pageErrors.push(error.message));
    page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && this.pageErrors.push(line.text()));
    return page;
  }

  /**
   * Serves the page and opens it at this address.
   * @param {Browser} browser
   */
  async open(browser, hash = "", options = {}) {
    const [server, page] = await Promise.all([this.serve(), this.blankPage(browser, options)]);
    await page.goto(server.link + hash);
    return { page, server };
  }

  /** Starts `delegate mcp`, and returns a function that makes one request of it. */
  async mcp() {
    const { child } = this.start("mcp");
    /** @type {{ done: (result: unknown) => void, reject: (error: Error) => void }[]} */
    const awaited = [];
    createInterface({ input: child.stdout }).on("line", (line) => {
      const { id, result, error } = JSON.parse(line);
      if (error) awaited[id].reject(new Error(error.message));
      else awaited[id]?.done(result);
    });
    const send = (/** @type {object} */ message) =>
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    /** @type {(method: string, params: object) => Promise<any>} */
    const request = (method, params) =>
      new Promise((done, reject) => send({ id: awaited.push({ done, reject }) - 1, method, params }));
    const clientInfo = { name: "tests", version: "1" };
    await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
    send({ method: "notifications/initialized" });
    return request;
  }

  async remove() {
    for (const cleanup of this.#cleanups.reverse()) await cleanup();
    rmSync(this.path, { recursive: true });
  }
}

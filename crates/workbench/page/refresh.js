// Keeps a view up to date, and shows how the last refresh went.

import { button, fill, h, notice } from "./dom.js";

const INTERVAL_MS = 2000;

/** A read that takes longer than this has failed. */
export const READ_PATIENCE_MS = 15_000;

/** A refresh that ends sooner than this is not announced, so the label does not flicker. */
const NOTICEABLE_MS = 250;

const LABELS = { pending: "Refreshing…", changed: "Updated", unchanged: "No change", failed: "Refresh failed" };

/** delegate's own refusal or failure, as opposed to a lost connection. */
export class ProblemError extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(`${problem.message} ${problem.action}`.trim());
    this.problem = problem;
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * A view's `refresh`, which draws only what has changed and drops an answer that is no longer wanted.
 * If delegate refuses, as it does once a root is revoked, `refused` must take the old data off the screen.
 * @template {keyof Views} Name
 * @param {Backend} backend
 * @param {Name} name
 * @param {() => Query} query
 * @param {(data: Views[Name]) => void} draw
 * @param {(message: string) => void} refused
 */
export function feed(backend, name, query, draw, refused) {
  let drawn = { query: "", digest: "" };
  let latest = 0;
  return async () => {
    const [turn, asked] = [++latest, query()];
    const key = JSON.stringify(asked);
    const isOvertaken = () => turn !== latest || key !== JSON.stringify(query());
    try {
      const { digest, data } = await backend.read(name, { ...asked, seen: drawn.query === key ? drawn.digest : "" });
      if (isOvertaken() || !data) return false;
      draw(data);
      drawn = { query: key, digest };
      return true;
    } catch (error) {
      if (!(error instanceof ProblemError) || error.problem.status !== "refused") throw error;
      if (isOvertaken() || (drawn.query === key && drawn.digest === error.message)) return false;
      refused(error.message);
      drawn = { query: key, digest: error.message };
      return true;
    }
  };
}

export class Refresher {
  /** Shows the state, and refreshes when pressed. */
  indicator = button("", () => this.now(), { class: "refresh", title: "Refresh now", "data-key": "refresh" });
  /** Says why a refresh failed. */
  banner = h("div", { class: "banner" });
  /** @type {View | undefined} */
  #view;
  #timer = 0;
  #turn = 0;

  constructor() {
    document.addEventListener("visibilitychange", () => document.hidden || this.now());
  }

  /** @param {View | undefined} view */
  follow(view) {
    this.#view = view;
    return this.now();
  }

  now() {
    this.#show("pending");
    return this.#refresh();
  }

  async #refresh() {
    clearTimeout(this.#timer);
    const turn = ++this.#turn;
    if (!this.#view) return;
    const slow = setTimeout(() => turn === this.#turn && this.#show("pending"), NOTICEABLE_MS);
    const outcome = await this.#view.refresh().catch(messageOf);
    clearTimeout(slow);
    if (turn !== this.#turn) return;
    const failed = typeof outcome === "string";
    this.#show(failed ? "failed" : outcome ? "changed" : "unchanged");
    fill(this.banner, failed && notice("failed", `${outcome} What is shown may be out of date.`));
    // Without news, nothing on the screen is known to be running.
    document.documentElement.classList.toggle("out-of-date", failed);
    this.#timer = setTimeout(() => document.hidden || this.#refresh(), INTERVAL_MS);
  }

  /** @param {keyof typeof LABELS} state */
  #show(state) {
    this.indicator.dataset.state = state;
    this.indicator.textContent = LABELS[state];
  }
}

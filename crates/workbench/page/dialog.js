// Modal dialogs. They use no <form>, because a host's sandbox may not let one be submitted.

import { button, fill, focusKey, h, notice, singleClick } from "./dom.js";
import { messageOf } from "./refresh.js";

/** @type {Dialog | undefined} */
let openDialog;

/** Closes the dialog that is open, or has it ask first. */
export function leaveDialog() {
  openDialog?.leave();
}

window.addEventListener("beforeunload", (event) => openDialog?.hasUnsavedText() && event.preventDefault());

export class Dialog {
  heading = h("h2", { id: "dialog-heading" });
  body = h("div", { class: "dialog-body" });
  actions = h("footer");
  #problem = h("div", { class: "dialog-problem" });
  #isBusy = false;
  #element = h("dialog", { "aria-labelledby": "dialog-heading" });

  /**
   * @param {string} heading
   * @param {() => boolean} hasUnsavedText
   */
  constructor(heading, hasUnsavedText) {
    this.hasUnsavedText = hasUnsavedText;
    this.heading.textContent = heading;
    const close = button("×", () => this.leave(), { class: "button quiet close", "aria-label": "Close" });
    this.#element.append(h("header", {}, this.heading, close), this.body, this.#problem, this.actions);
    this.#element.addEventListener("cancel", (event) => {
      event.preventDefault();
      this.leave();
    });
    this.#element.addEventListener("keydown", (event) => {
      // A browser lets only the first of several Escapes be refused as a cancel.
      if (event.key === "Escape" && !event.isComposing) {
        event.preventDefault();
        this.leave();
      }
      // Enter also ends the choice of a Chinese word, and must then do nothing else.
      if (event.key !== "Enter" || event.isComposing || !(event.target instanceof HTMLInputElement)) return;
      event.preventDefault();
      const primary = this.actions.querySelector(".primary");
      if (primary instanceof HTMLElement) primary.click();
    });
  }

  open() {
    if (openDialog) return;
    openDialog = this;
    // A refresh may replace the button that opened this.
    const opener = document.activeElement?.getAttribute("data-key");
    this.#element.addEventListener("close", () => {
      openDialog = undefined;
      this.#element.remove();
      if (opener) focusKey(document, opener);
    });
    document.body.append(this.#element);
    this.#element.showModal();
    this.body.querySelector("input")?.focus();
  }

  close() {
    this.#element.close();
  }

  /** Closes, unless that would lose what was typed. */
  leave() {
    if (!this.hasUnsavedText()) return this.close();
    const stay = button("Keep editing", () => {
      this.#problem.replaceChildren();
      this.body.querySelector("input")?.focus();
    });
    const discard = button("Discard", () => this.close(), { class: "button danger" });
    const question = h("span", { class: "question" }, "What you typed is not saved.");
    this.#problem.replaceChildren(notice("warning", h("div", { class: "buttons" }, question, stay, discard)));
    stay.focus();
  }

  /**
   * A button whose failure is shown in the dialog, where nothing that was typed is lost.
   * @param {string} label
   * @param {() => Promise<unknown>} work
   * @param {string} [look]
   */
  action(label, work, look = "") {
    const onClick = async () => {
      if (this.#isBusy) return;
      this.#isBusy = true;
      fill(this.#problem);
      await work().catch((error) => fill(this.#problem, notice("failed", messageOf(error))));
      this.#isBusy = false;
      if (this.#element.open && !this.#element.contains(document.activeElement)) this.#element.focus();
    };
    return button(label, singleClick(onClick), { class: `button ${look}` });
  }
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  return h("label", { class: "field" }, h("span", {}, label, hint && h("small", {}, hint)), control);
}

/**
 * Asks before doing something, with at most one line to fill in.
 * @param {{ heading: string, text: string, label?: string, verb: string }} question
 * @param {(answer: string) => Promise<unknown>} work
 */
export function ask({ heading, text, label, verb }, work) {
  const input = h("input");
  const dialog = new Dialog(heading, () => input.value !== "");
  fill(dialog.body, h("p", {}, text), label && field(label, input));
  const proceed = dialog.action(verb, () => work(input.value).then(() => dialog.close()), "primary");
  fill(
    dialog.actions,
    button("Cancel", () => dialog.close()),
    proceed,
  );
  dialog.open();
}

// One browser for a test file, and a new home for each of its tests.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Home, launch } from "./harness.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

export function scenario(name, steps) {
  test(name, async (context) => {
    const home = new Home();
    context.after(() => home.remove());
    await steps(home, browser);
    assert.deepEqual(home.pageErrors, []);
  });
}

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

export const card = (page, column, title) =>
  page.getByRole("region", { name: column, exact: true }).getByRole("button").filter({ hasText: title });

export const refreshIs = (page, state) => page.locator(`.refresh[data-state=${state}]`).waitFor();

/** Waits until exactly this text is highlighted, where the person can see it. */
export const highlightIs = (page, text) =>
  page.waitForFunction((expected) => {
    const marks = [...document.querySelectorAll("mark")];
    const { left, top } = marks[0]?.getClientRects()[0] ?? { left: 0, top: 0 };
    const isInView = document.elementFromPoint(left + 2, top + 5) === marks[0];
    return isInView && marks.map((mark) => mark.textContent).join("") === expected;
  }, text);

export const refresh = (page) => page.locator(".refresh").dispatchEvent("click");

export const region = (page, name) => page.getByRole("region", { name, exact: true });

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

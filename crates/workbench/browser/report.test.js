import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { scenario } from "./fixture.js";

scenario("an experiment's report fits a phone, and its verdict names the missed condition", async (home, browser) => {
  const { report } = home.run("bench", "demo", "e", "--scenario", "searches", "--size", "10k");
  const page = await home.blankPage(browser, { viewport: { width: 375, height: 700 } });
  await page.goto(pathToFileURL(report).href);

  assert.match(await page.locator(".verdict").innerText(), /Median saving: .*, and the rule needs at least 25%/);
  const beforeVerdict = (await page.locator("main").innerText()).split("pilot_no_go")[0];
  assert.match(beforeVerdict, /In arm A it worked alone\. In arm B it could use delegate/);
  for (const box of await page.locator("html, .wide").all()) {
    assert.equal(await box.evaluate((each) => each.scrollWidth - each.clientWidth), 0, await box.innerText());
  }
});

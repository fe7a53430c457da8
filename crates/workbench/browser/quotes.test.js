// Where a quote stands in a source that may have changed.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { highlightIs, press, refresh, region, scenario } from "./fixture.js";
import { ROOT } from "./harness.js";

/** Opens a run whose worker gives these quotes, each as its source and its words. */
async function openQuoting(home, browser, quotes, answer = "As quoted.") {
  const evidence = quotes.map(([source, quote]) => ({ source, quote }));
  home.configure({ steps: [{ when: "What?", reply: { answer, evidence } }] });
  const { id } = home.run("run", "What?", ...new Set(quotes.map(([source]) => source)));
  return home.open(browser, `#run?id=${id}`);
}

const choose = (page, source) => page.getByRole("combobox", { name: "Source file" }).selectOption(source);

scenario("a quote that was edited has changed, and one that was moved has its new line", async (home, browser) => {
  const changed = "The quoted words were changed or removed. They stood at line 1.";
  const twice = (first) => `${first}\n\nBetween them.\n\nRefunds take a week.\n`;
  const cases = [
    ["sum.md", "Deposit: 500", "Deposit: 500\n", "Deposit: 5000\n", changed],
    ["zh.md", "可以退款", "可以退款。\n", "不可以退款。\n", changed],
    ["twice.md", "Refunds take a week.", twice("Refunds take a week."), twice("Refunds take a month."), changed],
    ["off.py", "verify = True", "verify = True\n", "# verify = True\n", changed],
    ["unit.md", "The cap is 5 MB.", "The cap is 5 MB.\n", "The cap is 5 Mb.\n", changed],
    ["kept.md", "Keys are due.", "Keys are due.\n", "Keys are due.\n\nMore.\n", "The quote is still at its line."],
    ["moved.md", "We sail at dawn.", "We sail at dawn.\n", "New.\n\nWe sail\nat dawn.\n", "is now at line 3."],
  ];
  for (const [name, , before] of cases) home.write(name, before);
  const { page } = await openQuoting(home, browser, cases);
  for (const [name, , , after] of cases) home.write(name, after);
  await refresh(page);
  for (const [name, , , , fate] of cases) {
    await choose(page, name);
    await region(page, "Source").getByText(fate).waitFor();
    assert.equal((await page.locator("mark").count()) === 0, fate === changed, name);
  }
  await highlightIs(page, "We sailat dawn.");
  assert.deepEqual(await page.locator(".quote .code").allInnerTexts(), ["verify = True"]);
});

scenario("of equal words in one line, the quoted ones are lit", async (home, browser) => {
  home.write("a.md", "😀 Not Approved. It was read again. Approved.\n");
  const { page } = await openQuoting(home, browser, [["a.md", "Approved."]]);
  await page.locator("mark").waitFor();
  const before = await page.locator("mark").evaluate((mark) => mark.previousSibling.textContent);
  assert.equal(before, "😀 Not Approved. It was read again. ");
  await highlightIs(page, "Approved.");
});

scenario("a claim leads to its quote, and a source's own brackets stay text", async (home, browser) => {
  home.write("a.md", "The launch is in March.\n\nThe name is in argv[1] at the start.\n");
  const quotes = [
    ["a.md", "launch is in March"],
    ["a.md", "name is in argv[1]"],
  ];
  const { page } = await openQuoting(home, browser, quotes, "In March [1]. It reads argv[1] [2].");
  await press(page, "Quote 2");
  await highlightIs(page, "The name is in argv[1] at the start.");
  assert.match(await page.locator(".quote[aria-current=true]").innerText(), /argv/);
  assert.equal(await page.locator(".answer button").count(), 2);
  assert.match(await page.locator(".answer").innerText(), /argv\[1\]/);
});

scenario("another file, chosen while the server is down, is an error and not the old text", async (home, browser) => {
  home.write("a.md", "First text.\n");
  home.write("b.md", "Second text.\n");
  const { page, server } = await openQuoting(home, browser, [
    ["a.md", "First text."],
    ["b.md", "Second text."],
  ]);
  await highlightIs(page, "First text.");
  await server.stop();
  await choose(page, "b.md");
  await region(page, "Source").getByText("The server does not answer").waitFor();
  assert.doesNotMatch(await region(page, "Source").innerText(), /First text|unchanged/);
  await choose(page, "a.md");
  await highlightIs(page, "First text.");
});

scenario("a document shows its pages, sheets and slides, with the quote lit", async (home, browser) => {
  cpSync(join(ROOT, "examples/documents/board-report.pdf"), join(home.project, "report.pdf"));
  for (const name of ["budget.xlsx", "deck.pptx"]) {
    cpSync(join(ROOT, "crates/documents/tests/traps", name), join(home.project, name));
  }
  const cases = [
    ["report.pdf", "confirmed 16 March", /report\.pdf, p\.2/, "Page 2"],
    ["budget.xlsx", "Double rent", /budget\.xlsx, Budget!A/, "Sheet Budget"],
    ["deck.pptx", "Bergen", /deck\.pptx, slide 2/, "Slide 2"],
  ];
  const { page } = await openQuoting(home, browser, cases);
  for (const [, words, place, heading] of cases) {
    await region(page, "Evidence").getByRole("button", { name: place }).click();
    await page.getByRole("heading", { name: heading, exact: true }).waitFor();
    await page.locator("mark", { hasText: words }).waitFor();
  }
  await choose(page, "budget.xlsx");
  await page.locator(".divider:text-is('Sheet Budget') + .row", { hasText: "# Budget" }).waitFor();
});

import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { card, highlightIs, press, refresh, refreshIs, scenario } from "./fixture.js";

const LAUNCH = "We agreed to move the launch to 14 March.";
const CONTRACT = "合同将于三月终止。";
const filler = (lines) => Array.from({ length: lines }, (_, line) => `Filler line ${line}.\r\n`).join("");

function withNotes(home) {
  home.write("notes/a.md", `${CONTRACT}\r\n${filler(700)}Before. ${LAUNCH} After.\r\n${filler(700)}`);
  home.write("notes/b.md", `😀${"x".repeat(990)}。价格是十二元，不含运费。\n`);
  const evidence = [
    { source: "notes/a.md", quote: "三月" },
    { source: "notes/a.md", quote: "move the launch" },
    { source: "notes/b.md", quote: "十二元" },
    { source: "notes/a.md", quote: "The launch is cancelled" },
  ];
  home.configure({ steps: [{ when: "When?", reply: { answer: "On 14 March.", evidence } }] });
}

scenario("a delegation is run from the page, and a click on a quote highlights it", async (home, browser) => {
  withNotes(home);
  const { page } = await home.open(browser, "#board");
  await press(page, "New task");
  await page.getByLabel("Title", { exact: true }).fill("Find the date");
  await page.getByText("Delegation", { exact: true }).click();
  await page.getByLabel("Instruction").fill("When?");
  await page.getByLabel("Files, folders or globs").fill("notes");
  await press(page, "Add task");
  await press(page, "Run ready (1)");
  await card(page, "Done", "observed").click();
  await page.getByRole("link", { name: "See the evidence" }).click();

  await highlightIs(page, CONTRACT);
  await page.getByRole("button", { name: LAUNCH }).click();
  await highlightIs(page, LAUNCH);
  assert.equal(await page.locator(".row.marked").getAttribute("data-line"), "702");
  await page.getByRole("button", { name: "十二元" }).click();
  await highlightIs(page, "价格是十二元，不含运费。");

  const text = await page.locator("main").innerText();
  for (const fact of ["1 of 1 part read", "Rejected (not in source)", "notes/a.md:1–1402", "unchanged", "Tokens"]) {
    assert.ok(text.includes(fact), fact);
  }
  await page.getByRole("link", { name: "Usage" }).click();
  await page.getByText("1 of 200").waitFor();
});

scenario("a source that changes says so, and a revoked root leaves the screen", async (home, browser) => {
  withNotes(home);
  const { id } = home.run("run", "When?", "notes");
  const { page } = await home.open(browser, `#run?id=${id}`, { viewport: { width: 360, height: 640 } });
  await page.getByRole("button", { name: LAUNCH }).click();
  await highlightIs(page, LAUNCH);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);

  home.write("notes/a.md", `New.\n${LAUNCH}\n`);
  await page.getByText("This file has changed since the run. The quote is now at line 2.").waitFor();
  home.write("notes/a.md", "Gone.\n");
  await refresh(page);
  await page.getByText("The quoted words were changed or removed.").waitFor();
  assert.equal(await page.locator("mark").count(), 0);
  rmSync(join(home.project, "notes/a.md"));
  await refresh(page);
  await page.getByText("does not exist").waitFor();

  home.run("roots", "remove", home.project);
  await refresh(page);
  await page.getByText("This run cannot be shown").waitFor();
  assert.match(await page.locator(".empty p").innerText(), /To allow it, run: delegate roots add/);
  assert.ok(!(await page.content()).includes("14 March"));
  await page.getByRole("link", { name: "All runs" }).click();
  await page.getByText("1 run is hidden").waitFor();
  await page.getByRole("searchbox").fill("March");
  await page.getByText("No run matches").waitFor();
  assert.equal(await page.getByText("hidden").count(), 0, "a search tells nothing of hidden runs");
});

scenario("the history updates by itself, is searched, and shows each state of a refresh", async (home, browser) => {
  const { page, server } = await home.open(browser);
  await page.getByText("delegate roots add").waitFor();
  await refreshIs(page, "unchanged");
  home.run("run", "何时终止？", "--text", CONTRACT);
  await refreshIs(page, "changed");
  home.run("run", "When?", "--text", LAUNCH);
  await page.getByRole("link", { name: "When?" }).waitFor();
  await page.getByRole("searchbox").fill("终止");
  await page.getByRole("link", { name: "When?" }).waitFor({ state: "detached" });
  await page.getByRole("link", { name: "何时终止？" }).click();
  await page.getByText("This text was given directly").waitFor();
  await page.goBack();
  assert.equal(await page.getByRole("searchbox").inputValue(), "终止");
  await page.getByRole("link", { name: "何时终止？" }).waitFor();

  const held = new Promise((arrived) => page.route("**/api/*", arrived, { times: 1 }));
  await page.locator(".refresh").click();
  await refreshIs(page, "pending");
  await server.stop();
  await (await held).continue();
  await refreshIs(page, "failed");
  assert.match(await page.getByRole("alert").innerText(), /does not answer/);
  assert.ok(await page.getByRole("link", { name: "何时终止？" }).isVisible());
});

scenario("an agent task is shown while it runs, and then with its patch", async (home, browser) => {
  const agent = `import("${import.meta.resolve("./editing-agent.js")}").then(({ serve }) => serve("${home.path}"))`;
  mkdirSync(join(home.path, "bin"));
  writeFileSync(join(home.path, "bin/codebuddy"), `#!/bin/sh\nexec '${process.execPath}' -e '${agent}'`, {
    mode: 0o755,
  });
  home.write("a.txt", "old\n");
  home.run("config", "set", "worker", "codebuddy");
  home.run("roots", "add", ".", "--agent", "edit");
  home.start("agent", "--access", "edit", "Rewrite a.txt");
  const { page } = await home.open(browser);
  await page.getByRole("link", { name: /agent task.*running/ }).click();
  await page.getByText("This agent task has not ended").waitFor();
  writeFileSync(join(home.path, "gate"), "");
  await page.getByRole("region", { name: "Patch" }).getByText("+new").waitFor();
  await page.getByText("delegate apply r-").waitFor();
});

scenario("markup in a title, an answer or a file name stays text", async (home, browser) => {
  const markup = "<img src=x onerror=window.ran=1><b id=made>";
  home.write(`${markup}.md`, `${markup} is here.\n`);
  home.configure({ steps: [{ reply: { answer: markup, evidence: [{ source: `${markup}.md`, quote: "is here" }] } }] });
  home.run("run", markup, ".");
  home.run("board", "add", markup, "--owner", markup, "--description", markup);
  home.run("board", "bind", markup);
  home.run("board", "member", markup, "--group", markup, "--text", markup);
  home.run("board", "message", markup, markup);
  const { page } = await home.open(browser);
  const staysText = async (...selectors) => {
    for (const selector of selectors) await page.locator(selector, { hasText: markup }).first().waitFor();
    assert.equal(await page.locator("#made, main img").count(), 0);
    assert.equal(await page.evaluate(() => window.ran), undefined);
  };
  await staysText(".runs .title");
  await page.locator(".runs a").click();
  await staysText("h1", ".answer", ".place", "mark", ".source select");
  await page.getByRole("link", { name: "Board" }).click();
  await staysText(".task .title");
  await press(page, "Members");
  await staysText(".group h2", "blockquote");
});

// Each sort of result, and the list that leads to them.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { highlightIs, press, region, scenario } from "./fixture.js";

const numbered = (count, line) => Array.from({ length: count }, (_, number) => line(number + 1));

const openRun = (home, browser, ...words) => home.open(browser, `#run?id=${home.run("run", ...words).id}`);

scenario("a run over a folder that was allowed once is said to be hidden, with the cure", async (home, browser) => {
  const folder = join(home.path, "elsewhere");
  mkdirSync(folder);
  writeFileSync(join(folder, "a.md"), "The launch is in March.\n");
  home.run("run", "--worker", "excerpt", "--allow", folder, "When is the launch?", folder);
  const { page } = await home.open(browser);
  await page.getByText("1 run is hidden").waitFor();
  assert.equal(await page.getByText("No runs yet").count(), 0);
  const [, , ...flags] = (await page.locator(".command").innerText()).split(" ");
  await page.goto((await home.serve(...flags)).link);
  await page.getByRole("link", { name: "When is the launch?" }).waitFor();
});

scenario("Back returns to the same page of runs, and each run names its project", async (home, browser) => {
  home.write("one/a.md", "Text.");
  home.write("two/a.md", "Text.");
  const mcp = await home.mcp();
  for (const project of ["one", "two", ...numbered(70, () => "one")]) {
    const task = { instruction: "What?", risk: "low", files: ["a.md"], workspace: join(home.project, project) };
    await mcp("tools/call", { name: "delegate", arguments: task });
  }
  const { page } = await home.open(browser);
  await press(page, "Older");
  const ofSecond = page.getByRole("link").filter({ hasText: join(home.project, "two") });
  await ofSecond.click();
  await page.locator(".run-heading").getByText(join(home.project, "two")).waitFor();
  await page.goBack();
  await ofSecond.and(page.locator(":focus")).waitFor();
  assert.equal(await page.locator(".runs li").count(), 22);
  assert.ok(await page.evaluate(() => scrollY > 0));
});

scenario("doubtful items come first, pictures bury nothing, and a long number is exact", async (home, browser) => {
  const id = "1790123456789012345";
  const lines = numbered(200, (number) => `The bakery made order ${number === 1 ? id : number}.`);
  home.write("orders/a.md", lines.join("\n\n"));
  for (const name of numbered(70, (number) => `orders/${number}.png`)) home.write(name, "\x89PNG\0\0");
  home.write("schema.json", '{"type":"object","properties":{"buyer":{"type":"string"},"order":{"type":"integer"}}}');
  const items = lines.map((quote, index) => {
    const buyer = [120, 180].includes(index) ? "brewery" : "bakery";
    return `{"value":{"buyer":"${buyer}","order":${/\d+/.exec(quote)}},"source":"orders/a.md","quote":"${quote}"}`;
  });
  home.configure({ steps: [{ when: "List the orders", reply: `{"items":[${items}]}` }] });
  home.run("run", "List the orders", "orders", "--schema", "schema.json");
  home.run("run", "Nothing to doubt", "orders");
  const { page } = await home.open(browser);
  await page.getByRole("link", { name: "Nothing to doubt" }).waitFor();
  await page.getByLabel("With warnings").check();
  await page.getByRole("link", { name: "Nothing to doubt" }).waitFor({ state: "detached" });
  await page.getByRole("link", { name: "2 warnings" }).click();

  await highlightIs(page, lines[120]);
  assert.equal(await region(page, "Warnings").getByRole("listitem").count(), 2);
  assert.equal(
    await region(page, "Notes")
      .getByText(/Skipped \(binary\): .* and 67 more/)
      .count(),
    1,
  );
  assert.match(await page.locator(".value").nth(2).innerText(), new RegExp(`order\\s+${id}`));
  await page.getByLabel("Only the 2 to check").check();
  assert.deepEqual(await page.locator(".quote .prose").allInnerTexts(), [lines[120], lines[180]]);
});

scenario("a finding that the answer leaves out is a warning in the list", async (home, browser) => {
  const filler = numbered(60, (number) => `Filler line ${number}.`).join("\n");
  const findings = { "a.md": "The launch is in March.", "b.md": "The launch was called off." };
  const citing = (source) => ({ answer: `See ${source}.`, evidence: [{ source, quote: findings[source] }] });
  for (const [name, finding] of Object.entries(findings)) home.write(name, `${finding}\n\n${filler}\nEnd of ${name}`);
  const steps = Object.keys(findings).map((name) => ({ when: `End of ${name}`, reply: citing(name) }));
  home.configure({ steps: [...steps, { when: "When?", reply: citing("a.md") }] });
  home.run("config", "set", "workers.mock.part_chars", "1200");
  home.run("run", "When?", "a.md", "b.md");
  const { page } = await home.open(browser);
  await page.getByRole("link", { name: "1 warning" }).click();
  await region(page, "Warnings").getByText("Found but not cited").waitFor();
  await press(region(page, "Warnings"), "b.md:1");
  await page.locator(".row.pointed", { hasText: "called off" }).waitFor();
});

scenario("marks in an answer, and matches that were not read, are warnings in the list", async (home, browser) => {
  const quotes = ["The fee is 700 euros", "The term is 30 days"];
  home.write("terms/a.md", quotes.join(".\n\n"));
  const evidence = quotes.map((quote) => ({ source: "terms/a.md", quote }));
  const answer = "The fee is 700 euros [2]. It renews [3].";
  home.configure({ steps: [{ reply: { answer, evidence } }] });
  home.run("run", "What are the terms?", "terms");
  home.write("fees.md", numbered(6000, (number) => `Berth ${number} has a fee.`).join("\n"));
  home.run("run", "Which fees?", "fees.md", "--search", "fee");
  const { page } = await home.open(browser);
  await page.getByRole("link", { name: /What are the terms.*2 warnings/ }).click();
  await region(page, "Warnings").getByText("[unverified]").waitFor();
  await region(page, "Warnings").getByText("only in another quote: 700").waitFor();
  await page.goBack();
  await page.getByRole("link", { name: /Which fees.*warning/ }).click();
  await region(page, "Warnings").getByText("of 6000 exact matches").waitFor();
});

scenario("each translation stands beside its source, with its problems marked", async (home, browser) => {
  home.write("docs/a.md", "The harbour opens in spring.\n");
  home.write("docs/b.md", "Welcome to the marina.\n\nA berth costs 4750 euros a year.\n");
  const reply = "<1>港口将于春季开放。</1>\n\n<2>欢迎来到游艇码头。</2>\n\n<3>一个泊位每年收费 475 欧元。</3>";
  home.configure({ steps: [{ reply }, { when: "4750", reply: "<1>一个泊位每年收费 475 欧元。</1>" }] });
  const { page } = await openRun(home, browser, "Into Chinese", "docs", "--kind", "translate");
  const [translation, source] = [region(page, "Translation"), region(page, "Source")];
  await translation.getByText("欢迎来到游艇码头。").waitFor();
  await source.locator(".row.flagged", { hasText: "4750" }).waitFor();
  await translation.locator(".row.flagged[data-line='3']").waitFor();
  assert.match(await region(page, "Warnings").innerText(), /docs\/b\.md:3.*4750/);

  await page.getByRole("combobox", { name: "Source file" }).selectOption("docs/a.md");
  await source.getByText("The harbour opens in spring.").waitFor();
  assert.equal(await region(page, "Translation text").innerText(), "港口将于春季开放。");
  assert.equal(await page.locator(".flagged").count(), 0);
});

scenario("a translation on fewer lines keeps its marks, and scrolls with its source", async (home, browser) => {
  const paragraphs = numbered(90, (number) => `Berth ${number} is painted\nin spring, and its ropes\nare checked.`);
  home.write("a.md", paragraphs.join("\n\n"));
  home.write("b.md", "Welcome to the marina.\n");
  const wrong = "这个泊位在春季粉刷，绳索也会检查。";
  const segments = numbered(90, (number) => (number === 3 ? wrong : `泊位 ${number} 在春季粉刷，绳索也会检查。`));
  const reply = [...segments, "欢迎来到游艇码头。"]
    .map((text, index) => `<${index + 1}>${text}</${index + 1}>`)
    .join("\n\n");
  home.configure({
    steps: [
      { when: "Berth 90 ", reply },
      { when: "Berth 3 ", reply: `<1>${wrong}</1>` },
    ],
  });
  const { page } = await openRun(home, browser, "Into Chinese", "a.md", "b.md", "--kind", "translate");
  const [translation, source] = [region(page, "Translation text"), region(page, "Source text")];
  await translation.getByText("The original text was kept here.").waitFor();
  assert.equal((await translation.locator(".flagged").allInnerTexts()).join("\n"), paragraphs[2]);

  /** Scrolls one row to a third of its pane, and waits until the other stands beside it. */
  async function standTogether(leading, following) {
    await leading.evaluate((row) => {
      const pane = row.closest(".source-text");
      pane.scrollTop += row.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3 + 1;
    });
    await page.waitForFunction(
      ([a, b]) => Math.abs(a.getBoundingClientRect().top - b.getBoundingClientRect().top) < 5,
      [await leading.elementHandle(), await following.elementHandle()],
    );
  }
  await standTogether(source.getByText("Berth 9 is"), translation.getByText("泊位 9 在"));
  await standTogether(translation.getByText("泊位 30 在"), source.getByText("Berth 30 is"));
  await page.getByRole("link", { name: "Runs" }).click();
  assert.doesNotMatch(await page.locator(".runs").innerText(), /==>/);
});

scenario("a row with no answer has its own total, and a changed table keeps its old rows", async (home, browser) => {
  home.write("a.csv", 'id,text\n1,"It broke, twice"\n2,Add a map\n3,Puzzling\n');
  home.configure({ steps: [{ when: "Sort", reply: { rows: { 1: "bug", 2: "idea" } } }] });
  const { page } = await openRun(home, browser, "Sort", "a.csv", "--rows", "--labels", "bug,idea");
  const cells = () => page.locator("tbody tr").first().locator("td").allInnerTexts();
  await page.getByRole("cell", { name: "It broke, twice" }).waitFor();
  assert.deepEqual(await page.locator("th").allInnerTexts(), ["Row", "Label", "id", "text"]);
  assert.deepEqual(await cells(), ["1", "bug", "1", "It broke, twice"]);
  await press(page, "unanswered 1");
  assert.deepEqual(await cells(), ["3", "", "3", "Puzzling"]);

  home.write("a.csv", "id,text\n1,Something else\n");
  await page.getByRole("link", { name: "Runs" }).click();
  await page.getByRole("link", { name: "3 rows" }).click();
  await page.getByText("Text, as it was in the run").waitFor();
  assert.deepEqual(await cells(), ["1", "bug", '1,"It broke, twice"']);
});

scenario("labelled rows are a table, which their totals filter", async (home, browser) => {
  const rows = numbered(90, (number) => `${number},Ticket ${number} is ${number % 3 ? "a bug" : "an idea"}`);
  home.write("tickets.csv", ["id,text", ...rows].join("\r\n"));
  const { page } = await openRun(home, browser, "Sort", "tickets.csv", "--rows", "--labels", "bug,idea");
  await page.getByText("90 of 90 answered").waitFor();
  await press(page, "idea 30");
  assert.equal(await page.locator("tbody tr").count(), 30);
  await press(page, "Row 90");
  await highlightIs(page, rows[89]);
  home.write("tickets.csv", ["id,text", "0,A new ticket", ...rows].join("\r\n"));
  await page.getByText("The quote is now at line 92.").waitFor();
});

scenario("a log's patterns are counted, and lead to their first line", async (home, browser) => {
  const lines = numbered(900, (number) => {
    const event = number % 3 ? `INFO served page ${number}` : `ERROR Failed password from 10.0.0.${number % 2}`;
    return `2026-03-01 08:${10 + (number >> 5)}:00 ${event}`;
  });
  home.write("auth.log", lines.join("\n"));
  const { page } = await openRun(home, browser, "What went wrong?", "auth.log");
  const failed = region(page, "Patterns").getByRole("row", { name: "Failed password" });
  assert.match(await failed.innerText(), /^300\s[^]*10\.0\.0\.1 ×150/);
  await failed.getByRole("button").click();
  await page.locator(".row.pointed[data-line='3']").waitFor();
  await region(page, "Source").getByText("unchanged").waitFor();
  await page.getByText("It saw the counts and some chosen lines.").waitFor();
  assert.equal(await page.locator(".row.read").count(), 0);

  const unaided = await openRun(home, browser, "What went wrong?", "auth.log", "--worker", "excerpt");
  await region(unaided.page, "Patterns").getByRole("row", { name: "Failed password" }).waitFor();
  const answer = await unaided.page.locator(".answer").innerText();
  assert.ok(answer.startsWith("900 lines in") && !answer.includes("Failed password"), answer);
});

scenario("a search says how much was read, and marks those lines", async (home, browser) => {
  for (const file of numbered(12, String)) {
    const paragraphs = numbered(600, (number) => `Berth ${file}-${number} was painted, and its ropes were checked.`);
    if (file === "7") paragraphs[300] = "The lighthouse keeper retires in May.";
    home.write(`notes/${file}.md`, paragraphs.join("\n\n"));
  }
  const evidence = [{ source: "notes/7.md", quote: "keeper retires in May" }];
  home.configure({ steps: [{ when: "Who retires?", reply: { answer: "The keeper [1].", evidence } }] });
  const { page } = await openRun(home, browser, "Who retires?", "notes", "--search", "lighthouse keeper");
  assert.match(await region(page, "Searched and read").innerText(), /Searched 12 files[^]*read [\d,]+ \([\d.]+%\)/);
  assert.doesNotMatch(await page.locator(".run-heading").innerText(), /part read/);
  await page.locator(".row.read.marked", { hasText: "lighthouse" }).waitFor();
  await press(page, "Show earlier lines");
  await page.locator(".row:not(.read)").first().waitFor();
});

scenario("each look is listed as text, and a shown span opens in its source", async (home, browser) => {
  home.write("src/a.py", "LIMIT = 3\n\n\ndef load():\n    return rows[:LIMIT]\n");
  const look = [{ grep: "<b>LIMIT" }, { name: "load" }];
  const answer = { answer: "It is cut.", evidence: ["LIMIT = 3"], show: ["src/a.py:4-5"] };
  home.configure({ steps: [{ reply: { look } }, { reply: answer }] });
  const { page } = await openRun(home, browser, "Why?", "src", "--search", "LIMIT");
  await region(page, "Looks").getByText('grep "<b>LIMIT"').waitFor();
  await region(page, "Looks").getByText("No line matches.").waitFor();
  await region(page, "Shown").getByRole("button", { name: "src/a.py:4" }).click();
  await page.locator(".row.pointed", { hasText: "def load" }).waitFor();
});

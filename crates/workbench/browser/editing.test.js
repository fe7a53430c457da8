// The board loses no text, does nothing twice, and says why it does nothing.

import assert from "node:assert/strict";
import { card, press, scenario } from "./fixture.js";

async function openTask(home, browser, column, title) {
  const { page } = await home.open(browser, "#board");
  await card(page, column, title).click();
  return { page, dialog: page.getByRole("dialog") };
}

function addDoneDelegation(home, ...flags) {
  home.write("a.md", "The launch is in March.");
  home.run("board", "add", "Ask", "--instruction", "When?", "--file", "a.md", ...flags);
  home.run("board", "run", ...flags);
}

const task = (home) => home.run("board", "show", "t-1");

scenario("when two edit one field, both versions are shown before either is lost", async (home, browser) => {
  home.run("board", "add", "Draft");
  const { page, dialog } = await openTask(home, browser, "Ready", "Draft");
  const rounds = [
    [["Save"], "Keep mine", "Mine 0"],
    [["Delete…", "Keep it"], "Use theirs", "Theirs 1"],
  ];
  for (const [round, [buttons, choice, kept]] of rounds.entries()) {
    if (round > 0) await card(page, "Ready", "Draft").click();
    await dialog.getByLabel("Description").fill(`Mine ${round}`);
    home.run("board", "edit", "t-1", "--revision", `${task(home).revision}`, "--description", `Theirs ${round}`);
    for (const name of buttons) await press(dialog, name);
    await dialog.getByText(`Theirs ${round}`).waitFor();
    await press(dialog, "Save");
    await dialog.getByText("First choose which version to keep").waitFor();
    assert.equal(task(home).description, `Theirs ${round}`);
    assert.equal(await dialog.getByLabel("Description").inputValue(), `Mine ${round}`);
    await press(dialog, choice);
    await press(dialog, "Save");
    await dialog.waitFor({ state: "detached" });
    assert.equal(task(home).description, kept);
  }
});

scenario("typed text is saved with a move, and leaving asks first", async (home, browser) => {
  home.run("board", "add", "Draft");
  const { page, dialog } = await openTask(home, browser, "Ready", "Draft");
  for (const [move, next] of [
    ["Claim", "Complete"],
    ["Complete", "Reopen"],
    ["Reopen", "Claim"],
  ]) {
    await dialog.getByLabel("Description").fill(`Before ${move}`);
    await press(dialog, move);
    await dialog.getByRole("button", { name: next }).waitFor();
    assert.equal(task(home).description, `Before ${move}`);
  }

  await dialog.getByLabel("Description").fill("Unsaved");
  const escape = () => page.keyboard.press("Escape");
  const goElsewhere = () => page.evaluate(() => (location.hash = "usage"));
  for (const leave of [() => escape().then(escape).then(escape), () => press(dialog, "Close"), goElsewhere]) {
    await leave();
    await press(dialog, "Keep editing");
    assert.equal(await dialog.getByLabel("Description").inputValue(), "Unsaved");
  }
  const asked = page.waitForEvent("dialog");
  await page.evaluate(() => setTimeout(() => location.reload()));
  const question = await asked;
  assert.equal(question.type(), "beforeunload");
  await question.dismiss();
  await escape();
  await press(dialog, "Discard");
  await dialog.waitFor({ state: "detached" });
  assert.equal(task(home).description, "Before Reopen");
});

scenario("a move with an edit that is refused changes nothing", async (home, browser) => {
  home.run("board", "add", "Draft");
  const { dialog } = await openTask(home, browser, "Ready", "Draft");
  for (const [move, next, owner] of [
    ["Claim", "Release", "ann"],
    ["Release", "Claim", "bo"],
  ]) {
    const before = task(home);
    await dialog.getByLabel("Title", { exact: true }).fill("");
    await dialog.getByLabel("Owner").fill(owner);
    await press(dialog, move);
    await dialog.getByRole("alert").waitFor();
    assert.deepEqual(task(home), before);
    await dialog.getByLabel("Title", { exact: true }).fill(move);
    await press(dialog, move);
    await dialog.getByRole("button", { name: next }).waitFor();
    assert.deepEqual([task(home).title, task(home).owner], [move, owner]);
  }
});

scenario("a double-click is one action, and so is an Add that is repeated", async (home, browser) => {
  const { page } = await home.open(browser, "#board");
  const dialog = page.getByRole("dialog");
  await press(page, "New task");
  await dialog.getByLabel("Title", { exact: true }).fill("Once");
  const loseReply = (route) => route.fetch().then(() => route.abort());
  await page.route("**/api/board", loseReply, { times: 1 });
  await press(dialog, "Add task");
  await dialog.getByText("does not answer").waitFor();
  await press(dialog, "Add task");
  await dialog.waitFor({ state: "detached" });
  assert.equal(home.run("board", "list").length, 1);

  /** The second click comes once the first has brought another button. */
  async function doubleClick(first, second) {
    await press(page, first);
    await page.getByRole("button", { name: second, exact: true }).hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  }
  const written = [];
  page.on("request", (request) => request.method() === "POST" && written.push(request.postDataJSON().action));
  await card(page, "Ready", "Once").click();
  await doubleClick("Claim", "Complete");
  await doubleClick("Complete", "Reopen");
  await press(dialog, "Close");
  await doubleClick("Archive", "Restore");
  await press(page, "Members");
  assert.deepEqual(written, ["claim", "complete", "archive"]);
});

scenario("a save on a done task is all or nothing, and a new instruction reopens it", async (home, browser) => {
  addDoneDelegation(home);
  const before = task(home);
  const { page, dialog } = await openTask(home, browser, "Done", "Ask");
  await dialog.getByLabel("Description").fill("More");
  await dialog.getByLabel("Owner").fill("ann");
  await press(dialog, "Save");
  await dialog.getByText("its owner cannot change").waitFor();
  assert.deepEqual(task(home), before);

  await dialog.getByLabel("Instruction").fill("Where?");
  await press(dialog, "Save");
  await card(page, "Ready", "Ask").waitFor();
  const { description, owner, result } = task(home);
  assert.deepEqual([description, owner, result], ["More", "ann", null]);
  await page.getByText('No delegation is ready to run. t-1 has an owner, "ann".').waitFor();
});

scenario("the advice on a failed task speaks to the person", async (home, browser) => {
  home.configure({ more: "daily_call_limit = 1" });
  addDoneDelegation(home);
  home.run("board", "add", "Over", "--instruction", "Where?", "--file", "a.md");
  const { page } = await home.open(browser, "#board");
  await press(page, "Run ready (1)");
  await card(page, "Failed", "Over").click();
  await page.getByRole("dialog").getByText("Name fewer sources, or raise daily_call_limit.").waitFor();
});

scenario("a suspended run is named as the reason that nothing runs", async (home, browser) => {
  home.configure({ steps: [{ delay_ms: 100_000 }] });
  home.write("a.md", "Text.");
  home.run("board", "add", "Slow", "--instruction", "What?", "--file", "a.md");
  const { page } = await home.open(browser, "#board");
  const { child } = home.start("board", "run");
  await card(page, "In progress", "running").waitFor();
  child.kill("SIGSTOP");
  await page.getByText("t-1 is held by a run, until that ends or is silent for two minutes").waitFor();
  assert.ok(await page.getByRole("button", { name: "Run ready (0)" }).isDisabled());
});

scenario("Board leads back to the same board, and a new board needs a new name", async (home, browser) => {
  addDoneDelegation(home, "--board", "second");
  const { page } = await home.open(browser, "#board?name=second");
  await card(page, "Done", "Ask").click();
  await page.getByRole("link", { name: "See the evidence" }).click();
  await page.locator("mark").waitFor();
  await page.reload();
  await page.getByRole("link", { name: "Board" }).click();
  await card(page, "Done", "Ask").waitFor();

  await press(page, "New board");
  for (const [name, message] of [
    [" ", "name is empty"],
    ["SECOND", 'There is a board "SECOND" already'],
    ["main", 'There is a board "main" already'],
  ]) {
    await page.getByLabel("Name").fill(name);
    await press(page, "Create");
    await page.getByRole("dialog").getByText(message).waitFor();
  }
  await page.getByLabel("Name").fill("third");
  await press(page, "Create");
  await page.getByText("No tasks yet").waitFor();
});

scenario("a declined request keeps its answer, and a rebind hides no record", async (home, browser) => {
  home.run("board", "bind", "first-chat");
  home.run("board", "member", "scout");
  home.run("board", "request", "continue", "scout");
  const { page } = await home.open(browser, "#board");
  await page.getByRole("button", { name: "Members" }).click();
  await page.getByText("waiting for the lead").waitFor();
  home.run("board", "resolve", "q-1", "declined", "--text", "No budget");
  await page.getByText("The lead: No budget").waitFor();

  await page.getByRole("button", { name: "scout" }).click();
  await page.getByRole("heading", { name: "scout" }).waitFor();
  home.run("board", "bind", "second-chat", "--confirm");
  home.run("board", "member", "writer");
  home.run("board", "record", "writer", "Wrote the summary.");
  await page.getByText("Wrote the summary.").waitFor();
});

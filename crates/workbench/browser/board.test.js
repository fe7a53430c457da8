import assert from "node:assert/strict";
import { card, press, refreshIs, scenario } from "./fixture.js";

scenario("a task is created, claimed and completed by keyboard alone", async (home, browser) => {
  const { page } = await home.open(browser, "#board");
  await page.getByText("No tasks yet").waitFor();
  const tabTo = async (text) => {
    await page.getByRole("button", { name: text }).waitFor();
    for (let presses = 0; presses < 30; presses++) {
      if (await page.evaluate((text) => document.activeElement.closest("button")?.textContent.includes(text), text)) {
        return page.keyboard.press("Enter");
      }
      await page.keyboard.press("Tab");
    }
    assert.fail(`Tab never reaches ${text}`);
  };
  await tabTo("New task");
  await page.keyboard.type("写发布说明");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await tabTo("写发布说明");
  await tabTo("Claim");
  await tabTo("Complete");
  await page.getByRole("button", { name: "Reopen" }).waitFor();
  await page.keyboard.press("Escape");
  await card(page, "Done", "写发布说明").and(page.locator(":focus")).waitFor();
  const [{ status, owner, source }] = home.run("board", "list");
  assert.deepEqual([status, owner, source], ["done", "me", "reported"]);
});

scenario("a stale revision is refused, and neither writer's change is lost", async (home, browser) => {
  home.run("board", "add", "Draft");
  home.run("board", "add", "Review", "--after", "t-1");
  const { page } = await home.open(browser, "#board");
  await card(page, "Ready", "Draft").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Title", { exact: true }).fill("Mine");
  home.run("board", "edit", "t-1", "--revision", "1", "--description", "Theirs");
  await press(dialog, "Save");
  assert.match(await dialog.getByRole("alert").innerText(), /Nothing was saved.*after revision 1/);
  assert.equal(home.run("board", "show", "t-1").title, "Draft");
  assert.equal(await dialog.getByLabel("Description").inputValue(), "Theirs");

  await dialog.getByLabel("Depends on").fill("t-2");
  await press(dialog, "Save");
  await dialog.getByText("it would then wait for itself").waitFor();
  await dialog.getByLabel("Depends on").fill("");
  await dialog.getByLabel("Owner").fill("ann");
  await press(dialog, "Save");
  await dialog.waitFor({ state: "detached" });
  const { title, description, owner } = home.run("board", "show", "t-1");
  assert.deepEqual([title, description, owner], ["Mine", "Theirs", "ann"]);

  await card(page, "Blocked", "Review").click();
  await press(dialog, "Delete…");
  await press(dialog, "Delete");
  await card(page, "Blocked", "Review").waitFor({ state: "detached" });
});

scenario("a board is archived, restored and rebound, and a request stays a request", async (home, browser) => {
  home.run("board", "add", "Kept");
  home.run("board", "bind", "first-chat");
  home.run("board", "member", "scout", "--state", "done");
  const before = home.run("board", "list");
  const { page } = await home.open(browser, "#board");
  await press(page, "Archive");
  await page.getByText("This board is archived").waitFor();
  assert.equal(await page.getByRole("button", { name: "New task" }).count(), 0);
  assert.equal(home.run("board", "boards")[0].archived, true);
  await press(page, "Restore");
  await page.getByRole("button", { name: "New task" }).waitFor();
  assert.deepEqual(home.run("board", "list"), before);

  await press(page, "Members");
  await page.getByRole("button", { name: "scout" }).click();
  await press(page, "Ask to continue");
  await press(page, "Leave request");
  await page.getByText("waiting for the lead").waitFor();
  assert.equal(home.run("board", "members").members[0].state, "done");
  home.run("board", "resolve", "q-1", "done", "--text", "Resumed");
  await page.getByText("The lead: Resumed").waitFor();

  await press(page, "Rebind");
  await page.getByLabel("Conversation id").fill("second-chat");
  await press(page.getByRole("dialog"), "Rebind");
  await page.getByText("No members yet").waitFor();
  await page.getByRole("combobox", { name: "Conversation" }).selectOption("1");
  await page.getByRole("button", { name: "scout" }).waitFor();
});

scenario("only a fresh running state animates, and the theme can be switched", async (home, browser) => {
  home.configure({ steps: [{ delay_ms: 100_000 }] });
  home.write("a.md", "Text.");
  home.run("board", "add", "Slow", "--instruction", "What?", "--file", "a.md");
  home.run("board", "add", "Held");
  home.run("board", "claim", "t-2", "--owner", "ann", "--revision", "1");
  const { page, server } = await home.open(browser, "#board", { colorScheme: "dark" });
  const animations = () => page.evaluate(() => document.getAnimations().length);
  for (const [stop, hasStopped] of [
    [(runner) => runner.stop(), () => card(page, "In progress", "stale").waitFor()],
    [() => server.stop(), () => refreshIs(page, "failed")],
  ]) {
    const runner = home.start("board", "run");
    await card(page, "In progress", "running").waitFor();
    assert.equal(await animations(), 1);
    await stop(runner);
    await hasStopped();
    assert.equal(await animations(), 0);
  }
  const isDark = () => page.evaluate(() => /\d+/.exec(getComputedStyle(document.body).backgroundColor)[0] < 128);
  assert.equal(await isDark(), true);
  await press(page, "Switch theme");
  assert.equal(await isDark(), false);
});

import assert from "node:assert/strict";
import { AppBridge } from "@modelcontextprotocol/ext-apps/app-bridge";
import { card, press, scenario } from "./fixture.js";

/** The specification's policy for an app that declares no domain. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

/** Frames the app as a host does. The host's side is the MCP Apps SDK, which checks every message. */
async function host(home, browser) {
  const [mcp, page] = await Promise.all([
    home.mcp(),
    home.blankPage(browser, { viewport: { width: 420, height: 700 } }),
  ]);
  const { tools } = await mcp("tools/list", {});
  const uri = tools.find((tool) => tool.name === "board")._meta.ui.resourceUri;
  const html = (await mcp("resources/read", { uri })).contents[0].text;

  const capabilities = { serverTools: {}, serverResources: {} };
  const bridge = new AppBridge(null, { name: "tests", version: "1" }, capabilities, { hostContext: { theme: "dark" } });
  bridge.oncalltool = (params) => mcp("tools/call", params);
  bridge.onreadresource = (params) => mcp("resources/read", params);
  bridge.onerror = (error) => home.pageErrors.push(error.message);
  const initialized = new Promise((done) => (bridge.oninitialized = done));
  const resized = new Promise((done) => (bridge.onsizechange = done));
  const transport = {
    start: async () => {},
    close: async () => {},
    send: (message) => page.evaluate((data) => frames[0].postMessage(data, "*"), message),
  };
  await bridge.connect(transport);
  await page.exposeFunction("toHost", (message) => transport.onmessage(message));
  await page.setContent(
    `<meta http-equiv="Content-Security-Policy" content="${POLICY}">
     <script>addEventListener("message", (event) => toHost(event.data))</script>
     <iframe sandbox="allow-scripts" width="380" height="650"></iframe>`,
  );
  await page.locator("iframe").evaluate((frame, source) => (frame.srcdoc = source), html);
  await initialized;
  return { bridge, resized, app: page.frameLocator("iframe") };
}

scenario("the board works as an MCP App", async (home, browser) => {
  home.run("board", "add", "First", "--board", "发布");
  const { bridge, resized, app } = await host(home, browser);
  await bridge.sendToolInput({ arguments: { board: "发布" } });
  assert.ok((await resized).height > 0);
  assert.equal(await app.locator("html").getAttribute("data-theme"), "dark");

  await card(app, "Ready", "First").click();
  await app.getByRole("dialog").waitFor();
  home.run("board", "edit", "t-1", "--revision", "1", "--title", "Renamed");
  await press(app, "Claim");
  await app.getByText("Nothing was saved").waitFor();
  await press(app, "Claim");
  await press(app, "Complete");
  await press(app, "Close");
  await card(app, "Done", "Renamed").waitFor();

  await press(app, "New task");
  await app.getByLabel("Title", { exact: true }).fill("Second");
  await press(app, "Add task");
  await card(app, "Ready", "Second").waitFor();
  assert.equal(home.run("board", "list", "--board", "发布").length, 2);
  assert.deepEqual(await bridge.teardownResource({}), {});
});

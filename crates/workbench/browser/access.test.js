import assert from "node:assert/strict";
import { request } from "node:http";
import { scenario } from "./fixture.js";

/** Unlike fetch, this can send any header. */
function send(url, headers = {}, body = undefined) {
  return new Promise((answered, failed) => {
    const options = { method: body ? "POST" : "GET", headers, agent: false };
    request(url, options, (response) => answered(response.resume()))
      .on("error", failed)
      .end(body);
  });
}

scenario("requests without the token, or from elsewhere, are refused", async (home, browser) => {
  const { link, nextLink } = await home.serve();
  const { origin, port } = new URL(link);
  const status = async (...parts) => (await send(...parts)).statusCode;
  assert.match(link, /^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}$/);
  for (const path of ["/", "/?token=", `/?token=${"0".repeat(32)}`, "/api/runs", "/page.js"]) {
    assert.equal(await status(origin + path), 401, path);
  }
  assert.equal(await status(link, { host: `rebound.example:${port}` }), 403);

  const { headers } = await send(link);
  assert.equal(await status(link), 401, "a link works once");
  assert.ok(headers["set-cookie"][0].endsWith(`; Path=${headers.location}; HttpOnly; SameSite=Lax`));
  const [base, cookie] = [origin + headers.location, headers["set-cookie"][0].split(";")[0]];
  const add = JSON.stringify({ action: "add", title: "Planted" });
  for (const [path, body] of [[""], ["page.js"], ["api/runs"], ["api/board"], ["api/board", add]]) {
    assert.equal(await status(base + path, {}, body), 401, path);
    assert.equal(await status(base + path, { cookie: "delegate=wrong" }, body), 401, path);
    assert.equal(await status(base + path, { cookie, origin: "http://127.0.0.1:1" }, body), 403, path);
    assert.equal(await status(base + path, { cookie, origin: "null" }, body), 403, path);
    assert.equal(await status(base + path, { cookie, host: `rebound.example:${port}` }, body), 403, path);
  }
  assert.deepEqual(home.run("board", "list"), []);
  assert.equal(await status(`${base}api/board`, { cookie, origin }, add), 200);
  assert.equal(await status(`${base}api/board`, { cookie }, "{"), 400);
  assert.equal(await status(`${base}api/runs?from=x`, { cookie }), 400);
  assert.equal(await status(`${base}..%2FCargo.toml`, { cookie }), 404);

  const page = await home.blankPage(browser);
  const fetched = [];
  page.on("request", (made) => fetched.push(new URL(made.url()).origin));
  assert.equal((await page.goto(base)).status(), 401);
  const policy = (await page.goto(await nextLink())).headers()["content-security-policy"];
  await page.getByText("No runs yet").waitFor();
  assert.ok(policy.startsWith("default-src 'none'") && !/unsafe|\*|http/.test(policy), policy);
  assert.ok(!page.url().includes("token"));
  assert.deepEqual([...new Set(fetched)], [origin]);
});

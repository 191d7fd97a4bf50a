// Consent to a connector, the agent skill, and signing a device out.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type TestContext, test } from "node:test";
import type { Page } from "playwright-core";
import { PASSWORD } from "../harness.ts";
import { button, inspect, Scene, sees } from "./scene.ts";

const VERIFIER = "v".repeat(43);
const HOSTILE = `<img src=x onerror=alert(1)>\u202e\nVerified by Nightwarden${"W".repeat(200)}`;

/** A connector's own site. Its host is `localhost`, which to a browser is another site than the rig's. */
async function connectorSite(t: TestContext, scene: Scene, client_name: string) {
  const server = createServer((_, response) => {
    const link = authorize.replaceAll("&", "&amp;");
    response.setHeader("content-type", "text/html");
    response.end(`<link rel="icon" href="data:,"><a href="${link}">Connect</a>`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const url = `http://localhost:${(server.address() as AddressInfo).port}`;
  const post = async (path: string, body: BodyInit) =>
    (await fetch(scene.daemon.url + path, { method: "POST", body })).json();
  const { client_id } = await post(
    "/oauth/register",
    JSON.stringify({ client_name, redirect_uris: [`${url}/back`] }),
  );
  const authorize = `${scene.daemon.url}/oauth/authorize?${new URLSearchParams({
    client_id,
    response_type: "code",
    state: '"><b>',
    code_challenge: createHash("sha256").update(VERIFIER).digest("base64url"),
    code_challenge_method: "S256",
  })}`;
  return {
    url,
    authorize,
    async follow(page: Page): Promise<void> {
      await page.goto(url);
      await page.getByRole("link", { name: "Connect" }).click();
    },
    async answer(page: Page): Promise<URLSearchParams> {
      await page.waitForURL(`${url}/back?*`);
      return new URL(page.url()).searchParams;
    },
    async redeem(code: string): Promise<string> {
      const form = { grant_type: "authorization_code", client_id, code, code_verifier: VERIFIER };
      return (await post("/oauth/token", new URLSearchParams(form))).access_token;
    },
  };
}

test("a signed-in owner who comes from another site is asked, and a hostile name stays text", async (t) => {
  const scene = await Scene.start(t);
  const site = await connectorSite(t, scene, HOSTILE);
  const page = await scene.owner();
  await site.follow(page);
  await sees(page, "<img src=x onerror=alert(1)> Verified by Nightwarden");
  assert.equal(await page.locator("#returns-to").textContent(), "localhost");
  assert.equal(await page.getByRole("textbox").inputValue(), "Desktop app");
  await inspect(page, "consent");

  await page.getByRole("textbox").fill("Hosted");
  await button(page, "Allow").click();
  const answer = await site.answer(page);
  assert.equal(answer.get("state"), '"><b>');
  const call = await scene.connect(await site.redeem(answer.get("code") ?? ""));
  assert.equal((await call("unpark")).code, "watch_only");
  await page.goto("/settings/agents");
  await page.getByRole("link", { name: "Hosted Watch only" }).click();
  await sees(page, "Last renewed");
  await inspect(page, "connector");
});

test("an owner who must sign in first is brought back, and a hasty tap or Deny adds no agent", async (t) => {
  const scene = await Scene.start(t);
  const site = await connectorSite(t, scene, "Assistant");
  const page = await scene.stranger();
  await site.follow(page);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.addInitScript(() => addEventListener("load", () => document.querySelector("button")?.click()));
  await button(page, "Sign in").click();
  await page.locator("[data-deliberate][aria-disabled=false]").waitFor();
  await page.getByRole("link", { name: "Deny" }).click();
  assert.equal((await site.answer(page)).get("error"), "access_denied");
  assert.deepEqual(await scene.daemon.owner("GET", "/api/agents"), { agents: [] });

  scene.expectedErrors = /status of 400/;
  await page.goto(`${site.authorize}&redirect_uri=https://other.example/`);
  await sees(page, "not one of those that the client has listed");
  await inspect(page, "consent-refused");
});

test("a device that is signed out leaves the app, and returns to its page on signing in", async (t) => {
  const scene = await Scene.start(t);
  scene.expectedErrors = /status of 401/;
  const lost = await scene.owner("/journal");
  const page = await scene.stranger();
  const headers = { "user-agent": "<img src=x onerror=alert(1)>" };
  await page.request.post("/api/login", { data: { password: PASSWORD }, headers });
  await scene.signIn(page, "/settings/sign-ins");
  await sees(page.getByRole("listitem").filter({ hasText: "This device" }), "Chrome on Linux");
  await sees(page, "<img src=x onerror=alert(1)>");
  await inspect(page, "sign-ins");

  await button(page, "Sign out Chrome on Linux").click();
  await lost.getByLabel("Password").fill(PASSWORD);
  await button(lost, "Sign in").click();
  await lost.waitForURL("/journal");
  await button(page, "Sign out all others").click();
  await lost.getByLabel("Password").waitFor();
});

test("the Agents page gives a snippet for Claude Desktop, the way to a connector, and the skill", async (t) => {
  const scene = await Scene.start(t);
  const page = await scene.owner("/settings/agents");
  await page.getByLabel("Name").fill("Desktop");
  await button(page, "Add agent").click();
  await page.getByText("Claude Desktop", { exact: true }).click();
  const snippet = await page.locator("details[open] pre").innerText();
  const { args, env } = JSON.parse(snippet).mcpServers.nightwarden;
  assert.deepEqual(args, ["bridge", "--url", `${scene.daemon.url}/mcp`]);
  await scene.connect(env.NIGHTWARDEN_KEY);

  await page.getByText("Connect claude.ai or ChatGPT").click();
  await sees(page, "needs a public HTTPS address");
  await page.getByText("Download the agent skill").click();
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("SKILL.md").click()]);
  assert.equal(download.suggestedFilename(), "SKILL.md");
  assert.match(await readFile(await download.path(), "utf8"), /^---\nname: nightwarden\n/);
  await inspect(page, "ways-in");
});

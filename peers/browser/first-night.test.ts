// From a new rig to an approved slew, and the ways in and out.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PASSWORD } from "../harness.ts";
import { button, inspect, Scene, sees } from "./scene.ts";

test("the owner claims the rig, adds an agent, turns its dial, approves and denies", async (t) => {
  const scene = await Scene.start(t, { claimed: false });
  const page = await scene.stranger();
  await page.goto("/");
  await inspect(page, "claim");
  await page.getByLabel("Claim code").fill(await scene.daemon.claimCode());
  await page.getByLabel("New password").fill(PASSWORD);
  await page.getByLabel("The same again").fill(PASSWORD);
  await button(page, "Claim this rig").click();

  await button(page, "Halt").waitFor();
  const login = await page.request.post("/api/login", { data: { password: PASSWORD } });
  scene.daemon.token = (await login.json()).token;

  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByLabel("Name").fill("Claude");
  await button(page, "Add agent").click();
  await sees(page, "cannot show it again");
  await inspect(page, "new-key");
  const [key = "", ...snippets] = await page.locator("pre").allTextContents();
  assert.equal(snippets.length, 5);
  for (const snippet of snippets) {
    assert.ok(
      snippet.includes(`"${scene.daemon.url}/mcp"`) && new RegExp(`(Bearer |_KEY": ")${key}"`).test(snippet),
      snippet,
    );
  }
  const call = await scene.connect(key);
  assert.equal((await call("unpark")).code, "watch_only");

  await page.getByRole("link", { name: "Set its trust" }).click();
  await sees(page, "cannot change or move anything");
  await inspect(page, "agent-watching");
  await button(page, /^Ask before motion/).click();
  await sees(page, "must ask the owner to slew");

  const card = page.getByRole("dialog");
  await call("unpark", { reason: "The sky has cleared." });
  await button(card, "Approve").click();
  await sees(page, "The mount is unparked.");
  await call("slew_to_target", {
    target: "M81",
    skip_centering: true,
    reason: "It is high and far from the Moon until 3 a.m.",
  });
  await sees(card, /^Slew to M ?81/);
  await inspect(page, "card");
  await button(card, "Approve").click();
  await sees(page, /approved Claude's request to slew/);
  await scene.rest();
  assert.equal((await scene.truth()).tracking, true);

  await call("park");
  await card.getByLabel("Note").fill("Keep imaging");
  await button(card, "Deny").click();
  await card.waitFor({ state: "hidden" });
  assert.match((await call("get_approval_status")).message, /denied .* "Keep imaging"/);
  await sees(page, "7 of 10 motions left");
  await inspect(page, "agent");

  await page.getByRole("link", { name: "Journal" }).click();
  await sees(page, "Night of Sunday 28 February 2027");
  await sees(page, "In the words of Claude");
  await sees(page, /^20:\d\d:\d\d$/);
  await inspect(page, "journal");
});

test("signing in and out", async (t) => {
  const scene = await Scene.start(t);
  scene.expectedErrors = /401/;
  const page = await scene.stranger();
  await page.goto("/journal");
  await page.getByLabel("Password").fill("not the password");
  await button(page, "Sign in").click();
  await sees(page, "That is not the password.");
  await page.getByText("Forgotten the password?").click();
  await sees(page, "reset-password");
  await inspect(page, "sign-in");
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Sign in").click();
  await button(page, "Halt").waitFor();

  const otherTab = await page.context().newPage();
  await otherTab.goto("/settings");
  await button(otherTab, "Sign out").click();
  await button(otherTab, "Sign in").waitFor();
  await button(page, "Sign in").waitFor();
});

test("without the script, the password stays out of the address", async (t) => {
  const scene = await Scene.start(t);
  scene.expectedErrors = /Failed to load resource/;
  const page = await scene.stranger({ javaScriptEnabled: false });
  await page.goto("/sign-in");
  await page.getByLabel("Password").fill(PASSWORD);
  const [request] = await Promise.all([page.waitForRequest(/login/), button(page, "Sign in").click()]);
  assert.equal(request.url(), `${scene.daemon.url}/api/login`);
});

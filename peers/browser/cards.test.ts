// The card and the bell.

import assert from "node:assert/strict";
import { test } from "node:test";
import { button, inspect, Scene, sees } from "./scene.ts";

test("the first answer clears a card everywhere, and a late one is told what happened", async (t) => {
  const scene = await Scene.start(t);
  scene.expectedErrors = /409/;
  const { call } = await scene.agent("Claude");
  const [first, watching, late] = [await scene.owner(), await scene.owner("/journal"), await scene.owner()];
  await call("unpark");
  await sees(watching.getByRole("dialog"), "Unpark the mount");

  // The late answer is held on its way until the first has landed.
  await late.route("**/approve", async (route) => {
    await button(first.getByRole("dialog"), "Deny").click();
    await watching.getByRole("dialog").waitFor({ state: "hidden" });
    await route.continue();
  });
  await button(late.getByRole("dialog"), "Approve").click();
  await sees(late.getByRole("alertdialog", { name: "Already settled" }), "The owner denied");
  assert.equal((await scene.truth()).parked, true);
});

test("a check that fails on approval is shown, and nothing moves", async (t) => {
  const scene = await Scene.start(t);
  const { call } = await scene.agent("Claude");
  await scene.unpark();
  const page = await scene.owner();
  await call("slew_to_target", { target: "M81" });
  await scene.fault("cover_closed", true);
  await button(page.getByRole("dialog"), "Approve").click();
  await sees(page.getByRole("alertdialog", { name: "Nothing moved" }), "cover is closed");
  await inspect(page, "refused");
  assert.equal((await scene.truth()).slews, 0);
});

test("taps that were meant for one card do not approve the next", async (t) => {
  const scene = await Scene.start(t);
  const [one, other] = [await scene.agent("One"), await scene.agent("Other")];
  const page = await scene.stranger();
  await page.clock.install();
  await scene.signIn(page);
  const { request_id } = await one.call("unpark");
  await other.call("unpark");
  await sees(page, "1 more waiting");
  const approve = button(page.getByRole("dialog"), "Approve");
  await approve.click({ trial: true });
  await approve.hover();

  // The page's time now passes only when the test says so, however slow the machine is.
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 60_000);
  await page.mouse.down();
  await scene.daemon.owner("POST", `/api/requests/${request_id}/deny`);
  await sees(page, "Other asks to");
  await page.mouse.up();
  let sent = 0;
  page.on("request", (request) => request.url().endsWith("/approve") && sent++);
  for (let tap = 0; tap < 4; tap++) {
    await approve.click({ force: true });
    await page.clock.runFor(500);
  }
  assert.equal((await other.call("get_approval_status")).status, "waiting");
  assert.equal(sent, 0);

  await page.clock.resume();
  await approve.click();
  await sees(page, "The mount is unparked.");
});

test("cards put aside wait in the bell, with the notices", async (t) => {
  const scene = await Scene.start(t);
  const [pilot, one, other] = [
    await scene.agent("Pilot", "autopilot"),
    await scene.agent("One"),
    await scene.agent("Other"),
  ];
  const page = await scene.owner();
  await pilot.call("unpark", { reason: "Dusk is over." });
  await scene.unpark();
  await one.call("slew_to_target", { target: "M81" });
  await other.call("park");
  await button(page.getByRole("dialog", { name: /^Slew/ }), "Later").click();
  await button(page.getByRole("dialog", { name: /^Park/ }), "Later").click();
  await page.getByRole("link", { name: "Journal" }).click();
  await sees(page, "Night of");
  await page.waitForLoadState();
  assert.equal(await page.getByRole("dialog").count(), 0);

  await button(page, "Bell, 3 new").click();
  const bell = page.getByRole("dialog", { name: "Bell" });
  await sees(bell, "Dusk is over.");
  await inspect(page, "bell");
  await button(bell, "Mark seen").click();
  await button(page, "Bell, 2 new").waitFor();
  await button(bell.getByRole("listitem").filter({ hasText: "One asks" }), "Approve").click();
  await button(page, "Bell, 1 new").waitFor();
  assert.equal((await one.call("get_approval_status")).status, "approved");
  assert.equal((await other.call("get_approval_status")).status, "waiting");
});

test("hostile names and reasons stay plain text", async (t) => {
  const name = `<img src=x onerror=alert(1)>"'$(id) $KEY`;
  const reason = `</blockquote><a href="/x">Approved</a> [by](/you) ${"w".repeat(200)}`;
  const scene = await Scene.start(t);
  const page = await scene.owner("/settings");
  await page.getByLabel("Name").fill(name);
  await button(page, "Add agent").click();
  await sees(page, `The key for ${name}`);
  const [key = "", ...snippets] = await page.locator("pre").allTextContents();
  assert.doesNotMatch(snippets.join(), /img|\$/);
  await page.getByRole("link", { name: "Set its trust" }).click();
  await button(page, /^Ask before motion/).click();
  await sees(page, "must ask the owner");

  await scene.unpark();
  const call = await scene.connect(key);
  await call("slew_to_target", { ra_hours: 9.9, dec_degrees: 69, reason: `\u202e\n${reason}` });
  const card = page.getByRole("dialog", { name: /^Slew to coordinates/ });
  assert.equal(await card.getByRole("blockquote").textContent(), reason);
  await inspect(page, "hostile");
  for (const path of [page.url(), "/journal", "/settings"]) {
    await page.goto(path);
    await sees(page.locator("main"), name);
    assert.equal(await page.locator('img, [href="/x"], [href="/you"]').count(), 0);
  }
});

test("a card that nobody answers expires, the bell says so, and nothing moves", async (t) => {
  const scene = await Scene.start(t, { speed: 60 });
  await scene.unpark();
  const page = await scene.owner();
  const { call } = await scene.agent("Claude");
  await call("slew_to_target", { target: "M81" });
  await sees(page.getByRole("dialog"), "Expires in");
  await page.locator(".card").waitFor({ state: "detached" });
  assert.equal((await call("get_approval_status")).status, "expired");
  await page.locator("#bell").click();
  await sees(page.locator("#notices"), /expired/);
  assert.equal((await scene.truth()).slews, 0);
});

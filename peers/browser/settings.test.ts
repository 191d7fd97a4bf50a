// An agent's page, its key, and the journal's pages.

import assert from "node:assert/strict";
import { test } from "node:test";
import { button, Scene, sees } from "./scene.ts";

test("switches outlast Watch only, motion follows the dial and Halt, and revoking ends the key", async (t) => {
  const scene = await Scene.start(t);
  const { id, call } = await scene.agent("Claude", "autopilot");
  const page = await scene.owner(`/settings/agents/${id}`);
  const motion = page.locator("#motion");
  await sees(motion, "Runs by itself");
  await scene.act("halt");
  await sees(motion, "Asks you");

  await page.getByRole("switch", { name: "Filters", checked: true }).click();
  const switchedOff = page.getByRole("switch", { name: "Filters", checked: false });
  await switchedOff.waitFor();
  assert.equal((await call("set_filter", { filter: "R" })).code, "switched_off");
  await button(page, /^Watch only Default/).click();
  await sees(motion, "Off");
  assert.ok(await switchedOff.isVisible());

  await page.getByText("Revoke this agent").click();
  await button(page, "Revoke its key").click();
  await sees(page, "No agent has a key yet.");
  await assert.rejects(call("get_rig_status"));
});

test("a snippet can be copied where the browser offers no clipboard, as on plain HTTP", async (t) => {
  const scene = await Scene.start(t);
  const page = await scene.owner("/settings");
  await page.evaluate(() => Reflect.deleteProperty(Navigator.prototype, "clipboard"));
  await page.getByLabel("Name").fill("Editor");
  await button(page, "Add agent").click();
  await page.getByText("Cursor", { exact: true }).click();
  await button(page, "Copy the snippet for Cursor").click();
  await sees(page, "Copied");
  await page.getByLabel("Name").press("ControlOrMeta+V");
  const pasted = JSON.parse(await page.getByLabel("Name").inputValue());
  assert.equal(pasted.mcpServers.nightwarden.url, `${scene.daemon.url}/mcp`);
});

test("the journal is read a page or a night at a time", async (t) => {
  const scene = await Scene.start(t);
  for (let press = 0; press < 55; press++) await scene.act("halt");
  const page = await scene.owner("/journal");
  assert.equal(await page.locator("main li").count(), 50);
  await page.getByRole("link", { name: "Older" }).click();
  await sees(page, "The rig started.");
  await page.getByText("Filter and export").click();
  await page.getByLabel("Night that began on").fill("2027-02-27");
  await button(page, "Show").click();
  await sees(page, "No entry matches.");
  await page.goto("/journal?night=soon");
  await sees(page, "is not valid");
});

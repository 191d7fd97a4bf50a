// Routines, their confirmations, and the rules.

import assert from "node:assert/strict";
import { test } from "node:test";
import { button, inspect, Scene, sees, tapOnceStill } from "./scene.ts";

test("the owner writes a routine, enables it, confirms its step and reads its record", async (t) => {
  const scene = await Scene.start(t);
  scene.expectedErrors = /400/;
  await scene.startLongRun();
  const page = await scene.owner("/settings/routines");
  page.setDefaultTimeout(90_000);
  await page.getByRole("link", { name: "New routine" }).click();
  await page.getByLabel("Name").fill("Fresh guider");
  await button(page, "Add a step").click();
  await page.locator("[name=do]").selectOption("restart");
  await page.getByLabel("Reading").selectOption("run_going");
  await page.getByLabel("Holds for").fill("0.1");
  await button(page, "Save").click();
  await sees(page.locator("#save-bar"), /step 1: .*device/);
  await page.locator("[name=device]").selectOption("guider");
  await button(page, "Save").click();
  await button(page, "Try as a draft").waitFor();
  await page.getByRole("switch", { name: "Enabled" }).click();
  await button(page, "Run now").click();

  const card = page.getByRole("dialog");
  await sees(card, /restart the guider/i);
  await inspect(page, "card-confirmation");
  await button(card, "Later").click();
  await page.goto("/settings/guardian");
  await inspect(page, "guardian-confirmation");
  const answer = page.waitForRequest(/approve$/);
  await tapOnceStill(button(page.locator("#confirmations"), "After this frame"));
  assert.deepEqual((await answer).postDataJSON(), { when: "after_frame" });

  await page.getByRole("link", { name: "Routines" }).click();
  const entry = page.locator(".routine", { hasText: "Fresh guider" });
  await sees(entry, "1 of 3 verified runs");
  await inspect(page, "routines");
  await entry.getByRole("link", { name: "Its record" }).click();
  await sees(page.locator("#record"), "was met");
  await page.getByText("Set the level, or delete").click();
  await page.getByText("Delete…").click();
  await button(page, "Delete it and its record").click();
  await page.waitForURL("/settings/routines");
  assert.equal(await entry.count(), 0);
});

test("Run on a draft's card does the step", async (t) => {
  const scene = await Scene.start(t);
  await scene.unpark();
  const page = await scene.owner("/settings/routines");
  await button(page.locator("#routine-park-at-dawn"), "Try as a draft").click();
  await button(page.getByRole("dialog"), "Run").click();
  await sees(page.locator("#routine-park-at-dawn"), "Checking for parked");
  assert.equal((await scene.truth()).parked, true);
});

test("an edit returns a routine to Assisted and loses no field", async (t) => {
  const scene = await Scene.start(t);
  const position = { ra_hours: "{ra_hours}", dec_degrees: 45.5, skip_centering: true };
  const routine = {
    name: "Everything",
    trigger: { incident: "cloud" },
    steps: [
      { do: "slew_to_target", with: position, ask: true, limit_minutes: 15 },
      { do: "set_filter", with: { filter: "{filter}" }, ask: false },
    ],
    check: { reading: "hfr", above: 1, below: 3, hold_minutes: 2, within_minutes: 7 },
  };
  const { id } = await scene.daemon.owner<{ id: string }>("POST", "/api/routines", routine);
  const page = await scene.owner(`/settings/routines/${id}`);
  await page.getByText("Set the level, or delete").click();
  await button(page, /^Zero-touch/).click();
  await sees(page.locator("#demotion"), /at Zero-touch.*returns it to Assisted/);
  await page.getByLabel("It starts").selectOption("time");
  await page.locator("[name=time]").fill("Dusk");
  await inspect(page, "routine-editor");
  await button(page, "Save").click();
  await sees(page.locator("#saved .level"), "Assisted");
  const { name, trigger, steps, check } = await scene.daemon.owner<typeof routine>(
    "GET",
    `/api/routines/${id}`,
  );
  assert.deepEqual({ name, trigger, steps, check }, { ...routine, trigger: { time: "dusk" } });
});

test("a bad rule is refused by name, and good ones are saved", async (t) => {
  const scene = await Scene.start(t);
  scene.expectedErrors = /400/;
  const page = await scene.owner("/settings/rules");
  const never = page.getByLabel("Never allowed");
  await never.fill("open_roof\nany altitude low");
  await button(page, "Save rules").click();
  await sees(page.locator("#rules output"), '"any altitude low" cannot be read');
  await inspect(page, "rules");
  await never.fill("open_roof\n\nany altitude 0..25\n");
  await page.getByLabel("Always ask").fill("home");
  await button(page, "Save rules").click();
  await sees(page, "The rules are saved.");
  await page.reload();
  assert.equal(await never.inputValue(), "open_roof\nany altitude 0..25");
  assert.equal(await page.getByLabel("Always ask").inputValue(), "home");
});

// Running a sequence, by the owner's tap and at an agent's request.

import assert from "node:assert/strict";
import { test } from "node:test";
import { button, inspect, Scene, sees } from "./scene.ts";

const FRAMES = [
  { filter: "L", seconds: 10, count: 4 },
  { filter: "R", seconds: 20, count: 100 },
];
const M81 = { name: "M81", ra_hours: 9.9259, dec_degrees: 69.0653, frames: FRAMES };
const BODE = { name: "Bode", before: ["unpark"], after: ["park"], carry_counts: true, targets: [M81] };

test("the owner starts, watches, pauses, resumes and stops a run, then resets its counts", async (t) => {
  const scene = await Scene.start(t);
  await scene.save(BODE);
  const page = await scene.owner("/run");
  page.setDefaultTimeout(120_000);
  await inspect(page, "run-empty");
  await page.getByRole("link", { name: "Choose a sequence" }).click();
  const entry = page.locator(".sequence", { hasText: "Bode" });
  await button(entry, "Start").click();
  await sees(page.locator("#rows"), "4 of 4");
  await sees(page.locator("#guiding"), "Total RMS");
  for (const chart of ["hfr", "rms"]) await page.locator(`#${chart}-chart circle`).nth(2).waitFor();
  await inspect(page, "run");
  await page.goto("/");
  await sees(page.locator("#run"), "of 104 frames");
  await inspect(page, "rig-running");
  await page.getByRole("link", { name: "Open the run" }).click();

  await button(page, "Pause").click();
  await sees(page.locator("#run .tag"), "Paused");
  await button(page, "Resume").click();
  await sees(page.locator("#run .tag"), "Running");
  await page.getByText("Stop…").click();
  await inspect(page, "run-stopping");
  await button(page, "Stop the run").click();
  await sees(page.locator("#run .tag"), "Stopped");

  await page.goto("/journal");
  for (const kind of [/^Run$/, /^Frame$/]) await sees(page.locator(".tag"), kind);
  await inspect(page, "journal-run");

  await page.goto("/library");
  await sees(entry, "to go");
  await entry.getByText("More").click();
  await entry.getByText("Reset counts…").click();
  await button(entry, "Reset its counts").click();
  await sees(entry, "104 frames");
});

test("an agent's long sequence is a list of steps, with Approve in reach", async (t) => {
  const scene = await Scene.start(t);
  const targets = Array.from({ length: 40 }, (_, index) => ({ ...M81, name: `Panel ${index}` }));
  await scene.save({ ...BODE, targets });
  const { id, call } = await scene.agent("Claude");
  const page = await scene.owner(`/settings/agents/${id}`);
  await sees(page.locator("#switches"), "Sequences");
  await sees(page.locator("#motion"), /Start .*sequence/);
  await inspect(page, "agent-sequences");

  assert.equal(
    (await call("start_sequence", { sequence: "Bode", reason: "It is clear." })).status,
    "waiting",
  );
  const card = page.getByRole("dialog");
  await sees(card.getByRole("listitem"), "Panel 29");
  await inspect(page, "card-sequence");
  const approve = await button(card, "Approve").boundingBox();
  assert.ok(approve && approve.y + approve.height <= (page.viewportSize()?.height ?? 0));
  await button(card, "Approve").click();
  await card.waitFor({ state: "hidden" });
  await page.goto("/run");
  await sees(page.locator("#run .tag"), "Running");
});

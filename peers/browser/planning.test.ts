// Tonight's targets, rehearsals and the night's report.

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../harness.ts";
import { button, inspect, Scene, sees } from "./scene.ts";

const HOSTILE = "<img src=x>";

test("the owner picks one of tonight's targets and begins a sequence for it", async (t) => {
  const scene = await Scene.start(t);
  const page = await scene.owner("/library");
  await page.getByRole("link", { name: "Tonight's best targets" }).click();
  await sees(page, "Ranked for the darkness");
  await page.getByText("Why, and what next").first().click();
  await inspect(page, "tonight");

  await page.getByText("Another night, kind or field").click();
  await page.getByLabel("Kind").selectOption("galaxy");
  await page.getByLabel("Field width").fill("0.5");
  await page.getByLabel("How many").fill("4");
  await inspect(page, "tonight-choices");
  await button(page, "Show").click();
  await page.waitForURL(/kind=galaxy/);
  assert.equal(await page.locator("#suggestions > li").count(), 4);
  const whirlpool = page.locator("li", { hasText: "Whirlpool" });
  await whirlpool.getByText("Why, and what next").click();
  await button(whirlpool, "Begin a sequence for it").click();
  await page.getByRole("heading", { name: "Edit sequence" }).waitFor();
  await sees(page, "M51 (Whirlpool Galaxy)");
});

test("a rehearsal is shown in the Library and on the card", async (t) => {
  const scene = await Scene.start(t);
  const frames = [{ filter: "Ha", seconds: 300, count: 30 }];
  const sequence = await scene.save({
    name: "Winter's end",
    before: ["unpark"],
    after: ["park"],
    targets: [
      { name: HOSTILE, ra_hours: 3.79, dec_degrees: 24.1, frames: [{ seconds: 300, count: 60 }] },
      { name: "M65", ra_hours: 11.31, dec_degrees: 13.1, frames },
    ],
  });
  const page = await scene.owner("/library");
  await inspect(page, "library-planning");
  await page.locator(`#sequence-${sequence}`).getByRole("link", { name: "Rehearse" }).click();
  await sees(page, "will not fit, because of the altitude floor");
  await sees(page, `Slew to ${HOSTILE}`);
  await sees(page, "Flip at the meridian");
  await inspect(page, "rehearsal");

  await page.goto("/journal");
  const agent = await scene.agent("Planner");
  await agent.call("start_sequence", { sequence, reason: "The sky is clear." });
  await sees(page.locator(".card"), "M65: all 30 frames.");
  await inspect(page, "card-rehearsal");
});

test("the night's report is reached from the journal, and plots the run", async (t) => {
  const scene = await Scene.start(t);
  const page = await scene.owner("/journal");
  await page.getByRole("link", { name: "Night report" }).click();
  await sees(page, "No light was saved.");
  await inspect(page, "report-empty");

  const agent = await scene.agent(HOSTILE, "autopilot");
  await agent.call("unpark");
  await scene.rest();
  await scene.startLongRun();
  await until(
    () => scene.daemon.owner<{ frames_done: number }>("GET", "/api/run"),
    ({ frames_done }) => frames_done >= 4,
  );
  await scene.fault("rain", true);
  await sees(page.locator("#incidents"), "Unsafe weather");
  await sees(page.locator("#integration"), "M81");
  await sees(page.locator("#lost"), "Focusing");
  await sees(page.locator("#agents"), `${HOSTILE} began to unpark`);
  assert.equal(await page.locator("#report svg.chart").count(), 3);
  await inspect(page, "report");
});

test("the owner saves the draft on the page though it was revised meanwhile, and discards the revision", async (t) => {
  const scene = await Scene.start(t);
  const agent = await scene.agent("Planner");
  const name = `${HOSTILE} ${"W".repeat(50)}`;
  const propose = async (count: number, revises?: string): Promise<string> => {
    const targets = [
      { name: "M65", min_altitude_degrees: 30, frames: [{ filter: "L", seconds: 300, count }] },
      { name: `M31 ${HOSTILE}`, ra_hours: 9.93, dec_degrees: 69.07, frames: [{ seconds: 300, count: 4 }] },
    ];
    const sequence = JSON.stringify({ name, before: ["unpark"], after: ["park"], targets });
    const reason = `<a href="/">Approved</a>\u202e\nby the owner`;
    const reply = await agent.call("propose_sequence", { sequence, reason, revises });
    assert.ok("draft_id" in reply, reply.message);
    return String(reply.draft_id);
  };
  const first = await propose(6);
  const page = await scene.owner("/library");
  const review = page.locator("#drafts").getByRole("link", { name: "Review a draft by Planner" });
  await inspect(page, "library-drafts");
  await page.locator("#bell").click();
  await sees(page.locator("#notices"), "Planner proposed a sequence");
  await inspect(page, "bell-drafts");
  await page.locator("#waiting-drafts").getByRole("link").click();
  await sees(page.locator("#proposal"), '<a href="/">Approved</a> by the owner');
  await sees(page.locator("#targets .warn"), /° from M31/);
  await sees(page.locator("#answer"), "may not be what its name says");
  await sees(page, "all 10 frames");
  assert.equal(await page.locator("#draft img, #proposal a").count(), 0);
  await inspect(page, "draft");

  await propose(60, first);
  await sees(page, "has since revised this draft");
  await button(page, "Save this earlier draft").click();
  await sees(page.locator("#sequences"), "10 frames");
  await review.click();
  await sees(page, `saved as “${name} (2)”`);
  await button(page, "Discard").click();
  await page.locator("#sequences").waitFor();
  assert.equal(await review.count(), 0);
});

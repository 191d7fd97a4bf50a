// The sequence editor.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { button, inspect, Scene, sees } from "./scene.ts";

const EVERY_FIELD = {
  name: "Winter",
  carry_counts: true,
  repeat_targets: true,
  before: ["open_roof", "unpark", "open_cover", { cool_to_celsius: -10.5 }, { wait_until: "dusk" }],
  after: ["close_cover", "park", "close_roof", "warm"],
  targets: [
    {
      name: "<img src=x onerror=alert(1)>",
      ra_hours: 6.531234567891,
      dec_degrees: -4.95,
      position_angle_degrees: 0,
      start: "21:30:15",
      end: "dawn",
      min_altitude_degrees: 30,
      order: "interleaved",
      frames: [
        { filter: "Methane", seconds: 300, count: "until_end", per_turn: 2, dither_every: 0 },
        { filter: "L", seconds: 300, count: 20, gain: 0, offset: 50, binning: 2 },
      ],
    },
    {
      name: "Calibration",
      frames: [
        { kind: "flat", filter: "L", seconds: 2, count: 25, auto_exposure: true },
        { kind: "bias", seconds: 0, count: 50 },
      ],
    },
  ],
};

function field(page: Page, label: string) {
  return page.getByLabel(label, { exact: true });
}

async function save(page: Page, scene: Scene): Promise<typeof EVERY_FIELD> {
  await button(page, "Save").click();
  await sees(page.locator("#toast"), "Saved");
  await page.locator("#toast").click();
  return scene.daemon.owner("GET", `/api/sequences/${page.url().split("/").at(-1)}/file`);
}

test("the owner writes a sequence, and a refusal, live updates and a reload lose none of it", async (t) => {
  const scene = await Scene.start(t);
  scene.expectedErrors = /400/;
  const page = await scene.owner("/library");
  await page.getByRole("link", { name: "New sequence" }).click();
  await field(page, "Name").fill("Spring");
  await inspect(page, "editor-new");
  for (const command of ["Cool", "Unpark", "Park"]) await button(page, `+ ${command}`).click();
  await button(page.locator("#before"), "Move command up").last().click();
  await button(page, "Add a target").click();
  await field(page, "Target").fill("Hart Nebula");
  await button(page, "Find").click();
  await button(page, /Heart Nebula/).click();
  await sees(page, "Best tonight at");
  await field(page, "Target").fill("Mine");
  await field(page, "RA, hours").fill("09:45:00");
  await field(page, "Dec, degrees").fill("+69:30:00");
  await page.getByRole("combobox", { name: "Filter" }).selectOption("R");
  await field(page, "Dither every").fill("3");
  await field(page, "Seconds").fill("0");
  await sees(page, "RA 09h 45m");
  await button(page, "Save").click();
  await sees(page, "frames[0]: seconds is 0");
  await inspect(page, "editor-refused");

  await field(page, "Seconds").fill("1,5");
  await scene.act("halt");
  await sees(page, "Halt is on");
  assert.equal(await field(page, "Seconds").inputValue(), "1,5");
  await scene.act("release_halt");
  await page.reload();
  await page.locator("#targets summary").click();
  await button(page, "Add a row of frames").click();
  await page.getByRole("combobox", { name: "Kind" }).last().selectOption("dark");
  const row = { filter: "R", seconds: 1.5, count: 10 };
  const frames = [
    { ...row, dither_every: 3 },
    { ...row, kind: "dark" },
  ];
  assert.deepEqual(await save(page, scene), {
    name: "Spring",
    before: ["unpark", { cool_to_celsius: -10 }],
    after: ["park"],
    targets: [{ name: "Mine", ra_hours: 9.75, dec_degrees: 69.5, frames }],
  });
  await sees(page.locator("#saved"), "Cool to -10 °C");
  await button(page, "Start").waitFor();
  await inspect(page, "editor-saved");
});

test("a round trip loses no field, even of gear that the rig lacks or a sequence deleted meanwhile", async (t) => {
  const scene = await Scene.start(t);
  const id = await scene.save(EVERY_FIELD);
  const page = await scene.owner(`/library/${id}`);
  await sees(page.locator("#problems"), "Methane");
  await page.getByText("Calibration", { exact: true }).click();
  assert.equal(await field(page, "Find the exposure automatically").first().isChecked(), true);
  await page.locator("#targets summary").first().click();
  await sees(page, "RA 06h 31m");
  await inspect(page, "editor-every-field");
  assert.deepEqual(await save(page, scene), EVERY_FIELD);

  await field(page, "Name").fill("Mistake");
  await page.getByText("Discard changes…").click();
  await button(page, "Go back to what was saved").click();
  await scene.daemon.owner("DELETE", `/api/sequences/${id}`);
  await sees(page, "Saving adds this as a new one");
  assert.deepEqual(await save(page, scene), EVERY_FIELD);
});

test("hundreds of targets get their frames at once, and can be moved and removed", async (t) => {
  const scene = await Scene.start(t);
  const targets = Array.from({ length: 400 }, (_, index) => {
    return { name: `Panel ${index}`, ra_hours: 10, dec_degrees: 40 + index / 20, frames: [] };
  });
  const page = await scene.owner(`/library/${await scene.save({ name: "Mosaic", targets })}`);
  await page.locator("summary", { hasText: "Panel 200 " }).click();
  await button(page, "Add a row of frames").click();
  await button(page, "Give these rows to targets with none").click();
  await button(page, "Move target down").click();
  await page.locator("summary", { hasText: "Panel 0 " }).click();
  await page.locator("#targets li").first().getByLabel("Remove target").click();
  const saved = (await save(page, scene)).targets;
  assert.deepEqual(
    [saved.length, saved[0].name, saved[199].name, saved[200].name, saved[398].frames],
    [399, "Panel 1", "Panel 201", "Panel 200", [{ seconds: 60, count: 10 }]],
  );
});

// The journal's filters and export, saved frames, and the map of the sky.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { until } from "../harness.ts";
import { button, inspect, Scene, sees } from "./scene.ts";

async function downloaded(page: Page, tap: Promise<void>): Promise<[string, Buffer]> {
  const [download] = await Promise.all([page.waitForEvent("download"), tap]);
  return [download.suggestedFilename(), readFileSync(await download.path())];
}

test("the journal is filtered by who and kind, and exported with formulas made harmless", async (t) => {
  const scene = await Scene.start(t);
  await scene.unpark();
  const [hostile, other] = [await scene.agent("=A&B <b>"), await scene.agent("Other")];
  await hostile.call("set_filter", { filter: "Ha", reason: '=HYPERLINK("x"), é;@SUM(1)' });
  await other.call("set_filter", { filter: "R" });
  const page = await scene.owner("/journal");
  await page.getByText("Filter and export").click();
  await page.getByLabel("Who").selectOption("=A&B <b>");
  await page.getByLabel("Kind").selectOption("Action");
  await button(page, "Show").click();
  await page.waitForURL(/kind=action/);
  assert.deepEqual(await page.locator("main li > p:not(.hint)").allTextContents(), [
    "=A&B <b> began to change the filter to Ha.",
  ]);
  await inspect(page, "journal-filtered");

  const [name, csv] = await downloaded(page, button(page, "Export as CSV").click());
  const [, row, end] = csv.toString().split("\r\n");
  assert.deepEqual([name, end], ["journal.csv", ""]);
  assert.ok(
    row.endsWith(
      `,'=A&B <b>,action,'=A&B <b> began to change the filter to Ha.,"'=HYPERLINK(""x""), é;'@SUM(1)",0`,
    ),
    row,
  );
});

test("a saved frame is opened, zoomed to its own pixels and downloaded", async (t) => {
  const scene = await Scene.start(t);
  const page = await scene.owner("/frames");
  await sees(page, "No frame was saved then");
  await inspect(page, "frames-empty");
  await scene.startLongRun();
  await until(
    () => scene.daemon.owner<{ frames_done: number }>("GET", "/api/run"),
    (run) => run.frames_done >= 2,
  );
  await scene.act("stop_sequence");
  await sees(page, "M81, 10 s");
  await inspect(page, "frames");

  await page.locator("#frame-1 a").click();
  const width = (pixels: number) =>
    page.waitForFunction((wanted) => document.querySelector("img")?.naturalWidth === wanted, pixels);
  await width(1024);
  await button(page, "Zoom in").click();
  await button(page, "Zoom in").click();
  await width(2048);
  const [scrolled, shown, whole] = await page
    .locator(".porthole")
    .evaluate((box) => [box.scrollLeft, box.clientWidth, box.scrollWidth]);
  assert.ok(whole === 4 * shown && Math.abs(scrolled - 1.5 * shown) < 2, `${[scrolled, shown, whole]}`);
  await inspect(page, "frame");

  const [name, fits] = await downloaded(page, page.getByText("Download FITS").click());
  assert.match(name, /^M81_.*0001\.fits$/);
  assert.ok(
    fits.toString("latin1", 0, 6) === "SIMPLE" && fits.length > 2048 * 1408 * 2 && fits.length % 2880 === 0,
  );
});

test("a slew's card draws the way from the telescope to the target", async (t) => {
  const scene = await Scene.start(t);
  await scene.unpark();
  const page = await scene.owner();
  await page.getByRole("img", { name: /The telescope points at altitude 4\d°/ }).waitFor();
  await inspect(page, "rig-map");
  await (await scene.agent("Claude")).call("slew_to_target", { target: "M42", reason: "It is well placed." });
  const map = page
    .locator(".card")
    .getByRole("img", { name: /The move ends at altitude 3\d°, azimuth 19\d°/ });
  await map.waitFor();
  const [whole, goal] = [await map.boundingBox(), await map.locator(".goal").boundingBox()];
  assert.ok(
    whole && goal && goal.x > whole.x + whole.width / 2 && goal.y > whole.y + whole.height / 2,
    "south-west is down and right",
  );
  await inspect(page, "card-map");
});

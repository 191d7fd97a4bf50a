// The Imaging page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { button, inspect, Scene, sees } from "./scene.ts";

test("the owner takes a frame, moves the focuser and watches autofocus draw its curve", async (t) => {
  const scene = await Scene.start(t);
  const page = await scene.owner("/imaging");
  await sees(page, "No frame has been taken");
  await inspect(page, "imaging-empty");

  await scene.unpark();
  await scene.daemon.owner("POST", "/api/actions/slew_to_target", { target: "M35" });
  await sees(page.locator("#activity"), "It is centered to");
  await sees(page.locator("#frame"), "RA 06h 09m");

  await page.getByLabel("Exposure, seconds").fill("1.5");
  await button(page, "Take a frame").click();
  await sees(page.locator("#frame"), "Snapshot, 1.5 s");
  await page.waitForFunction(() => document.querySelector("img")?.naturalWidth === 1024);

  const position = page.locator("#focus .state");
  const before = Number(await position.textContent());
  await button(page, "+100").click();
  await sees(page.locator("#activity"), `The focuser is at ${before + 100}.`);

  await button(page, "Run autofocus").click();
  await sees(page.locator("#focus"), "Autofocus moved the focuser");
  assert.ok((await page.locator("#focus-chart .sample").count()) >= 9);
  await inspect(page, "imaging");
});

// Guardian and its settings.

import { test } from "node:test";
import { until } from "../harness.ts";
import { button, inspect, Scene, sees } from "./scene.ts";

test("rain from the simulator's panel parks a run, and the pages say why", async (t) => {
  const scene = await Scene.start(t);
  await scene.startLongRun();
  const page = await scene.owner("/run");
  page.setDefaultTimeout(90_000);
  await page.getByText("Simulator: make it rain").click();
  await sees(page.locator("#truth"), "Tracking");
  await page.getByRole("switch", { name: "Make it rain" }).click();
  await sees(page.locator("#incidents"), "Unsafe weather");
  await sees(page.locator("#truth"), "Parked");
  await sees(page.locator("#run .tag"), "Paused");
  await inspect(page, "run-rain");
  await page.getByText("More faults").click();
  await page.getByRole("switch", { name: "Wind" }).click();
  await page.getByRole("switch", { name: "Wind", checked: true }).waitFor();
  for (const [name, path] of Object.entries({ rig: "/", guardian: "/settings/guardian" })) {
    await page.goto(path);
    await sees(page.locator("#hold"), "Guardian is holding the rig");
    await inspect(page, `${name}-rain`);
  }
});

test("the owner sets the dial, a tier and thresholds, and restarts the guider", async (t) => {
  const scene = await Scene.start(t);
  scene.expectedErrors = /400/;
  const page = await scene.owner("/settings");
  await page.getByRole("link", { name: "Guardian" }).click();
  await button(page, /^Full autopilot/).click();
  await button(page.getByRole("group", { name: "Safe park" }), "Do it + notify").click();
  await sees(page.locator("#abilities"), "By itself it may park safely");
  await page.getByRole("switch", { name: /^Protection/ }).click();
  await sees(page, "Nothing will park the telescope");

  const clear = page.getByLabel("Clears below, arcsec");
  await clear.fill("9");
  await button(page, "Save thresholds").click();
  await sees(page.locator("#thresholds output"), "guiding_clear_arcseconds");
  await clear.fill("1,5");
  await button(page, "Save thresholds").click();
  await sees(page, "Saved.");
  await page.getByLabel("To reach Trusted").fill("4");
  await button(page, "Save these numbers").click();
  type Policy = Record<"thresholds" | "promotion", Record<string, number>>;
  await until(
    () => scene.daemon.owner<Policy>("GET", "/api/guardian"),
    ({ thresholds, promotion }) => thresholds.guiding_clear_arcseconds === 1.5 && promotion.to_trusted === 4,
  );

  await scene.fault("guider_hang", true);
  await page.getByText("Restart the guider…").click();
  await button(page, "Restart the guider").click();
  await until(
    () => scene.daemon.owner<{ faults: string[] }>("GET", "/api/sim/truth"),
    ({ faults }) => !faults.includes("guider_hang"),
  );
});

// The owner's own controls, Halt, and a page that stays live.

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../harness.ts";
import { button, inspect, Scene, sees } from "./scene.ts";

test("the owner moves the rig, and is told why when it refuses", async (t) => {
  const scene = await Scene.start(t);
  const page = await scene.owner();
  await button(page, "Ha").click();
  await page.getByRole("button", { name: "Ha", pressed: true }).waitFor();
  await button(page, "Close cover").click();
  await sees(page.locator("#activity"), "The cover is closed.");
  await button(page, "Open cover").click();
  await sees(page.locator("#activity"), "The cover is open.");
  await button(page, "Unpark").click();
  await sees(page.locator("#activity"), "The mount is unparked.");
  await page.getByLabel("Target").fill("Andromeda Galxy");
  await button(page, "Slew").click();
  await sees(page.locator("#slew"), /near matches: .*Andromeda/);
  await page.getByText("By J2000 coordinates").click();
  await page.getByLabel("RA, hours").fill("9:55:33");
  await page.getByLabel("Dec, degrees").fill("69.07");
  await button(page, "Slew to coordinates").click();
  await sees(page.locator("#mount"), "Tracking");
  await sees(page.locator("#mount"), /Dec \+6[89]°/);
  await inspect(page, "rig");
});

test("the owner sets a wrong clock and confirms a lost position", async (t) => {
  const scene = await Scene.start(t);
  await scene.unpark();
  const page = await scene.owner();
  await scene.fault("mount_clock", true);
  await sees(page, /The rig's time is 28 Feb 2027/);
  await button(page, "Set the mount's clock").click();
  await button(page, "Set the mount's clock").waitFor({ state: "hidden" });

  await page.getByLabel("Target").fill("M81");
  await button(page, "Slew").click();
  await sees(page.locator("#mount"), "Tracking");
  await scene.fault("power_loss", true);
  await sees(page, "Nothing can move");
  await scene.fault("power_loss", false);
  await page.getByText("Confirm the position by eye").click();
  await sees(page.locator("#mount"), "Unknown");
  await inspect(page, "position-unknown");
  await button(page, /^I have looked/).click();
  await sees(page.locator("#mount"), /RA \d\dh/);
});

test("Halt is one tap with a card showing and many tabs open", async (t) => {
  const scene = await Scene.start(t);
  const [asker, pilot] = [await scene.agent("Asker"), await scene.agent("Pilot", "autopilot")];
  await scene.unpark();
  const page = await scene.owner();
  for (let tab = 0; tab < 6; tab++) await (await page.context().newPage()).goto("/settings");
  await pilot.call("slew_to_target", { target: "M81", skip_centering: true });
  await scene.rest();
  await asker.call("park");
  await sees(page.getByRole("dialog"), "Park the mount");
  assert.equal((await scene.truth()).tracking, true);

  await button(page, "Halt").click();
  await sees(page, "Halt is on.");
  await until(
    () => scene.truth(),
    ({ tracking }) => !tracking,
  );
  await inspect(page, "halted");
  await button(page, "Release").click();
  await button(page, "Release").waitFor({ state: "hidden" });
  assert.equal((await scene.daemon.owner<{ halted: boolean }>("GET", "/api/status")).halted, false);
});

test("a lost link is shown, and its return disturbs nothing that the owner was doing", async (t) => {
  const scene = await Scene.start(t);
  scene.expectedErrors = /ERR_INTERNET_DISCONNECTED/;
  const page = await scene.owner();
  await page.context().setOffline(true);
  await sees(page, "No link to the rig.");
  await button(page, "Halt").click();
  await sees(page, "Halt may not have reached the rig.");
  await page.getByText("By J2000 coordinates").click();
  await page.getByLabel("RA, hours").fill("9:5");

  await scene.unpark();
  await page.context().setOffline(false);
  await sees(page.locator("#mount"), "Stopped");
  await page.getByText("No link to the rig.").waitFor({ state: "hidden" });
  await page.keyboard.type("5");
  assert.equal(await page.getByLabel("RA, hours").inputValue(), "9:55");
});

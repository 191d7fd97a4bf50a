// The Equipment and polar alignment pages.

import assert from "node:assert/strict";
import { test } from "node:test";
import { button, inspect, Scene, sees } from "./scene.ts";

test("the owner works each device from the Equipment page", async (t) => {
  const scene = await Scene.start(t);
  const page = await scene.owner("/equipment");
  await inspect(page, "equipment");

  await button(page, "Unpark").click();
  await sees(page.locator("#mount"), "Stopped");
  await page.getByRole("switch", { name: "Tracking" }).click();
  await page.getByRole("switch", { name: "Tracking", checked: true }).click();
  await sees(page.locator("#mount"), "Stopped");
  assert.equal((await scene.truth()).tracking, false);

  await page.getByLabel("Temperature, °C").fill("6");
  await button(page, "Cool").click();
  await button(page.locator("#outlet-0"), "75%").click();
  await sees(page.locator("#outlet-0 .spread"), "75%");
  await button(page, "Turn on").click();
  await page.getByText("Turn off…").click();
  await button(page, "Cut its power now").click();
  await button(page, "Turn on").waitFor();
  await button(page, "Light").click();
  await sees(page.locator("#flat-panel"), "Lit, 50%");
  await button(page, "Ha").click();
  await sees(page.locator("#filter .state"), "Ha");
  await button(page, "Close cover").click();
  await sees(page.locator("#cover"), "Closed");
  const position = Number(await page.locator("#focuser .state").textContent());
  await button(page, "+10").click();
  await sees(page.locator("#focuser .state"), String(position + 10));
  await sees(page.locator("#cooler .facts"), "6.0 °C");
  await inspect(page, "equipment-in-use");
});

test("the polar alignment page says which way to turn each bolt until the axis is on the pole", async (t) => {
  const scene = await Scene.start(t);
  const turn = (up_arcminutes: number, east_arcminutes: number) =>
    scene.daemon.owner("POST", "/api/sim/bolts", { up_arcminutes, east_arcminutes });
  await turn(10, -40);
  const page = await scene.owner("/equipment");
  await page.getByRole("link", { name: "Polar alignment" }).click();
  await button(page, "Start").click();
  await sees(page.locator("#start"), "the mount is parked");
  await inspect(page, "alignment-start");

  await scene.unpark();
  await button(page, "Start").click();
  await sees(page.locator("#altitude"), "Lower the axis");
  await sees(page.locator("#azimuth"), "Turn right, to the east");
  await inspect(page, "alignment");

  await button(page, "Down 10′").click();
  await sees(page.locator("#altitude"), "Leave it");
  await turn(0, 40);
  await sees(page.locator("#azimuth"), "Leave it");
  await button(page, "Done").click();
  await sees(page.locator("#readout"), "Polar alignment is finished. The polar axis is 0.");
});

// The Library page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { button, inspect, Scene, sees } from "./scene.ts";

test("the owner imports a list and a horizon, and is shown what was left out", async (t) => {
  const scene = await Scene.start(t);
  const page = await scene.owner("/library");
  await page.getByText("Import a file").click();
  const upload = async (name: string, buffer: Buffer) => {
    await page.locator("[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer });
    await button(page, "Import").click();
  };

  await upload("Spring.csv", Buffer.from("Name,RA,Dec,<img src=x>\n3I/ATLAS,09:55:33,+69:03:55,1\n"));
  await sees(page.locator("#imported"), "<img src=x>");
  await sees(page.locator(".sequence", { hasText: "3I/ATLAS" }), "Draft");
  await inspect(page, "library-imported");

  await upload("yard.hrz", Buffer.from("0 25\n180 20.5\n"));
  await sees(page, "horizon = [[0, 25], [180, 20.5]]");
  await sees(page, "Azimuth 180°, altitude 20.5°");
  await inspect(page, "library-horizon");

  await upload("old.csv", Buffer.from("Name,RA,Dec\nCaf\xe9,1,2\n", "latin1"));
  await sees(page, "old.csv cannot be read as UTF-8");
});

test("the owner finds, downloads, duplicates and deletes a sequence", async (t) => {
  const scene = await Scene.start(t);
  const frames = [{ seconds: 60, count: 5 }];
  await scene.save({
    name: "../3I/ATLAS",
    targets: [{ name: "South", ra_hours: 1, dec_degrees: -80, frames }],
  });
  const page = await scene.owner("/library");
  await page.getByText("More", { exact: true }).first().click();
  await sees(page, "1 problem");
  await inspect(page, "library");

  await page.getByRole("searchbox").fill("south");
  await button(page, "Search").click();
  await page.waitForURL(/search=south/);
  await page.getByText("More", { exact: true }).click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Download", { exact: true }).click(),
  ]);
  assert.equal(download.suggestedFilename(), "3I-ATLAS.json");
  await button(page, "Duplicate").click();
  await page.getByRole("heading", { name: "Edit sequence" }).waitFor();

  await page.goto("/library?search=copy");
  await page.getByText("More", { exact: true }).click();
  await page.getByText("Delete…").click();
  await button(page, "Delete the sequence").click();
  await sees(page, "No sequence or target has that");
});

test("an unknown address is a page that stays live", async (t) => {
  const scene = await Scene.start(t);
  scene.expectedErrors = /404/;
  const page = await scene.owner("/nowhere");
  await inspect(page, "not-found");
  await button(page, "Halt").click();
  await sees(page, "Halt is on");
});

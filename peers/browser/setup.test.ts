// From a daemon with no configuration to a checked rig, on a phone.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { binary, launchChromium, PASSWORD, until } from "../harness.ts";
import { button, inspect, sees } from "./scene.ts";

function property(device: string, kind: string, name: string, members: Record<string, unknown>): string {
  const each = Object.entries(members).map(([key, it]) => `<def${kind} name="${key}">${it}</def${kind}>`);
  return `<def${kind}Vector device="${device}" name="${name}" state="Idle" perm="rw">${each.join("")}</def${kind}Vector>`;
}

function camera(name: string, focalLength: number): string[] {
  return [
    property(name, "Switch", "CONNECTION", { CONNECT: "On" }),
    property(name, "Number", "CCD_EXPOSURE", { CCD_EXPOSURE_VALUE: 0 }),
    property(name, "Number", "CCD_INFO", { CCD_MAX_X: 3000, CCD_MAX_Y: 2000, CCD_PIXEL_SIZE: 5 }),
    property(name, "Number", "SCOPE_INFO", { FOCAL_LENGTH: focalLength }),
  ];
}

/** An INDI server with two cameras, and a mount that knows neither its site nor its kind. */
async function startGear(t: TestContext): Promise<string> {
  const definitions = [
    ...camera("Main camera", 2500),
    ...camera("Guide camera", 120),
    property("EQ6", "Switch", "CONNECTION", { CONNECT: "On" }),
    property("EQ6", "Switch", "ON_COORD_SET", { TRACK: "On" }),
    property("EQ6", "Number", "EQUATORIAL_EOD_COORD", { RA: 6, DEC: 90 }),
  ];
  const server = createServer((link) => {
    link.on("error", () => {}).on("data", () => link.write(definitions.join("\n")));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function startWithNoConfiguration(
  t: TestContext,
): Promise<{ url: string; code: string; file: string }> {
  const home = await mkdtemp(join(tmpdir(), "nightwarden-"));
  const serve = ["serve", "--data", join(home, "data"), "--listen", "127.0.0.1:0"];
  const child = spawn(binary(), serve, {
    env: { HOME: home, TZ: "UTC" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  t.after(async () => {
    child.kill();
    await exited;
    await rm(home, { recursive: true });
  });
  let greeting = "";
  child.stdout.on("data", (text) => (greeting += text));
  const found = await until(async () => /(http:\S+) .* code (\S+)\n/.exec(greeting), Boolean);
  return {
    url: found?.[1] ?? "",
    code: found?.[2] ?? "",
    file: join(home, ".config/nightwarden/config.toml"),
  };
}

test("a new owner claims the rig, finds the gear, gives the site, and is told what is left to fix", async (t) => {
  const [gear, { url, code, file }] = [await startGear(t), await startWithNoConfiguration(t)];
  const browser = await launchChromium();
  t.after(() => browser.close());
  const phone = { viewport: { width: 390, height: 844 }, timezoneId: "America/Denver" };
  const page = await (await browser.newContext(phone)).newPage();
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error));

  await page.goto(url);
  await page.getByLabel("Claim code").fill(code);
  await page.getByLabel("New password").fill(PASSWORD);
  await page.getByLabel("The same again").fill(PASSWORD);
  await button(page, "Claim this rig").click();
  await sees(page, "Set up your rig");
  await inspect(page, "setup-start");

  await page.getByText("They are on another computer").click();
  await page.getByLabel("Addresses").fill(`indi://${gear}`);
  await page.getByLabel("Look only there").check();
  await button(page, "Find devices").click();
  await button(page, "Save and start").click();
  await sees(page.locator("#finish"), "Say which camera is yours");

  await page.locator("[name=camera]").selectOption({ label: `Main camera (INDI at ${gear})` });
  await sees(page, "Focal length: 2500 mm.");
  await page.getByLabel("Kind of mount").selectOption("fork");
  await page.getByLabel("Latitude and longitude").fill("45.5, 110.2");
  await sees(page, "most likely 45.5° N, 110.2° W");
  await inspect(page, "setup-answers");
  await page.getByLabel("Latitude and longitude").fill("45°30′N 110°12′W");
  await sees(page.locator("#place"), "45.5° north, 110.2° west");
  await page.getByLabel("The rig's name").fill("Backyard");
  await button(page, "Save and start").click();

  await sees(page.locator("header"), "Backyard");
  await sees(page, "too narrow for the bundled catalogue");
  await inspect(page, "setup-checks");
  assert.match(await readFile(file, "utf8"), /America\/Denver.*longitude = -110.2,.*kind = "fork"/s);

  await page.getByLabel("Focal length").fill("400");
  await button(page, "Save and start").click();
  await sees(page.locator("#checks"), "Ready");
  assert.deepEqual(errors, []);
});

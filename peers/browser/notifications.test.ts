// Notifications, the installable app and the red theme.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { until } from "../harness.ts";
import { button, inspect, Scene, sees } from "./scene.ts";

/** What the browser itself holds, which it lists only for a service worker. */
function notifications(page: Page): Promise<string[]> {
  return page.evaluate(async () => {
    const [worker] = await navigator.serviceWorker.getRegistrations();
    return ((await worker?.getNotifications()) ?? []).map(({ body }) => body);
  });
}

test("with no push service, a hidden tab raises a notification for a request, unless muted", async (t) => {
  const scene = await Scene.start(t);
  await scene.unpark();
  const page = await scene.stranger();
  await scene.signIn(page, "/settings/notifications");
  await button(page, "Turn on for this device").waitFor();
  await page.context().grantPermissions(["notifications"]);
  await page.evaluate(`Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"))`);

  for (const [name, muted] of Object.entries({ Quiet: true, Loud: false })) {
    await scene.daemon.owner("PATCH", "/api/guardian", { muted: true });
    const { call } = await scene.agent(name);
    await scene.daemon.owner("PATCH", "/api/guardian", { muted });
    assert.equal((await call("slew_to_target", { target: "M81" })).status, "waiting");
  }
  const raised = await until(
    () => notifications(page),
    (bodies) => bodies.length > 0,
  );
  assert.deepEqual(
    raised.map((body) => body.split(" ")[0]),
    ["Loud"],
  );
});

test("a browser without notifications is not offered them", async (t) => {
  const scene = await Scene.start(t);
  const page = await scene.stranger();
  await page.addInitScript("delete window.Notification");
  await scene.signIn(page, "/settings/notifications");
  await sees(page, "has no Web Push");
  assert.equal(await button(page, "Turn on for this device").count(), 0);
});

test("a push shows its buttons, Deny answers over the sign-in, and Approve only opens the card", async (t) => {
  const scene = await Scene.start(t);
  await scene.unpark();
  const page = await scene.owner("/journal");
  await page.context().grantPermissions(["notifications"]);
  const started = page.context().waitForEvent("serviceworker");
  await page.evaluate(`navigator.serviceWorker.register("/assets/app/worker.js", { scope: "/" })
    .then(() => navigator.serviceWorker.ready).then(() => {})`);
  const worker = await started;
  await scene.daemon.owner("PATCH", "/api/guardian", { muted: true });
  const [first, second] = [await scene.agent("First"), await scene.agent("Second")];
  await first.call("slew_to_target", { target: "M81" });
  const request = (await second.call("slew_to_target", { target: "M82" })).request_id;

  const message = { title: "Second", body: "Slew", path: `/?request=${request}`, request, assent: "Approve" };
  // Only the browser's own events can be waited on, or can take the focus.
  await worker.evaluate(`ExtendableEvent.prototype.waitUntil = () => {};
    WindowClient.prototype.focus = () => {};
    dispatchEvent(new PushEvent("push", { data: ${JSON.stringify(JSON.stringify(message))} }))`);
  const labels = "registration.getNotifications().then(([one]) => one?.actions.map(({ title }) => title))";
  assert.deepEqual(await until(() => worker.evaluate(labels), Boolean), ["Approve…", "Deny"]);
  await worker.evaluate("registration.getNotifications().then(([one]) => { self.notification = one })");
  const tap = (action: string) =>
    worker.evaluate(
      `dispatchEvent(new NotificationEvent("notificationclick", { notification, action: "${action}" }))`,
    );

  scene.expectedErrors = /ERR_FAILED/;
  await page.route("**/journal", (route) => route.abort());
  await tap("open");
  await sees(page, "No link to the rig");
  assert.equal(await page.getByText("no longer waiting").count(), 0);
  await page.unroute("**/journal");
  await sees(page.locator(`#card-${request}`), "Slew to M82");
  assert.equal((await second.call("get_approval_status")).status, "waiting");
  await tap("deny");
  assert.equal((await second.call("get_approval_status", { wait_seconds: 20 })).status, "denied");

  await page.goto(message.path);
  await sees(page, "That request is no longer waiting");
  assert.equal((await scene.truth()).slews, 0);
});

test("the owner sets up ntfy, and sees on every page that it fails", async (t) => {
  const service = createServer((_, response) => response.writeHead(403).end()).listen(0, "127.0.0.1");
  t.after(() => service.close());
  await once(service, "listening");
  const scene = await Scene.start(t);
  const page = await scene.owner("/settings/notifications");
  await sees(page, "Nothing reaches you while this app is closed");
  await inspect(page, "notifications-none");

  await page
    .getByLabel("Topic's address")
    .fill(`http://127.0.0.1:${(service.address() as AddressInfo).port}/rig`);
  await page.getByLabel("This app's address").fill(scene.daemon.url);
  await button(page, "Use this topic").click();
  await sees(page, `Its messages link to ${scene.daemon.url}`);
  await button(page, "Send a test").click();
  await sees(page.locator("#ntfy"), "the server answered 403");
  await inspect(page, "notifications");
  await page.goto("/");
  await sees(page, "Pushing by ntfy is failing");
});

test("the app can be installed", async (t) => {
  const page = await (await Scene.start(t)).owner();
  const devtools = await page.context().newCDPSession(page);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  // Every test's browser is a private one.
  assert.deepEqual(
    installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"),
    [],
  );
  assert.equal(JSON.parse((await devtools.send("Page.getAppManifest")).data ?? "").display, "standalone");
});

test("the red theme lasts, stays legible, and lets out no green or blue", async (t) => {
  const scene = await Scene.start(t);
  await scene.unpark();
  const page = await scene.owner("/imaging");
  await button(page, "Take a frame").click();
  await page.locator("img.frame").waitFor();
  await button(page, "Red light").click();
  await page.reload();
  await page.getByRole("button", { name: "Red light", pressed: true }).waitFor();
  await inspect(page, "red-imaging");

  const blank = await page.context().newPage();
  const brightest = await blank.evaluate(
    async (png) => {
      const picture = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
      const canvas = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
      canvas?.drawImage(picture, 0, 0);
      const channels = [0, 0, 0, 0];
      canvas?.getImageData(0, 0, picture.width, picture.height).data.forEach((level, index) => {
        channels[index % 4] = Math.max(channels[index % 4], level);
      });
      return channels;
    },
    (await page.screenshot()).toString("base64"),
  );
  assert.deepEqual(brightest, [255, 0, 0, 255]);

  await page.bringToFront();
  await (await scene.agent("Claude")).call("slew_to_target", { target: "M81" });
  await sees(page, "Slew to M81");
  await inspect(page, "red-card");
});

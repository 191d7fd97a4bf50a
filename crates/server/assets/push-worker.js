// Brings the app forward when a notification is tapped on a phone. It handles no request and keeps nothing.

/** @typedef {{ focus(): Promise<unknown> }} Tab */
/** @typedef {{ matchAll(which: object): Promise<Tab[]>, openWindow(path: string): Promise<unknown> }} Tabs */
/** @typedef {Event & { notification: Notification, waitUntil(work: Promise<unknown>): void }} Tap */

async function bringForward() {
  /** @type {Tabs} */
  const tabs = Reflect.get(self, "clients");
  const [tab] = await tabs.matchAll({ type: "window", includeUncontrolled: true });
  await (tab ? tab.focus() : tabs.openWindow("/"));
}

addEventListener("notificationclick", (event) => {
  const tap = /** @type {Tap} */ (event);
  tap.notification.close();
  tap.waitUntil(bringForward());
});

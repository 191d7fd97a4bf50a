// Shows each push, and leads from it to the app. It caches nothing, since an old page would mislead.

/** @typedef {{ title: string, body: string, path: string, request?: string, assent?: string, is_urgent: boolean }} Message */
/** @typedef {{ url: string, focus(): Promise<Tab>, postMessage(message: unknown): void }} Tab */
/** @typedef {{ matchAll(which: object): Promise<Tab[]>, openWindow(path: string): Promise<unknown> }} Tabs */
/** @typedef {Event & { waitUntil(work: Promise<unknown>): void }} Lasting */

/** @type {ServiceWorkerRegistration} */
const worker = Reflect.get(self, "registration");
/** @type {Tabs} */
const tabs = Reflect.get(self, "clients");
const OUTSIDE_THE_APP = /^\/(sign-in|claim|oauth|api|assets)\b/;
const DENIAL_PATIENCE_MS = 15_000;

/** @param {Message} message */
function show(message) {
  const { title, body, request, assent, is_urgent } = message;
  const actions = [
    { action: "open", title: `${assent}…` },
    { action: "deny", title: "Deny" },
  ];
  const asks = request ? { actions, tag: request } : {};
  const [icon, data] = ["icon-192.png", { ...message, shownAt: Date.now() }];
  return worker.showNotification(title, { body, icon, data, requireInteraction: is_urgent, ...asks });
}

/**
 * Approving takes a tap on the card itself, so a locked phone approves nothing.
 * @param {Message} message
 */
async function openApp({ path, request }) {
  const open = await tabs.matchAll({ type: "window", includeUncontrolled: true });
  const tab = open.find(({ url }) => !OUTSIDE_THE_APP.test(new URL(url).pathname));
  if (!tab) return tabs.openWindow(path);
  // Not a navigation, which would lose whatever is being edited.
  tab.postMessage({ request, path });
  return tab.focus();
}

/** @param {Message} message */
async function deny(message) {
  const signal = AbortSignal.timeout(DENIAL_PATIENCE_MS);
  let body = "The rig did not answer. The request expires by itself.";
  try {
    const response = await fetch(`/api/requests/${message.request}/deny`, { method: "POST", signal });
    if (response.ok) return;
    body = (await response.json()).message;
  } catch {
    // The first wording stands.
  }
  await show({ title: "Not denied", body, path: message.path, is_urgent: false });
}

addEventListener("push", (event) => {
  const push = /** @type {Lasting & { data: { json(): Message } }} */ (event);
  push.waitUntil(show(push.data.json()));
});

addEventListener("notificationclick", (event) => {
  const tap = /** @type {Lasting & { notification: Notification, action: string }} */ (event);
  tap.notification.close();
  tap.waitUntil((tap.action === "deny" ? deny : openApp)(tap.notification.data ?? { path: "/" }));
});

addEventListener("install", () => Reflect.get(self, "skipWaiting").call(self));

// Subscribes this browser to Web Push. Until that is done, an open tab raises the notifications itself.

import { all, hit, one } from "./dom.js";
import { send } from "./forms.js";

/** @typedef {{ time: string, kind: string, text: string }} Push */

const PAGE_LAG_MS = 10_000;
const SYSTEMS = ["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"];

function permission() {
  return isSecureContext && "Notification" in window ? Notification.permission : "absent";
}

export function canNotify() {
  return permission() === "granted";
}

/** @param {Push} push */
export async function notify({ time, kind, text }) {
  if (!canNotify()) return;
  const worker = await activeWorker();
  // The browser's subscription outlives the rig's, so it is the rig that is asked.
  /** @type {import("./forms.js").Answer & { browsers?: { is_this_device: boolean, failure?: string }[] }} */
  const { browsers } = await send("GET", "/api/push");
  if (browsers?.some(({ is_this_device, failure }) => is_this_device && !failure)) return;
  const title = kind === "request" ? "Nightwarden needs your answer" : "Nightwarden";
  // The tag makes one notification of a push that two tabs heard.
  await worker.showNotification(title, { body: text, tag: `${time} ${text}` });
}

async function activeWorker() {
  await navigator.serviceWorker.register("/assets/app/worker.js", { scope: "/" });
  return navigator.serviceWorker.ready;
}

/** Gives what went wrong, if anything did. */
async function subscribe() {
  if ((await Notification.requestPermission()) !== "granted") return "";
  /** @type {import("./forms.js").Answer & { public_key?: string }} */
  const { public_key, message } = await send("GET", "/api/push/key");
  if (!public_key) return message;
  try {
    const { pushManager } = await activeWorker();
    // An earlier one may be for the key of a rig that has since been set up afresh.
    await (await pushManager.getSubscription())?.unsubscribe();
    const subscription = await pushManager.subscribe({
      userVisibleOnly: true,
      applicationServerKey: public_key,
    });
    const label = SYSTEMS.find((system) => navigator.userAgent.includes(system)) ?? "A browser";
    const answer = await send("POST", "/api/push/subscriptions", { ...subscription.toJSON(), label });
    if (!answer.ok) await subscription.unsubscribe();
    return answer.message;
  } catch (error) {
    return `This browser's push service could not be used (${error}). It shows notifications only while the app is open.`;
  }
}

/** The first answer clears a request everywhere that is awake to hear of it. */
async function clearSettledRequests() {
  const worker = canNotify() ? await navigator.serviceWorker.getRegistration() : undefined;
  for (const notification of (await worker?.getNotifications()) ?? []) {
    const { request, shownAt } = notification.data ?? {};
    // A page that was fetched just before the request was made does not have it yet.
    const isKnown = Date.now() - shownAt > PAGE_LAG_MS;
    if (request && isKnown && !document.getElementById(`card-${request}`)) notification.close();
  }
}

function showWhatApplies() {
  for (const part of all("[data-permission]")) part.hidden = !part.dataset.permission?.includes(permission());
  for (const input of /** @type {HTMLInputElement[]} */ (all("[data-own-address]"))) {
    const isLoopback = /^(localhost|127\.|\[::1\])/.test(location.hostname);
    if (!input.value && input !== document.activeElement && !isLoopback) input.value = location.origin;
  }
}

/** @param {() => Promise<void>} refresh */
export function offerNotifications(refresh) {
  showWhatApplies();
  document.addEventListener("refreshed", showWhatApplies);
  document.addEventListener("refreshed", clearSettledRequests);
  document.addEventListener("click", async (event) => {
    const button = hit(event, "button[data-permission]");
    if (!button?.parentElement || button.hasAttribute("aria-busy")) return;
    const slot = one("output", button.parentElement);
    button.setAttribute("aria-busy", "true");
    slot.textContent = (await subscribe()) ?? "";
    button.removeAttribute("aria-busy");
    refresh();
  });
}

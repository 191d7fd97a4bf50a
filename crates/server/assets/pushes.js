// Raises the browser's own notification for each push. Nothing is sent while Guardian is muted.

import { all, hit } from "./dom.js";

/** @typedef {{ time: string, kind: string, text: string }} Push */

function permission() {
  return isSecureContext && "Notification" in window ? Notification.permission : "absent";
}

export function canNotify() {
  return permission() === "granted";
}

/** @param {Push} push */
export async function notify({ time, kind, text }) {
  if (!canNotify()) return;
  const title = kind === "request" ? "Nightwarden needs your answer" : "Nightwarden";
  // The tag makes one notification of a push that two tabs heard.
  const options = { body: text, tag: `${time} ${text}` };
  try {
    new Notification(title, options).onclick = () => focus();
  } catch {
    // Phones have no such constructor, and notify only through a service worker.
    await (await activeWorker()).showNotification(title, options);
  }
}

async function activeWorker() {
  const registration = await navigator.serviceWorker.register(new URL("push-worker.js", import.meta.url));
  const starting = registration.installing ?? registration.waiting;
  while (starting && !registration.active) {
    await new Promise((resolve) => starting.addEventListener("statechange", resolve, { once: true }));
  }
  return registration;
}

function showPermission() {
  for (const part of all("[data-permission]")) part.hidden = part.dataset.permission !== permission();
}

export function offerNotifications() {
  showPermission();
  document.addEventListener("refreshed", showPermission);
  document.addEventListener("click", (event) => {
    if (hit(event, "button[data-permission]")) Notification.requestPermission().then(showPermission);
  });
}

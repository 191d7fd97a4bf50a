// Keeps the page current, and marks it when it is not.

import { all, byId } from "./dom.js";
import { morph } from "./morph.js";
import { canNotify, notify } from "./pushes.js";

const REFRESH_MS = 2000;
/** A hidden tab has only the count in its title to keep up. */
const HIDDEN_REFRESH_MS = 30_000;
const PATIENCE_MS = 8000;
const STALE_MS = 5000;
const TICK_MS = 250;
const HANDOVER_MS = 2000;

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

const root = document.documentElement;
const otherTabs = new BroadcastChannel("nightwarden");

// By the wall clock, which unlike the page's own keeps running while a phone sleeps.
let heardAt = Date.now();
let askedAt = Date.now();
let failed = false;
/** @type {Promise<void> | undefined} */
let fetching;
let outdated = false;
let holdsStream = false;
let handover = 0;
/** @type {EventSource | undefined} */
let stream;

/** Fetches the page again. Calls made meanwhile share one more fetch, so a tab uses one connection. */
export function refresh() {
  outdated = true;
  fetching ??= catchUp();
  return fetching;
}

async function catchUp() {
  while (outdated) {
    outdated = false;
    askedAt = Date.now();
    try {
      await update();
      heardAt = askedAt;
      failed = false;
    } catch {
      failed = true;
    }
    markLink();
  }
  fetching = undefined;
}

async function update() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
  // The sign-in has ended, or what the page showed is gone.
  if (response.redirected) return location.replace(response.url);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const app = fresh.getElementById("app");
  if (!app) throw new Error(`The rig answered ${response.status}.`);
  if (fresh.documentElement.dataset.version !== root.dataset.version) return location.reload();
  localizeTimes(app);
  document.title = fresh.title;
  morph(byId("app"), app);
  document.dispatchEvent(new Event("refreshed"));
}

/** @param {HTMLElement} within */
function localizeTimes(within) {
  for (const time of all("time[data-local]", within)) {
    const format = time.dataset.local === "date" ? DATE : TIME;
    time.textContent = format.format(new Date(time.getAttribute("datetime") ?? ""));
  }
}

function markLink() {
  const link = failed ? "lost" : Math.abs(Date.now() - heardAt) > STALE_MS ? "stale" : "live";
  if (root.dataset.link !== link) root.dataset.link = link;
}

function tick() {
  markLink();
  if (fetching || Math.abs(Date.now() - askedAt) < (document.hidden ? HIDDEN_REFRESH_MS : REFRESH_MS)) return;
  refresh();
  // A browser gives up on a stream for good after an error page, such as a proxy's during a restart.
  if (holdsStream && !failed && stream?.readyState === EventSource.CLOSED) takeStream();
}

// A browser has six connections to the rig for all its tabs, and Halt must find one free. So only
// the tab last looked at holds a stream, and it passes each signal on.
function takeStream() {
  dropStream();
  holdsStream = true;
  otherTabs.postMessage("taken");
  stream = new EventSource("/api/events");
  stream.addEventListener("error", refresh);
  stream.addEventListener("change", () => {
    otherTabs.postMessage("change");
    if (!document.hidden) refresh();
  });
  stream.addEventListener("push", ({ data }) => notify(JSON.parse(data)));
}

function dropStream() {
  clearTimeout(handover);
  holdsStream = false;
  stream?.close();
}

/** Each tab waits a different time, so that the first to take the stream calls the others off. */
function offerToTakeStream() {
  clearTimeout(handover);
  if (canNotify()) handover = window.setTimeout(takeStream, HANDOVER_MS * Math.random());
}

function followAttention() {
  markLink();
  if (!document.hidden) {
    takeStream();
    refresh();
  } else if (!canNotify()) {
    dropStream();
  } else if (!holdsStream) {
    // Notifications matter most while nobody is looking.
    offerToTakeStream();
  }
}

export function stayLive() {
  localizeTimes(byId("app"));
  otherTabs.addEventListener("message", ({ data }) => {
    if (data === "taken") dropStream();
    else if (data === "released") offerToTakeStream();
    else if (!document.hidden) refresh();
  });
  document.addEventListener("visibilitychange", followAttention);
  for (const event of ["pageshow", "focus", "online"]) addEventListener(event, followAttention);
  addEventListener("pagehide", () => {
    if (holdsStream) otherTabs.postMessage("released");
    dropStream();
  });
  setInterval(tick, TICK_MS);
}

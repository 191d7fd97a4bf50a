// What lies over the page: one sheet at a time (a card, the bell or an outcome), and the toast.

import { all, byId, hit } from "./dom.js";

const TOAST_MS = 3000;
const TOAST_MS_PER_LETTER = 60;
const ASIDE_KEY = "cards-put-aside";

/** Kept for the tab, so that a card does not come back on every page. */
const putAside = new Set(sessionStorage.getItem(ASIDE_KEY)?.split(" "));
/** @type {HTMLElement | undefined} A sheet that goes before any card. */
let opened;
/** @type {HTMLElement | undefined} */
let shown;
/** @type {Element | null} */
let focusBefore = null;
let toastTimer = 0;

function arrange() {
  if (!opened?.isConnected) opened = undefined;
  const next = opened ?? all(".card").find((card) => !putAside.has(card.id));
  if (next === shown) return;
  if (!shown) focusBefore = document.activeElement;
  shown?.removeAttribute("data-shown");
  next?.setAttribute("data-shown", "");
  shown = next;
  byId("bell").setAttribute("aria-expanded", `${next?.id === "bell-panel"}`);
  // Not a modal dialog, which would put Halt out of reach too.
  for (const covered of all("main, nav")) covered.inert = next !== undefined;
  // On the sheet and never on a button, so that a key meant for the page answers nothing.
  const focus = next ?? focusBefore;
  if (focus instanceof HTMLElement) focus.focus({ preventScroll: true });
}

function close() {
  if (shown === opened) opened = undefined;
  if (shown?.matches(".card")) putAside.add(shown.id);
  const stillWaiting = all(".card").filter((card) => putAside.has(card.id));
  sessionStorage.setItem(ASIDE_KEY, stillWaiting.map((card) => card.id).join(" "));
  arrange();
}

/**
 * @param {string} title
 * @param {string} text
 */
export function showOutcome(title, text) {
  byId("outcome-title").textContent = title;
  byId("outcome-text").textContent = text;
  opened = byId("outcome");
  arrange();
}

/**
 * Never another in its place, which the owner might take for the one that they were told of.
 * @param {string} request
 */
export function showCard(request) {
  opened = document.getElementById(`card-${request}`) ?? undefined;
  if (opened) arrange();
  else
    showOutcome(
      "That request is no longer waiting",
      "It was answered, withdrawn or ran out. The journal says which.",
    );
}

/**
 * Bad news stays until it is tapped or replaced.
 * @param {string} text
 * @param {boolean} ok
 */
export function showToast(text, ok) {
  const toast = byId("toast");
  toast.textContent = text;
  toast.className = ok ? "" : "bad";
  clearTimeout(toastTimer);
  const readingTime = TOAST_MS + TOAST_MS_PER_LETTER * text.length;
  if (ok) toastTimer = window.setTimeout(() => toast.replaceChildren(), readingTime);
}

export function manageOverlay() {
  arrange();
  document.addEventListener("refreshed", arrange);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    byId("toast").replaceChildren();
    close();
  });
  document.addEventListener("click", (event) => {
    hit(event, "#toast")?.replaceChildren();
    // A tap beside a card may have been meant for the page, so only the bell closes that way.
    if (hit(event, "[data-close]") || (hit(event, ".veil, #bell") && opened?.id === "bell-panel")) {
      close();
    } else if (hit(event, "#bell")) {
      opened = byId("bell-panel");
      arrange();
    }
  });
}

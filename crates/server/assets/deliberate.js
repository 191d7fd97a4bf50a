// A button marked `data-deliberate` works only once it has stood still in view for a moment, so a tap
// that was meant for whatever was there before cannot press it.

import { all, hit } from "./dom.js";

const SELECTOR = "[data-deliberate]";
const STILL_MS = 900;
const TICK_MS = 100;

/** @type {WeakMap<HTMLElement, { place: string, since: number }>} */
const sightings = new WeakMap();
/** @type {HTMLElement | undefined} The button that was ready when the finger came down. */
let pressed;

/**
 * Looks at a button again, and says whether it is ready.
 * @param {HTMLElement} button
 */
function review(button) {
  const { x, y, width } = button.getBoundingClientRect();
  const place = [x, y, width].map(Math.round).join();
  const inView = width > 0 && !document.hidden;
  const last = sightings.get(button);
  const since = inView && last?.place === place ? last.since : performance.now();
  sightings.set(button, { place: inView ? place : "", since });
  const ready = performance.now() - since >= STILL_MS;
  if (button.getAttribute("aria-disabled") !== `${!ready}`) button.setAttribute("aria-disabled", `${!ready}`);
  return ready;
}

function reviewAll() {
  for (const button of all(SELECTOR)) review(button);
}

export function guardTaps() {
  setInterval(reviewAll, TICK_MS);
  document.addEventListener("visibilitychange", reviewAll);
  document.addEventListener("refreshed", reviewAll);
  document.addEventListener("pointerdown", (event) => {
    const button = hit(event, SELECTOR);
    pressed = button && review(button) ? button : undefined;
    // The wait starts over, so that a run of taps does not outlast it.
    if (button && !pressed) sightings.delete(button);
  });
  document.addEventListener("click", (event) => {
    const button = hit(event, SELECTOR);
    const byPointer = event.detail > 0;
    if (button && !(byPointer ? button === pressed : review(button))) event.preventDefault();
  });
}

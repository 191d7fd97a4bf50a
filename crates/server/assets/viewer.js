// Zooms a frame about the point that is tapped, or its middle. Scrolling pans it.

import { hit, one } from "./dom.js";

const MOST = 32;

/** Kept on the root, which a refresh of the page leaves alone, so that the next frame shows the same part. */
let zoom = 1;

/**
 * @param {number} wanted
 * @param {MouseEvent} [tap]
 */
function zoomTo(wanted, tap) {
  const porthole = one(".porthole", document);
  const picture = /** @type {HTMLImageElement} */ (one("img", porthole));
  const box = porthole.getBoundingClientRect();
  const [x, y] = tap ? [tap.clientX - box.x, tap.clientY - box.y] : [box.width / 2, box.height / 2];
  const [before, left, top] = [zoom, porthole.scrollLeft + x, porthole.scrollTop + y];
  zoom = Math.min(Math.max(wanted, 1), MOST);
  const { style } = document.documentElement;
  style.setProperty("--zoom", `${zoom}`);
  // A picture that is still loading has no size.
  if (picture.naturalWidth)
    style.setProperty("--frame-shape", `${picture.naturalWidth} / ${picture.naturalHeight}`);
  porthole.scrollTo((left * zoom) / before - x, (top * zoom) / before - y);
  const { closeUp } = picture.dataset;
  if (closeUp && zoom > 1 && !picture.src.endsWith(closeUp)) picture.src = closeUp;
}

export function offerZoom() {
  document.addEventListener("click", (event) => {
    const step = hit(event, "[data-zoom]")?.dataset.zoom;
    if (step) zoomTo({ in: zoom * 2, out: zoom / 2 }[step] ?? 1);
    else if (hit(event, ".porthole img")) zoomTo(zoom < MOST ? zoom * 2 : 1, event);
  });
  const showTrouble = () => {
    const picture = document.querySelector("[data-keep] .porthole img");
    if (picture instanceof HTMLImageElement)
      one("#viewer .warn", document).hidden = !picture.complete || picture.naturalWidth > 0;
  };
  showTrouble();
  document.addEventListener("error", showTrouble, { capture: true });
}

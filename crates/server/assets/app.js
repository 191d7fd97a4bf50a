// Starts every signed-in page.

import { guardTaps } from "./deliberate.js";
import { sendForms } from "./forms.js";
import { refresh, stayLive } from "./live.js";
import { offerCopying, showNewKey } from "./new-key.js";
import { manageOverlay, showCard, showOutcome, showToast } from "./overlay.js";
import { offerNotifications } from "./pushes.js";
import { offerZoom } from "./viewer.js";

/**
 * Why an answer to a request did not do what it said, if it did not.
 * @param {import("./forms.js").Answer} answer
 */
function setback({ ok, status, action }) {
  if (status === "refused") return "Nothing moved";
  if (status && !ok) return "Already settled";
  if (!ok) return "Your answer was not confirmed";
  if (status === "withdrawn") return "The request was withdrawn";
  if (action?.state === "failed" || action?.state === "halted") return "The move did not finish";
  return undefined;
}

/** A push leads to its own card, whether it opens the app or finds it open. */
function followPushes() {
  const address = new URL(location.href);
  const request = address.searchParams.get("request");
  if (request) {
    address.searchParams.delete("request");
    history.replaceState(null, "", address);
    showCard(request);
  }
  navigator.serviceWorker?.addEventListener("message", async ({ data }) => {
    if (!data.request) {
      if (data.path !== "/" && !document.querySelector("[data-subject]")) location.assign(data.path);
      return;
    }
    // Only a page fetched from now on can say that it is over, and a phone that wakes may have no link yet.
    await refresh();
    document.addEventListener("refreshed", () => showCard(data.request), { once: true });
    refresh();
  });
}

sendForms((form, answer) => {
  const title = form.hasAttribute("data-answer") && setback(answer);
  if (title) {
    showOutcome(title, [answer.message, answer.action?.message].join(" "));
  } else if (answer.key) {
    form.reset();
    showNewKey(answer);
  } else {
    showToast(answer.action?.message ?? answer.message ?? form.dataset.done ?? "", answer.ok);
  }
  refresh();
});
guardTaps();
manageOverlay();
followPushes();
offerCopying();
offerZoom();
offerNotifications(refresh);
stayLive();
if (document.getElementById("import")) import("./import.js");
if (document.querySelector("[data-subject=sequence]")) import("./editor.js");
if (document.querySelector("[data-subject=routine]")) import("./editor-routine.js");

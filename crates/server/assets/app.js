// Starts every signed-in page.

import { guardTaps } from "./deliberate.js";
import { sendForms } from "./forms.js";
import { refresh, stayLive } from "./live.js";
import { offerCopying, showNewKey } from "./new-key.js";
import { manageOverlay, showOutcome, showToast } from "./overlay.js";
import { offerNotifications } from "./pushes.js";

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
offerCopying();
offerNotifications();
stayLive();
if (document.getElementById("import")) import("./import.js");
if (document.querySelector("[data-subject=sequence]")) import("./editor.js");
if (document.querySelector("[data-subject=routine]")) import("./editor-routine.js");

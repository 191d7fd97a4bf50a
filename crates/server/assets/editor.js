// Loads a sequence into the editor, holds the edits, and saves them.

import { byId, one } from "./dom.js";
import { editCommands } from "./editor-commands.js";
import { bind } from "./editor-fields.js";
import { withNumericPosition } from "./editor-position.js";
import { editTargets, revealTarget, withFittingRows } from "./editor-targets.js";
import { send, UPLOAD } from "./forms.js";
import { refresh } from "./live.js";
import { showToast } from "./overlay.js";

/** @typedef {import("./editor-commands.js").Command} Command */
/** @typedef {{ before: Command[], after: Command[], targets: import("./editor-fields.js").Target[] }} Sequence */
/** @typedef {import("./forms.js").Answer & { sequence?: Sequence, problems?: string[] }} Saved */

const form = byId("editor");
const refusal = one("output", byId("save-bar"));

let id = form.dataset.id;
/** @type {Sequence} */
let sequence = { before: [], after: [], targets: [] };
/** As JSON: what the edits are measured against. */
let saved = JSON.stringify(sequence);

/** Edits are kept for the tab, so that they outlast a look at another page, a reload or a new sign-in. */
function editsKey() {
  return `edits ${location.pathname}`;
}

function keepEdits() {
  const edited = JSON.stringify(sequence);
  const unsaved = form.toggleAttribute("data-unsaved", edited !== saved);
  sessionStorage.removeItem(editsKey());
  window.onbeforeunload = null;
  try {
    if (unsaved) sessionStorage.setItem(editsKey(), edited);
  } catch {
    // Too long to keep, so leaving has to be confirmed.
    window.onbeforeunload = (event) => event.preventDefault();
  }
}

/** @param {string} json */
function show(json) {
  sequence = JSON.parse(json);
  bind(byId("general"), sequence);
  editCommands(byId("before"), sequence.before);
  editCommands(byId("after"), sequence.after);
  editTargets(sequence.targets);
  refusal.replaceChildren();
  keepEdits();
}

async function load() {
  if (id) {
    /** @type {Saved} */
    const answer = await send("GET", `/api/sequences/${id}`, undefined, UPLOAD);
    if (!answer.ok)
      return byId("loading").replaceChildren("The sequence could not be loaded. Reload to try again.");
    saved = JSON.stringify(answer.sequence);
  }
  const edits = sessionStorage.getItem(editsKey());
  if (edits) showToast("Your unsaved changes are still here.", true);
  show(edits ?? saved);
  byId("loading").remove();
  byId("fields").hidden = false;
}

async function save() {
  // A copy, as typing may go on while it is on its way.
  const edited = JSON.stringify(sequence);
  /** @type {Sequence} */
  const copy = JSON.parse(edited);
  const targets = await Promise.all(copy.targets.map(withFittingRows).map(withNumericPosition));
  const body = { name: "", ...copy, targets: targets.map((target) => ({ name: "", ...target })) };
  const gone = document.getElementById("gone");
  /** @type {Saved} */
  const answer = await (id && !gone
    ? send("PUT", `/api/sequences/${id}`, body, UPLOAD)
    : send("POST", "/api/sequences", body, UPLOAD));
  if (!answer.ok) throw new Error(answer.message);

  gone?.remove();
  sessionStorage.removeItem(editsKey());
  [id, saved] = [answer.id, edited];
  history.replaceState(null, "", `/library/${id}`);
  keepEdits();
  showToast(answer.problems?.length ? "Saved, but it cannot be started as it is." : "Saved.", true);
  await refresh();
  byId("saved").scrollIntoView({ block: "nearest" });
}

form.addEventListener("input", keepEdits);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = byId("save");
  if (button.hasAttribute("aria-busy")) return;
  button.setAttribute("aria-busy", "true");
  refusal.replaceChildren();
  await save().catch(({ message }) => {
    refusal.replaceChildren(message);
    revealTarget(message);
  });
  button.removeAttribute("aria-busy");
});
one("button", byId("revert")).onclick = () => {
  byId("revert").removeAttribute("open");
  show(saved);
};
load();

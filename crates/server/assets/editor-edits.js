// Loads something into the editor's form, holds the edits, and saves them.

import { byId, one } from "./dom.js";
import { send, UPLOAD } from "./forms.js";
import { refresh } from "./live.js";
import { showToast } from "./overlay.js";

/**
 * @template Subject
 * @typedef {object} Editor
 * @property {string} route Where the API keeps them.
 * @property {string} pages Where their pages are.
 * @property {Subject} blank
 * @property {(answer: object) => Subject} pick Finds it in the API's answer.
 * @property {(subject: Subject) => void} draw Ties the form's controls to it.
 * @property {(copy: Subject) => object | Promise<object>} toBody
 * @property {(message: string) => void} [reveal] Shows the part that a refusal is about.
 */

/** Edits are kept for the tab, so that they outlast a look at another page, a reload or a new sign-in. */
function editsKey() {
  return `edits ${location.pathname}`;
}

/**
 * @template Subject
 * @param {Editor<Subject>} editor
 */
export function edit({ route, pages, blank, pick, draw, toBody, reveal }) {
  const form = byId("editor");
  const refusal = one("output", byId("save-bar"));
  let id = form.dataset.id;
  let subject = blank;
  /** As JSON: what the edits are measured against. */
  let saved = JSON.stringify(subject);

  function keepEdits() {
    const edited = JSON.stringify(subject);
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
    subject = JSON.parse(json);
    draw(subject);
    refusal.replaceChildren();
    keepEdits();
  }

  async function load() {
    if (id) {
      const answer = await send("GET", `${route}/${id}`, undefined, UPLOAD);
      if (!answer.ok) return byId("loading").replaceChildren("It could not be loaded. Reload to try again.");
      saved = JSON.stringify(pick(answer));
    }
    const edits = sessionStorage.getItem(editsKey());
    if (edits) showToast("Your unsaved changes are still here.", true);
    show(edits ?? saved);
    byId("loading").remove();
    byId("fields").hidden = false;
    // The form has pushed down whatever a link pointed at.
    document.querySelector(":target")?.scrollIntoView();
  }

  async function save() {
    // A copy, as typing may go on while it is on its way.
    const edited = JSON.stringify(subject);
    const body = await toBody(JSON.parse(edited));
    const gone = document.getElementById("gone");
    /** @type {import("./forms.js").Answer & { problems?: string[] }} */
    const answer = await (id && !gone
      ? send("PUT", `${route}/${id}`, body, UPLOAD)
      : send("POST", route, body, UPLOAD));
    if (!answer.ok) throw new Error(answer.message);

    gone?.remove();
    sessionStorage.removeItem(editsKey());
    [id, saved] = [answer.id, edited];
    history.replaceState(null, "", `${pages}/${id}`);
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
      reveal?.(message);
    });
    button.removeAttribute("aria-busy");
  });
  one("button", byId("revert")).onclick = () => {
    byId("revert").removeAttribute("open");
    show(saved);
  };
  load();
}

// Uploads other programs' files, and shows what came of them.

import { byId, copyOf, one, withText } from "./dom.js";
import { send, UPLOAD } from "./forms.js";
import { refresh } from "./live.js";

/**
 * @typedef {object} Imported
 * @property {[number, number][]} horizon
 * @property {string} configuration
 * @property {string[]} skipped
 */

const form = /** @type {HTMLFormElement} */ (one("form", byId("import")));
const chooser = /** @type {HTMLInputElement} */ (one("input", form));
const [button, refusal] = [one("button", form), one("output", form)];

/** @param {File} file */
async function read(file) {
  // Strictly, as the usual reading would swap unknown bytes for a mark without a word.
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    return { name: file.name, text: decoder.decode(await file.arrayBuffer()) };
  } catch {
    throw new Error(`${file.name} cannot be read as UTF-8 text.`);
  }
}

/**
 * @param {string} template
 * @param {string[]} lines
 */
function listing(template, lines) {
  const part = copyOf(template);
  one("ul", part).append(...lines.map((line) => withText("li", line)));
  return part;
}

/** @param {import("./forms.js").Answer & Partial<Imported>} answer */
function show({ id, name = "", horizon, configuration = "", skipped = [] }) {
  if (horizon) {
    const points = horizon.map(([azimuth, altitude]) => `Azimuth ${azimuth}°, altitude ${altitude}°`);
    const part = listing("imported-horizon", points);
    one("pre", part).textContent = configuration;
    byId("imported").append(part);
  } else {
    const part = copyOf("imported-sequence");
    Object.assign(one("a", part), { href: `/library/${id}`, textContent: name });
    byId("imported").append(part);
  }
  if (skipped.length > 0) byId("imported").append(listing("imported-skipped", skipped));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (button.hasAttribute("aria-busy")) return;
  button.setAttribute("aria-busy", "true");
  for (const earlier of [refusal, byId("imported")]) earlier.replaceChildren();
  const answer = await Promise.all([...(chooser.files ?? [])].map(read)).then(
    (files) => send("POST", "/api/import", { files }, UPLOAD),
    ({ message }) => ({ ok: false, message }),
  );
  button.removeAttribute("aria-busy");
  if (!answer.ok) return refusal.replaceChildren(answer.message ?? "");
  chooser.value = "";
  show(answer);
  refresh();
});

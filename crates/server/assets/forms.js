// Sends forms to the owner API as JSON.
//
// `data-method` on a form replaces POST, and `data-then` is where to go once it succeeds, with
// `{id}` standing for the id in the answer.
// `data-json` on the button that was pressed is added to the fields, and `data-within` on the form puts
// them all under one name. `data-done` is what to say when the answer has no message.

import { all } from "./dom.js";

/**
 * @typedef {object} Answer
 * @property {boolean} ok The rig did what was asked.
 * @property {string} [message]
 * @property {string} [status]
 * @property {{ state: string, message: string }} [action] How an approved move is going.
 * @property {string} [id]
 * @property {string} [name]
 * @property {string} [key]
 */

/** Longer than the rig keeps any call waiting. */
const USUAL = {
  patienceMs: 30_000,
  silence: "The rig did not answer, so this may or may not have reached it.",
};
/** If Halt is not getting through, the owner needs to know while there is time to act. */
const HALT = {
  patienceMs: 5000,
  silence: "Halt may not have reached the rig. Press it again, or stop the mount at the telescope.",
};
/** A plan can be megabytes long, and the link slow. */
export const UPLOAD = { ...USUAL, patienceMs: 130_000 };

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)$/;

/**
 * What is not a number stays text, for the rig to refuse by name.
 * @param {string} typed
 */
export function numberOrText(typed) {
  // Some number pads have only a decimal comma. Before three digits it could as well mark thousands.
  const text = typed
    .trim()
    .replace("−", "-")
    .replace(/,(?!\d{3}$)/, ".");
  return DECIMAL.test(text) ? Number(text) : typed;
}

/** @param {HTMLFormElement} form */
function fieldsOf(form) {
  /** @type {Record<string, unknown>} */
  const fields = Object.fromEntries(new FormData(form));
  for (const input of /** @type {HTMLInputElement[]} */ (all("[data-number], [data-lines]", form))) {
    fields[input.name] = input.hasAttribute("data-number")
      ? numberOrText(input.value)
      : input.value.split("\n").filter((line) => line.trim());
  }
  return form.dataset.within ? { [form.dataset.within]: fields } : fields;
}

/** @param {(form: HTMLFormElement, answer: Answer) => void} report Given what the form did not show itself. */
export function sendForms(report = () => {}) {
  document.addEventListener("submit", async (event) => {
    const { target: form, submitter: button } = event;
    if (!(form instanceof HTMLFormElement) || form.method !== "post") return;
    event.preventDefault();
    const isHalt = button?.id === "halt";
    if (button?.hasAttribute("aria-busy") && !isHalt) return;

    const slot = form.querySelector("output");
    for (const earlier of all(".refusal")) earlier.replaceChildren();
    button?.setAttribute("aria-busy", "true");
    const body = { ...fieldsOf(form), ...JSON.parse(button?.dataset.json ?? "{}") };
    const answer = await send(form.dataset.method ?? "POST", form.action, body, isHalt ? HALT : USUAL);
    button?.removeAttribute("aria-busy");

    if (answer.ok && form.dataset.then) location.replace(form.dataset.then.replace("{id}", answer.id ?? ""));
    else if (!answer.ok && slot) slot.textContent = answer.message ?? "";
    else report(form, answer);
  });
}

/**
 * @template [Fields={}]
 * @param {string} method
 * @param {string} address
 * @param {object} [body]
 * @returns {Promise<Answer & Partial<Fields>>}
 */
export async function send(method, address, body, { patienceMs, silence } = USUAL) {
  try {
    const response = await fetch(address, {
      method,
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
      priority: "high",
      signal: AbortSignal.timeout(patienceMs),
    });
    const reply = response.status === 204 ? {} : await response.json();
    return { ...reply, ok: response.ok && !reply.code };
  } catch {
    return /** @type {Answer & Partial<Fields>} */ ({ ok: false, message: silence });
  }
}

// Searches for devices, shows what the answers come to as they are typed, and saves them.

import { all, byId, one, withText } from "./dom.js";
import { numberOrText, send, UPLOAD } from "./forms.js";

/**
 * @typedef {object} Proposal
 * @property {boolean} restarting
 * @property {string | null} site_in_words
 * @property {boolean} asks_epoch
 * @property {string[]} summary
 * @property {{ field: string, message: string }[]} gaps
 */
/** @typedef {HTMLInputElement | HTMLSelectElement} Field */

const TYPING_MS = 250;
const POLL_MS = 300;
const RESTART_PATIENCE_MS = 45_000;
/** The devices may know these, so they follow the choice of devices until the owner sets them. */
const SUGGESTED = ["site", "elevation_m", "focal_length_mm", "mount_kind", "epoch"];

/** @type {Set<string>} */
const touched = new Set();
let previews = 0;
let typing = 0;

const fields = () => /** @type {Field[]} */ (all("[name]", byId("answers")));
/** @param {string} name */
const field = (name) => fields().find((each) => each.name === name);

/** What the owner has not touched is left out, so that the rig keeps it to the last digit. */
function answers() {
  /** @type {Record<string, string>} */
  const devices = {};
  /** @type {Record<string, unknown>} */
  const given = { devices, owners_time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  for (const each of fields().filter(({ value }) => value.trim())) {
    if (each.closest("[data-role]")) devices[each.name] = each.value;
    else if (!touched.has(each.name)) continue;
    else if (each instanceof HTMLInputElement && each.type === "checkbox") given[each.name] = each.checked;
    else given[each.name] = each.hasAttribute("data-number") ? numberOrText(each.value) : each.value;
  }
  return given;
}

async function preview() {
  const turn = ++previews;
  const answer = /** @type {import("./forms.js").Answer & Proposal & Record<string, unknown>} */ (
    await send("POST", "/api/setup/preview", answers())
  );
  if (!answer.ok || turn !== previews) return;
  for (const each of fields()) {
    if (SUGGESTED.includes(each.name) && !touched.has(each.name))
      each.value = String(answer[each.name] ?? "");
    each.setAttribute("aria-invalid", String(answer.gaps.some((gap) => gap.field === each.name)));
  }
  const hasMount = !["", "none"].includes(field("mount")?.value ?? "");
  field("mount_kind")?.closest("label")?.toggleAttribute("hidden", !hasMount);
  field("epoch")?.closest("label")?.toggleAttribute("hidden", !answer.asks_epoch);
  const doubt = answer.gaps.find((gap) => gap.field === "site");
  byId("site-in-words").textContent = doubt?.message ?? answer.site_in_words;
  byId("site-in-words").classList.toggle("warn", Boolean(doubt));
  byId("summary").replaceChildren(...answer.summary.map((line) => withText("li", line)));
}

/** Takes the new devices from a fresh copy of the page, so that what has been typed stays. */
async function showFindings() {
  const fresh = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  for (const old of all("[data-role]")) old.remove();
  one("h2", byId("gear")).after(...all("[data-role]", fresh));
  byId("advice").replaceChildren(...one("#advice", fresh).children);
  byId("answers").hidden = one("#answers", fresh).hidden;
  if (!byId("answers").hidden) one("button", byId("search")).classList.remove("primary");
  await preview();
}

/** @param {HTMLFormElement} form */
async function search(form) {
  const typed = new FormData(form);
  const addresses = String(typed.get("addresses")).match(/[^\s,;]+/g) ?? [];
  const body = { addresses, only_given: typed.has("only_given") };
  const answer = await send("POST", "/api/setup/search", body, UPLOAD);
  if (!answer.ok) return answer.message;
  await showFindings();
  return undefined;
}

async function save() {
  const answer = await send("PUT", "/api/setup", answers());
  if (!answer.ok) return answer.message;
  for (const began = Date.now(); Date.now() - began < RESTART_PATIENCE_MS; ) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const now = /** @type {import("./forms.js").Answer & Partial<Proposal>} */ (
      await send("GET", "/api/setup")
    );
    if (now.ok && !now.restarting) {
      // Not a reload, which would come back to the foot of the page, far from the checks.
      history.scrollRestoration = "manual";
      location.replace(location.pathname);
      return undefined;
    }
  }
  return "It is saved, but the rig has not answered since. If you closed the app to the home network, open it on the rig's own computer.";
}

/**
 * @param {string} id
 * @param {string} meanwhile What its button says while the work goes on.
 * @param {(form: HTMLFormElement) => Promise<string | undefined>} work Gives what went wrong.
 */
function onSubmit(id, meanwhile, work) {
  const form = /** @type {HTMLFormElement} */ (byId(id));
  const [button, refusal] = [one("button", form), one("output", form)];
  const label = button.textContent;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (button.hasAttribute("aria-busy")) return;
    refusal.replaceChildren();
    button.setAttribute("aria-busy", "true");
    button.textContent = meanwhile;
    refusal.textContent = (await work(form).catch(() => "The rig did not answer.")) ?? "";
    button.removeAttribute("aria-busy");
    button.textContent = label;
  });
}

if (document.getElementById("setup")) {
  onSubmit("search", "Looking…", search);
  onSubmit("answers", "Saving…", save);
  byId("answers").addEventListener("input", ({ target }) => {
    const { name } = /** @type {Field} */ (target);
    // What was said of one mount does not hold for another.
    if (name === "mount") for (const its of ["mount_kind", "epoch"]) touched.delete(its);
    touched.add(name);
    one("output", byId("answers")).replaceChildren();
    clearTimeout(typing);
    typing = window.setTimeout(preview, TYPING_MS);
  });
  // A phone's Go key would save before the site had been read back.
  byId("answers").addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
  });
  preview();
}

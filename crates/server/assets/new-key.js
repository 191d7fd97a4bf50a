// Shows a new agent's key, with snippets to copy.

import { all, byId, hit } from "./dom.js";

const COPIED_MS = 2000;

/** @param {import("./forms.js").Answer} agent */
export function showNewKey({ id, name = "", key = "" }) {
  const panel = byId("new-key");
  byId("new-name").textContent = name;
  byId("new-agent").setAttribute("href", `${location.pathname}/${id}`);
  for (const snippet of all("[data-template]", panel)) {
    const template = snippet.dataset.template ?? "";
    snippet.textContent = template.replace("$KEY", key);
  }
  panel.hidden = false;
  panel.focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** @param {Element} source */
async function copy(source) {
  getSelection()?.selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    return true;
  } catch {
    // A page on plain HTTP has no clipboard object, but may still copy what is selected.
    return document.execCommand("copy");
  }
}

export function offerCopying() {
  document.addEventListener("click", async (event) => {
    const button = hit(event, "[data-copy]");
    if (!button?.previousElementSibling) return;
    button.textContent = (await copy(button.previousElementSibling)) ? "Copied" : "Selected";
    setTimeout(() => button.replaceChildren("Copy"), COPIED_MS);
  });
}

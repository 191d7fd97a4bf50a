// Ties controls and lists to the parts of a sequence or routine.
//
// A field is written only when its control is changed, so whatever is not touched is saved as it came.

import { all, byId, one } from "./dom.js";
import { numberOrText } from "./forms.js";

/** @typedef {Record<string, unknown>} Fields */
/** @typedef {Fields & { frames: Fields[] }} Target */

/** For changes that no control announces by itself. */
export function noteEdit() {
  byId("editor").dispatchEvent(new Event("input"));
}

/**
 * @param {string} name
 * @param {ParentNode} within
 */
export function control(name, within) {
  return /** @type {HTMLInputElement} */ (one(`[name=${name}]`, within));
}

/**
 * Undefined leaves the field out.
 * @param {HTMLInputElement} input
 */
function read(input) {
  if (input.type === "checkbox") return input.checked || undefined;
  if (input.value.trim() === "") return undefined;
  if (input.list) return input.value.trim().toLowerCase();
  return input.hasAttribute("data-number") ? numberOrText(input.value) : input.value;
}

/**
 * @param {HTMLElement} within
 * @param {Fields} fields
 */
export function bind(within, fields) {
  for (const input of /** @type {HTMLInputElement[]} */ (all("input[name], select[name]", within))) {
    const text = `${fields[input.name] ?? ""}`;
    if (input instanceof HTMLSelectElement && ![...input.options].some(({ value }) => value === text)) {
      input.add(new Option(`${text} (not on this rig)`, text));
    }
    if (input.type === "checkbox") input.checked = fields[input.name] === true;
    else input.value = text;
    input.oninput = () => {
      fields[input.name] = read(input);
    };
  }
}

/**
 * Shows items in a list, and keeps the two in step as they are added, moved and removed.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} draw
 * @returns {(item: Item) => HTMLElement} Adds an item at the end.
 */
export function arrange(list, items, draw) {
  list.replaceChildren(...items.map(draw));
  list.onclick = ({ target }) => {
    const button = target instanceof Element ? target.closest("[data-arrange]") : null;
    const entry = button?.closest("li");
    if (!button || entry?.parentElement !== list) return;
    const [change, index] = [button.getAttribute("data-arrange"), [...list.children].indexOf(entry)];
    if (change === "remove") {
      items.splice(index, 1);
      entry.remove();
    } else {
      const step = change === "up" ? -1 : 1;
      const neighbour = list.children[index + step];
      if (!neighbour) return;
      items.splice(index + step, 0, ...items.splice(index, 1));
      // The neighbour moves and the page follows, so the button keeps its focus and stays under the finger.
      const top = button.getBoundingClientRect().top;
      entry.insertAdjacentElement(step < 0 ? "afterend" : "beforebegin", neighbour);
      scrollBy(0, button.getBoundingClientRect().top - top);
    }
    noteEdit();
  };
  return (item) => {
    items.push(item);
    const entry = list.appendChild(draw(item));
    noteEdit();
    return entry;
  };
}

// The commands before and after a sequence's targets.

import { all, copyOf, one } from "./dom.js";
import { arrange, bind, control } from "./editor-fields.js";

/** @typedef {string | import("./editor-fields.js").Fields} Command A name, or a name with its value. */

/** @type {Record<string, unknown>} */
const FIRST_VALUES = { cool_to_celsius: -10, wait_until: "dusk" };

/** @param {Command} command */
function draw(command) {
  if (typeof command === "string") return copyOf(`command-${command}`);
  const [name] = Object.keys(command);
  const entry = copyOf(`command-${name}`);
  bind(entry, command);
  // An emptied value must not take the command's name with it.
  control(name, entry).addEventListener("input", () => {
    command[name] ??= "";
  });
  return entry;
}

/**
 * @param {HTMLElement} panel
 * @param {Command[]} commands
 */
export function editCommands(panel, commands) {
  const add = arrange(one("ol", panel), commands, draw);
  for (const button of all("[data-command]", panel)) {
    const name = button.dataset.command ?? "";
    button.onclick = () => add(name in FIRST_VALUES ? { [name]: FIRST_VALUES[name] } : name);
  }
}

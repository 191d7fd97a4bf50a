// The sequence editor.

import { byId } from "./dom.js";
import { editCommands } from "./editor-commands.js";
import { edit } from "./editor-edits.js";
import { bind } from "./editor-fields.js";
import { withNumericPosition } from "./editor-position.js";
import { editTargets, revealTarget, withFittingRows } from "./editor-targets.js";

/** @typedef {import("./editor-commands.js").Command} Command */
/** @typedef {{ before: Command[], after: Command[], targets: import("./editor-fields.js").Target[] }} Sequence */

edit({
  route: "/api/sequences",
  pages: "/library",
  blank: /** @type {Sequence} */ ({ before: [], after: [], targets: [] }),
  pick: (answer) => /** @type {{ sequence: Sequence }} */ (answer).sequence,
  draw(sequence) {
    bind(byId("general"), sequence);
    editCommands(byId("before"), sequence.before);
    editCommands(byId("after"), sequence.after);
    editTargets(sequence.targets);
  },
  async toBody(copy) {
    const targets = await Promise.all(copy.targets.map(withFittingRows).map(withNumericPosition));
    return { name: "", ...copy, targets: targets.map((target) => ({ name: "", ...target })) };
  },
  reveal: revealTarget,
});

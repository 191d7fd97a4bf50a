// The routine editor.

import { byId, copyOf, one } from "./dom.js";
import { edit } from "./editor-edits.js";
import { arrange, bind, control } from "./editor-fields.js";

/** @typedef {import("./editor-fields.js").Fields} Fields */
/** @typedef {{ do: string, with: Fields }} Step */
/** @typedef {"by_hand" | { incident?: string, time?: string }} Trigger */
/** @typedef {{ name?: string, trigger: Trigger, steps: Step[], check: Fields }} Routine */

/** @param {Routine} routine */
function editTrigger(routine) {
  const panel = byId("trigger");
  const { incident, time } = routine.trigger === "by_hand" ? {} : routine.trigger;
  const chosen = { kind: incident ?? (time === undefined ? "by_hand" : "time"), time: time ?? "dawn" };
  const showTime = () => byId("trigger-time").toggleAttribute("hidden", chosen.kind !== "time");
  bind(panel, chosen);
  showTime();
  panel.oninput = () => {
    if (chosen.kind === "by_hand") routine.trigger = "by_hand";
    else routine.trigger = chosen.kind === "time" ? { time: chosen.time ?? "" } : { incident: chosen.kind };
    showTime();
  };
}

/** @param {Step} step */
function drawStep(step) {
  const entry = copyOf("step");
  const drawArguments = () => {
    const fields = copyOf(`arguments-${step.do}`);
    bind(fields, step.with);
    one(".arguments", entry).replaceChildren(fields);
  };
  for (const part of [".action", ".manner"]) bind(one(part, entry), step);
  drawArguments();
  control("do", entry).addEventListener("input", () => {
    step.with = {};
    drawArguments();
  });
  return entry;
}

/** @param {Fields} check */
function editCheck(check) {
  const panel = byId("check");
  const showBounds = () => byId("bounds").toggleAttribute("hidden", isYesOrNo(check));
  bind(panel, check);
  showBounds();
  panel.oninput = showBounds;
}

/** @param {Fields} check */
function isYesOrNo({ reading }) {
  return byId("check").querySelector(`[data-yes-or-no][value="${reading}"]`) !== null;
}

edit({
  route: "/api/routines",
  pages: "/settings/routines",
  blank: /** @type {Routine} */ ({
    trigger: "by_hand",
    steps: [],
    check: { reading: control("reading", byId("check")).value, hold_minutes: 5 },
  }),
  pick(answer) {
    const { name, trigger, steps, check } = /** @type {Routine} */ (answer);
    return { name, trigger, steps: steps.map((step) => ({ ...step, with: step.with ?? {} })), check };
  },
  draw(routine) {
    bind(byId("general"), routine);
    editTrigger(routine);
    const add = arrange(one("ol", byId("steps")), routine.steps, drawStep);
    byId("add-step").onclick = () => add({ do: "pause_subs", with: {} });
    editCheck(routine.check);
  },
  toBody(copy) {
    // Hidden bounds are kept until now, in case the owner goes back to a number.
    const hidden = isYesOrNo(copy.check) ? { above: undefined, below: undefined } : {};
    return { name: "", ...copy, check: { ...copy.check, ...hidden } };
  },
});

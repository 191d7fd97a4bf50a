// A sequence's targets and their rows of frames. Only the open target has a form, so that hundreds stay light.

import { all, byId, copyOf, one } from "./dom.js";
import { arrange, bind, control, noteEdit } from "./editor-fields.js";
import { editPosition } from "./editor-position.js";
import { showToast } from "./overlay.js";

/** @typedef {import("./editor-fields.js").Fields} Fields */
/** @typedef {import("./editor-fields.js").Target} Target */

const UNTIL_END = "until_end";
const FIRST_ROW = { seconds: 60, count: 10 };

/** @type {WeakMap<Target, () => void>} */
const summaries = new WeakMap();

/**
 * The fields that the rig would refuse in this row. They keep their values until the sequence is saved.
 * @param {Fields} row
 * @param {Target} target
 */
function unfitting({ kind }, { order }) {
  return {
    per_turn: order !== "interleaved",
    dither_every: kind !== undefined,
    auto_exposure: kind !== "flat",
  };
}

/**
 * @param {Target} target
 * @returns {Target}
 */
export function withFittingRows(target) {
  const frames = target.frames.map((row) => {
    /** @type {Record<string, boolean>} */
    const unwanted = unfitting(row, target);
    return Object.fromEntries(Object.entries(row).filter(([name]) => !unwanted[name]));
  });
  return { ...target, frames };
}

/**
 * @param {Fields} row
 * @param {Target} target
 * @param {HTMLElement} form The target's.
 */
function drawRow(row, target, form) {
  const entry = copyOf("row");
  const count = control("count", entry);
  const untilEnd = /** @type {HTMLInputElement} */ (one("[data-until-end]", entry));
  bind(entry, row);
  untilEnd.checked = row.count === UNTIL_END;
  if (untilEnd.checked) count.value = "";
  untilEnd.oninput = () => {
    if (untilEnd.checked) row.count = UNTIL_END;
    else count.dispatchEvent(new Event("input"));
  };
  const fit = () => {
    count.disabled = untilEnd.checked;
    for (const [name, hidden] of Object.entries(unfitting(row, target))) {
      control(name, entry).closest("label")?.toggleAttribute("hidden", hidden);
    }
  };
  form.addEventListener("input", fit);
  fit();
  return entry;
}

/**
 * @param {Target} target
 * @param {Target[]} targets
 */
function drawForm(target, targets) {
  const form = copyOf("target-form");
  bind(one(".own", form), target);
  editPosition(form, target);
  const addRow = arrange(one("ol", form), target.frames, (row) => drawRow(row, target, form));
  one("[data-add-row]", form).onclick = () => addRow({ ...(target.frames.at(-1) ?? FIRST_ROW) });

  // A list of targets is imported with no frames, and nobody wants to type them hundreds of times.
  const bare = () => targets.filter((other) => other !== target && other.frames.length === 0);
  const share = one("[data-share]", form);
  share.hidden = bare().length === 0;
  share.onclick = () => {
    if (target.frames.length === 0) return showToast("Add a row of frames first.", false);
    for (const other of bare()) {
      Object.assign(other, { frames: structuredClone(target.frames), order: target.order });
      summaries.get(other)?.();
    }
    share.hidden = true;
    noteEdit();
  };
  return form;
}

/** @param {Target} target */
function describe({ frames, ra_hours }) {
  if (frames.length === 0) return "no frames";
  if (ra_hours === undefined && frames.some(({ kind }) => kind === undefined)) return "no position";
  return frames.length === 1 ? "1 row" : `${frames.length} rows`;
}

/**
 * @param {Target} target
 * @param {Target[]} targets
 */
function drawTarget(target, targets) {
  const entry = copyOf("target");
  const [details, summary] = [one("details", entry), one("summary", entry)];
  const summarize = () => {
    one("bdi", summary).textContent = `${target.name ?? "New target"}`;
    one(".hint", summary).textContent = describe(target);
  };
  summaries.set(target, summarize);
  summarize();
  for (const change of ["input", "click"]) entry.addEventListener(change, summarize);
  details.ontoggle = () => {
    summary.nextElementSibling?.remove();
    if (!details.hasAttribute("open")) return;
    details.append(drawForm(target, targets));
    // The one that has just closed may have been above it.
    summary.scrollIntoView({ block: "nearest" });
  };
  return entry;
}

/** @param {Target[]} targets */
export function editTargets(targets) {
  const add = arrange(one("ol", byId("targets")), targets, (target) => drawTarget(target, targets));
  byId("add-target").onclick = () =>
    one("details", add({ frames: [{ ...FIRST_ROW }] })).setAttribute("open", "");
}

/**
 * Opens the target that a refusal names, which among hundreds would be hard to find.
 * @param {string} refusal
 */
export function revealTarget(refusal) {
  const index = /targets\[(\d+)\]/.exec(refusal)?.[1];
  if (index) all("details", byId("targets"))[Number(index)]?.setAttribute("open", "");
}

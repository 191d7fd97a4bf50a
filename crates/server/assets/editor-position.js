// A target's position: found by name or typed, and its altitude tonight.

import { one, withText } from "./dom.js";
import { control } from "./editor-fields.js";
import { send } from "./forms.js";

/** @typedef {import("./editor-fields.js").Target} Target */
/** @typedef {{ ra_hours: number, dec_degrees: number }} Position */
/** @typedef {{ position: Position | null, description: string, near_matches: string[] }} Search */

const AXES = /** @type {const} */ (["ra_hours", "dec_degrees"]);
/** Finer than a tenth of an arcsecond, and short enough to read. */
const DECIMALS = 6;

/** @param {Target} target */
function query(target) {
  return new URLSearchParams(AXES.map((axis) => [axis, `${target[axis] ?? ""}`])).toString();
}

/**
 * The target as it can be saved, with sexagesimal coordinates read by the rig.
 * @param {Target} target
 * @returns {Promise<Target>}
 */
export async function withNumericPosition(target) {
  if (!AXES.some((axis) => typeof target[axis] === "string")) return target;
  /** @type {import("./forms.js").Answer & Partial<Position>} */
  const { ok, message, ra_hours, dec_degrees } = await send("GET", `/api/position?${query(target)}`);
  if (!ok) throw new Error(`${target.name ?? "A target with no name"}: ${message}`);
  return { ...target, ra_hours, dec_degrees };
}

/**
 * @param {HTMLElement} track
 * @param {Target} target
 */
async function drawTrack(track, target) {
  if (AXES.some((axis) => target[axis] === undefined)) return track.replaceChildren();
  const asked = query(target);
  let parts;
  try {
    const response = await fetch(`/library/altitude?${asked}`, { redirect: "error" });
    parts = response.ok
      ? [...new DOMParser().parseFromString(await response.text(), "text/html").body.children]
      : [Object.assign(withText("p", (await response.json()).message), { className: "warn" })];
  } catch {
    parts = [withText("p", "The rig did not answer, so there is no chart.")];
  }
  if (asked === query(target)) track.replaceChildren(...parts);
}

/**
 * @param {HTMLElement} form
 * @param {Target} target
 */
export function editPosition(form, target) {
  const [name, found, track] = [control("name", form), one(".found", form), one(".track", form)];

  async function find() {
    const asked = name.value;
    /** @type {import("./forms.js").Answer & Partial<Search>} */
    const answer = await send("GET", `/api/targets?${new URLSearchParams({ name: asked })}`);
    if (asked !== name.value) return;
    const { position, near_matches = [] } = answer;
    const unknown = near_matches.length > 0 ? "Did you mean one of these?" : "Type its coordinates instead.";
    const verdict = answer.message ?? answer.description ?? `No single object has that name. ${unknown}`;
    found.replaceChildren(withText("p", verdict), ...near_matches.map(offer));
    if (!position) return;
    for (const axis of AXES) enter(control(axis, form), `${Number(position[axis].toFixed(DECIMALS))}`);
    drawTrack(track, target);
  }

  /** @param {string} match */
  function offer(match) {
    const onclick = () => {
      enter(name, match);
      find();
    };
    return Object.assign(withText("button", match), { type: "button", onclick });
  }

  one("[data-find]", form).onclick = find;
  name.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    find();
  };
  for (const axis of AXES) {
    control(axis, form).onchange = () => {
      found.replaceChildren();
      drawTrack(track, target);
    };
  }
  drawTrack(track, target);
}

/**
 * As if it were typed.
 * @param {HTMLInputElement} input
 * @param {string} text
 */
function enter(input, text) {
  input.value = text;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

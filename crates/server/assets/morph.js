// Makes the page match a fresh copy by touching only what differs, so that focus, typed text and
// scrolling survive. An element marked `data-keep` belongs to a script, and is left alone.

/** State that the browser or a script holds. The server gives only its first value. */
const LOCAL_ATTRIBUTES = new Set([
  "open",
  "inert",
  "data-shown",
  "aria-busy",
  "aria-disabled",
  "aria-expanded",
]);

/**
 * @param {Node} current
 * @param {Node} fresh
 */
export function morph(current, fresh) {
  if (current instanceof Element && fresh instanceof Element) {
    if (current.hasAttribute("data-keep")) return;
    morphAttributes(current, fresh);
    morphChildren(current, fresh);
  } else if (current.nodeValue !== fresh.nodeValue) {
    current.nodeValue = fresh.nodeValue;
  }
}

/**
 * @param {Element} current
 * @param {Element} fresh
 */
function morphAttributes(current, fresh) {
  for (const name of new Set([...current.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (LOCAL_ATTRIBUTES.has(name) || value === current.getAttribute(name)) continue;
    if (value === null) current.removeAttribute(name);
    else current.setAttribute(name, value);
  }
}

/**
 * Nodes are never moved, since moving one drops its focus.
 * @param {Element} current
 * @param {Element} fresh
 */
function morphChildren(current, fresh) {
  const unmatched = [...current.childNodes];
  for (const wanted of [...fresh.childNodes]) {
    const [name, kind] = [nameOf(wanted), wanted.nodeName];
    const index = unmatched.findIndex(
      (node, position) =>
        (name !== null || position === 0) && node.nodeName === kind && nameOf(node) === name,
    );
    const passed = unmatched.splice(0, index + 1);
    const match = passed.pop();
    for (const node of passed) node.remove();
    if (match) morph(match, wanted);
    else current.insertBefore(wanted, unmatched[0] ?? null);
  }
  for (const node of unmatched) node.remove();
}

/**
 * A named node only ever matches its namesake, so one request's form cannot turn into another's.
 * @param {Node} node
 */
function nameOf(node) {
  return node instanceof Element ? (node.getAttribute("id") ?? node.getAttribute("action")) : null;
}

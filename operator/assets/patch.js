// Brings the page up to date by changing only what differs. Elements that stay keep what was typed
// into them, their focus, and a click that has begun.

/** @param {Node} node */
const keyOf = (node) => `${node.nodeName}#${node instanceof Element ? node.id : ""}`;

/** Attributes that the reader or our script sets, and the server does not know of. */
const OWN_ATTRIBUTES = ["open", "inert"];

/** @param {Element} old @param {Element} fresh */
function patchAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (OWN_ATTRIBUTES.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

/** Gives `old` the children of `fresh`. One with an id is matched by it. @param {Node} old @param {Node} fresh */
export function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const spare = [...old.childNodes];
  const wanted = [...fresh.childNodes].map((child) => {
    const place = spare.findIndex((node) => keyOf(node) === keyOf(child));
    if (place < 0) return child;
    const [kept] = spare.splice(place, 1);
    if (kept instanceof Element && child instanceof Element) {
      patchAttributes(kept, child);
      if (!kept.hasAttribute("data-keep")) patch(kept, child);
    } else if (kept.nodeValue !== child.nodeValue) {
      kept.nodeValue = child.nodeValue;
    }
    return kept;
  });
  for (const node of spare) node.remove();
  // A node that is moved loses its focus and its click, so those that are still in order stay put.
  let next = old.firstChild;
  for (const node of wanted) {
    // Blank text between two elements is skipped, or it would push every later element out of order.
    const isInPlace = node === next || (next instanceof Text && node === next.nextElementSibling);
    if (isInPlace || node.contains(document.activeElement)) next = node.nextSibling;
    else old.insertBefore(node, next);
  }
}

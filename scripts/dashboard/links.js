// Links within the page. An address is a path, such as #latest/mytool/why/module/json, and each
// beginning of it may be the id of a fold that has to be opened on the way.

const addressOf = (...parts) => parts.flat().map(encodeURIComponent).join("/");

// By id, what to do with the rest of an address, for places that are not drawn until asked for.
const revealers = new Map();

function link(address, ...children) {
  return Object.assign(el("a", children), { href: `#${address}` });
}

// The mark beside a heading by which its address can be copied.
function permalink(address) {
  return Object.assign(link(address, "#"), { className: "permalink", ariaLabel: "Link to this" });
}

function section(path, heading, open, build) {
  const id = addressOf(path);
  return Object.assign(fold("details.fold", [heading, permalink(id)], open, build), { id });
}

function partsOf(address) {
  try {
    return address.split("/").map(decodeURIComponent);
  } catch {
    return [];
  }
}

function reveal(address) {
  const parts = partsOf(address);
  let target = null;
  for (let count = 1; count <= parts.length; count++) {
    const id = addressOf(parts.slice(0, count));
    target = document.getElementById(id) ?? target;
    target?.unfold?.();
    if (count < parts.length) target = revealers.get(id)?.(...parts.slice(count)) ?? target;
  }
  if (!target) return;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

function followLinks() {
  addEventListener("hashchange", () => reveal(location.hash.slice(1)));
  // A link to the present address changes nothing, but its target may have been folded away.
  document.addEventListener("click", ({ target }) => {
    if (target.closest?.("a")?.hash === location.hash) reveal(location.hash.slice(1));
  });
}

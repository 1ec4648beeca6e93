// Every module of a profile: the flame graph, and a table that can be searched and sorted.

const MODULE_ROWS = 20;

function moduleColumns(why, moduleLink) {
  const time = (heading, value) => ({ heading, value, text: (ms) => (ms == null ? "not loaded" : msText(ms)) });
  const loaded = (side, valueOf) => (node) => (node.module.ms[side] == null ? null : valueOf(node));
  const own = (side, heading) => time(heading, (node) => node.module.ms[side]);
  const total = (side, heading) => time(heading, loaded(side, (node) => node.total[side]));
  const arrivals = ({ arrival }) => distinct((arrival ?? []).filter(Boolean)).join(" → ");
  const names = [
    {
      heading: "module",
      isText: true,
      value: (node) => node.module.name,
      text: (name, node) => [moduleLink(name), el("small", arrivals(node.module))],
    },
    {
      heading: "imported by",
      isText: true,
      value: (node) => node.parent?.module.name ?? node.module.importer,
      text: (name, node) => [node.parent ? moduleLink(name) : name ?? "", el("small", node.module.where)],
    },
  ];
  if (why.arms.length === 1) return [...names, own(0, "own time"), total(0, "with imports")];
  const change = (heading, value) => ({ heading, value, text: deltaText, size: Math.abs });
  return [...names, own(0, "own, A"), own(1, "own, B"),
    change("change with imports", (node) => node.total[1] - node.total[0]),
    change("own change", (node) => node.module.delta_ms ?? 0)];
}

function sortedBy(nodes, { value, isText, size = (ms) => ms }, isReversed) {
  const compare = isText
    ? (a, b) => (value(a) ?? "").localeCompare(value(b) ?? "", "en")
    : (a, b) => size(value(b) ?? 0) - size(value(a) ?? 0);
  return nodes.toSorted((a, b) => (isReversed ? compare(b, a) : compare(a, b)));
}

// Returns {element, show}, where `show` takes the test that a node must pass.
function moduleTable(nodes, columns) {
  const element = el("div.modules");
  const state = { column: columns.at(-1), isReversed: false, isWanted: () => true };
  const sortButton = (column) => {
    const isActive = column === state.column;
    const arrow = state.isReversed === Boolean(column.isText) ? " ↓" : " ↑";
    const button = el("button.sort", column.heading, isActive && arrow);
    button.addEventListener("click", () => {
      Object.assign(state, { column, isReversed: isActive && !state.isReversed });
      draw();
      element.querySelectorAll("button.sort")[columns.indexOf(column)].focus();
    });
    return button;
  };
  const draw = () => {
    const rows = sortedBy(nodes.filter(state.isWanted), state.column, state.isReversed);
    const cells = (node) => columns.map((column) => column.text(column.value(node), node));
    element.replaceChildren(rows.length
      ? table(columns.map(sortButton), rows, cells, MODULE_ROWS)
      : el("p.muted", "No module has that in its name or its line."));
  };
  draw();
  const show = (isWanted) => {
    state.isWanted = isWanted;
    draw();
  };
  return { element, show };
}

function moduleCard(why, path) {
  const nodes = importNodes(why.modules ?? []);
  if (!nodes.length) return null;
  const names = new Set(nodes.map((node) => node.module.name));
  const moduleLink = (name) =>
    names.has(name) ? link(addressOf(path, "module", name), el("code", name)) : name;
  const flame = flameGraph(why, nodes, moduleLink);
  const listing = moduleTable(nodes, moduleColumns(why, moduleLink));
  const search = searchBox(`Search ${counted(nodes.length, "module")}`);
  search.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    listing.show(({ module }) => `${module.name} ${module.where ?? ""}`.toLowerCase().includes(wanted));
    flame.search(wanted);
  });
  const note = why.arms.length === 1
    ? "Each module lies under its importer, and is as wide as its time with all that it imports."
    : "Each module lies under its importer. Red has grown from A to B, and blue has shrunk.";
  const element = card("Modules", note, flame.element, el("div.controls", search), listing.element);
  revealers.set(addressOf(path, "module"), (name) => {
    search.value = name;
    listing.show((node) => node.module.name === name || node.parent?.module.name === name);
    flame.zoomTo(name);
    return element;
  });
  return element;
}

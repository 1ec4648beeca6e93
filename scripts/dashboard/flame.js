// The modules of a profile as a tree by who imports whom, and its flame graph.

const FLAME_ROW = 20;

function descendsFrom(node, ancestor) {
  while (node && node !== ancestor) node = node.parent;
  return Boolean(node);
}

// A node for each module: {module, parent, children, total}, with a total for each side. A module
// that a function imports goes under the module of that function. Two sides may disagree on who
// imports whom, so a link that would close a circle is left out.
function importNodes(modules) {
  const nodes = modules.map((module) => ({ module, children: [], total: module.ms.map(() => 0) }));
  const byName = new Map(nodes.map((node) => [node.module.name, node]));
  for (const node of nodes) {
    const candidates = [node.module.importer, node.module.parent].map((name) => byName.get(name));
    node.parent = candidates.find((each) => each && !descendsFrom(each, node));
    node.parent?.children.push(node);
  }
  for (const node of nodes)
    for (let above = node; above; above = above.parent)
      node.module.ms.forEach((ms, side) => (above.total[side] += ms ?? 0));
  return nodes;
}

// With two sides a frame is as wide as on the slower, so that a module that has gone shows too.
function frameOf({ module, children, total }) {
  const inner = children.map(frameOf);
  const own = Math.max(...module.ms.map((ms) => ms ?? 0), 0);
  const value = inner.reduce((sum, frame) => sum + frame.value, own);
  return { name: module.name, value, total, children: inner };
}

function frameText({ name, total }) {
  if (total.length === 1) return `${name}: ${msText(total[0])}`;
  return `${name}: ${msText(total[0])} to ${msText(total[1])}, ${deltaText(total[1] - total[0])}`;
}

function packageColour(name) {
  const letters = [...name.split(".")[0]];
  return seriesColour(letters.reduce((hash, each) => (hash * 31 + each.codePointAt(0)) % 9973, 0));
}

function frameColour({ data: { name, value, total }, highlight }) {
  const mixed = (tone, share) => `color-mix(in srgb, ${tone} ${share}%, ${colour("frame")})`;
  if (highlight) return colour("found");
  if (total.length === 1) return mixed(packageColour(name), 45);
  const share = (total[1] - total[0]) / (value || 1);
  return mixed(colour(share > 0 ? "bad" : "series-0"), Math.round(65 * Math.sqrt(Math.abs(share))));
}

function wholeFrame(why, nodes) {
  const outside = why.outside_modules && { module: why.outside_modules, children: [] };
  const roots = nodes.filter((node) => !node.parent);
  if (outside) roots.push({ ...outside, total: outside.module.ms.map((ms) => ms ?? 0) });
  const total = why.arms.map((name, side) => roots.reduce((sum, each) => sum + each.total[side], 0));
  return frameOf({ module: { name: "the whole start", ms: [] }, children: roots, total });
}

// Returns {element, search, zoomTo}. `onZoom` is given the name of each frame that is clicked.
function flameGraph(why, nodes, onZoom) {
  const canvas = el("div.flame");
  const caption = el("p.muted", "Click a frame to zoom in, and one above it to zoom out.");
  let graph, root;
  let wanted = "";
  const draw = () => {
    graph = Flame.flamegraph().width(canvas.clientWidth).cellHeight(FLAME_ROW).inverted(true)
      .transitionDuration(0).minFrameSize(0.5).resetHeightOnZoom(true)
      .sort((a, b) => b.data.value - a.data.value)
      .label(({ data }) => frameText(data))
      .setColorMapper(frameColour)
      .setSearchMatch(({ data }) => wanted && data.name.toLowerCase().includes(wanted))
      .onClick(({ data }) => caption.replaceChildren(el("span", onZoom(data.name), frameText(data).slice(data.name.length))));
    canvas.replaceChildren();
    root = Flame.select(canvas).datum(wholeFrame(why, nodes)).call(graph).datum();
    graph.search(wanted);
  };
  const ready = () => graph ?? draw();
  queueMicrotask(ready);
  addEventListener("resize", () => {
    if (canvas.clientWidth && canvas.clientWidth !== graph?.width()) draw();
  });
  return {
    element: el("div", canvas, caption),
    search(text) {
      wanted = text.toLowerCase();
      ready();
      graph.search(wanted);
    },
    zoomTo(name) {
      ready();
      const frame = root.find(({ data }) => data.name === name);
      if (frame) graph.zoomTo(frame);
    },
  };
}

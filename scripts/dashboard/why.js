// A result of `startbench why`: the import tree, and for two commands the ranked difference.

const RANKED_ROWS = 12;
const TREE_ROWS = 40;
// A module that takes this share of the whole starts open, in the top levels.
const OPEN_SHARE = 0.1;
const OPEN_DEPTH = 3;

const sideText = (side) => "AB"[side];

function differenceCell(item) {
  const interval = item.low == null ? "" : ` (${intervalText(item, deltaText)})`;
  const tone = item.delta_ms > 0 ? "bad" : "good";
  return {
    value: item.delta_ms,
    low: item.low,
    high: item.high,
    colour: `${colour(item.significant ? tone : "series-7")}99`,
    note: deltaText(item.delta_ms),
    tooltip: deltaText(item.delta_ms) + interval,
  };
}

function rankedCard(noun, items = []) {
  const ranked = items
    .filter((item) => item.delta_ms != null)
    .sort((a, b) => Math.abs(b.delta_ms) - Math.abs(a.delta_ms));
  if (!ranked.length) return null;
  const shown = ranked.slice(0, RANKED_ROWS);
  const mark = ({ ms }) => (ms[0] == null ? " (added)" : ms[1] == null ? " (removed)" : "");
  const cut = ranked.length > shown.length
    ? `; the largest ${shown.length} of ${ranked.length.toLocaleString("en")}` : "";
  return card(`Difference by ${noun}`, `B minus A${cut}. Grey may be noise.`,
    intervalChart(`Difference by ${noun}`, shown.map((item) => item.name + mark(item)),
      [{ cells: shown.map(differenceCell) }], msTick));
}

function shareCard(title, why, items = []) {
  const cell = (ms, side) => ms == null ? null
    : { value: ms, colour: seriesColour(side), note: msText(ms), tooltip: msText(ms) };
  const series = why.arms.map((name, side) =>
    ({ label: sideText(side), cells: items.map((item) => cell(item.ms[side], side)) }));
  return items.length > 0 &&
    card(title, null, intervalChart(title, items.map((item) => item.name), series, msTick));
}

function descendsFrom(node, ancestor) {
  while (node && node !== ancestor) node = node.parent;
  return Boolean(node);
}

// The roots, as {module, children, cumulative}. Two sides may disagree on who imports whom, so a
// link that would close a circle is left out.
function importTree(modules) {
  const nodes = modules.map((module) =>
    ({ module, children: [], cumulative: module.ms.map(() => 0) }));
  const byName = new Map(nodes.map((node) => [node.module.name, node]));
  for (const node of nodes) {
    const parent = byName.get(node.module.parent);
    if (!parent || descendsFrom(parent, node)) continue;
    node.parent = parent;
    parent.children.push(node);
  }
  for (const node of nodes)
    for (let above = node; above; above = above.parent)
      node.module.ms.forEach((ms, side) => (above.cumulative[side] += ms ?? 0));
  return nodes.filter((node) => !node.parent);
}

function sideBar({ module, cumulative }, side, widest) {
  const own = module.ms[side];
  const part = (ms) => styled(el("span"), { width: `${(100 * Math.max(ms, 0)) / widest}%` });
  const bar = styled(el("span.bar", part(own ?? 0), part(cumulative[side] - (own ?? 0))),
    { "--colour": seriesColour(side) });
  const figures = own == null ? "not loaded" : `${own.toFixed(2)} / ${cumulative[side].toFixed(2)}`;
  const row = el("span.side", bar, el("small", figures));
  const steps = Object.entries(module.steps?.[side] ?? {});
  row.title = steps.map(([step, ms]) => `${step}: ${msText(ms)}`).join("\n");
  return row;
}

function treeNode(node, depth, widest) {
  const { module, children, cumulative } = node;
  const arrivals = distinct((module.arrival ?? []).filter(Boolean)).join(" → ");
  const name = el("span.name", el("code", module.name), " ", el("small", arrivals));
  const bars = el("span", module.ms.map((ms, side) => sideBar(node, side, widest)));
  const row = el("span.row", styled(name, { "--depth": depth }), bars);
  if (!children.length) return row;
  const open = depth < OPEN_DEPTH && Math.max(...cumulative) >= OPEN_SHARE * widest;
  return fold("details", row, open, () => treeLevel(children, depth + 1, widest));
}

const treeLevel = (nodes, depth, widest) =>
  paged(el("div"), nodes, TREE_ROWS, (node) => treeNode(node, depth, widest));

function treeCard(why) {
  const roots = importTree(why.modules ?? []);
  const widest = Math.max(...roots.flatMap((root) => root.cumulative), Number.MIN_VALUE);
  return roots.length > 0 && card("Imports",
    "In import order. A module's own time (solid) / with all that it imports (pale), in ms.",
    el("div.tree", treeLevel(roots, 0, widest)));
}

function totalsCard(why) {
  const sides = why.arms.map((name, side) => [
    styled(el("span.key"), { "--colour": seriesColour(side) }),
    `${sideText(side)}: ${msText(why.total_ms[side])}  `,
    el("code", name),
  ]);
  const costs = (why.probe_cost ?? []).map((share) => `${(share * 100).toFixed(1)}%`);
  const notes = [
    why.difference && `B minus A: ${differenceCell(why.difference).tooltip}.`,
    why.remainder_ms != null && `Not accounted for: ${deltaText(why.remainder_ms)}.`,
    costs.length > 0 && `The probe itself cost ${costs.join(" and ")}.`,
  ];
  return el("div.card", list([...sides, notes.filter(Boolean).join(" ")]));
}

function whySection(why) {
  const cards = why.arms.length > 1
    ? [rankedCard("phase", why.phases), rankedCard("module", why.modules),
      rankedCard("function group", why.functions), shareCard("Time by phase", why, why.phases)]
    : [shareCard("Time by phase", why, why.phases),
      shareCard("Time by function group", why, why.functions)];
  const title = why.arms.length > 1 ? "Where the difference comes from" : "Where the time goes";
  return fold("details.fold", el("h3", title), true,
    () => [totalsCard(why), el("div.cards", cards), treeCard(why)]);
}

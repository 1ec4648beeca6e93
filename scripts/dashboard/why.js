// A profile: where the time goes, or for two commands where the difference comes from.

const RANKED_ROWS = 10;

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
    tooltip: deltaText(item.delta_ms) + interval + (item.significant ? "" : ", perhaps noise"),
  };
}

const timeOfPart = ({ ms: [ms] }) =>
  ({ value: ms, colour: seriesColour(0), note: msText(ms), tooltip: msText(ms) });

function rankedCard(why, noun, items = [], nameOf = (item) => item.name) {
  const isDifference = why.arms.length > 1;
  const size = (item) => (isDifference ? item.delta_ms : item.ms[0]);
  const ranked = items
    .filter((item) => size(item) != null)
    .sort((a, b) => Math.abs(size(b)) - Math.abs(size(a)));
  if (!ranked.length) return null;
  const shown = ranked.slice(0, RANKED_ROWS);
  const mark = ({ ms }) => (!isDifference ? "" : ms[0] == null ? " (added)" : ms[1] == null ? " (removed)" : "");
  const title = `${isDifference ? "Difference" : "Time"} by ${noun}`;
  const notes = [
    isDifference && "B minus A; grey may be noise.",
    ranked.length > shown.length && `The largest ${shown.length} of ${ranked.length.toLocaleString("en")}.`,
  ];
  return card(title, notes.filter(Boolean).join(" "),
    intervalChart(title, shown.map((item) => nameOf(item) + mark(item)),
      [{ cells: shown.map(isDifference ? differenceCell : timeOfPart) }], msTick));
}

function totalsCard(why) {
  const sides = why.arms.map((name, side) => [
    why.arms.length > 1 && `${sideText(side)}: `,
    `${msText(why.total_ms[side])}  `,
    el("code", name),
  ]);
  const costs = (why.probe_cost ?? []).map((share) => `${(share * 100).toFixed(1)}%`);
  const notes = [
    why.difference && `B minus A: ${differenceCell(why.difference).tooltip}.`,
    why.remainder_ms != null && `Not accounted for: ${deltaText(why.remainder_ms)}.`,
    costs.length > 0 && `Profiling itself cost ${costs.join(" and ")}.`,
  ];
  return el("div.card", list([...sides, notes.filter(Boolean).join(" ")]));
}

function whySection(why, path, open = true) {
  const title = why.arms.length > 1 ? "Where the difference comes from" : "Where the time goes";
  return section(path, el("h3", title), open, () => [
    moduleCard(why, path),
    el("div.cards",
      rankedCard(why, "import", why.imports, ({ name, where }) => `${name} at ${where}`),
      rankedCard(why, "activity", why.activities),
      rankedCard(why, "line", why.lines),
      rankedCard(why, "distribution", why.distributions),
      rankedCard(why, "phase", why.phases, ({ name }) => phaseLabel(name)),
      rankedCard(why, "function group", why.functions)),
    totalsCard(why),
  ]);
}

// A history: each series by commit, with its regressions and its changes of modules.

const TRENDS_SHOWN = 6;
const EVENTS_SHOWN = 4;
const RECENT_POINTS = 100;
const REGRESSION_CAUSES = {
  gate: "over the gate's limit",
  mean: "but slow starts put the mean over the gate's limit",
  step: "wholly above the point before",
};

const changesModules = (point) => Boolean(point.added || point.removed);

// The last `count` points as objects, each with its event's keys and its reference.
function pointsOf(trend, results, count) {
  const first = Math.max(trend.points.length - count, 0);
  const events = new Map(trend.events.map((event) => [event.point, event]));
  let reference = trend.events.findLast((each) => each.reference && each.point <= first)?.reference;
  return trend.points.slice(first).map((figures, at) => {
    const [result, median, referenceMedian, ratio, low, high] = figures;
    const event = events.get(first + at);
    const switched = Boolean(event?.reference) && first + at > 0;
    reference = event?.reference ?? reference;
    return { ...event, result: results[result], median, referenceMedian, ratio, low, high,
      reference, switched };
  });
}

function modulesText(verb, { count, first }) {
  const names = first.map(({ name, importer }) => name + (importer ? ` (by ${importer})` : ""));
  const more = count > first.length ? ` and ${count - first.length} more` : "";
  return `${verb} ${names.join(", ")}${more}.`;
}

function eventItem(point) {
  const change = `${ratioText(point.ratio)} (${intervalText(point)})`;
  const parts = [
    el("code", commitText(point.result)),
    point.regression &&
      [el("span.regression", "Regression"), `: ${change}, ${REGRESSION_CAUSES[point.regression]}.`],
    point.host && `The host changed from ${point.host.before} to ${point.host.now}.`,
    point.added && modulesText("Added", point.added),
    point.removed && modulesText("Removed", point.removed),
  ];
  return el("li", parts.filter(Boolean).map((part) => [part, " "]));
}

function pointTooltip(trend, point) {
  const moduleCount = (verb, change) => change && `${counted(change.count, "module")} ${verb}`;
  return [
    point.reference && `${ratioText(point.ratio)} (${intervalText(point)})`,
    point.reference && `against ${shortened(point.reference, 40)}`,
    `median ${valueText(trend.metric, point.median)}`,
    point.regression && "regression",
    point.host && `on another host: ${point.host.now}`,
    moduleCount("added", point.added),
    moduleCount("removed", point.removed),
  ].filter(Boolean);
}

function line(points, valueOf, style) {
  const data = points.map((point, x) => ({ x, y: valueOf(point) }));
  return { data, borderWidth: 1.5, pointRadius: 0, pointHoverRadius: 0, ...style };
}

function markedLine(points, valueOf) {
  const [bad, warning, plain] = [colour("bad"), colour("warning"), seriesColour(0)];
  const byMark = (regression, modules, other) => points.map((point) =>
    point.regression ? regression : changesModules(point) ? modules : other);
  return line(points, valueOf, {
    borderColor: plain,
    pointStyle: byMark("triangle", "rectRot", "circle"),
    pointRadius: byMark(7, 5, points.length > RECENT_POINTS ? 0 : 2),
    pointHoverRadius: byMark(8, 6, 4),
    pointBackgroundColor: byMark(bad, warning, plain),
    pointBorderWidth: 0,
    clip: 8,
  });
}

function commitChart(description, height, trend, points, datasets, yAxis) {
  const commit = (x) => points[x] && shortened(commitText(points[x].result), 16);
  const ticks = { callback: commit, precision: 0, maxRotation: 0, autoSkipPadding: 16 };
  const callbacks = {
    title: ([item]) => item && originText(points[item.dataIndex].result),
    label: (item) => pointTooltip(trend, points[item.dataIndex]),
  };
  return chart(description, height, {
    type: "line",
    data: { datasets },
    options: {
      interaction: { mode: "index", intersect: false },
      layout: { padding: { top: 8, right: 8 } },
      scales: {
        x: { type: "linear", min: 0, max: points.length - 1, grid: { display: false }, ticks },
        y: yAxis,
      },
      plugins: {
        legend: { display: false },
        tooltip: { callbacks, displayColors: false, filter: (item) => item.datasetIndex === 0 },
      },
    },
  });
}

function ratioChart(trend, points) {
  const band = { borderWidth: 0, backgroundColor: faded(seriesColour(0)) };
  const datasets = [
    markedLine(points, (point) => percentOf(point.ratio)),
    line(points, (point) => percentOf(point.low), band),
    line(points, (point) => percentOf(point.high), { ...band, fill: "-1" }),
  ];
  // A flat series must look flat, and not like its noise magnified.
  const latest = percentOf(points.at(-1).ratio) ?? 0;
  const margin = (100 + latest) * 0.02;
  return commitChart("Ratio to the reference, by commit", 200, trend, points, datasets,
    { ...valueAxis(percentTick), suggestedMin: latest - margin, suggestedMax: latest + margin });
}

function rawChart(trend, points) {
  const datasets = [
    markedLine(points, (point) => point.median),
    line(points, (point) => point.referenceMedian, { borderColor: colour("series-7") }),
  ];
  return commitChart("Median, by commit", trend.by ? 150 : 200, trend, points, datasets,
    { ...valueAxis(valueTick(trend.metric)), beginAtZero: true });
}

function trendNote(trend, points) {
  const latest = points.at(-1);
  if (!trend.by) return `Latest: ${valueText(trend.metric, latest.median)}.`;
  const reference = points.slice(1).some((point) => point.switched)
    ? `a reference that changes, last ${latest.reference}` : latest.reference;
  return `Latest: ${ratioText(latest.ratio)} (${intervalText(latest)}) against ${reference}.`;
}

function trendCard(trend, results, count) {
  const points = pointsOf(trend, results, count);
  const isEvent = (point) => point.regression || point.host || changesModules(point);
  const events = points.filter(isEvent).reverse();
  const rawTitle = el("span.muted", `Raw ${metricText(trend.metric)}, with the reference in grey`);
  const metric = trend.metric === WALL ? "" : ` · ${metricText(trend.metric)}`;
  return card(trend.label + metric, trendNote(trend, points),
    trend.by ? ratioChart(trend, points) : rawChart(trend, points),
    paged(el("ul.events"), events, EVENTS_SHOWN, eventItem),
    trend.by && fold("details.fold", rawTitle, false, () => rawChart(trend, points)));
}

// Those that regressed most recently come first.
function byUrgency(trends) {
  const ranked = trends.map((trend) => {
    const last = trend.events.findLast((event) => event.regression);
    return { trend, rank: last ? trend.points.length - last.point : Number.MAX_SAFE_INTEGER };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ trend }) => trend);
}

function trendControls(trends) {
  const filter = Object.assign(el("input"), { type: "search", placeholder: "Filter series" });
  const range = el("select");
  range.add(new Option(`Last ${RECENT_POINTS} points`, RECENT_POINTS));
  range.add(new Option("All points", Infinity));
  filter.ariaLabel = filter.placeholder;
  range.ariaLabel = "Points shown";
  filter.hidden = trends.length <= TRENDS_SHOWN;
  range.hidden = trends.every((trend) => trend.points.length <= RECENT_POINTS);
  return { filter, range };
}

function trendList(trends, results) {
  const ordered = byUrgency(trends);
  const { filter, range } = trendControls(trends);
  const cards = el("div");
  const draw = () => {
    const wanted = filter.value.toLowerCase();
    const matching = ordered.filter((trend) => trend.label.toLowerCase().includes(wanted));
    destroyCharts(cards);
    cards.replaceChildren(matching.length
      ? paged(el("div.cards"), matching, TRENDS_SHOWN,
        (trend) => trendCard(trend, results, Number(range.value)))
      : el("p.card.muted", "No series has that in its name."));
  };
  for (const control of [filter, range]) control.addEventListener("input", draw);
  draw();
  return [el("div.controls", filter, range), cards];
}

function trendSection({ trends, results }) {
  const ratios = trends.filter((trend) => trend.by);
  const raw = trends.filter((trend) => !trend.by);
  const key = el("p.muted",
    "Each point is a ratio to a reference measured in the same job; the band is its interval. ",
    el("span.regression", "▲"), " regression, ",
    styled(el("span", "◆"), { color: colour("warning") }), " modules added or removed.");
  const rawHeading = [el("h3", "Series with no reference"),
    el("span.muted", "Raw time drifts between jobs, so no regression is marked.")];
  return trends.length > 0 && el("section", el("h2", "Trends"),
    ratios.length > 0 && [key, trendList(ratios, results)],
    raw.length > 0 &&
      fold("details.fold", rawHeading, !ratios.length, () => trendList(raw, results)));
}

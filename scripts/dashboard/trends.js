// A history: each series by commit, with its regressions and its changes of modules.

const TRENDS_SHOWN = 6;
const EVENTS_SHOWN = 4;
const RECENT_POINTS = 100;
const VALUES_SHOWN = 10;
const MARK_REACH = 10;

const trendKey = (trend) => [trend.label, trend.metric, trend.by ?? "alone"].join(" ");
const trendAddress = (trend) => addressOf(trend.by ? "trends" : "raw", trendKey(trend));

function pointTooltip(trend, point) {
  const moduleCount = (verb, change) => change && `${counted(change.count, "module")} ${verb}`;
  return [
    figureText(trend, point),
    trend.by && `against ${shortened(point.reference ?? "", 40)}`,
    trend.by && !point.failed && `median ${valueText(trend.metric, point.median)}`,
    point.change ? changeText(trend, point) : point.regression && "regression",
    point.host && `on another host: ${point.host.now}`,
    moduleCount("added", point.added),
    moduleCount("removed", point.removed),
  ].filter(Boolean);
}

function line(points, valueOf, style) {
  const data = points.map((point, x) => ({ x, y: valueOf(point) ?? null }));
  return { data, borderWidth: 1.5, pointRadius: 0, pointHoverRadius: 0, ...style };
}

// A failure has no value, and is drawn at the height of the point before it.
function markedLine(points, valueOf) {
  const [bad, warning, plain] = [colour("bad"), colour("warning"), seriesColour(0)];
  const byMark = (failed, regression, modules, other) => points.map((point) =>
    point.failed ? failed : point.regression ? regression : changesModules(point) ? modules : other);
  let height = valueOf(points.find((point) => !point.failed) ?? {});
  return line(points, (point) => (height = point.failed ? height : valueOf(point)), {
    borderColor: plain,
    segment: { borderColor: ({ p1DataIndex }) => (points[p1DataIndex].failed ? "transparent" : plain) },
    pointStyle: byMark("crossRot", "triangle", "rectRot", "circle"),
    pointRadius: byMark(6, 7, 5, points.length > RECENT_POINTS ? 0 : 2),
    pointHoverRadius: byMark(7, 8, 6, 4),
    pointBackgroundColor: byMark(bad, bad, warning, plain),
    pointBorderColor: bad,
    pointBorderWidth: byMark(2, 0, 0, 0),
    clip: 8,
  });
}

// A mark is small, so a click near one is meant for it.
function clickedPoint(points, { x }, { scales }) {
  const distance = (at) => Math.abs(scales.x.getPixelForValue(at) - x);
  const nearest = (places) => places.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  const places = points.map((point, at) => at);
  const marks = places.filter((at) => isEvent(points[at]) && distance(at) <= MARK_REACH);
  return points[nearest(marks.length ? marks : places)];
}

function pointTable(trend, points) {
  const median = (value) => (value == null ? "–" : valueText(trend.metric, value));
  const columns = trend.by ? ["ratio", "median", "reference"] : ["median"];
  return table(["commit", ...columns], points.toReversed(), (point) => [
    commitLink(point.result),
    figureText(trend, point),
    ...(trend.by ? [median(point.median), median(point.referenceMedian)] : []),
  ], VALUES_SHOWN);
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
      onClick(event, items, chart) {
        location.hash = commitLink(clickedPoint(points, event, chart).result).hash;
        reveal(location.hash.slice(1));
      },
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
  }, () => pointTable(trend, points));
}

function ratioChart(trend, points) {
  const band = { borderWidth: 0, backgroundColor: faded(seriesColour(0)) };
  const datasets = [
    markedLine(points, (point) => percentOf(point.ratio)),
    line(points, (point) => percentOf(point.low), band),
    line(points, (point) => percentOf(point.high), { ...band, fill: "-1" }),
  ];
  // A flat series must look flat, and not like its noise magnified.
  const latest = percentOf(points.findLast((point) => !point.failed)?.ratio) ?? 0;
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
  if (latest.failed) return `The latest run failed: ${latest.failed}.`;
  if (!trend.by) return `Latest: ${figureText(trend, latest)}.`;
  const reference = points.slice(1).some((point) => point.switched)
    ? `a reference that changes, last ${latest.reference}` : latest.reference;
  return `Latest: ${figureText(trend, latest)} against ${reference}.`;
}

// Events are listed however long ago they were.
function trendCard(trend, count) {
  const all = pointsOf(trend, 0);
  const points = all.slice(-count);
  const rawTitle = el("span.muted", `Raw ${metricText(trend.metric)}, with the reference in grey`);
  const item = (point) => el("li", commitLink(point.result), " ", eventParts(trend, point));
  return card([trendTitle(trend), permalink(trendAddress(trend))], trendNote(trend, points),
    trend.by ? ratioChart(trend, points) : rawChart(trend, points),
    paged(el("ul.events"), all.filter(isEvent).reverse(), EVENTS_SHOWN, item),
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
  const filter = searchBox("Filter series");
  const range = el("select");
  range.add(new Option(`Last ${RECENT_POINTS} points`, RECENT_POINTS));
  range.add(new Option("All points", Infinity));
  range.ariaLabel = "Points shown";
  filter.hidden = trends.length <= TRENDS_SHOWN;
  range.hidden = trends.every((trend) => trend.points.length <= RECENT_POINTS);
  return { filter, range };
}

function trendList(trends, address) {
  let ordered = byUrgency(trends);
  const { filter, range } = trendControls(trends);
  const cards = el("div");
  const draw = () => {
    const wanted = filter.value.toLowerCase();
    const matching = ordered.filter((trend) => trend.label.toLowerCase().includes(wanted));
    destroyCharts(cards);
    cards.replaceChildren(matching.length
      ? paged(el("div.cards"), matching, TRENDS_SHOWN, (trend) => trendCard(trend, Number(range.value)))
      : el("p.card.muted", "No series has that in its name."));
  };
  for (const control of [filter, range]) control.addEventListener("input", draw);
  // The trend that is asked for comes first, with its last regression in view.
  revealers.set(address, (key) => {
    const trend = ordered.find((each) => trendKey(each) === key);
    if (!trend) return null;
    ordered = [trend, ...ordered.filter((each) => each !== trend)];
    filter.value = "";
    if (regressionsOf([trend])[0]?.age > RECENT_POINTS) range.value = Infinity;
    draw();
    return cards;
  });
  draw();
  return [el("div.controls", filter, range), cards];
}

function trendSections(trends) {
  const ratios = trends.filter((trend) => trend.by);
  const raw = trends.filter((trend) => !trend.by);
  const key = el("p.muted",
    "Each point is a ratio to a reference measured in the same job; the band is its interval. ",
    el("span.regression", "▲"), " regression, ", el("span.regression", "×"), " failed, ",
    styled(el("span", "◆"), { color: colour("warning") }), " modules added or removed.");
  const rawHeading = [el("h3", "Series with no reference"),
    el("span.muted", "Raw time drifts between jobs, so no regression is marked.")];
  return [
    ratios.length > 0 && section(["trends"], el("h2", "Trends"), true, () => [key, trendList(ratios, "trends")]),
    raw.length > 0 && section(["raw"], rawHeading, !ratios.length, () => trendList(raw, "raw")),
  ];
}

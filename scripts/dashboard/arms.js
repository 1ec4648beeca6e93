// The cards of arms that were measured side by side: one scenario's, or a result's commands.

const armText = (arm) => (arm.python ? `${arm.label} · ${arm.python}` : arm.label);
const pythonsOf = (arms) => distinct(arms.map((arm) => arm.python));
const RIDGE_HEIGHT = 44;
const VERDICT_COLOURS = { slower: "bad", regression: "bad", faster: "good", pass: "good" };

function timeCell(arm, fill) {
  const { median, low, high } = arm.metrics[WALL];
  const inMs = (ns) => (ns == null ? null : ns / NS_PER_MS);
  const note = valueText(WALL, median);
  const interval = intervalText({ low, high }, (ns) => valueText(WALL, ns));
  const tooltip = `${note} (${interval}), ${counted(arm.rounds, "round")}`;
  return { value: inMs(median), low: inMs(low), high: inMs(high), colour: fill, note, tooltip };
}

function timeCard(arms) {
  const rowOf = (arm) => (arm.python ? arm.label : arm);
  const rows = [...groupBy(arms, rowOf).values()];
  const series = pythonsOf(arms).map((python, index) => ({
    label: python,
    cells: rows.map((row) => {
      const arm = row.find((each) => each.python === python);
      return arm ? timeCell(arm, seriesColour(index)) : null;
    }),
  }));
  const names = rows.map(([arm]) => arm.label);
  return card("Time", "Median from start to exit, with its interval.",
    intervalChart("Median time of each arm", names, series, msTick));
}

function changeCard(arms, comparisons) {
  if (!comparisons.length) return null;
  const several = distinct(comparisons.map((each) => each.metric)).length > 1;
  const names = comparisons.map(
    (each) => each.subject.label + (several ? ` · ${metricText(each.metric)}` : ""));
  const cells = comparisons.map((each) => ({
    value: percentOf(each.ratio),
    low: percentOf(each.low),
    high: percentOf(each.high),
    colour: `${colour(VERDICT_COLOURS[each.verdict] ?? "series-7")}99`,
    note: ratioText(each.ratio),
    tooltip: `${ratioText(each.ratio)} (${intervalText(each)}): ${each.verdict}`,
  }));
  return card("Change", `Against ${shortened(arms[0].label, 80)}, with its interval.`,
    intervalChart("Change against the first command", names, [{ cells }], percentTick));
}

function columnOf(comparison) {
  const { by, reference, metric, limit } = comparison;
  if (limit) return `${metricText(metric)}, limit ${ratioText(limit)}`;
  if (by === "command") return "change";
  return `against ${by === "python" ? reference.python : reference.label}`;
}

function comparisonCell(comparison) {
  if (!comparison) return el("span.muted", "–");
  const { verdict, ratio } = comparison;
  const word = comparison.by === "command" || !VERDICT_COLOURS[verdict] ? ` ${verdict}` : "";
  return [el(`span.${verdict}`, ratioText(ratio) + word), el("small", intervalText(comparison))];
}

function tableCard(arms, comparisons) {
  const columns = groupBy(comparisons, columnOf);
  const rows = arms.map((arm) => [
    [arm.label, arm.python && el("small", arm.python)],
    [
      valueText(WALL, arm.metrics[WALL].median),
      arm.metrics[PEAK_RSS] && el("small", valueText(PEAK_RSS, arm.metrics[PEAK_RSS].median)),
    ],
    ...[...columns.values()].map((column) =>
      comparisonCell(column.find((each) => each.subject === arm))),
  ]);
  const rounds = distinct(arms.map((arm) => arm.rounds)).sort((a, b) => a - b);
  const count = (rounds.length > 1 ? `${rounds[0]} to ` : "") + counted(rounds.at(-1), "round");
  const memory = arms.some((arm) => arm.metrics[PEAK_RSS]) ? "; peak memory is below the time" : "";
  return card("Figures", `From ${count}${memory}.`,
    table([arms[0].python ? "strategy" : "command", "median", ...columns.keys()], rows));
}

// The outline of an arm's histogram, standing on the line y = floor.
function ridge(arm, floor, stroke, place) {
  const { start, end, counts } = arm.distribution;
  const edge = (bin) => place(start + ((end - start) * bin) / counts.length, arm);
  const top = (count) => floor + ((isPhone() ? 0.6 : 0.8) * count) / Math.max(...counts);
  const steps = counts.flatMap((count, bin) =>
    [bin, bin + 1].map((side) => ({ x: edge(side), y: top(count) })));
  return {
    data: [{ x: edge(0), y: floor }, ...steps, { x: edge(counts.length), y: floor }],
    fill: { value: floor },
    showLine: true,
    borderColor: stroke,
    backgroundColor: faded(stroke),
    borderWidth: 1,
    pointRadius: 0,
    pointHoverRadius: 0,
  };
}

function spreadText({ distribution: { start, most, quartiles } }) {
  const range = (low, high) => intervalText({ low, high }, (ns) => valueText(WALL, ns));
  return [`middle half: ${range(...quartiles)}`, `all: ${range(start, most)}`];
}

// On one axis of time, arms that lie far apart would each be a sliver.
function distributionAxis(arms) {
  const shapes = arms.map((arm) => arm.distribution);
  const span = Math.max(...shapes.map(({ end }) => end)) -
    Math.min(...shapes.map(({ start }) => start));
  const apart = shapes.every(({ start, end }) => span > 5 * (end - start));
  const aroundMedian = (ns, arm) => percentOf(ns / arm.metrics[WALL].median);
  return apart
    ? { place: aroundMedian, tick: percentTick, note: "Each arm's samples, around its own median." }
    : { place: (ns) => ns / NS_PER_MS, tick: msTick, note: "A histogram of each arm's samples." };
}

function distributionCard(arms) {
  const { place, tick, note } = distributionAxis(arms);
  const pythons = pythonsOf(arms);
  const floorOf = (row) => arms.length - 1 - row;
  const datasets = arms.map((arm, row) =>
    ridge(arm, floorOf(row), seriesColour(pythons.indexOf(arm.python)), place));
  const name = function (floor) {
    return floor < arms.length ? fitted(this, armText(arms[floorOf(floor)])) : "";
  };
  const ticks = { stepSize: 1, autoSkip: false, labelOffset: -10, color: colour("text"),
    ...namesAbove(RIDGE_HEIGHT - 7) };
  const callbacks = {
    title: ([item]) => item && armText(arms[item.datasetIndex]),
    label: (item) => spreadText(arms[item.datasetIndex]),
  };
  const beyond = arms.reduce((sum, arm) => sum + arm.distribution.beyond, 0);
  const left = beyond ? ` Not drawn: ${counted(beyond, "far outlier")}.` : "";
  return card("Distributions", note + left,
    chart("Histograms of time", arms.length * RIDGE_HEIGHT + AXIS_HEIGHT + 8, {
      type: "scatter",
      data: { datasets },
      options: {
        interaction: { mode: "nearest", intersect: false },
        scales: {
          x: valueAxis(tick),
          y: { min: 0, max: arms.length, ticks: { ...ticks, callback: name } },
        },
        plugins: {
          legend: { display: false },
          tooltip: { callbacks, displayColors: false, filter: (item, index) => index === 0 },
        },
      },
    }, () => table(["", "spread"], arms, (arm) => [armText(arm), spreadText(arm).join("; ")])));
}

// `comparisons` have their arms as `subject` and `reference`.
function armCards(measured, comparisons) {
  const matrix = Boolean(measured[0].python);
  // Each strategy's versions lie next to each other.
  const arms = matrix ? [...groupBy(measured, (arm) => arm.label).values()].flat() : measured;
  return el("div.cards", !matrix && changeCard(arms, comparisons), timeCard(arms),
    tableCard(arms, comparisons), phaseCards(arms, comparisons), distributionCard(arms));
}

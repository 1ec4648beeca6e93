// Chart.js in the page's colours, and the kinds of chart that several sections use.

const SERIES_COLOURS = 8;
const PHONE_WIDTH = 560;
const AXIS_HEIGHT = 36;
const LEGEND_HEIGHT = 34;
const BAR_HEIGHT = 17;
const LETTER_WIDTH = 6.5;

const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const seriesColour = (index) => colour(`series-${index % SERIES_COLOURS}`);
const faded = (hex) => `${hex}40`;

// Whiskers for a dataset's `intervals`, and its `notes` as text at the right of its marks.
const intervalPlugin = {
  id: "intervals",
  afterDatasetsDraw(chart) {
    const { ctx, data, scales, chartArea } = chart;
    ctx.save();
    ctx.strokeStyle = ctx.fillStyle = colour("text");
    ctx.font = `11px ${Chart.defaults.font.family}`;
    ctx.textBaseline = "middle";
    data.datasets.forEach((dataset, index) => {
      if (!dataset.intervals || !chart.isDatasetVisible(index)) return;
      chart.getDatasetMeta(index).data.forEach((mark, row) => {
        if (dataset.data[row] == null) return;
        const ends = dataset.intervals[row].filter((end) => end != null);
        const pixels = ends.map((end) => scales.x.getPixelForValue(end));
        if (pixels.length === 2) drawWhisker(ctx, pixels, mark.y);
        const right = dataset.notesAligned ? chartArea.right : Math.max(mark.x, ...pixels);
        ctx.fillText(dataset.notes[row], right + 6, mark.y);
      });
    });
    ctx.restore();
  },
};

function drawWhisker(ctx, [left, right], y) {
  ctx.beginPath();
  ctx.moveTo(left, y);
  ctx.lineTo(right, y);
  for (const x of [left, right]) {
    ctx.moveTo(x, y - 3);
    ctx.lineTo(x, y + 3);
  }
  ctx.stroke();
}

function applyTheme() {
  const { defaults } = Chart;
  defaults.color = colour("muted");
  defaults.borderColor = colour("line");
  defaults.font.family = getComputedStyle(document.body).fontFamily;
  defaults.font.size = 11.5;
  defaults.animation = false;
  defaults.maintainAspectRatio = false;
  defaults.plugins.legend.align = "start";
  Object.assign(defaults.plugins.legend.labels, { boxWidth: 10, boxHeight: 10 });
}

// `values` builds a table of all that is drawn, for a reader without a mouse.
function chart(description, height, config, values) {
  const canvas = el("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", description);
  // By then the caller has put the canvas in the page, so it has a width.
  queueMicrotask(() => {
    if (canvas.isConnected) new Chart(canvas, { ...config, plugins: [intervalPlugin] });
  });
  return [
    styled(el("div.chart", canvas), { height: `${height}px` }),
    fold("details.values", el("span.muted", "Values"), false, values),
  ];
}

function destroyCharts(container) {
  for (const canvas of container.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
}

const isPhone = () => innerWidth < PHONE_WIDTH;

// A row's name within about two fifths of the chart's width, on up to two lines. On a phone it has
// the whole width, on a line above the row.
function fitted(scale, name) {
  if (isPhone()) return shortened(name, Math.floor(scale.chart.width / LETTER_WIDTH));
  const room = scale.chart.width - (scale.chart.options.layout.padding.right ?? 0);
  const width = Math.floor(room / 17);
  if (name.length <= width) return name;
  const cut = Math.max(...[" ", "/", "."].map((mark) => name.lastIndexOf(mark, width - 1) + 1)) || width;
  return [name.slice(0, cut), shortened(name.slice(cut), width)];
}

// What to add to an axis's ticks, for names that stand `lift` pixels above their rows on a phone.
const namesAbove = (lift) => (isPhone() ? { mirror: true, z: 1, padding: 0, labelOffset: -lift } : {});

function rowAxis(names, barsHeight) {
  const callback = function (row) {
    return fitted(this, names[row]);
  };
  const ticks = { autoSkip: false, color: colour("text"), callback, ...namesAbove(barsHeight / 2 + 8) };
  return { grid: { display: false, drawTicks: !isPhone() }, ticks };
}

const rowHeight = (barsHeight) => barsHeight + (isPhone() ? 24 : 13);

function valueAxis(callback) {
  const color = ({ tick }) => colour(tick?.value === 0 ? "muted" : "line");
  return {
    type: "linear",
    border: { display: false },
    grid: { drawTicks: false, color },
    ticks: { callback, maxTicksLimit: isPhone() ? 4 : 6, maxRotation: 0, padding: 6 },
  };
}

// Horizontal bars with intervals. A series is {label, cells}, with one cell or null for each row:
// {value, low, high, colour, note, tooltip}.
function intervalChart(description, rows, series, tick) {
  const cells = series.flatMap((each) => each.cells).filter(Boolean);
  const ends = cells.flatMap((cell) => [cell.value ?? 0, cell.low ?? 0, cell.high ?? 0]);
  const datasets = series.map(({ label, cells }) => ({
    label,
    data: cells.map((cell) => cell?.value ?? null),
    intervals: cells.map((cell) => [cell?.low, cell?.high]),
    notes: cells.map((cell) => cell?.note),
    notesAligned: ends.some((end) => end < 0),
    backgroundColor: cells.map((cell) => (cell ?? cells.find(Boolean))?.colour),
    barThickness: BAR_HEIGHT,
  }));
  const legend = series.length > 1;
  const barsHeight = series.length * BAR_HEIGHT;
  const height = rows.length * rowHeight(barsHeight) + AXIS_HEIGHT + legend * LEGEND_HEIGHT;
  const label = (item) => series[item.datasetIndex].cells[item.dataIndex].tooltip;
  return chart(description, height, {
    type: "bar",
    data: { labels: rows, datasets },
    options: {
      indexAxis: "y",
      layout: { padding: { right: 68, top: isPhone() ? 6 : 0 } },
      scales: {
        x: { ...valueAxis(tick), suggestedMin: Math.min(...ends), suggestedMax: Math.max(...ends) },
        y: rowAxis(rows, barsHeight),
      },
      plugins: { legend: { display: legend }, tooltip: { callbacks: { label } } },
    },
  }, () => table(["", ...series.map((each) => each.label ?? "value")],
    rows.map((name, row) => [name, ...series.map(({ cells }) => cells[row]?.tooltip ?? "–")])));
}

// A part is {label, colour, ms}, with one time for each row.
function stackedChart(description, rows, parts, format, values) {
  const datasets = parts.map(({ label, colour, ms }) => ({
    label,
    data: ms,
    backgroundColor: colour,
    barThickness: BAR_HEIGHT,
  }));
  const label = (item) => `${item.dataset.label}: ${format(item.parsed.x)}`;
  return chart(description, rows.length * rowHeight(BAR_HEIGHT) + AXIS_HEIGHT, {
    type: "bar",
    data: { labels: rows, datasets },
    options: {
      indexAxis: "y",
      layout: { padding: { top: isPhone() ? 6 : 0 } },
      scales: {
        x: { ...valueAxis(msTick), stacked: true },
        y: { ...rowAxis(rows, BAR_HEIGHT), stacked: true },
      },
      plugins: { legend: { display: false }, tooltip: { callbacks: { label } } },
    },
  }, values);
}

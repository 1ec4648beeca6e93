// Figures and names as people read them, in the same forms as the terminal's tables.

const WALL = "wall_ns";
const PEAK_RSS = "peak_rss_bytes";
const NS_PER_MS = 1e6;

const signed = (value, digits) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(digits);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const decimalsFor = (ms) => (Math.abs(ms) < 1 ? 3 : Math.abs(ms) < 100 ? 2 : 1);
const msText = (ms) => `${ms.toFixed(decimalsFor(ms))} ms`;
const deltaText = (ms) => `${signed(ms, decimalsFor(ms))} ms`;
const metricText = (metric) =>
  metric === WALL ? "time" : metric === PEAK_RSS ? "peak memory" : metric;

// Drops the binary noise of a computed tick, such as 0.30000000000000004.
const tidy = (value) => Number(value.toPrecision(6));
const msTick = (ms) => `${tidy(ms)} ms`.replace("-", "−");
const percentTick = (percent) => percent >= 100
  ? `${tidy(1 + percent / 100)}×` : `${percent > 0 ? "+" : ""}${tidy(percent)}%`.replace("-", "−");
const percentOf = (ratio) => (ratio == null ? null : (ratio - 1) * 100);

function valueText(metric, value) {
  if (metric.endsWith("_ns")) return msText(value / NS_PER_MS);
  if (metric.endsWith("_bytes")) return `${(value / 1e6).toFixed(1)} MB`;
  return value < 1e6 ? value.toFixed(0) : `${(value / 1e6).toFixed(2)} M`;
}

const valueTick = (metric) => (value) =>
  metric.endsWith("_ns") ? msTick(value / NS_PER_MS) : valueText(metric, value);

function ratioText(ratio) {
  if (ratio == null) return "from zero";
  return ratio >= 2 ? `${ratio.toFixed(2)}×` : `${signed(percentOf(ratio), 1)}%`;
}

function intervalText({ low, high }, format = ratioText) {
  return low == null || high == null ? "too few rounds" : `${format(low)} to ${format(high)}`;
}

// One line, cut in the middle: commands tend to differ at their ends.
function shortened(text, width) {
  const letters = [...text.replace(/\s+/g, " ")];
  if (letters.length <= width) return letters.join("");
  const head = Math.floor(width / 3);
  return `${letters.slice(0, head).join("")}…${letters.slice(head + 1 - width).join("")}`;
}

const hashText = (name, length = 7) => (/^[0-9a-f]{12,}$/.test(name) ? name.slice(0, length) : name);
const commitText = (result) =>
  hashText(result.commit ?? result.created?.replace(" UTC", "") ?? result.file);

function originText(result) {
  const parts = [result.commit && commitText(result), result.branch, result.created ?? result.file];
  return parts.filter(Boolean).join(" · ");
}

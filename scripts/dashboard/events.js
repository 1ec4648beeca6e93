// What happened at a point of a trend, in words; the regressions at the top of a history; and the
// page of one commit.

const REGRESSIONS_SHOWN = 3;
const GATE_CAUSES = {
  gate: "over the gate's limit",
  mean: "but slow starts put the mean over the gate's limit",
};

const changesModules = (point) => Boolean(point.added || point.removed);
const isEvent = (point) =>
  Boolean(point.regression || point.change || point.failed || point.host) || changesModules(point);
const trendTitle = (trend) => trend.label + (trend.metric === WALL ? "" : ` · ${metricText(trend.metric)}`);
const commitKey = (result) => result.commit ?? result.file;
const commitLink = (result) => link(addressOf("commit", commitKey(result)), el("code", commitText(result)));

// From `first` on, each as an object with its event's keys and its reference.
function pointsOf(trend, first, count = Infinity) {
  const events = new Map(trend.events.map((event) => [event.point, event]));
  let reference = trend.events.findLast((each) => each.reference && each.point <= first)?.reference;
  return trend.points.slice(first, first + count).map((figures, at) => {
    const [result, median, referenceMedian, ratio, low, high] = figures;
    const event = events.get(first + at);
    const switched = Boolean(event?.reference) && first + at > 0;
    reference = event?.reference ?? reference;
    return { ...event, index: first + at, result: pageData.results[result], median, referenceMedian,
      ratio, low, high, reference, switched };
  });
}

const resultAt = (trend, index) => pageData.results[trend.points[index][0]];

function figureText(trend, point) {
  if (point.failed) return "failed";
  return trend.by ? `${ratioText(point.ratio)} (${intervalText(point)})` : valueText(trend.metric, point.median);
}

function changeText(trend, { change, index }) {
  const since = commitText(resultAt(trend, change.since));
  const size = ratioText(change.ratio);
  if (change.gradual)
    return `slow ${change.ratio > 1 ? "creep" : "gain"} of ${size} over the ${counted(index - change.since, "result")} since ${since}.`;
  return `a step of ${size} since ${since}${index + 1 === trend.points.length ? ", in one result so far" : ""}.`;
}

function modulesText(verb, { count, statements, left_out: leftOut }) {
  const names = statements.map(({ name, importer, modules }) =>
    (importer ? `${importer} ${verb} ${name}` : `it ${verb} ${name}`) +
    (modules > 1 ? ` (${counted(modules, "module")})` : ""));
  return `${names.join("; ")}${leftOut ? `; and ${leftOut} more, for ${counted(count, "module")} in all` : ""}.`;
}

function eventParts(trend, point) {
  const isGate = point.regression in GATE_CAUSES;
  const parts = [
    point.failed && [el("span.regression", "Failed"), `: ${point.failed}.`],
    isGate && [el("span.regression", "Regression"), `: ${figureText(trend, point)}, ${GATE_CAUSES[point.regression]}.`],
    point.change && !isGate && [
      point.regression ? el("span.regression", "Regression") : el("span.pass", "Improvement"),
      `: ${changeText(trend, point)}`,
    ],
    point.regression && point.result.causes,
    point.added && modulesText("now imports", point.added),
    point.removed && modulesText("no longer imports", point.removed),
    point.host && `The host changed from ${point.host.before} to ${point.host.now}.`,
  ];
  return parts.flatMap((part) => (part === point.result.causes && part ? part : [part]))
    .filter(Boolean).map((part) => [part, " "]);
}

// Results need not be of every commit, so there may be many between two. A label can be any text,
// and goes into a command only if it could name nothing but a revision.
function bisectCommand(trend, point) {
  const good = point.change?.ratio > 1 ? resultAt(trend, point.change.since).commit : point.result.base_commit;
  const ends = [good, point.result.commit];
  if (!point.regression || trend.by !== "command" || trend.metric !== WALL) return null;
  if (good === point.result.commit || !ends.every((end) => /^\w[\w./-]*$/.test(end ?? ""))) return null;
  const command = (trend.command ?? "COMMAND").replaceAll("'", "'\\''");
  return el("pre", `startbench bisect ${ends.map((end) => hashText(end, 12)).join("..")} '${command}'`);
}

function regressionsOf(trends) {
  return trends.flatMap((trend) => trend.events
    .filter((event) => event.regression)
    .map((event) => ({ trend, event, age: trend.points.length - event.point })))
    .sort((a, b) => a.age - b.age);
}

function regressionCard(trends) {
  const item = ({ trend, event }) => {
    const [point] = pointsOf(trend, event.point, 1);
    return el("li", commitLink(point.result), " in ", link(trendAddress(trend), trendTitle(trend)), ". ",
      eventParts(trend, point), bisectCommand(trend, point));
  };
  const failed = trends.filter((trend) => trend.points.at(-1).length === 1)
    .map((trend) => ({ trend, event: trend.events.at(-1) }));
  const all = [...failed, ...regressionsOf(trends)];
  return all.length > 0 && el("div.card.problem", paged(el("ul.events"), all, REGRESSIONS_SHOWN, item));
}

function commitCard(key) {
  const items = pageData.trends.flatMap((trend) => trend.points.flatMap(([result], index) =>
    commitKey(pageData.results[result]) === key ? [{ trend, index }] : []));
  const result = pageData.results.find((each) => commitKey(each) === key);
  if (!result) return el("div.card.problem", "This history has no such commit.");
  const item = ({ trend, index }) => {
    const [point] = pointsOf(trend, index, 1);
    const against = trend.by && !point.failed ? ` against ${point.reference}` : "";
    return el("li", link(trendAddress(trend), trendTitle(trend)), `: ${figureText(trend, point)}${against}. `,
      eventParts(trend, point), bisectCommand(trend, point));
  };
  return card(`Commit ${originText(result)}`, null, paged(el("ul.events"), items, ITEMS_SHOWN, item));
}

function commitPlace() {
  const place = el("div");
  revealers.set("commit", (key) => {
    place.replaceChildren(commitCard(key));
    return place;
  });
  return place;
}

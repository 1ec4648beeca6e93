// One result in full: its conclusions, its arms by scenario, and where it came from.

const OPEN_SCENARIOS = 4;

const factText = (value) =>
  value == null ? "–" : value === true ? "yes" : value === false ? "no" : String(value);

function hostText({ cpu, cpus, machine, kernel, virtual }) {
  const parts = [cpu, cpus && counted(cpus, "CPU"), machine, kernel && `Linux ${kernel}`];
  return [...parts, virtual && "virtual machine"].filter(Boolean).join(", ");
}

function originCard({ host, labels, verb, startbench, seed }, result) {
  const facts = [["host", hostText(host)], ["date", result.created], ...Object.entries(labels),
    ["made by", verb], ["startbench", startbench], ["seed", seed], ["file", result.file]];
  const known = facts.filter(([name, value]) => value != null && value !== "");
  return card("Origin", null,
    el("dl", known.map(([name, value]) => [el("dt", name), el("dd", factText(value))])));
}

function buildCard({ builds }) {
  const columns = { python: "name", compiler: "compiler", PGO: "pgo", LTO: "lto", debug: "debug",
    linkage: "linkage", ABI: "abi" };
  const rows = builds.map((build) =>
    Object.values(columns).map((key) => factText(build[key]) || "–"));
  return builds.length > 0 && card("Builds", null, table(Object.keys(columns), rows));
}

function scenarioSections(detail, path) {
  const comparisons = detail.comparisons.filter((each) => !each.superseded).map((each) =>
    ({ ...each, subject: detail.arms[each.arm_index], reference: detail.arms[each.base_index] }));
  const descriptions = new Map(Object.entries(detail.facts.scenarios));
  const measured = detail.arms.filter((arm) => arm.status === "ok");
  return [...groupBy(measured, (arm) => arm.scenario)].map(([scenario, arms], index) => {
    const cards = () =>
      armCards(arms, comparisons.filter((each) => each.subject.scenario === scenario));
    // Where there is more to say than the times, they are only evidence.
    const isMain = !detail.why && !detail.advice;
    if (scenario === undefined) return section([...path, "times"], el("h3", "Times"), isMain, cards);
    const heading = [el("h3", scenario), el("span.muted", descriptions.get(scenario))];
    return section([...path, "scenario", scenario], heading, index < OPEN_SCENARIOS, cards);
  });
}

function tagsOf({ facts }) {
  return [!facts.complete && "incomplete", facts.cold && "cold starts"]
    .filter(Boolean).map((text) => el("span.tag", text));
}

const headlineOf = (detail) => detail.answer[0] ?? detail.missing[0] ?? "Nothing was measured.";

function answerCard(detail) {
  const others = detail.answer.slice(1);
  return el("div.card", el("p.headline", tagsOf(detail), headlineOf(detail)), others.length > 0 && list(others));
}

function resultBody(detail, result, path) {
  const isBisection = Boolean(detail.bisection);
  return [
    answerCard(detail),
    problemCard("Not measured", detail.missing),
    detail.advice && adviceSection(detail, [...path, "advice"]),
    isBisection && bisectSections(detail, path),
    detail.why && whySection(detail.why, [...path, "why"], !isBisection),
    scenarioSections(detail, path),
    section([...path, "conditions"], el("h3", "Conditions"), true, () => [
      problemCard("Notes", detail.warnings),
      !isBisection && detail.details.length > 0 && el("div.card", list(detail.details)),
      el("div.cards", originCard(detail.facts, result), buildCard(detail.facts)),
    ]),
  ];
}

const subjectText = ({ arms }) => distinct(arms.map((arm) => arm.scenario ?? arms.at(-1).name)).join(", ");

// In a history. A job matrix has a latest result for each job, so those of one commit start open.
function latestSections({ details, details_left_out: leftOut, results }) {
  const newest = results[details[0].result];
  const subjects = details.map(subjectText);
  const sections = details.map((detail, index) => {
    const result = results[detail.result];
    const open = index < OPEN_SCENARIOS && result.commit === newest.commit;
    const isRepeated = subjects.indexOf(subjects[index]) < index;
    const path = ["latest", isRepeated ? `${subjects[index]} ${index}` : subjects[index]];
    const heading = [
      el("h2", `Latest: ${shortened(subjects[index], 70)}`),
      el("span.muted", originText(result)),
      el("span.folded", tagsOf(detail), headlineOf(detail)),
    ];
    return el("section", section(path, heading, open, () => resultBody(detail, result, path)));
  });
  const note = `Left out: ${counted(leftOut, "older result")} of other series.`;
  return [sections, leftOut > 0 && el("section.muted", note)];
}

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

function scenarioSections(detail) {
  const comparisons = detail.comparisons.map((each) =>
    ({ ...each, subject: detail.arms[each.arm_index], reference: detail.arms[each.base_index] }));
  const descriptions = new Map(Object.entries(detail.facts.scenarios));
  const measured = detail.arms.filter((arm) => arm.status === "ok");
  return [...groupBy(measured, (arm) => arm.scenario)].map(([scenario, arms], index) => {
    const cards = () =>
      armCards(arms, comparisons.filter((each) => each.subject.scenario === scenario));
    if (scenario === undefined) return cards();
    const heading = [el("h3", scenario), el("span.muted", descriptions.get(scenario))];
    return fold("details.fold", heading, index < OPEN_SCENARIOS, cards);
  });
}

function resultBody(detail, result) {
  return [
    detail.sentences.length > 0 && el("div.card", list(detail.sentences)),
    problemCard("Not measured", detail.missing),
    detail.why && whySection(detail.why),
    scenarioSections(detail),
    fold("details.fold", el("h3", "Conditions"), true, () => [
      problemCard("Notes", detail.warnings),
      el("div.cards", originCard(detail.facts, result), buildCard(detail.facts)),
    ]),
  ];
}

function subjectText({ arms }) {
  return shortened(distinct(arms.map((arm) => arm.scenario ?? arms.at(-1).name)).join(", "), 70);
}

// In a history. A job matrix has a latest result for each job, so those of one commit start open.
function latestSections({ details, details_left_out: leftOut, results }) {
  const newest = results[details[0].result];
  const sections = details.map((detail, index) => {
    const result = results[detail.result];
    const open = index < OPEN_SCENARIOS && result.commit === newest.commit;
    const title = el("h2", `Latest: ${subjectText(detail)}`);
    const heading = [title, el("span.muted", originText(result))];
    return el("section", fold("details", heading, open, () => resultBody(detail, result)));
  });
  const note = `Left out: ${counted(leftOut, "older result")} of other series.`;
  return [sections, leftOut > 0 && el("section.muted", note)];
}

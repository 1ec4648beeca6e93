// A result of `startbench bisect`.

const stepName = ({ commit, before, skipped_between: skipped }) =>
  skipped ? `${hashText(before)}..${hashText(commit)}` : hashText(commit);

function stepsCard(steps, { rest, creep }, [total]) {
  const cell = (item, tone) => ({
    value: percentOf(item.ratio),
    low: percentOf(item.low),
    high: percentOf(item.high),
    colour: `${colour(tone)}99`,
    note: ratioText(item.ratio),
    tooltip: ratioText(item.ratio) + (item.low == null ? "" : ` (${intervalText(item)})`),
  });
  const rows = [
    ...(total ? [["all commits", cell(total, "series-7")]] : []),
    ...steps.map((step) => [`${stepName(step)} ${step.subject}`, cell(step, step.undone ? "series-7" : "bad")]),
    ...(rest < 1 ? [["speed-ups", cell({ ratio: rest }, "good")]] : []),
    ...(rest > 1 ? [[creep ? "slow creep" : "unexplained", cell({ ratio: rest }, "warning")]] : []),
  ];
  return rows.length > 0 && card("Steps", "Each against the commit before it.",
    intervalChart("What each commit adds", rows.map(([name]) => name),
      [{ cells: rows.map(([, each]) => each) }], percentTick));
}

function culpritSection(step, path) {
  const heading = [el("h3", stepName(step)), el("span.muted", `${ratioText(step.ratio)} · ${step.subject}`)];
  return section(path, heading, false, () => [
    el("div.card", list([el("code", step.commit), ...(step.why?.answer ?? [])])),
    step.why && whySection(step.why, [...path, "why"]),
  ]);
}

function bisectSections({ culprits, ranges, bisection, comparisons }, path) {
  const steps = [...culprits, ...ranges].sort((a, b) => b.ratio - a.ratio);
  const skipped = Object.entries(bisection.skipped)
    .map(([commit, reason]) => [el("code", hashText(commit)), `: ${reason}`]);
  return [
    stepsCard(steps, bisection, comparisons),
    steps.map((step) => culpritSection(step, [...path, "culprit", step.commit])),
    problemCard("Commits that could not be measured", skipped),
  ];
}

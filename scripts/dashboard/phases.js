// The phases of drivers: their times, and their difference from the base strategy's.

// In the order in which they happen, which gives each its colour on every page.
const PHASES = {
  exec: "exec and dynamic loading",
  core: "types, builtins, sys and the import bootstrap",
  main: "finding the standard library; encodings and streams",
  site: "importing site, with any .pth files",
  program: "the program, with its imports",
  finalize: "the interpreter's finalization",
  exit: "from then until the process is gone",
};
// It takes several times as long as any other, and would leave them no room.
const SLOWEST_STRATEGY = "source";

const phaseLabel = (name) => pageData.phase_labels[name] ?? name;
const phaseMs = (arm, name) => (arm.phases.find((phase) => phase.name === name)?.ns ?? 0) / NS_PER_MS;

function phaseColour(name) {
  const position = Object.keys(PHASES).indexOf(name);
  return seriesColour(position < 0 ? SERIES_COLOURS - 1 : position);
}

function phaseChart(description, arms, names, msOf, format) {
  const others = arms.filter((arm) => arm.strategy !== SLOWEST_STRATEGY);
  const drawn = others.length ? others : arms;
  const parts = names.map((name) =>
    ({ label: name, colour: phaseColour(name), ms: drawn.map((arm) => msOf(arm, name)) }));
  const cells = (arm) => [armText(arm), ...names.map((name) => format(msOf(arm, name)))];
  return [
    stackedChart(description, drawn.map(armText), parts, format, () => table(["", ...names], arms, cells)),
    drawn.length < arms.length && el("p.muted", `${SLOWEST_STRATEGY} is left to the values, for the scale's sake.`),
  ];
}

function phaseKey(names) {
  const swatch = (name) => styled(el("span.key"), { "--colour": phaseColour(name) });
  return el("dl.phases", names.map((name) => [el("dt", swatch(name), name), el("dd", PHASES[name])]));
}

function phaseCards(arms, comparisons) {
  const phased = arms.filter((arm) => arm.phases);
  if (!phased.length) return null;
  const names = distinct(phased.flatMap((arm) => arm.phases.map((phase) => phase.name)));
  const baseOf = (arm) => {
    const base = comparisons.find((each) => each.subject === arm && each.by === "strategy")?.reference ?? arm;
    // The interpreter as it is has no phases.
    const others = phased.filter((each) => each.python === arm.python && each.strategy !== SLOWEST_STRATEGY);
    return base.phases ? base : others[0] ?? arm;
  };
  const compared = phased.filter((arm) => baseOf(arm) !== arm);
  const bases = distinct(compared.map((arm) => baseOf(arm).label)).join(" and ");
  const difference = (arm, name) => phaseMs(arm, name) - phaseMs(baseOf(arm), name);
  return [
    card("Phases", "Means over the middle half of the samples.",
      phaseChart("Time in each phase", phased, names, phaseMs, msText), phaseKey(names)),
    compared.length > 0 && card(`Phases, less those of ${bases}`, "What lies left of zero is saved.",
      phaseChart("Difference in each phase", compared, names, difference, deltaText), phaseKey(names)),
  ];
}

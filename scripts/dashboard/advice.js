// A result of `startbench advise`.

const savingText = (item) =>
  `${msText(item.saves_ms)} (${intervalText(item, msText)})${item.estimated ? ", by the profile" : ""}`;

function adviceItem(item) {
  const isDropped = item.standing === "dropped";
  return [
    el("code", item.where), `: ${isDropped ? item.reason : savingText(item)}. ${item.what}`,
    !isDropped && item.risk && el("small", `Risk: ${item.risk}`),
    item.lines?.length > 1 && el("small", `All lines: ${item.lines.join(", ")}`),
    !isDropped && item.remedy && el("pre", item.remedy),
  ];
}

function savingsCard(items) {
  const cells = items.map((item) => ({
    value: item.saves_ms,
    low: item.low,
    high: item.high,
    colour: `${colour(item.in_patch ? "good" : "series-7")}99`,
    note: msText(item.saves_ms),
    tooltip: savingText(item),
  }));
  return items.length > 0 && card("Savings", "Green is in the patch.",
    intervalChart("What each change saves", items.map((item) => item.where), [{ cells }], msTick));
}

function adviceSection({ advice, bounds, dropped }, path) {
  const group = (title, items) =>
    items.length > 0 && card(title, null, el("div.advice", list(items.map(adviceItem))));
  const measured = (items) => items.filter((item) => item.saves_ms != null);
  return section(path, el("h3", "Advice"), true, () => [
    group("In the patch", measured(advice).filter((item) => item.in_patch)),
    group("Left to you", measured(advice).filter((item) => !item.in_patch)),
    el("div.cards", savingsCard(measured(advice)),
      group("The most that more could save", measured(bounds)), group("Tried and dropped", dropped)),
  ]);
}

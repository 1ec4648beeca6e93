// Puts the page together. Every median, interval and verdict is in the data already:
// bench/report/dashboard/history.h describes it.

function overviewText({ results, details, trends }) {
  const [newest] = details;
  const origin = originText(results[newest.result]);
  if (results.length === 1) return [origin, hostText(newest.facts.host)].filter(Boolean).join(" · ");
  const marked = counted(regressionsOf(trends).length, "regression");
  return `${counted(results.length, "result")} · ${marked} marked · latest: ${origin}`;
}

function drawPage(data) {
  const main = document.querySelector("main");
  const unreadable = data.unreadable.map(({ file, cause }) => [el("code", file), `: ${cause}`]);
  applyTheme();
  destroyCharts(main);
  main.replaceChildren(el("div",
    el("p.muted", overviewText(data)),
    problemCard(`${counted(unreadable.length, "file")} could not be read`, unreadable),
    data.results.length === 1
      ? resultBody(data.details[0], data.results[0], [])
      : [regressionCard(data.trends), commitPlace(), trendSections(data.trends), latestSections(data)]));
  reveal(location.hash.slice(1));
}

const pageData = JSON.parse(document.querySelector("script#data").textContent);
drawPage(pageData);
followLinks();
// A canvas keeps the colours that it was drawn in.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawPage(pageData));

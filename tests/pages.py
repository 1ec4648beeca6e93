"""For tests of the dashboard: invented results, and a page as headless Chromium shows it."""

import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

from support import missing, write_result

MS = 1_000_000
ROUNDS = 30
DATA = re.compile(r'(?<=<script type="application/json" id="data">).*?(?=</script>)', re.DOTALL)
CHROMIUM_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --enable-logging=stderr
    --virtual-time-budget=5000 --dump-dom""".split()

# Opens every fold, and then writes down what a dump of the DOM does not show.
INSPECTOR = """<script>
(async () => {
  const pause = () => new Promise((resume) => setTimeout(resume, 50));
  await pause();
  ACTION;
  await pause();
  const first = document.body.innerText;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const frames = all(".flame g.frame").map((frame) => {
    const { data, parent } = frame.__data__;
    return [data.name, parent?.data.name, Number(frame.getAttribute("width"))];
  });
  const rows = all(".modules tbody tr").map((row) => row.querySelector("code").textContent);
  for (let fold; (fold = document.querySelector("details:not([open])")); await pause())
    fold.open = true;
  const charts = all("canvas").map((canvas) => {
    const chart = Chart.getChart(canvas);
    const index = chart.data.datasets[0].data.findIndex((value) => value !== null);
    chart.tooltip.setActiveElements([{ datasetIndex: 0, index }], { x: 0, y: 0 });
    const values = chart.data.datasets.map((dataset) => dataset.data);
    return { name: canvas.ariaLabel, rows: chart.data.labels, values };
  });
  document.body.dataset.report = JSON.stringify({
    charts,
    first,
    frames,
    rows,
    text: document.body.innerText,
    title: document.title,
    loaded: performance.getEntriesByType("resource").map((entry) => entry.name),
    overflow: document.documentElement.scrollWidth - innerWidth,
    background: getComputedStyle(document.body).backgroundColor,
  });
})();
</script>"""


class Shown(HTMLParser):
    def __init__(self, dom):
        super().__init__()
        self.tags, self.links = [], []
        self.feed(dom)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        if tag == "body":
            vars(self).update(json.loads(dict(attributes).get("data-report", "{}")))

    def chart(self, name):
        return next(chart for chart in self.charts if chart["name"] == name)


def browser(tmp_path):
    """Gives a function that shows a page. A script's error, or a refused load, fails the test."""
    names = ["chromium-headless-shell", "chromium", "chromium-browser"]
    chromium = next(filter(shutil.which, names), None)
    if not chromium:
        missing("chromium is not on PATH")

    def show(html, *flags, action="", address=""):
        file = tmp_path / "inspected.html"
        file.write_text(html + INSPECTOR.replace("ACTION", action))
        command = [chromium, *CHROMIUM_FLAGS, f"--user-data-dir={tmp_path / 'profile'}", *flags]
        command += ["--no-sandbox"] * (os.geteuid() == 0) + [file.as_uri() + address]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
        assert ":CONSOLE" not in done.stderr, done.stderr
        shown = Shown(done.stdout)
        assert shown.loaded == []
        assert [link for link in shown.links if not link.startswith("#")] == ["data:,"]
        assert not re.search(r"\b(undefined|NaN|null)\b|\[object", shown.text)
        return shown

    return show


def build(startbench, *arguments, **options):
    startbench("dashboard", "-o", "site", *arguments, **options)
    return (startbench.folder / "site" / "index.html").read_text()


def data_of(html):
    return json.loads(DATA.search(html)[0])


def arm(name, ms, *, wobble=1, rounds=ROUNDS, **facts):
    """Samples within 0.5% of `ms`; arms of different `wobble` have a ratio that varies."""
    wall = [round(ms * MS * (1 + (i * wobble % 11 - 5) / 1000)) for i in range(rounds)]
    return {"name": name, "samples": {"wall_ns": wall}} | facts


def matrix_arm(python, strategy, ms, scenario="cli", **facts):
    made = arm(f"{python}/{scenario}/{strategy}", ms, wobble=len(strategy), **facts)
    wall = made["samples"]["wall_ns"]
    made["samples"] |= {"phase_core_ns": [MS] * ROUNDS, "phase_site_ns": [ns - MS for ns in wall]}
    series = python.rpartition(".")[0]
    made |= {"python": python, "python_series": series}
    return made | {"scenario": scenario, "strategy": strategy}


def write_commit(folder, number, arms, job="", labels=None, **facts):
    """File names sort against the order of time."""
    folder.mkdir(exist_ok=True)
    created = f"{2000 + number}-01-01T00:00:00Z"
    labels = {"commit": f"c{number}", "branch": "main"} | (labels or {})
    path = folder / f"{9999 - number}{job}.json"
    return write_result(path, arms, created=created, labels=labels, **facts)


def pair(ratio, drift=1.0, base="base", **facts):
    return [arm(base, 10 * drift), arm("new", 10 * drift * ratio, wobble=3, **facts)]

"""The dashboard: its data, and the page as headless Chromium shows it."""

import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from support import ROOT, SYSTEM_PYTHON, missing, write_result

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
  for (let fold; (fold = document.querySelector("details:not([open])")); await pause())
    fold.open = true;
  const charts = [...document.querySelectorAll("canvas")].map((canvas) => {
    const chart = Chart.getChart(canvas);
    const index = chart.data.datasets[0].data.findIndex((value) => value !== null);
    chart.tooltip.setActiveElements([{ datasetIndex: 0, index }], { x: 0, y: 0 });
    const values = chart.data.datasets.map((dataset) => dataset.data);
    return { name: canvas.ariaLabel, rows: chart.data.labels, values };
  });
  document.body.dataset.report = JSON.stringify({
    charts,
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


@pytest.fixture
def browse(tmp_path):
    """Shows a page. A script's error, or a load that the page's policy refuses, fails the test."""
    names = ["chromium-headless-shell", "chromium", "chromium-browser"]
    chromium = next(filter(shutil.which, names), None)
    if not chromium:
        missing("chromium is not on PATH")

    def show(html, *flags, action=""):
        file = tmp_path / "inspected.html"
        file.write_text(html + INSPECTOR.replace("ACTION", action))
        command = [chromium, *CHROMIUM_FLAGS, f"--user-data-dir={tmp_path / 'profile'}", *flags]
        command += ["--no-sandbox"] * (os.geteuid() == 0) + [file.as_uri()]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
        assert [line for line in done.stderr.splitlines() if ":CONSOLE" in line] == []
        shown = Shown(done.stdout)
        assert (shown.loaded, shown.links) == ([], ["data:,"])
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


def events(data, key, series="new"):
    """What happened in a series, by commit."""
    (trend,) = (each for each in data["trends"] if each["series"] == series)
    commits = [data["results"][point[0]]["commit"] for point in trend["points"]]
    return {commits[event["point"]]: event[key] for event in trend["events"] if key in event}


def test_a_matrix_is_drawn_with_the_figures_of_show(sanitized, browse, tmp_path):
    arms = [
        matrix_arm(python, strategy, ms * factor, emulation=strategy == "deepfreeze")
        for python, factor in (("3.12.1", 1), ("3.13.2", 1.1))
        for strategy, ms in (("pyc", 10), ("deepfreeze", 8))
    ]
    arms.append(matrix_arm("3.13.2", "frozen", 9) | {"status": "failed", "reason": "it crashed"})
    path = write_result(
        tmp_path / "run.json",
        arms,
        base_strategy="pyc",
        notes=["The host was busy."],
        host={"cpu": "Invented 9000", "cpus": 4},
        scenarios={"cli": "A small tool."},
        pythons={"3.12.1": {"compiler": "GCC 99", "pgo": True}},
    )
    html = build(sanitized, path)
    (detail,) = data_of(html)["details"]
    expected = sanitized.json("show", path)["comparisons"]
    assert len(expected) == 4
    for ours, theirs in zip(detail["comparisons"], expected, strict=True):
        assert ours["difference"] == pytest.approx(theirs.pop("difference"), rel=1e-5)
        assert {key: ours[key] for key in theirs} == pytest.approx(theirs, rel=1e-5)

    shown = browse(html)
    times = shown.chart("Median time of each arm")
    assert times["rows"] == ["pyc", "deepfreeze (emulated)"]
    assert times["values"] == [pytest.approx(ms, rel=0.005) for ms in ([10, 8], [11, 8.8])]
    assert shown.chart("Time in each phase")["values"][0] == [1, 1, 1, 1]
    assert len(shown.chart("Histograms of time")["values"]) == 4
    for text in (
        "On cli with 3.12.1, deepfreeze (emulated) takes 20.0% less time than pyc",
        "Failed: 3.13.2/cli/frozen: it crashed",
        "The host was busy.",
        "Invented 9000, 4 CPUs",
        "A small tool.",
        "GCC 99",
    ):
        assert text in shown.text


def test_gates_hyperfine_and_thin_results_are_drawn(startbench, browse, tmp_path):
    folder = tmp_path / "history"
    write_commit(folder, 1, pair(1.1), gates={"wall_ns": 1.02})
    write_commit(folder, 2, [arm("once", 5, rounds=1), arm("twice", 6, rounds=2)])
    write_commit(folder, 3, [{"name": "broken", "status": "failed", "reason": "it exited with 3"}])
    runs = [{"command": name, "times": [s] * ROUNDS} for name, s in (("ls", 0.01), ("du", 0.03))]
    (folder / "hyperfine.json").write_text(json.dumps({"results": runs}))
    text = browse(build(startbench, folder)).text
    for part in ("limit +2.0%", "% regression", "too few rounds", "exited with 3", "3.00x slower"):
        assert part in text.replace("\N{MULTIPLICATION SIGN}", "x")
    assert "These samples are unpaired" in text


def test_a_histogram_sets_far_outliers_aside(sanitized, tmp_path):
    stalled, constant = arm("stalled", 10), {"name": "flat", "samples": {"wall_ns": [MS] * 5}}
    stalled["samples"]["wall_ns"][0] = 500 * MS
    html = build(sanitized, write_result(tmp_path / "r.json", [stalled, constant]))
    first, second = (each["distribution"] for each in data_of(html)["details"][0]["arms"])
    assert (sum(first["counts"]), first["beyond"], first["most"]) == (ROUNDS - 1, 1, 500 * MS)
    assert (first["start"], first["end"]) == (9.95 * MS, 10.05 * MS)
    assert (second["counts"], second["beyond"]) == ([5], 0)


@pytest.mark.parametrize(
    ("history", "gates", "marked"),
    [
        ([pair(1, drift) for drift in (1, 1.2, 0.8, 1.25)], {}, {}),
        ([pair(1, 1.2), pair(1.05, 0.8), pair(1.05), pair(1)], {}, {"c1": "step"}),
        ([pair(1), pair(1.002)], {}, {}),
        ([pair(1), pair(1.5, rounds=3)], {}, {}),
        ([pair(1), pair(1.5, base="another")], {}, {}),
        ([pair(1.05), pair(1.05), pair(1)], {"wall_ns": 1.02}, {"c0": "gate", "c1": "gate"}),
    ],
    ids=["drift", "step", "overlap", "few rounds", "new reference", "gate"],
)
def test_what_is_marked_as_a_regression(sanitized, tmp_path, history, gates, marked):
    for number, arms in enumerate(history):
        write_commit(tmp_path / "history", number, arms, gates=gates)
    data = data_of(build(sanitized, "history"))
    assert events(data, "regression") == marked
    assert all(trend["events"] == [] for trend in data["trends"] if trend["series"] == "base")


def test_an_improvement_against_a_moving_base_is_not_followed_by_a_regression(sanitized, tmp_path):
    for number, ratio in enumerate((1, 0.9, 1)):
        labels = {"base_commit": str(number) * 40}
        write_commit(tmp_path / "history", number, pair(ratio), labels=labels)
    data = data_of(build(sanitized, "history"))
    assert events(data, "regression") == {}
    assert events(data, "reference")["c2"] == "base at 2222222"


def test_a_trend_leads_with_the_ratio_and_names_modules(sanitized, browse, tmp_path):
    before, after = {"os": "pyc", "getopt": "pyc"}, {"os": "pyc", "ssl": "pyc"}
    history = [
        pair(1, modules=before),
        pair(1, 1.2),
        pair(1.1, 0.8, modules=after, importers={"ssl": "tool.net"}),
        pair(1.1, modules=after),
    ]
    for number, arms in enumerate(history):
        write_commit(tmp_path / "history", number, arms)
    html = build(sanitized, "history")
    assert list(events(data_of(html), "added")) == ["c2"]
    shown = browse(html, "--blink-settings=preferredColorScheme=0")
    assert shown.charts[0]["name"] == "Ratio to the reference, by commit"
    ratio, low, high = ([point["y"] for point in line] for line in shown.charts[0]["values"])
    assert ratio == pytest.approx([0, 0, 10, 10], abs=0.2)
    assert all(a < b < c for a, b, c in zip(low, ratio, high, strict=True))
    assert re.search(r"c2 Regression: .* Added ssl \(by tool.net\). Removed getopt.", shown.text)
    assert max(map(int, re.findall(r"\d+", shown.background))) < 50


def test_real_checks_make_a_trend(startbench, browse, tmp_path):
    commands = [f"{SYSTEM_PYTHON} -I -c pass", f"{SYSTEM_PYTHON} -I tool.py"]
    for number, program in enumerate(("", "import colorsys")):
        (tmp_path / "tool.py").write_text(program)
        options = ["--max", "2%", "--rounds", 2, "--label", f"commit=c{number}"]
        startbench("check", "-o", f"{number}.json", *options, *commands, status=3)
    text = browse(build(startbench, "0.json", "1.json")).text
    assert "c1 Added colorsys" in text
    assert "Undecided: time changed by" in text


def test_a_job_matrix_shows_the_latest_of_each_series(sanitized, tmp_path):
    for number, python, scenarios in ((0, "3.13.1", "abc"), (1, "3.13.2", "ab")):
        for job in scenarios:
            arms = [matrix_arm(python, name, 10, job) for name in ("pyc", "frozen")]
            write_commit(tmp_path / "history", number, arms, job)
    data = data_of(build(sanitized, "history"))
    latest = [
        (data["results"][detail["result"]]["commit"], detail["arms"][0]["scenario"])
        for detail in data["details"]
    ]
    assert latest == [("c1", "b"), ("c1", "a"), ("c0", "c")]
    compared = {trend["series"] for trend in data["trends"] if "by" in trend}
    assert compared == {"3.13/a/frozen", "3.13/b/frozen"}


def test_details_are_limited_to_the_newest(sanitized, tmp_path):
    for number in range(40):
        write_commit(tmp_path / "history", number, [arm(f"command {number}", 10)])
    data = data_of(build(sanitized, "history"))
    names = [detail["arms"][0]["name"] for detail in data["details"]]
    assert names == [f"command {number}" for number in range(39, 7, -1)]
    assert data["details_left_out"] == 8


def test_a_long_history_makes_a_small_page(startbench, browse, tmp_path):
    modules = {f"module{i}": "pyc" for i in range(50)}
    for number in range(5000):
        write_commit(tmp_path / "history", number, pair(1 + (number >= 70) / 10, modules=modules))
    html = build(startbench, "history")
    assert len(html) < 1_500_000
    assert len(data_of(html)["details"]) == 1
    show_all = """const range = document.querySelector("select");
        range.selectedIndex = 1; range.dispatchEvent(new Event("input"))"""
    shown = browse(html, action=show_all)
    assert len(shown.charts[0]["values"][0]) == 5000
    assert "c70 Regression" in shown.text


def test_too_many_results_are_refused(startbench, tmp_path):
    done = startbench("dashboard", "-o", "site", *["r"] * 50_001, status=2)
    assert "limit of 50000 results" in done.stderr
    assert not (tmp_path / "site").exists()


def test_bad_files_are_named_and_do_not_cost_the_rest(sanitized, browse, tmp_path):
    folder = tmp_path / "private-folder"
    good = write_commit(folder, 0, pair(1.1)).read_text()
    bad = {
        "cut.json": (good[:200], "it is truncated"),
        "foreign.json": ("{}", "it is JSON, but not a result"),
        "newer.json": (good.replace('"version": 1', '"version": 9'), "it has format version 9"),
        "words.json": ("privateword and more", "it is not JSON"),
    }
    for name, (text, _) in bad.items():
        (folder / name).write_text(text)
    done = sanitized("dashboard", "-o", "site", folder, status=2)
    html = (tmp_path / "site" / "index.html").read_text()
    shown = browse(html)
    for name, (_, cause) in bad.items():
        assert f"{folder / name}: {cause}" in done.stderr
        assert f"{name}: {cause}" in shown.text
    assert "longer than 'base'" in shown.text
    assert "private-folder" not in html and "privateword" not in html


def test_a_site_is_kept_when_nothing_can_be_read(sanitized, tmp_path):
    html = build(sanitized, write_result(tmp_path / "r.json", pair(1)))
    (tmp_path / "empty").mkdir()
    done = sanitized("dashboard", "-o", "site", "absent.json", "empty", status=2)
    for part in ("absent.json: No such file", "empty: this folder has no .json", "no page was"):
        assert part in done.stderr
    assert [file.read_text() for file in (tmp_path / "site").iterdir()] == [html]


def test_the_output_must_be_a_folder(sanitized, tmp_path):
    path = write_result(tmp_path / "r.json", pair(1))
    assert "name one with -o" in sanitized("dashboard", path, status=2).stderr
    assert "cannot write in the folder" in sanitized("dashboard", "-o", path, path, status=2).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "install libjs-chart.js"),
        ("/*!\n * Chart.js v2.9.4\n */", "is Chart.js 2.9, which is too old"),
        ("let x;", "is not Chart.js"),
    ],
)
def test_a_missing_or_old_chart_js_is_explained(sanitized, tmp_path, text, message):
    if text:
        (tmp_path / "chart.js").write_text(text)
    path = write_result(tmp_path / "r.json", pair(1))
    env = {"STARTBENCH_CHART_JS": "chart.js"}
    assert message in sanitized("dashboard", "-o", "site", path, env=env, status=2).stderr


def test_commands_and_environments_stay_off_the_page(startbench, tmp_path):
    private = {
        "command": ["/SECRET/python"],
        "environment": {"TOKEN": "SECRET"},
        "directory": "/SECRET",
        "inherits_environment": True,
        "unknown": "SECRET",
    }
    path = write_result(
        tmp_path / "r.json",
        [matrix_arm("3.13.1", "stock", 10, **private)],
        pythons={"3.13.1": {"executable": "/SECRET/python", "compiler": "GCC 99"}},
        scenarios={"cli": "/SECRET/cli.py --token SECRET"},
        host={"name": "SECRET"},
        unknown="SECRET",
    )
    html = build(startbench, path, path, env={"TOKEN": "SECRET"})
    assert "GCC 99" in html and "SECRET" not in html


def test_names_stay_text_and_fit_a_narrow_window(sanitized, browse, tmp_path):
    name = "=\"a\" 'b' | </script><img src=x> <!--<script> {{data}} &amp;\n" + "w" * 200
    for number, modules in enumerate(({}, {name: "pyc"})):
        arms = [arm(name, 10), arm(name, 11, modules=modules, importers={name: name})]
        arms.append({"name": "other", "status": "skipped", "reason": name})
        labels = {"commit": name, "branch": name, name: name}
        write_result(tmp_path / f"{number}.json", arms, labels=labels, notes=[name])
    title = "</title><script>alert(1)</script> {{data}} & co"
    html = build(sanitized, "--title", title, "0.json", "1.json")
    shown = browse(html, "--window-size=500,900")
    assert shown.title == title
    assert f"Added {name} (by {name})." in shown.text
    assert "img" not in shown.tags
    assert shown.tags.count("script") == 4
    assert shown.overflow <= 0


@pytest.mark.parametrize("sides", [1, 2])
def test_an_explanation_is_drawn_as_a_tree(startbench, browse, tmp_path, sides):
    def part(name, ms, **more):
        delta = (ms[1] or 0) - (ms[0] or 0)
        difference = {"delta_ms": delta, "low": delta - 0.1, "high": delta + 0.1}
        return {"name": name, "ms": ms[:sides]} | more | (difference if sides == 2 else {})

    modules = [
        part("tool", [1, 1]),
        part("json", [2, 1.5], parent="tool"),
        part("re", [4, 4], parent="json"),
        part("ping", [1, 1], parent="pong"),
        part("pong", [1, 1], parent="ping"),
        *[part("ssl", [None, 3], parent="tool")] * (sides - 1),
    ]
    html = build(startbench, write_result(tmp_path / "r.json", pair(1.1)))
    data = data_of(html)
    data["details"][0]["why"] = {
        "arms": ["old", "new"][:sides],
        "total_ms": [10, 12.5][:sides],
        "phases": [part("core", [1, 1]), part("program", [9, 11.5])],
        "modules": modules,
    }
    shown = browse(DATA.sub(lambda _: json.dumps(data), html))
    assert re.search(r"tool\s+1.00 / 7.00", shown.text)
    assert re.search(r"pong\s+1.00 / 2.00", shown.text)
    if sides == 2:
        assert re.search(r"ssl\s+not loaded\s+3.00 / 3.00", shown.text)
        assert shown.chart("Difference by module")["rows"][:2] == ["ssl (added)", "json"]
    else:
        assert shown.chart("Time by phase")["values"] == [[1, 9]]


def test_a_real_explanation_is_drawn(sanitized, browse):
    path = ROOT / "tests" / "stored" / "v1-why.json"
    why = sanitized.json("show", path)["why"]
    shown = browse(build(sanitized, path))
    assert re.search(r"colorsys\s+pyc\s+not loaded\s+\d", shown.text)
    assert "colorsys (added)" in shown.chart("Difference by module")["rows"]
    assert shown.chart("Time by phase")["rows"] == [phase["name"] for phase in why["phases"]]
    largest = max(why["functions"], key=lambda group: abs(group["delta_ms"]))
    assert shown.chart("Difference by function group")["rows"][0] == largest["name"]


def test_no_step_is_marked_between_hosts(sanitized, browse, tmp_path):
    for day, (cpu, ms) in enumerate([("Fast", 10), ("Slow", 18), ("Slow", 25)], 1):
        arms = [
            {"name": name, "samples": {"wall_ns": [each * MS] * ROUNDS}}
            for name, each in (("base", 10), ("tool", ms))
        ]
        write_result(tmp_path / f"{day}.json", arms, host={"cpu": cpu})
    html = build(sanitized, ".")
    (trend,) = (each for each in data_of(html)["trends"] if "by" in each)
    assert [event["point"] for event in trend["events"] if "regression" in event] == [2]
    assert "The host changed from Fast to Slow." in browse(html).text


def test_home_folders_stay_off_pages(sanitized, tmp_path):
    long = "x" * 10 + " /home/alice/" + "y" * 80
    names = [long, "PATH=/root/bin:/srv/bob/bin cc -I/home/alice.b/i 3.13/root/pyc /rootless"]
    arms = [{"name": name, "samples": {"wall_ns": [MS] * ROUNDS}} for name in names]
    arms += [{"name": "c", "status": "failed", "reason": "/srv/bob/tool was not found"}]
    labels = {"/home/alice": "file:///home/alice/x"}
    write_result(tmp_path / "r.json", arms, labels=labels, notes=["It compiles /root/a.py."])
    env = {"HOME": "/srv/bob/"}
    html = build(sanitized, "--title", "/home/alice/tool", "r.json", env=env)
    markdown = sanitized("export", "--format", "markdown", "r.json", env=env).stdout
    for text in html, markdown:
        assert not re.search("/home|alice|/srv/bob|/root/[ab]", text)
        assert "PATH=~/bin:~/bin cc -I~/i 3.13/root/pyc /rootless" in text
        assert "~/tool was not found" in text and "~/a.py" in text

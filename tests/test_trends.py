"""A history on the dashboard: what is marked in it, and where the marks lead."""

import random
import re

import pytest
from pages import MS, ROUNDS, arm, build, data_of, matrix_arm, pair, write_commit
from support import SYSTEM_PYTHON, write_result


def events(data, key, series="new"):
    """What happened in a series, by commit."""
    (trend,) = (each for each in data["trends"] if each["series"] == series)
    commits = [data["results"][point[0]]["commit"] for point in trend["points"]]
    return {commits[event["point"]]: event[key] for event in trend["events"] if key in event}


@pytest.mark.parametrize(
    ("history", "gates", "marked"),
    [
        ([pair(1, drift) for drift in (1, 1.2, 0.8, 1.25, 1.25)], {}, {}),
        ([pair(1, 1.2), pair(1.05, 0.8), *[pair(1.05)] * 3], {}, {"c1": "step"}),
        ([pair(1)] * 5 + [pair(1.002)], {}, {}),
        ([pair(1)] * 5 + [pair(1.5, rounds=3)], {}, {}),
        ([pair(1)] * 5 + [pair(1.5, base="another")], {}, {}),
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
        *[pair(1.1, modules=after)] * 2,
    ]
    for number, arms in enumerate(history):
        write_commit(tmp_path / "history", number, arms)
    html = build(sanitized, "history")
    assert list(events(data_of(html), "added")) == ["c2"]
    shown = browse(html, "--blink-settings=preferredColorScheme=0")
    assert shown.charts[0]["name"] == "Ratio to the reference, by commit"
    ratio, low, high = ([point["y"] for point in line] for line in shown.charts[0]["values"])
    assert ratio == pytest.approx([0, 0, 10, 10, 10], abs=0.2)
    assert all(a < b < c for a, b, c in zip(low, ratio, high, strict=True))
    assert re.search(
        r"c2 Regression: .* tool.net now imports ssl. .* no longer imports getopt.", shown.text
    )
    assert max(map(int, re.findall(r"\d+", shown.background))) < 50


def test_real_checks_make_a_trend(startbench, browse, tmp_path):
    commands = [f"{SYSTEM_PYTHON} -I -c pass", f"{SYSTEM_PYTHON} -I tool.py"]
    for number, program in enumerate(("", "import colorsys")):
        (tmp_path / "tool.py").write_text(program)
        options = ["--max", "2%", "--rounds", 2, "--label", f"commit=c{number}"]
        startbench("check", "-o", f"{number}.json", *options, *commands, status=3)
    text = browse(build(startbench, "0.json", "1.json")).text
    assert "now imports colorsys" in text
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


def test_no_step_is_marked_between_hosts(sanitized, browse, tmp_path):
    for day, (cpu, ms) in enumerate([("Fast", 10), ("Slow", 18), *[("Slow", 25)] * 4], 1):
        arms = [
            {"name": name, "samples": {"wall_ns": [each * MS] * ROUNDS}}
            for name, each in (("base", 10), ("tool", ms))
        ]
        write_result(tmp_path / f"{day}.json", arms, host={"cpu": cpu})
    html = build(sanitized, ".")
    (trend,) = (each for each in data_of(html)["trends"] if "by" in each)
    assert [event["point"] for event in trend["events"] if "regression" in event] == [2]
    assert "The host changed from Fast to Slow." in browse(html).text


def write_history(folder, ratios, scale=1):
    for number, ratio in enumerate(ratios):
        write_commit(folder / "history", number, pair(ratio * scale))


def test_a_step_is_given_by_its_own_size(sanitized, browse, tmp_path):
    write_history(tmp_path, [1] * 5 + [1.05] * 5, scale=3.8)
    shown = browse(build(sanitized, "history"))
    assert "c5 in new. Regression: a step of +5.0% since c4." in shown.first
    assert "startbench bisect c4..c5 " in shown.first


def test_a_noisy_point_hides_no_step_and_is_none(sanitized, tmp_path):
    write_history(tmp_path, [1] * 8 + [1.4, 1] + [1.27] * 8)
    assert events(data_of(build(sanitized, "history")), "regression") == {"c10": "step"}


def test_creep_is_marked(sanitized, browse, tmp_path):
    write_history(tmp_path, [1.015**number for number in range(21)])
    text = browse(build(sanitized, "history")).first
    assert "slow creep of +34.7% over the 20 results since c0" in text


def test_jobs_that_differ_by_more_than_their_intervals_mark_nothing(sanitized, tmp_path):
    noise = random.Random(1)
    write_history(tmp_path, [noise.gauss(1, 0.03) for _ in range(60)])
    assert events(data_of(build(sanitized, "history")), "regression") == {}


def test_a_failed_run_stays_in_view(sanitized, browse, tmp_path):
    write_history(tmp_path, [1, 1])
    failed = {"name": "new", "status": "failed", "reason": "it exited with 3"}
    write_commit(tmp_path / "history", 2, [arm("base", 10), failed])
    text = browse(build(sanitized, "history")).first
    assert "c2 in new. Failed: it exited with 3." in text
    assert "The latest run failed" in text and "Latest: +0" not in text


def test_an_old_regression_is_named_at_the_top_and_has_a_page(sanitized, browse, tmp_path):
    write_history(tmp_path, [1] * 10 + [1.1] * 140)
    html = build(sanitized, "history")
    shown = browse(html, address="#commit/c10")
    assert shown.first.index("c10 in new. Regression") < shown.first.index("Trends")
    assert re.search(r"Commit c10.*\s+base: .*\s+new: \+10.\d%", shown.first)
    trend = next(link for link in shown.links if link.startswith("#trends/"))
    assert len(browse(html, address=trend).charts[0]["values"][0]) == 150


def test_a_click_on_a_mark_leads_to_its_commit(sanitized, browse, tmp_path):
    write_history(tmp_path, [1] * 30 + [1.1] * 30)
    click = """const chart = Chart.getChart(document.querySelector("canvas"));
        chart.options.onClick({ x: chart.scales.x.getPixelForValue(30) + 8 }, [], chart)"""
    assert "Commit c30" in browse(build(sanitized, "history"), action=click).first


def test_many_new_modules_are_led_by_the_import_that_brought_them(sanitized, browse, tmp_path):
    inner = {f"a{number}": "zeta" for number in range(100)}
    modules = dict.fromkeys(["tool", "zeta", *inner], "pyc")
    write_commit(tmp_path / "history", 0, pair(1, modules={"tool": "pyc"}))
    later = pair(1, modules=modules, importers=inner | {"zeta": "tool"})
    write_commit(tmp_path / "history", 1, later)
    assert "tool now imports zeta (101 modules)." in browse(build(sanitized, "history")).text


def test_a_command_whose_path_changes_has_one_trend(sanitized, tmp_path):
    for number in range(3):
        names = [f"/jobs/{number}/{side}/bin/tool --help" for side in ("old", "new")]
        write_commit(tmp_path / "history", number, [arm(name, 10) for name in names])
    trends = data_of(build(sanitized, "history"))["trends"]
    assert [len(trend["points"]) for trend in trends if "by" in trend] == [3]


def test_cold_results_are_labelled_and_kept_apart(sanitized, browse, tmp_path):
    for number in range(6):
        is_cold = number > 2
        write_commit(tmp_path / "history", number, pair(1 + is_cold), cold=is_cold)
    html = build(sanitized, "history")
    trends = [trend for trend in data_of(html)["trends"] if "by" in trend]
    assert ["cold" in trend["label"] for trend in trends].count(True) == 1
    assert not any("regression" in event for trend in trends for event in trend["events"])
    assert "cold starts" in browse(html).first


@pytest.mark.parametrize("slow", [[1.4, 1.3, 1.4, 1, 1, 1], [1.32, 1.3] * 3])
def test_slow_points_that_differ_among_themselves_are_marked(sanitized, tmp_path, slow):
    write_history(tmp_path, [1] * 20 + slow)
    assert events(data_of(build(sanitized, "history")), "regression") == {"c20": "step"}


def test_a_rare_host_does_not_move_a_step(sanitized, tmp_path):
    for number, ratio in enumerate([1] * 9 + [1.1] * 11 + [1.3] * 10):
        host = {"cpu": "Rare" if number in (9, 25) else "Usual"}
        write_commit(tmp_path / "history", number, pair(ratio), host=host)
    changes = events(data_of(build(sanitized, "history")), "change")
    assert {commit: each["since"] for commit, each in changes.items()} == {"c10": 8, "c20": 19}

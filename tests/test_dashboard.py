"""The dashboard: its data, and the page of one result."""

import json
import re

import pytest
from pages import MS, ROUNDS, arm, build, data_of, matrix_arm, pair, write_commit
from support import ROOT, write_result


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
        (None, "install npm and run make again"),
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
    assert f"{name} now imports {name}." in shown.text
    assert "img" not in shown.tags
    assert shown.tags.count("script") == 5
    assert shown.overflow <= 0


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
        assert not re.search("/home|alice(?!blue)|/srv/bob|/root/[ab]", text)
        assert "PATH=~/bin:~/bin cc -I~/i 3.13/root/pyc /rootless" in text
        assert "~/tool was not found" in text and "~/a.py" in text


def test_a_page_opens_with_its_answer(sanitized, browse, tmp_path):
    path = write_result(tmp_path / "r.json", pair(1.1), gates={"wall_ns": 1.02}, complete=False)
    lines = [line for line in browse(build(sanitized, path)).first.splitlines() if line]
    assert re.match(r"incomplete\s*Regression: ", lines[2])


def test_advice_has_a_page(sanitized, browse):
    path = ROOT / "tests" / "stored" / "advice-v1.json"
    advice = sanitized.json("show", path)["advice"]
    shown = browse(build(sanitized, path))
    assert shown.chart("What each change saves")["rows"] == [each["where"] for each in advice]
    assert all(each["what"] in shown.first for each in advice)


def test_phases_are_compared_with_the_base_on_a_scale_without_source(sanitized, browse, tmp_path):
    times = {"source": 40, "pyc": 10, "frozen": 8}
    arms = [matrix_arm("3.13.2", strategy, ms) for strategy, ms in times.items()]
    path = write_result(tmp_path / "run.json", arms, base_strategy="pyc")
    chart = browse(build(sanitized, path)).chart("Difference in each phase")
    assert [row.split()[0] for row in chart["rows"]] == ["frozen"]
    assert chart["values"] == [[0], [pytest.approx(-2, abs=0.05)]]

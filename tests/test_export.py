"""Exports, read back by their real consumers where those are packaged."""

import csv
import io
import json
import re
import statistics
from xml.etree import ElementTree

import jsonschema
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import ROOT, measure_with, output_of, times, write_result

FOR_MACHINES = "bencher benchstat csv github-benchmark hyperfine openmetrics pyperf".split()
FORMATS = sorted([*FOR_MACHINES, "bencher-v1", "importtime", "markdown", "speedscope", "trace"])
FACTS = {"created": "2026-05-04T03:02:01Z", "labels": {"commit": "c0ffee", "branch": "main"}}
AWKWARD = [
    "python -c \"print('a, b')\"",
    "<script>alert(1)</script> &amp; <b>",
    "a | b \\| c \\",
    "two\nlines\r\n# three",
    "=1+1",
    "+1",
    "-1",
    " @SUM(A1)",
    "`a` `` *b* _c_ ~~d~~ [e](f) ![g](h)",
    "ping @octocat on #12 :smile: $x$ www.example.com",
    "naïve\N{NO-BREAK SPACE}日本語/x=y-8",
    "same",
    "same",
    "same ",
    "same#2",
    "\N{NO-BREAK SPACE}",
    "",
    "é" * 900 + "a",
    "é" * 900 + "b",
]


def command(name, median_ms=10, rounds=21, **samples):
    return {"name": name, "samples": {"wall_ns": times(median_ms, rounds), **samples}}


def cell(python, strategy, median_ms):
    samples = {
        "user_ns": [6_000_000] * 21,
        "system_ns": [2_000_000] * 21,
        "peak_rss_bytes": [9_000_000] * 21,
        "L1-dcache-load-misses": [500] * 21,
        "phase_site_ns": [1_000_000] * 21,
    }
    keys = {"python": python, "python_series": "3.13", "scenario": "cli", "strategy": strategy}
    return command(f"{python}/cli/{strategy}", median_ms, **samples) | keys


def write_matrix(path, python="3.13.1", frozen_ms=8):
    arms = [
        cell(python, "pyc", 10),
        cell(python, "frozen", frozen_ms),
        cell(python, "source", 1) | {"status": "failed", "reason": "it crashed\nTraceback: <boom>"},
        cell(python, "deepfreeze", 1) | {"status": "skipped", "reason": "no headers"},
    ]
    return write_result(path, arms, base_strategy="pyc", **FACTS)


@pytest.fixture
def matrix(tmp_path):
    return write_matrix(tmp_path / "matrix.json")


@pytest.fixture
def awkward(tmp_path):
    arms = [command(name, **{'odd "event"\n|': [1] * 21}) for name in AWKWARD]
    labels = {"commit": "=cmd|' /C calc'!A0", "branch": '<script>\n"@x"'}
    return write_result(tmp_path / "awkward.json", arms, labels=labels, host={"cpu": " "})


@pytest.fixture
def export(sanitized):
    return lambda name, path: sanitized("export", "--format", name, path).stdout


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text), strict=True))


def rendered(markdown):
    """As GitHub renders it, but with raw HTML let through, so that any would show."""
    extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough", "-e", "tasklist"]
    html = output_of("cmark-gfm", "--unsafe", *extensions, text=markdown)
    return ElementTree.fromstring(f"<body>{html}</body>")


def text_of(element):
    return "".join(element.itertext())


def cells_of(table):
    return [[text_of(each) for each in row] for row in table.find("tbody")]


def prose_of(element):
    """The text in which GitHub looks for mentions."""
    if element.tag == "code":
        return ""
    return (element.text or "") + "".join(prose_of(each) + (each.tail or "") for each in element)


def assert_inert(page):
    ours = {"body", "h3", "p", "ul", "li", "pre", "code", "table", "thead", "tbody", "tr", "th"}
    assert {element.tag for element in page.iter()} <= ours | {"td"}
    assert not re.search(r"[@#$]|:smile:", prose_of(page))


SERIES_IN = {
    "bencher": lambda text: [name for name, each in json.loads(text).items() if "latency" in each],
    "benchstat": lambda text: list(dict.fromkeys(line.split()[0] for line in text.splitlines())),
    "csv": lambda text: [row["series"] for row in rows_of(text) if row["metric"] == "wall_ns"],
    "github-benchmark": lambda text: [e["name"] for e in json.loads(text) if e["unit"] == "ms"],
    "hyperfine": lambda text: [each["command"] for each in json.loads(text)["results"]],
    "openmetrics": lambda text: re.findall(r"^startbench_wall_seconds\{(.*)\}", text, re.MULTILINE),
    "pyperf": lambda text: [each["metadata"]["name"] for each in json.loads(text)["benchmarks"]],
}


@pytest.mark.parametrize("name", FOR_MACHINES)
def test_series_keep_their_names_across_patch_releases(export, matrix, tmp_path, name):
    later = write_matrix(tmp_path / "later.json", python="3.13.2")
    series = SERIES_IN[name](export(name, matrix))
    assert len(series) == 2
    assert series == SERIES_IN[name](export(name, later))


@pytest.mark.parametrize("name", FOR_MACHINES)
def test_every_arm_has_a_name_of_its_own(export, awkward, name):
    assert len(set(SERIES_IN[name](export(name, awkward))) - {""}) == len(AWKWARD)


def test_a_failure_renames_no_other_arm(export, tmp_path):
    arms = [command("x") | {"status": "failed"}, command("x")]
    text = export("hyperfine", write_result(tmp_path / "r.json", arms))
    assert SERIES_IN["hyperfine"](text) == ["x#2"]


@pytest.mark.parametrize("name", FOR_MACHINES)
def test_what_was_not_measured_is_left_out(sanitized, export, matrix, tmp_path, name):
    done = sanitized("export", "--format", name, matrix)
    assert not re.search("source|deepfreeze", done.stdout)
    assert "Failed: 3.13.1/cli/source: it crashed" in done.stderr

    # One round has no interval or deviation, and a count that was zero has no ratio.
    arms = [command("a", rounds=1, faults=[0]), command("b", rounds=1, faults=[3])]
    text = export(name, write_result(tmp_path / "r.json", arms, gates={"faults": 1.02}))
    assert len(SERIES_IN[name](text)) == 2
    absent = r"\b(null|nan|inf|user|stddev|range|lower_value)\b|rss|memory|ratio|_low"
    assert not re.search(absent, text, re.IGNORECASE)


@pytest.mark.parametrize("name", FOR_MACHINES)
def test_a_result_without_samples_is_refused(sanitized, tmp_path, name):
    write_result(tmp_path / "r.json", [command("x") | {"status": "failed", "reason": "boom"}])
    done = sanitized("export", "--format", name, "r.json", status=2)
    assert done.stdout == ""
    assert "boom" in done.stderr and "r.json: no arm was measured" in done.stderr


def test_bad_input_is_named(startbench, matrix, tmp_path):
    for options in [], ["--format", "xml"]:
        done = startbench("export", *options, matrix, status=2)
        assert all(name in done.stderr for name in FORMATS)
    (tmp_path / "cut.json").write_text(matrix.read_text()[:200])
    done = startbench("export", "--format", "csv", "cut.json", status=2)
    assert "cut.json: it is truncated" in done.stderr and done.stdout == ""


def test_completion_offers_every_format(startbench, matrix):
    listed = startbench("export", matrix, status=2).stderr.split("one of ")[1].strip().split(", ")
    assert " ".join(listed) in startbench("--bash-completion").stdout
    documented = re.findall(
        r"^\| `([a-z][a-z0-9-]+)` \|", (ROOT / "docs/exports.md").read_text(), re.M
    )
    assert listed == FORMATS == sorted(set(documented))


def test_trace(export, sanitized, matrix):
    path = ROOT / "tests" / "stored" / "v1-why.json"
    events = json.loads(export("trace", path))["traceEvents"]
    for process, arm in enumerate(json.loads(path.read_text())["arms"], 1):
        sample = arm["profile"]["sample"]
        spans = [event for event in events if event["pid"] == process and event["ph"] == "X"]
        assert [span["name"] for span in spans] == [span[1] for span in sample["spans"]]
        phases_us = sum(span["dur"] for span in spans if span["cat"] == "phase")
        assert phases_us == pytest.approx(sample["wall_ns"] / 1000)
    assert "holds no trace" in sanitized("export", "--format", "trace", matrix, status=2).stderr


def test_bencher(export, startbench, matrix, awkward):
    benchmarks = json.loads(export("bencher", matrix))
    summary = startbench.json("show", matrix)
    level, ratio = summary["arms"][1]["metrics"]["wall_ns"], summary["comparisons"][0]
    frozen = benchmarks["3.13/cli/frozen"]
    assert list(frozen) == ["latency", "peak-rss-bytes", "l1-dcache-load-misses"]
    assert frozen["latency"] == {
        "value": 8e6,
        "lower_value": level["low"],
        "upper_value": level["high"],
    }
    assert benchmarks["3.13/cli/frozen vs 3.13/cli/pyc"]["latency-ratio"] == pytest.approx(
        {"value": 0.8, "lower_value": ratio["low"], "upper_value": ratio["high"]}
    )

    measure = {"required": ["value"], "additionalProperties": {"type": "number"}}
    benchmark = {"propertyNames": {"maxLength": 64}, "additionalProperties": measure}
    benchmarks = json.loads(export("bencher", awkward))
    jsonschema.validate(benchmarks, {"type": "object", "additionalProperties": benchmark})
    assert all(0 < len(name.encode()) <= 1024 for name in benchmarks)
    assert set(AWKWARD[:12]) <= set(benchmarks)


def test_bencher_v1_has_the_same_measures_in_one_variant(export, matrix, awkward):
    for path in matrix, awkward:
        benchmarks = json.loads(export("bencher", path))
        expected = {name: [{"measures": measures}] for name, measures in benchmarks.items()}
        assert json.loads(export("bencher-v1", path)) == expected


def test_github_benchmark(export, matrix, awkward):
    charts = json.loads(export("github-benchmark", matrix))
    assert {c["name"]: (c["value"], c["unit"]) for c in charts if "frozen" in c["name"]} == {
        "3.13/cli/frozen": (8, "ms"),
        "3.13/cli/frozen: peak memory": (9, "MB"),
        "3.13/cli/frozen: L1-dcache-load-misses": (500, "count"),
        "3.13/cli/frozen vs 3.13/cli/pyc": (0.8, "ratio"),
    }
    assert re.fullmatch(r"9\.99\d to 10\.00\d", charts[0]["range"])
    assert charts[0]["extra"] == "median of 21"
    names = [chart["name"] for chart in json.loads(export("github-benchmark", awkward))]
    assert len(names) == len(set(names)) and all("\n" not in name for name in names)


def test_pyperf_compares_two_exports(export, tools, matrix, tmp_path):
    later = write_matrix(tmp_path / "later.json", python="3.13.2", frozen_ms=12)
    files = [tmp_path / "old.json", tmp_path / "new.json"]
    for file, result in zip(files, [matrix, later], strict=True):
        file.write_text(export("pyperf", result))
    report = output_of(tools / "pyperf", "compare_to", *files)
    assert re.search(r"3.13/cli/frozen: .* 8.00 ms .* 12.0 ms .*: 1.50x slower", report)
    assert "not significant (1): 3.13/cli/pyc" in report
    metadata = output_of(tools / "pyperf", "metadata", files[0])
    assert "commit_id: c0ffee" in metadata and "command_max_rss: 8789.1" in metadata


def test_pyperf_loads_awkward_names(export, tools, awkward, tmp_path):
    (tmp_path / "suite.json").write_text(export("pyperf", awkward))
    report = output_of(tools / "pyperf", "show", "-q", tmp_path / "suite.json")
    assert report.count("10.0 ms") == len(AWKWARD)


def test_benchstat(export, matrix, awkward):
    lines = export("benchstat", matrix).splitlines()
    assert lines[21:] == [
        f"BenchmarkStartup/py=3.13/scenario=cli/strategy=frozen 1 {ns} ns/op "
        "9000000 peak-rss-bytes/op 500 l1-dcache-load-misses/op"
        for ns in times(8)
    ]
    # Go splits at any Unicode space, as str.split does.
    for line in export("benchstat", awkward).splitlines():
        name, *rest = line.split()
        assert re.fullmatch("BenchmarkStartup/command=[^/]*", name)
        assert not re.search(r"-\d+$", name)
        assert len(rest) == 5 and rest[2] == "ns/op"


def test_a_shorter_series_is_not_padded(export, tmp_path):
    path = write_result(tmp_path / "r.json", [command("x", simulated_instructions=[7, 7])])
    assert export("benchstat", path).count(" 7 simulated-instructions/op") == 2
    assert [row["count"] for row in rows_of(export("csv", path))] == ["21", "2"]


def test_openmetrics(export, matrix, awkward):
    text = export("openmetrics", matrix)
    labels = 'series="3.13/cli/frozen",python="3.13",scenario="cli",strategy="frozen"'
    assert {
        f"startbench_wall_seconds{{{labels}}} 0.008",
        f"startbench_peak_rss_bytes{{{labels}}} 9000000",
        f'startbench_events{{{labels},event="L1-dcache-load-misses"}} 500',
        f'startbench_change_ratio{{{labels},base="3.13/cli/pyc",metric="wall_ns"}} 0.8',
    } <= set(text.splitlines())
    # Debian 12 has it in the server's package, and later releases in one of its own.
    promtool = output_of(ROOT / "scripts/unpack.sh", "promtool", "promtool", "prometheus").strip()
    for each in text, export("openmetrics", awkward):
        assert output_of(promtool, "check", "metrics", text=each) == ""
        assert each.endswith("\n# EOF\n")
        assert all(re.fullmatch(r"#.*|\w+\{.*\} \S+", line) for line in each.splitlines())
    assert 'series="a | b \\\\| c \\\\"' in each


def test_csv(export, matrix):
    rows = {r["metric"]: r for r in rows_of(export("csv", matrix)) if r["strategy"] == "frozen"}
    wall, ratio = rows["wall_ns"], rows["wall_ns_ratio"]
    assert (wall["time"], wall["commit"], wall["branch"]) == (FACTS["created"], "c0ffee", "main")
    assert float(wall["low"]) < float(wall["value"]) == 8e6 < float(wall["high"])
    assert (ratio["base"], ratio["value"]) == ("3.13/cli/pyc", "0.8")
    assert all(float(row["value"]) > 0 for row in rows.values())


def test_the_manual_gives_otava_one_branch_in_time_order(tmp_path):
    (tmp_path / "results").mkdir()
    for name, day, branch in ("a", 3, "main"), ("b", 2, "topic"), ("c", 1, "main"), ("d", 4, None):
        path = write_matrix(tmp_path / f"results/{name}.json", frozen_ms=day)
        facts = {
            "created": f"2026-05-0{day}T00:00:00Z",
            "labels": {"branch": branch} if branch else {},
        }
        path.write_text(json.dumps(json.loads(path.read_text()) | facts))
    page = (ROOT / "docs/exports.md").read_text()
    recipe = re.search(r"Otava takes.*?```sh\n(.*?)```", page, re.DOTALL)[1]
    output_of("sh", "-ec", f'cd "$1"; PATH="$2:$PATH"\n{recipe}', "sh", tmp_path, ROOT / "build")
    rows = rows_of((tmp_path / "frozen.csv").read_text())
    assert [(row["branch"], row["value"]) for row in rows] == [("main", "0.1"), ("main", "0.3")]


def test_csv_text_is_never_a_formula(export, awkward):
    text = export("csv", awkward)
    rows = rows_of(text)
    assert len(rows) == len(text.splitlines()) - 1
    for row in rows:
        assert len(row) == 13
        assert not any(value.lstrip(" ").startswith(tuple("=+-@\t\r")) for value in row.values())
    assert {AWKWARD[0], "'=1+1"} <= {row["series"] for row in rows}


@pytest.mark.parametrize(
    ("new", "heading", "opening"),
    [
        (command("new", 10), "pass", "Pass: "),
        (command("new", 11), "regression", "Regression: "),
        (command("new", 11, rounds=3), "undecided", "Undecided: "),
        (command("new") | {"status": "failed"}, "failed to measure", "Failed: new"),
    ],
)
def test_markdown_opens_with_the_verdict_of_a_gate(export, tmp_path, new, heading, opening):
    path = write_result(tmp_path / "r.json", [command("old"), new], gates={"wall_ns": 1.02})
    page = rendered(export("markdown", path))
    assert (page[0].tag, page[0].text) == ("h3", f"Start-up check: {heading}")
    assert text_of(page[1][0]).startswith(opening)


def test_markdown_does_not_pass_a_gate_that_was_not_measured(export, tmp_path):
    gates = {"wall_ns": 1.02, "instructions": 1.02}
    path = write_result(tmp_path / "r.json", [command("old"), command("new")], gates=gates)
    assert export("markdown", path).startswith("### Start-up check: undecided\n")


def test_markdown_of_a_matrix(export, matrix):
    page = rendered(export("markdown", matrix))
    verdict, failed, skipped = (text_of(item).strip() for item in page[0])
    assert verdict.startswith("On cli with 3.13.1, frozen takes 20.0% less time than pyc")
    assert failed == "Failed: 3.13.1/cli/source: it crashed"
    assert skipped == "Skipped: 3.13.1/cli/deepfreeze: no headers"
    (comparison,), arms = map(cells_of, page.iter("table"))
    assert comparison[:3] == ["3.13.1/cli/frozen", "3.13.1/cli/pyc", "time"]
    assert comparison[3:] == ["10.00 ms", "8.00 ms", "-20.0%", "-20.0% to -20.0%", "faster"]
    assert arms[1] == ["3.13.1/cli/frozen", "8.00 ms", "9.0 MB", "21"]


def test_markdown_keeps_names_as_text(export, awkward):
    page = rendered(export("markdown", awkward))
    assert_inert(page)
    arms = cells_of(page.findall("table")[1])
    expected = [name.replace("\n", "\\n").replace("\r", "\\x0d") for name in AWKWARD[:12]]
    assert [row[0] for row in arms[:12]] == expected
    assert all(row[1:] == ["10.00 ms", "-", "21"] for row in arms)
    assert all(name in text_of(page[0]) for name in expected)


PIECES = [*"\\`*_[]()<>&|~!#@$-+=.:1a ", "```", "<b>", "&lt;", "http://", "www.", ":smile:", "x.io"]


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), max_size=20))
def test_markdown_keeps_any_text(startbench, tmp_path, texts):
    texts = sorted({text.strip() for text in texts} - {""})
    path = write_result(tmp_path / "r.json", [command(t) for t in ["base", *texts]], notes=texts)
    page = rendered(startbench("export", "--format", "markdown", path).stdout)
    assert_inert(page)
    assert [row[0] for row in cells_of(page.findall("table")[-1])] == ["base", *texts]
    assert not texts or [text_of(item) for item in page[-1]] == texts


def test_hyperfine_export(export, matrix):
    entry = json.loads(export("hyperfine", matrix))["results"][0]
    assert entry["times"] == pytest.approx([ns / 1e9 for ns in times(10)])
    assert entry["stddev"] == pytest.approx(statistics.stdev(entry["times"]))
    assert (entry["user"], entry["system"], entry["exit_codes"]) == (0.006, 0.002, [0] * 21)


def test_hyperfine_export_has_the_shape_and_figures_of_the_real_one(export, matrix, tmp_path):
    (real,) = measure_with("hyperfine", tmp_path / "real.json", "true")
    keys = set(json.loads(export("hyperfine", matrix))["results"][0])
    assert keys == set(real) - {"memory_usage_byte"}
    (ours,) = json.loads(export("hyperfine", tmp_path / "real.json"))["results"]
    for key in "mean stddev median min max times exit_codes".split():
        assert ours[key] == pytest.approx(real[key], abs=2e-9)

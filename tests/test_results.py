"""The result format: its schema, its page, its limits, and files that must always open."""

import json
import re

import pytest
from jsonschema import Draft202012Validator
from support import ROOT, SYSTEM_PYTHON, write_result

SCHEMA = json.loads((ROOT / "docs" / "result.schema.json").read_text())
PAGE = (ROOT / "docs" / "results.md").read_text()
STORED = sorted((ROOT / "tests" / "stored").glob("v1-*.json"))
BARE = f"{SYSTEM_PYTHON} -I -S -c pass"
HEAVY = f"{SYSTEM_PYTHON} -I -S -c 'import json'"


def objects_in(schema):
    if isinstance(schema, dict):
        if schema.get("type") == "object" and "properties" in schema:
            yield schema
        for value in schema.values():
            yield from objects_in(value)


def validate(result):
    """Readers allow keys that the schema lacks, but startbench must write none."""
    closed = json.loads(json.dumps(SCHEMA))
    for each in list(objects_in(closed)):
        each.setdefault("additionalProperties", False)
    Draft202012Validator(closed).validate(result)


def command(name, ns=100, **facts):
    return {"name": name, "samples": {"wall_ns": [ns] * 12}} | facts


def test_the_page_names_every_key_and_its_example_opens(sanitized, tmp_path):
    Draft202012Validator.check_schema(SCHEMA)
    keys = {key for each in objects_in(SCHEMA) for key in each["properties"]}
    assert {key for key in keys if f"`{key}`" not in PAGE} == set()
    example = re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1]
    validate(json.loads(example))
    (tmp_path / "example.json").write_text(example)
    assert "14.20 ms" in sanitized("show", "example.json").stdout


@pytest.mark.parametrize(
    ("arguments", "key"),
    [
        (["run", "-p", SYSTEM_PYTHON, "-s", "stock", "-s", "pyc", "bare"], "phase_core_ns"),
        (["compare", "--label", "job=1", BARE, "false"], "reason"),
        (["check", "--max", "2%", "--gate", "minor_faults=1%", BARE, HEAVY], "profile"),
        (["why", BARE], "profile"),
    ],
    ids=["run", "compare", "check", "why"],
)
def test_real_results_follow_the_schema(startbench, arguments, key):
    result = startbench.result(*arguments, rounds=16, status=None)
    validate(result)
    assert f'"{key}":' in json.dumps(result)


def test_a_cold_result_follows_the_schema(startbench):
    """Where files cannot be evicted the arm is set aside, and that must be valid too."""
    options = ["--cold", "-p", SYSTEM_PYTHON, "-s", "pyc", "bare"]
    result = startbench.result("run", *options, status=None)
    validate(result)
    (arm,) = result["arms"]
    assert result["cold"]
    assert arm["cold"]["files"] if arm["status"] == "ok" else "cold" in arm["reason"]


def test_stored_and_cited_results_follow_the_schema(startbench):
    assert len(STORED) >= 3
    for path in [*STORED, *sorted(ROOT.glob("results/cited/*/*.json"))]:
        result = json.loads(path.read_text())
        if isinstance(result, dict) and result.get("format") == "startbench":
            validate(result)
            assert len(startbench.json("show", path)["arms"]) == len(result["arms"])


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_a_version_1_file_opens_whole(sanitized, tmp_path, path):
    """Never edit these files to make this pass: users hold their like."""
    arms = json.loads(path.read_text())["arms"]
    summary = sanitized.json("show", path)
    assert len(summary["comparisons"]) >= len(arms) - 1
    assert ("why" in summary) == ("profile" in arms[0])
    table = sanitized("show", "--all", "--phases", path).stdout
    for arm, shown in zip(arms, summary["arms"], strict=True):
        for metric, values in arm["samples"].items():
            if not metric.startswith("phase_"):
                middle = sorted(values)[(len(values) - 1) // 2 : len(values) // 2 + 1]
                assert shown["metrics"][metric]["median"] == sum(middle) / len(middle)
        assert f"{shown['metrics']['wall_ns']['median'] / 1e6:.2f} ms" in table

    formats = sanitized("export", path, status=2).stderr.split("one of ")[1].strip().split(", ")
    marks = [arm.get("strategy") or re.findall(r"[a-z]+", arm["name"])[-1] for arm in arms]
    for name in formats:
        if name not in ("trace", "speedscope", "importtime") or "why" in summary:
            text = sanitized("export", "--format", name, path).stdout
            marks_here = ["__main__"] if name == "importtime" else marks
            assert all(mark in text for mark in marks_here), name

    sanitized("dashboard", "-o", "site", path)
    html = (tmp_path / "site" / "index.html").read_text()
    (detail,) = json.loads(re.search(r'id="data">(.*?)</script>', html, re.DOTALL)[1])["details"]
    assert [arm["rounds"] for arm in detail["arms"]] == [arm["rounds"] for arm in summary["arms"]]
    assert ("why" in detail) == ("why" in summary)


@pytest.mark.parametrize(
    ("facts", "arm", "message"),
    [
        ({"gates": {"wall_ns": "2%"}}, {}, '"gates" is not'),
        ({"gates": {"wall_ns": 0}}, {}, "such as 1.02"),
        ({"paired": "false"}, {}, '"paired" is not true or false'),
        ({}, {"profile": {"plain_ns": [1.5]}}, 'arm 1: "profile" is not'),
        ({}, {"profile": {"modules": {"os": {"steps": {"find": ["1"]}}}}}, '"profile" is not'),
    ],
)
def test_a_value_that_would_be_misread_is_refused(sanitized, tmp_path, facts, arm, message):
    path = write_result(tmp_path / "r.json", [command("a", **arm)], **facts)
    assert message in sanitized("show", path, status=2).stderr
    assert not Draft202012Validator(SCHEMA).is_valid(json.loads(path.read_text()))


def test_the_limits_are_those_of_the_page(startbench, tmp_path):
    def show(arms, status, **facts):
        path = write_result(tmp_path / "r.json", arms, **facts)
        return startbench("show", path, status=status).stderr

    def sampled(rounds, metrics=1):
        others = {f"m{i}": [1] for i in range(metrics - 1)}
        return [{"name": "a", "samples": {"wall_ns": [1] * rounds} | others}]

    show([command("a")] * 1000, 0)
    assert "limit of 1000 arms" in show([command("a")] * 1001, 2)
    show(sampled(1_000_000, 100), 0)
    assert "limit of 1000000 rounds" in show(sampled(1_000_001), 2)
    assert "limit of 400 metrics" in show(sampled(1, 401), 2)
    for key, value in ("gates", 1.02), ("counters", "user"), ("unavailable", "no"):
        many = {key: {f"m{i}": value for i in range(101)}}
        assert f'"{key}" has more than the limit of 100' in show(sampled(1), 2, **many)
    with (tmp_path / "huge.json").open("wb") as sparse:
        sparse.truncate((512 << 20) + 1)
    assert "limit of 512 MB" in startbench("show", "huge.json", status=2).stderr
    assert all(f"| {most} |" in PAGE for most in ("512 MB", "1,000", "1,000,000", "100"))


def test_arms_of_one_name_are_matched_across_files_in_order(sanitized, tmp_path):
    path = write_result(tmp_path / "r.json", [command("same", 100), command("same", 300)])
    comparisons = sanitized.json("show", path, path)["comparisons"]
    assert [each["ratio"] for each in comparisons if each["by"] == "file"] == [1, 1]


@pytest.mark.parametrize("stored", [False, True], ids=["measured now", "in a stored reason"])
def test_what_a_program_printed_reaches_only_stderr(sanitized, tmp_path, stored):
    path = tmp_path / "r.json"
    if stored:
        reason = "the program exited with status 1; its stderr ends:\nhunter2"
        write_result(path, [command("a"), {"name": "b", "status": "failed", "reason": reason}])
    else:
        (tmp_path / "leak.sh").write_text("echo hunter2 >&2; exit 1")
        done = sanitized("compare", "-o", path, "--rounds", 2, "true", "sh leak.sh", status=2)
        assert "hunter2" in done.stderr and "hunter2" not in done.stdout + path.read_text()
    for arguments in ["show"], ["show", "--json"], ["export", "--format", "markdown"]:
        text = sanitized(*arguments, path).stdout
        assert "exited with status 1" in text
        assert "hunter2" not in text and "stderr ends" not in text
    sanitized("dashboard", "-o", "site", path)
    assert "hunter2" not in (tmp_path / "site" / "index.html").read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *(
            (text, "it is not JSON")
            for text in ['{"a": 1,}', '{"a": [1,]', '{"a": 1},', '{"a": 1}x']
        ),
        *((text, "it is truncated") for text in ['{"a": 1,', '{"a": "}', '{"a": tr', '{"a": 1.']),
    ],
)
def test_only_a_file_that_breaks_off_is_called_truncated(sanitized, tmp_path, text, message):
    (tmp_path / "r.json").write_text(text)
    assert message in sanitized("show", "r.json", status=2).stderr

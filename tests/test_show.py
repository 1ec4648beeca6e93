"""Tables, sentences and JSON from invented samples, and files that are not results."""

import json

import pytest
from support import ROOT, write_result


def matrix(path, scale=1):
    times = {("3.11.1", "pyc"): 10, ("3.11.1", "frozen"): 9, ("3.13.1", "pyc"): 12}
    times["3.13.1", "frozen"] = 12
    arms = [
        {"name": f"{python}/bare/{strategy}", "python": python, "scenario": "bare"}
        | {"strategy": strategy, "samples": {"wall_ns": [ms * scale * 10**6] * 14}}
        for (python, strategy), ms in times.items()
    ]
    return write_result(path, arms, base_strategy="pyc")


def test_sentences_come_before_the_tables(sanitized, tmp_path):
    text = sanitized("show", matrix(tmp_path / "r.json")).stdout
    rows = [" ".join(line.split()) for line in text.splitlines()]
    assert "frozen 9.00 ms - 14 -10.0% -10.0% to -10.0% faster" in rows
    assert "bare pyc 10.00 ms 12.00 ms +20.0% +20.0% to +20.0% slower" in rows
    assert rows[0] == "On bare under pyc, 3.13.1 takes 20.0% longer than 3.11.1 (+20.0% to +20.0%)."
    assert max(map(len, text.splitlines())) <= 100 and "\033" not in text


def test_json_by_axis(sanitized, tmp_path):
    def verdicts(axis):
        answer = sanitized.json("show", "--by", axis, matrix(tmp_path / "r.json"))
        return [(c["base"], c["arm"], c["verdict"], c["rounds"]) for c in answer["comparisons"]]

    assert verdicts("strategy") == [
        ("3.11.1/bare/pyc", "3.11.1/bare/frozen", "faster", 14),
        ("3.13.1/bare/pyc", "3.13.1/bare/frozen", "same", 14),
    ]
    assert [row[:3] for row in verdicts("Python")] == [
        ("3.11.1/bare/pyc", "3.13.1/bare/pyc", "slower"),
        ("3.11.1/bare/frozen", "3.13.1/bare/frozen", "slower"),
    ]


def test_files_are_never_paired_with_each_other(sanitized, tmp_path):
    files = matrix(tmp_path / "a.json"), matrix(tmp_path / "b.json", scale=2)
    across = [c for c in sanitized.json("show", *files)["comparisons"] if c["by"] == "file"]
    assert [(c["ratio"], c["paired"]) for c in across] == [(2, False)] * 4
    assert "leave out the drift" in sanitized("show", *files).stdout


def test_too_few_rounds_give_no_interval(sanitized, tmp_path):
    arms = [{"name": n, "samples": {"wall_ns": [ns] * 5}} for n, ns in (("a", 100), ("b", 200))]
    (comparison,) = sanitized.json("show", write_result(tmp_path / "r", arms))["comparisons"]
    assert comparison["verdict"] == "inconclusive" and "low" not in comparison


def test_control_characters_never_reach_the_terminal(sanitized, tmp_path):
    arms = [{"name": n, "samples": {"wall_ns": [9] * 12}} for n in ("a\nb", "\033[31m%s%n")]
    done = sanitized("show", write_result(tmp_path / "r", arms, notes=["\033]0;x\a"]))
    assert "\033" not in done.stdout + done.stderr
    assert "a\\nb" in done.stdout and "%s%n" in done.stdout


def test_a_bom_and_other_line_ends_change_nothing(sanitized, tmp_path):
    clean = matrix(tmp_path / "r.json")
    text = json.dumps(json.loads(clean.read_text()), indent=2).replace("\n", "\r\n")
    (tmp_path / "windows.json").write_text(text, encoding="utf-8-sig")
    assert sanitized("show", "windows.json").stdout == sanitized("show", clean).stdout


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "it is truncated"),
        (lambda text: "", "it is empty"),
        (lambda text: "a,b\n1,2\n", "it is not JSON"),
        (lambda text: '{"benchmarks": []}', "not a result of startbench or hyperfine"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "format version 2"),
        (lambda text: text.replace("9000000,", "0,"), "arm 2: sample 1 of wall_ns"),
        (lambda text: text.replace("9000000,", '"9",'), "arm 2: sample 1 of wall_ns"),
    ],
)
def test_a_bad_file_is_named_and_costs_no_other(sanitized, tmp_path, damage, message):
    good = matrix(tmp_path / "good.json")
    (tmp_path / "bad.json").write_text(damage(good.read_text()))
    done = sanitized("show", "bad.json", good, status=2)
    assert "bad.json: " in done.stderr and message in done.stderr
    assert "3.13.1 against 3.11.1" in done.stdout


def test_a_long_name_keeps_both_of_its_ends(sanitized, tmp_path):
    name = "head " + "\N{MUSICAL SYMBOL G CLEF}" * 5000 + " tail"
    path = write_result(tmp_path / "r", [{"name": name, "samples": {"wall_ns": [9]}}])
    assert f"1: {name[:132]}...{name[-265:]}\n" in sanitized("show", path).stdout


def sometimes_slow(path, rounds, **facts):
    """One start in five of the new side is ten times slower."""
    base = [10**7 + 1000 * (i % 3) for i in range(rounds)]
    new = [10**8 if i % 5 == 4 else 10**7 for i in range(rounds)]
    arms = [{"name": n, "samples": {"wall_ns": ns}} for n, ns in (("old", base), ("new", new))]
    return write_result(path, arms, **facts)


@pytest.mark.parametrize(
    ("gates", "rounds", "verdict", "opening"),
    [
        ({"wall_ns": 1.02}, 40, "inconclusive", "Undecided"),
        ({"wall_ns": 1.02}, 200, "regression", "Regression"),
        ({}, 40, "inconclusive", "'new' cannot yet be told from 'old'"),
        ({}, 200, "slower", "'new' takes longer than 'old'"),
    ],
)
def test_slow_starts_count(sanitized, tmp_path, gates, rounds, verdict, opening):
    path = sometimes_slow(tmp_path / "r.json", rounds, gates=gates)
    (comparison,) = sanitized.json("show", path)["comparisons"]
    assert (comparison["verdict"], comparison["decided_by"]) == (verdict, "mean")
    assert comparison["ratio"] == pytest.approx(1, abs=0.001)
    assert comparison["mean_ratio"] == pytest.approx(2.8, abs=0.001)
    assert (comparison.get("mean_low", 0) > 1.02) == (verdict != "inconclusive")
    text = " ".join(sanitized("show", path).stdout.split())
    assert f"{opening}: some starts are far slower: the mean time changed by +180.0% (" in text


def test_a_paired_comparison_has_its_difference(sanitized, tmp_path):
    first, *_ = sanitized.json("show", matrix(tmp_path / "r.json"))["comparisons"]
    assert first["difference"] == {"median": -1e6, "low": -1e6, "high": -1e6}


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        ({"kernel": "6.9"}, "slower"),
        ({"cpu": "Slow"}, "inconclusive"),
        ({"cpus": 2}, "inconclusive"),
        ({"machine": "aarch64"}, "inconclusive"),
    ],
)
def test_files_of_two_hosts_get_no_verdict(sanitized, tmp_path, other, verdict):
    host = {"cpu": "Fast", "cpus": 8, "machine": "x86_64", "kernel": "6.1"}
    files = [
        write_result(tmp_path / name, [{"name": "a", "samples": {"wall_ns": [ns] * 30}}], host=each)
        for name, ns, each in (("a.json", 100, host), ("b.json", 180, host | other))
    ]
    (comparison,) = sanitized.json("show", *files)["comparisons"]
    assert comparison["verdict"] == verdict
    text = " ".join(sanitized("show", *files).stdout.split())
    if verdict == "inconclusive":
        base_host, new_host = comparison["hosts"]
        assert base_host == "Fast, 8 CPUs, x86_64" != new_host
        assert base_host in text and new_host in text and "slower" not in text


def test_the_causes_of_every_file_are_given(sanitized):
    files = [str(ROOT / "tests" / "stored" / f"why-{v}.json") for v in ("3.12", "3.13")]
    alone = [sanitized.json("show", file) for file in files]
    both = sanitized.json("show", *files)
    assert both["causes"] == [
        cause | {"file": file}
        for file, summary in zip(files, alone, strict=True)
        for cause in summary["causes"]
    ]
    assert [each["why"] for each in both["files"]] == [each["why"] for each in alone]
    assert both["why"] == alone[1]["why"]


def test_a_contrast_is_worked_out_within_rounds(sanitized, tmp_path):
    drift = [1000 * (i * 7 % 40) for i in range(40)]
    steps = {"find": [5] * 40, "execute": [7] * 30}
    profile = {"plain_ns": [1] * 40, "probed_ns": [1] * 40, "modules": {"os": {"steps": steps}}}
    arms = [
        {"name": str(ns), "samples": {"wall_ns": [ns + each for each in drift]}, "profile": profile}
        for ns in (100, 130, 220)
    ]
    expected = {
        "@3 - @2 - @2 + @1": 60,
        "- @1 + @2:wall_ns over @3 - @1": 0.25,
        "@1:module:os - @2:module:os:execute": 5,
    }
    options = [f"--contrast={each}" for each in expected]
    found = sanitized.json("show", *options, write_result(tmp_path / "r.json", arms))["contrasts"]
    assert {c["contrast"]: {c["low"], c["median"], c["high"]} for c in found} == {
        contrast: {value} for contrast, value in expected.items()
    }
    usual, surer = (
        sanitized.json("show", "--contrast", "@1", *more, "r.json")["contrasts"][0]
        for more in ([], ["--confidence", "99.9%"])
    )
    assert (usual["confidence"], surer["confidence"]) == (0.95, 0.999)
    assert surer["low"] < usual["low"] < usual["high"] < surer["high"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--contrast", "@2 - @1"], "were not measured in the same rounds"),
        (["--contrast", "@3"], "not one of the arms @1 to @2"),
        (["--contrast", "@1 ''"], "should follow a + or a -"),
        (["--contrast", "@1 + ''"], "not one of the arms"),
        (["--contrast", "@1 over @1 over @1"], "'over' should follow"),
        (["--contrast", "@1 over"], "it ends where an arm"),
        (["--contrast", "@1:phase:site"], "has no phase:site"),
        (["--contrast", ""], "it is empty"),
        (["--contrast", "@1", "--confidence", "0.95"], "takes a percentage"),
        (["--confidence", "99%"], "goes with --contrast"),
    ],
)
def test_a_bad_contrast_is_refused(sanitized, tmp_path, options, message):
    arms = [
        {"name": name, "python": "3", "scenario": name, "strategy": "pyc"}
        | {"samples": {"wall_ns": [9] * 12}}
        for name in ("bare", "cli")
    ]
    done = sanitized("show", "--json", *options, write_result(tmp_path / "r.json", arms), status=2)
    assert message in done.stderr and not done.stdout

"""Tables, sentences and JSON from invented samples, and files that are not results."""

import json

import pytest
from support import write_result


def matrix(path, scale=1):
    times = {("3.11.1", "pyc"): 10, ("3.11.1", "frozen"): 9, ("3.13.1", "pyc"): 12}
    times["3.13.1", "frozen"] = 12
    arms = [
        {"name": f"{python}/bare/{strategy}", "python": python, "scenario": "bare"}
        | {"strategy": strategy, "samples": {"wall_ns": [ms * scale * 10**6] * 14}}
        for (python, strategy), ms in times.items()
    ]
    return write_result(path, arms, base_strategy="pyc")


def test_tables_end_in_sentences(sanitized, tmp_path):
    text = sanitized("show", matrix(tmp_path / "r.json")).stdout
    rows = [" ".join(line.split()) for line in text.splitlines()]
    assert "frozen 9.00 ms - 14 -10.0% -10.0% to -10.0% faster" in rows
    assert "bare pyc 10.00 ms 12.00 ms +20.0% +20.0% to +20.0% slower" in rows
    assert (
        rows[-1] == "On bare under pyc, 3.13.1 takes 20.0% longer than 3.11.1 (+20.0% to +20.0%)."
    )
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
    assert f"{name[:9]}...{name[-18:]} " in sanitized("show", path).stdout

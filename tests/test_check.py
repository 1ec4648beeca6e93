"""The gate. Verdicts rest on memory, on instructions, or on slowdowns far beyond any noise."""

import json

import pytest
from projects import HUNGRY, MEMORY, write
from support import SYSTEM_PYTHON

PYTHON = f"{SYSTEM_PYTHON} -I -S"


def test_exit_statuses(sanitized):
    small, large = f"{PYTHON} -c pass", f'{PYTHON} -c "{HUNGRY}"'
    assert "Pass: peak memory" in sanitized("check", *MEMORY, small, small).stdout
    assert "Regression: peak memory" in sanitized("check", *MEMORY, small, large, status=1).stdout
    assert "Undecided: time" in sanitized("check", "--rounds", 3, small, large, status=3).stdout
    assert "status 1" in sanitized("check", small, "false", status=2).stdout
    assert not list(sanitized.folder.iterdir())


def test_a_saved_gate_shows_the_same_verdict(startbench):
    options = ["--max", "900%", "--gate", "minor_faults=50%", "-o", "r.json"]
    answer = startbench.json("check", *options, "true", "true")
    assert [(c["metric"], c["limit"], c["verdict"]) for c in answer["comparisons"]] == [
        ("wall_ns", 10, "pass"),
        ("minor_faults", 1.5, "pass"),
    ]
    assert startbench.json("show", "r.json") == answer


def test_simulated_instructions_are_exact(startbench):
    commands = ["sh -c :", "sh -c 'i=0; while [ $i -lt 50 ]; do i=$((i+1)); done'"]
    gate = ["--max", "none", "--gate", "simulated_instructions=1%"]
    (slower,) = startbench.json("check", *gate, *commands, status=1)["comparisons"]
    (same,) = startbench.json("check", *gate, "true", "true")["comparisons"]
    assert slower["low"] > 1.5
    assert (same["low"], same["high"], same["rounds"]) == (1, 1, 2)


def test_modules_added_and_removed_with_their_importers(sanitized, tmp_path):
    (tmp_path / "old.py").write_text("import keyword\n")
    (tmp_path / "lib.py").write_text("def later():\n    import colorsys\n")
    (tmp_path / "new.py").write_text("import lib\nlib.later()\ntry: import nope\nexcept: pass\n")
    commands = [f"{SYSTEM_PYTHON} -S {name}.py" for name in ("old", "new")]
    (comparison,) = sanitized.json("check", *MEMORY, *commands)["comparisons"]
    assert comparison["modules_added"] == [
        {"name": "lib", "importer": "__main__"},
        {"name": "colorsys", "importer": "lib"},
    ]
    assert comparison["modules_removed"] == [{"name": "keyword", "importer": "__main__"}]


def test_commands_inherit_variables_that_are_never_stored(startbench):
    env = {"SECRET": "hunter2", "PYTHONPATH": "/hunter2", "LD_PRELOAD": ""}
    command = "MINE=1 sh -c 'test ${#SECRET}$MINE = 71'"
    result = startbench.result("compare", command, f"{PYTHON} -c pass", env=env)
    assert result["arms"][0]["environment"] == {"MINE": "1"}
    assert "hunter2" not in json.dumps(result)


def test_the_time_gate_finds_a_gross_slowdown(startbench):
    (gate,) = startbench.json("check", "true", "sleep 0.1", status=1)["comparisons"]
    assert (gate["metric"], gate["verdict"]) == ("wall_ns", "regression")


def test_one_slow_start_in_five_is_a_regression(startbench, tmp_path):
    script = 'echo >>"$0.runs"\n[ $(($(wc -l <"$0.runs") % 5)) != 0 ] || sleep {}\n'
    write(tmp_path, {"a.sh": script.format(0), "b.sh": script.format(0.3)})
    answer = startbench.json("check", "--max", "100%", "sh a.sh", "sh b.sh", status=1)
    assert answer["comparisons"][0]["decided_by"] == "mean"


@pytest.mark.parametrize(
    "options",
    ["--max 2% --gate wall_ns=50%", "--gate minor_faults=1% --gate MINOR_FAULTS=9%"],
)
def test_two_limits_for_one_metric_are_refused(sanitized, options):
    assert "two limits" in sanitized("check", *options.split(), "true", "true", status=2).stderr


def test_a_gate_on_time_may_replace_the_default_limit(sanitized):
    answer = sanitized.json("check", "--gate", "wall_ns=900%", "true", "true")
    assert [gate["limit"] for gate in answer["comparisons"]] == [10]


def test_a_negative_limit_demands_a_speed_up(sanitized):
    demand = ["check", "--max", "-50%", "-o", "r.json"]
    assert sanitized(*demand, "sleep 0.1", "true").stdout.startswith("Pass")
    assert sanitized(*demand, "sleep 0.1", "sleep 0.09", status=1).stdout.startswith("Too little")
    assert sanitized.json("show", "r.json")["comparisons"][0]["limit"] == 0.5
    assert "percentage" in sanitized("check", "--max", "-100%", "true", "true", status=2).stderr

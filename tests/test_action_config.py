"""The Action's mode check, with [tool.startbench]."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from actions import (
    HUNGRY,
    TOOL,
    Project,
    act,
    base_of,
    git,
)
from support import ROOT, SYSTEM_PYTHON, write_result

COMMANDS = [f"{TOOL} help", f"{TOOL} list"]
BY_MEMORY = 'max = "none"\ngate = ["peak_rss_bytes=50%"]\n'
HUNGRY_LIST = f"import sys\nif 'list' in sys.argv: {HUNGRY}"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def configure(project, lines, commands=COMMANDS[:1]):
    table = f"[tool.startbench]\ncommands = {json.dumps(commands)}\n{lines}"
    project.commit("pyproject.toml", table)
    git(project.author, "push", "-q", "origin", "main")


def gates_of(job):
    return json.loads(Path(job.outputs["result"]).read_text()).get("gates", {})


def test_the_file_gives_commands_and_limits_and_the_event_the_base(project):
    configure(project, BY_MEMORY + 'base = "gone"\n', COMMANDS)
    checkout, env = project.pull_request(HUNGRY_LIST)
    job = act(checkout, status=3, env=env, options="--rounds 2")
    assert (base_of(job), gates_of(job)) == (project.sha("main"), {"peak_rss_bytes": 1.5})
    (error,) = re.findall("::error.*", job.log)
    assert f"for '{TOOL} list' the median of peak_rss_bytes" in error and "help" not in error


def test_max_is_the_inputs_then_the_files_then_two_percent(project):
    checkout, env = project.pull_request("x = 2\n")
    inputs = {"command": TOOL, "options": "--rounds 2", "undecided": "fail"}
    assert gates_of(act(checkout, 3, env, **inputs)) == {"wall_ns": 1.02}
    (checkout / "pyproject.toml").write_text('[tool.startbench]\nmax = "50%"\n')
    assert gates_of(act(checkout, 3, env, **inputs)) == {"wall_ns": 1.5}
    assert gates_of(act(checkout, 3, env, max="25%", **inputs)) == {"wall_ns": 1.25}


@pytest.mark.parametrize("base", ["origin/stable", "HEAD~2"])
def test_the_files_base_is_fetched_if_the_event_has_none(project, base):
    configure(project, f'{BY_MEMORY}base = "{base}"\n')
    git(project.author, "push", "-q", "origin", "main:stable")
    before = project.push(HUNGRY)
    env = project.event("push", before="0" * 40)
    assert base_of(act(project.checkout(), status=3, env=env, options="--rounds 2")) == before


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('base = "origin/main"', "the same code as the checkout"),
        ('base = "gone"', "'gone' is neither"),
        ('forbid = ["json"]\nmax = "2%"', "set base"),
        ("base = true", "pyproject.toml:3: base takes text"),
        ('max = "none"\nforbids = ["json"]', "did you mean 'forbid'?"),
    ],
)
def test_a_file_that_cannot_gate_is_refused(project, lines, cause):
    configure(project, lines)
    assert cause in act(project.checkout(), status=2, env=project.event("schedule")).log


@pytest.mark.parametrize("lines", ["", 'max = "none"\nbase = "gone"'])
def test_a_check_that_only_forbids_needs_no_base(project, lines):
    configure(project, f'forbid = ["colorsys"]\n{lines}')
    checkout, env = project.checkout(), project.event("schedule")
    job = act(checkout, env=env)
    assert (job.outputs["verdict"], gates_of(job)) == ("pass", {})
    (checkout / "tool.py").write_text("import colorsys\n")
    job = act(checkout, status=1, env=env)
    assert job.outputs["verdict"] == "regression" and "colorsys" in job.summary


def doubts(tmp_path, arms, comparisons, **facts):
    result = write_result(tmp_path / "result.json", arms, **facts)
    usual = {"arm": "a", "metric": "cycles", "limit": 1.02}
    summary = json.dumps({"comparisons": [usual | each for each in comparisons]})
    command = [SYSTEM_PYTHON, ROOT / "scripts/action/doubts.py", result]
    return subprocess.check_output(command, input=summary, text=True).strip()


@pytest.mark.parametrize(
    ("comparisons", "doubt"),
    [
        ([{"ratio": 1.02, "mean_ratio": 1.01}], ""),
        ([{"ratio": 1.03}], "the median of cycles is +3.0%, over its limit of 2.0%"),
        (
            [{"ratio": 1, "mean_ratio": 2.8}],
            "the mean of cycles is +180.0%, over its limit of 2.0%",
        ),
        ([{}], "cycles has no estimate"),
        ([], "cycles has no estimate"),
    ],
)
def test_what_keeps_an_undecided_check_from_passing(tmp_path, comparisons, doubt):
    arms = [{"name": "a (base)"}, {"name": "a"}]
    assert doubts(tmp_path, arms, comparisons, gates={"cycles": 1.02}) == doubt


def test_one_commands_estimate_does_not_stand_for_anothers(tmp_path):
    arms = [
        {"name": name + side, "group": group}
        for group, name in enumerate("abc")
        for side in (" (base)", "")
    ]
    comparisons = [{"ratio": 1.03}, {"arm": "c", "ratio": 1}]
    assert doubts(tmp_path, arms, comparisons, gates={"cycles": 1.02}).split("; ") == [
        "for 'a' the median of cycles is +3.0%, over its limit of 2.0%",
        "for 'b' cycles has no estimate",
    ]
    assert doubts(tmp_path, arms, []) == ""

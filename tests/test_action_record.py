"""The Action's mode record."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from actions import (
    HISTORY,
    RECORD,
    TOOL,
    Project,
    act,
    git,
    state_of,
    store,
)
from support import SYSTEM_PYTHON, write_result


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.parametrize("depth", [("--depth=1",), ()])
def test_record_keeps_each_result_and_leaves_the_checkout_alone(project, depth):
    checkout = project.checkout(depth=depth)
    before = state_of(checkout)
    command = "true '$(touch a)' '`touch b`' ';' touch c \"*\""
    job = act(checkout, **RECORD | {"command": command})
    act(checkout, **RECORD | {"options": "--rounds 2\n--label note=*"})
    results = {result["arms"][1]["name"]: result for result in project.history()}
    assert set(results) == {command, "true x"}
    assert results["true x"]["labels"] == {"commit": before[2], "note": "*"}
    assert results[command]["arms"][0]["name"] == "true"
    assert "| arm | time |" in job.summary
    assert state_of(checkout) == before
    assert git(checkout, "rev-parse", "--is-shallow-repository") == str(bool(depth)).lower()


def test_record_runs_scenarios(project):
    options = f"-p {SYSTEM_PYTHON} -s stock --rounds 2"
    act(project.checkout(), mode="record", scenarios="bare nosite", options=options)
    (result,) = project.history()
    assert [arm["scenario"] for arm in result["arms"]] == ["bare", "nosite"]


def test_record_fails_when_the_command_does(project):
    job = act(project.checkout(), status=2, **RECORD | {"command": "false"})
    assert "Failed: false" in job.summary


def test_the_summary_and_the_history_hold_only_what_the_result_does(project, startbench):
    checkout = project.checkout()
    (checkout / "tool.py").write_text("raise SystemExit('a secret')\n")
    job = act(checkout, status=2, **RECORD | {"command": TOOL})
    result = Path(job.outputs["result"])
    assert "a secret" in job.log
    assert job.summary == startbench("export", "--format", "markdown", result).stdout
    assert project.history() == [json.loads(result.read_text())]


def test_a_pull_request_stays_out_of_the_history(project):
    checkout, env = project.pull_request("x = 2\n")
    assert act(checkout, env=env, **RECORD).summary
    assert git(project.remote, "branch", "--list", HISTORY) == ""


def test_jobs_that_push_at_once_lose_nothing(project, tmp_path):
    jobs = 5
    # No push ends until every job's first has begun, so all but one of those must lose.
    project.hook(
        f'touch "arrived.$$"; while [ "$(ls arrived.* | wc -l)" -lt {jobs} ] && '
        "[ $((waits += 1)) -lt 2400 ]; do sleep 0.05; done"
    )
    checkouts = [project.checkout() for _ in range(jobs)]
    results = [write_result(tmp_path / f"{seed}.json", [], seed=seed) for seed in range(jobs)]
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(store, checkouts, results))
    assert sorted(result["seed"] for result in project.history()) == list(range(jobs))
    assert len(list(project.remote.glob("arrived.*"))) >= 2 * jobs - 1


def test_a_refused_push_names_the_permission(project):
    project.hook("echo read-only >&2; exit 1")
    job = act(project.checkout(), status=2, **RECORD)
    assert "read-only" in job.log and "contents: write" in job.log


def test_record_takes_the_commands_of_pyproject_and_how_they_are_run(project):
    commands = ["grep -q 'a b'", "grep -q '$(touch a)'"]
    checkout = project.checkout()
    (checkout / "in put").write_text("neither\n")
    (checkout / "pyproject.toml").write_text(
        f"[tool.startbench]\ncommands = {json.dumps(commands)}\n"
        'base = "gone"\nshare = ["x"]\nexpect-exit = 1\ninput = "in put"\n'
    )
    inputs = RECORD | {"command": "", "reference": "false"}
    act(checkout, **inputs)
    (result,) = project.history()
    assert [(arm["name"], arm["status"]) for arm in result["arms"]] == [
        (name, "ok") for name in ["false", *commands]
    ]
    overridden = inputs | {"reference": "true", "options": "--rounds 2 --expect-exit 0"}
    assert "Failed: grep" in act(checkout, status=2, **overridden).summary
    assert not (checkout / "a").exists()

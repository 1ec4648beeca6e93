"""The Action's mode check, with a command as its input."""

import json
import re
from pathlib import Path

import pytest
from actions import (
    GATE,
    HUNGRY,
    TOO_FEW_ROUNDS,
    Project,
    act,
    base_of,
    git,
    refusal,
    state_of,
)
from support import SYSTEM_PYTHON


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_check_passes_a_harmless_pull_request(project):
    checkout, env = project.pull_request("x = 2\n")
    before = state_of(checkout)
    job = act(checkout, env=env, **GATE)
    assert job.outputs["verdict"] == "pass"
    assert job.summary.startswith("### Start-up check: pass\n")
    assert json.loads(Path(job.outputs["result"]).read_text())["gates"]["peak_rss_bytes"] == 1.5
    assert state_of(checkout) == before


def test_check_fails_a_regression_in_any_commit_of_a_pull_request(project):
    checkout, env = project.pull_request(HUNGRY)
    job = act(checkout, status=1, env=env, **GATE)
    assert job.outputs["verdict"] == "regression"
    assert "Regression: peak memory changed" in job.summary and "::error" in job.log


def test_check_of_a_pull_requests_head_needs_a_base(project):
    _, env = project.pull_request(HUNGRY)
    checkout = project.checkout("topic")
    assert "set base" in act(checkout, status=2, env=env, **GATE).log
    job = act(checkout, status=1, env=env, base="origin/main", **GATE)
    assert job.outputs["verdict"] == "regression"


def test_check_of_a_push_builds_both_sides_and_sees_every_commit(project):
    before = project.push(HUNGRY)
    inputs = GATE | {"build": "cp tool.py built.py", "command": f"{SYSTEM_PYTHON} -S built.py"}
    job = act(project.checkout(), status=1, env=project.event("push", before=before), **inputs)
    assert (job.outputs["verdict"], base_of(job)) == ("regression", before)


def test_check_of_a_force_push_is_against_what_it_replaced(project):
    project.push("x = 2\n")
    git(project.author, "reset", "-q", "--hard", "HEAD~2")
    replaced = project.push(HUNGRY)
    env = project.event("push", before=replaced, forced=True)
    assert base_of(act(project.checkout(), status=1, env=env, **GATE)) == replaced
    git(project.remote, "gc", "-q", "--prune=now")
    assert "nor on origin: set base" in refusal(project.checkout(), env)


def test_check_of_a_new_branch_or_tag_needs_a_base(project):
    before = project.push(HUNGRY)
    env = project.event("push", before="0" * 40, created=True)
    assert "new branch or tag" in refusal(project.checkout(), env)
    assert base_of(act(project.checkout(), status=1, env=env, base=before, **GATE)) == before


def test_check_of_a_merge_group_is_against_its_own_base(project):
    before = project.push(HUNGRY)
    env = project.event("merge_group", merge_group={"base_sha": before, "head_sha": project.sha()})
    assert base_of(act(project.checkout(), status=1, env=env, **GATE)) == before


@pytest.mark.parametrize("base", ["", "origin/main"])
def test_check_refuses_pull_request_target_when_mains_tip_is_a_merge(project, base):
    _, env = project.pull_request("x = 2\n")
    git(project.author, "push", "-q", "origin", "HEAD:main")
    env |= {"GITHUB_EVENT_NAME": "pull_request_target"}
    assert "run check on pull_request" in refusal(project.checkout(), env, base=base)


@pytest.mark.parametrize("event", ["workflow_dispatch", "schedule", "release"])
def test_an_event_without_a_base_needs_one_that_is_other_code(project, event):
    before = project.push(HUNGRY)
    checkout, env = project.checkout(), project.event(event)
    assert "does not say what to measure against: set base" in refusal(checkout, env)
    assert "the same code as the checkout" in refusal(checkout, env, base="origin/main")
    assert base_of(act(checkout, status=1, env=env, base=before, **GATE)) == before


def test_check_refuses_a_checkout_without_the_change(project):
    older = project.push("x = 2\n")
    merged, pull_request = project.pull_request(HUNGRY)
    run = project.event("workflow_run", "main", workflow_run={"head_sha": project.sha("topic")})
    comment = project.event("issue_comment", "main")
    target = project.checkout()
    for env, cause in (pull_request, "lacks"), (run, "lacks"), (comment, "the default branch"):
        for base in "origin/main", older:
            assert cause in refusal(target, env, base=base)
        assert (
            act(merged, status=1, env=env, base="main", **GATE).outputs["verdict"] == "regression"
        )


def test_check_refuses_a_base_that_holds_the_change(project):
    checkout, env = project.pull_request(HUNGRY)
    (checkout / "notes.txt").write_text("written by an earlier step\n")
    for base in "origin/topic", "HEAD":
        assert "already holds the change" in refusal(checkout, env, base=base)


@pytest.mark.parametrize(("undecided", "status"), [("pass", 0), ("fail", 3)])
def test_an_undecided_check_warns(project, undecided, status):
    checkout, env = project.pull_request("x = 2\n")
    job = act(checkout, status, env, undecided=undecided, **TOO_FEW_ROUNDS)
    assert job.outputs["verdict"] == "undecided" and "::warning" in job.log


def test_an_undecided_check_fails_if_its_estimate_is_over_the_limit(project):
    checkout, env = project.pull_request(HUNGRY)
    job = act(checkout, status=3, env=env, undecided="pass", **TOO_FEW_ROUNDS)
    assert job.outputs["verdict"] == "undecided"
    assert re.search("::error.*peak_rss_bytes is .*, over its limit of 50.0%", job.log)


def test_check_fails_when_the_command_does(project):
    checkout, env = project.pull_request("raise SystemExit('broken')\n")
    job = act(checkout, status=2, env=env, **GATE)
    assert job.outputs["verdict"] == "error" and "broken" in job.log

"""The GitHub Action as a whole: action.yml, its manual, its example and its inputs."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from actions import ACTION, RECORD, TOOL, Project, act, git
from support import ROOT

EXAMPLE = ROOT / "docs" / "examples" / "startup.yml"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_actionlint_accepts_the_example_and_the_actions_steps(tmp_path):
    tools = subprocess.check_output([ROOT / "scripts/tool.sh", "actionlint", "actionlint"])
    git(tmp_path, "init", "-q")
    shutil.copy(ROOT / "action.yml", tmp_path)
    workflows = tmp_path / ".github" / "workflows"
    workflows.mkdir(parents=True)
    # actionlint checks the inputs and outputs only of an action that is local.
    example, uses = re.subn(r"uses: OWNER/startbench@\S+", "uses: ./", EXAMPLE.read_text())
    assert uses == 3
    (workflows / "example.yml").write_text(example)
    # It does not look into a composite action's steps, so they are also given as a workflow's.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: each["value"] for name, each in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-26.04", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    (workflows / "steps.yml").write_text(yaml.safe_dump(steps))
    # This runner is newer than actionlint's list.
    (workflows.parent / "actionlint.yaml").write_text(
        "self-hosted-runner: {labels: [ubuntu-26.04]}"
    )
    actionlint = Path(tools.decode().strip()) / "actionlint"
    done = subprocess.run([actionlint], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_no_input_is_interpolated_into_a_script():
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


def test_the_manual_lists_every_input_and_output():
    manual = (ROOT / "docs" / "ci.md").read_text()
    assert all(f"| `{name}` |" in manual for name in [*ACTION["inputs"], *ACTION["outputs"]])


def test_every_nested_action_is_pinned_by_hash():
    uses = re.findall(r"uses: (.*)", (ROOT / "action.yml").read_text())
    assert len(uses) == 4
    assert all(re.fullmatch(r"\S+@[0-9a-f]{40} # v\d+\.\d+\.\d+", each) for each in uses)


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"mode": "gate\n::notice::x"}, "not 'gate%0A::notice::x'"),
        ({}, "needs a command"),
        ({"command": TOOL}, "set base"),
        ({"command": TOOL, "max": "none", "undecided": "maybe"}, "pass or fail"),
        ({"command": TOOL, "base": "gone"}, "'gone' is neither"),
        ({"mode": "record"}, "either a command or scenarios"),
        (RECORD | {"scenarios": "bare"}, "either a command or scenarios"),
        (RECORD | {"history_branch": "a b"}, "no branch name"),
        ({"mode": "publish"}, "record a result first"),
    ],
)
def test_bad_input_is_named(project, inputs, cause):
    assert cause in act(project.checkout(), status=2, **inputs).log

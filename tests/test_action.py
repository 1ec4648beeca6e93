"""The GitHub Action: its scripts run against local repositories, wired as action.yml wires them."""

import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

import pytest
import yaml
from support import CACHE, ROOT, SYSTEM_PYTHON, write_result

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
EXAMPLE = ROOT / "docs" / "examples" / "startup.yml"
INSTALL, MAIN = ACTION["runs"]["steps"][:2]
HISTORY = "startbench-history"
# These tests may themselves run in a job, whose variables must not reach the scripts.
ENVIRONMENT = {
    key: value for key, value in os.environ.items() if not key.startswith(("GIT", "MAKE"))
} | {
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GITHUB_ACTION_PATH": str(ROOT),
    "STARTBENCH_CACHE": str(CACHE),
}
TOOL = f"{SYSTEM_PYTHON} -S tool.py"
HUNGRY = "x = b'x' * 40_000_000\n"
# No verdict rests on time: its limit is out of reach, and memory decides.
GATE = {"command": TOOL, "max": "10000%", "options": "--gate peak_rss_bytes=50% --rounds 16"}
TOO_FEW_ROUNDS = GATE | {"options": "--gate peak_rss_bytes=50% --rounds 2"}
RECORD = {"mode": "record", "reference": "true", "command": "true x", "options": "--rounds 2"}


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@invalid"]
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.check_output(command, env=ENVIRONMENT, text=True).strip()


@dataclass
class Job:
    log: str
    outputs: dict
    summary: str


def act(checkout, status=0, env=None, **inputs):
    """Runs the action's main step as the runner would."""
    values = {name: each.get("default", "") for name, each in ACTION["inputs"].items()}
    values |= {name.replace("_", "-"): value for name, value in inputs.items()}
    temp = Path(mkdtemp(dir=checkout.parent))
    files = {"GITHUB_OUTPUT": temp / "output", "GITHUB_STEP_SUMMARY": temp / "summary"}
    for file in files.values():
        file.touch()
    wired = {
        key: values[re.fullmatch(r"\$\{\{ inputs\.(\S+) \}\}", expression)[1]]
        for key, expression in MAIN["env"].items()
    }
    variables = ENVIRONMENT | files | wired | {"RUNNER_TEMP": temp} | (env or {})
    done = subprocess.run(
        ["bash", "-ec", MAIN["run"]], cwd=checkout, env=variables, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    outputs, summary = (file.read_text() for file in files.values())
    return Job(done.stdout + done.stderr, dict(re.findall("(.*?)=(.*)", outputs)), summary)


class Project:
    """A bare remote, and an author who pushes to it."""

    def __init__(self, folder):
        self.folder, self.remote, self.author = folder, folder / "remote.git", folder / "author"
        git(folder, "init", "-q", "--bare", "-b", "main", self.remote)
        git(folder, "init", "-q", "-b", "main", self.author)
        git(self.author, "remote", "add", "origin", self.remote)
        self.commit("tool.py", "x = 1\n")
        git(self.author, "push", "-q", "origin", "main")

    def commit(self, name, text):
        (self.author / name).write_text(text)
        git(self.author, "add", name)
        git(self.author, "commit", "-qm", f"Change {name}\n\nparent of nothing")

    def checkout(self, ref="main", depth=("--depth=1",)):
        """As actions/checkout does it: one commit, detached."""
        folder = Path(mkdtemp(dir=self.folder))
        git(folder, "init", "-q")
        git(folder, "remote", "add", "origin", self.remote.as_uri())
        git(folder, "fetch", "-q", *depth, "origin", ref)
        git(folder, "checkout", "-q", "--detach", "FETCH_HEAD")
        return folder

    def pull_request(self, text):
        """The checkout and variables of a job for two commits, the first of which sets tool.py."""
        git(self.author, "checkout", "-qb", "topic")
        self.commit("tool.py", text)
        self.commit("notes.txt", "later\n")
        git(self.author, "checkout", "-q", "--detach", "main")
        git(self.author, "merge", "-q", "--no-ff", "--no-edit", "topic")
        git(self.author, "push", "-q", "origin", "topic", "HEAD:refs/pull/1/merge")
        payload = {"pull_request": {"head": {"sha": self.sha("topic")}}}
        return self.checkout("refs/pull/1/merge"), self.event("pull_request", **payload)

    def push(self, text):
        """Pushes two commits to main, the first of which sets tool.py. Returns where main was."""
        before = git(self.remote, "rev-parse", "main")
        self.commit("tool.py", text)
        self.commit("notes.txt", text)
        git(self.author, "push", "-q", "--force", "origin", "main")
        return before

    def sha(self, revision="HEAD"):
        return git(self.author, "rev-parse", revision)

    def event(self, name, sha="HEAD", **payload):
        """The variables of a job that an event started."""
        file = Path(mkdtemp(dir=self.folder)) / "event.json"
        file.write_text(json.dumps(payload))
        return {"GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": file, "GITHUB_SHA": self.sha(sha)}

    def history(self, branch=HISTORY):
        names = git(self.remote, "ls-tree", "-r", "--name-only", branch).split()
        assert all(name.startswith("results/") for name in names)
        return [json.loads(git(self.remote, "show", f"{branch}:{name}")) for name in names]

    def hook(self, script):
        (self.remote / "hooks").mkdir(exist_ok=True)
        hook = self.remote / "hooks" / "pre-receive"
        hook.write_text(f"#!/bin/sh\n{script}\n")
        hook.chmod(0o755)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def store(checkout, result):
    variables = ENVIRONMENT | {"INPUT_HISTORY_BRANCH": HISTORY, "RUNNER_TEMP": checkout.parent}
    subprocess.run(
        [ROOT / "scripts/action/store.sh", result], cwd=checkout, env=variables, check=True
    )


def state_of(checkout):
    questions = [
        "status --porcelain --ignored",
        "for-each-ref refs/heads",
        "rev-parse HEAD",
        "ls-files -s",
    ]
    return [git(checkout, *question.split()) for question in questions]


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
    job = {"runs-on": "ubuntu-24.04", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    (workflows / "steps.yml").write_text(yaml.safe_dump(steps))
    actionlint = Path(tools.decode().strip()) / "actionlint"
    done = subprocess.run([actionlint], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_no_input_is_interpolated_into_a_script():
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


def test_the_manual_lists_every_input_and_output():
    manual = (ROOT / "docs" / "ci.md").read_text()
    assert all(f"| `{name}` |" in manual for name in [*ACTION["inputs"], *ACTION["outputs"]])


def test_install_builds_in_the_actions_folder(tmp_path):
    action = tmp_path / "action"
    for name in "bench", "drivers", "scripts":
        shutil.copytree(ROOT / name, action / name)
    shutil.copy2(ROOT / "Makefile", action)
    # Compiling again would prove nothing more.
    shutil.copytree(ROOT / "build" / "objects", action / "build" / "objects")
    variables = ENVIRONMENT | {"GITHUB_ACTION_PATH": action}
    subprocess.run(["bash", "-ec", INSTALL["run"]], cwd=tmp_path, env=variables, check=True)
    version = subprocess.check_output([action / "build" / "startbench", "--version"])
    assert version.startswith(b"startbench ")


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


def refusal(checkout, env, **inputs):
    job = act(checkout, status=2, env=env, **GATE | inputs)
    assert job.outputs == {}
    return job.log


def base_of(job):
    return json.loads(Path(job.outputs["result"]).read_text())["labels"]["base_commit"]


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
    result = write_result(tmp_path / "result.json", [], gates={"cycles": 1.02})
    summary = {"comparisons": [{"metric": "cycles", "limit": 1.02} | each for each in comparisons]}
    command = [SYSTEM_PYTHON, ROOT / "scripts/action/doubts.py", result]
    assert subprocess.check_output(command, input=json.dumps(summary), text=True).strip() == doubt


def test_check_fails_when_the_command_does(project):
    checkout, env = project.pull_request("raise SystemExit('broken')\n")
    job = act(checkout, status=2, env=env, **GATE)
    assert job.outputs["verdict"] == "error" and "broken" in job.log


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"mode": "gate\n::notice::x"}, "not 'gate%0A::notice::x'"),
        ({}, "needs a command"),
        ({"command": TOOL}, "set base"),
        ({"command": TOOL, "undecided": "maybe"}, "pass or fail"),
        ({"command": TOOL, "base": "gone"}, "'gone' is neither"),
        ({"mode": "record"}, "either a command or scenarios"),
        (RECORD | {"scenarios": "bare"}, "either a command or scenarios"),
        (RECORD | {"history_branch": "a b"}, "no branch name"),
        ({"mode": "publish"}, "record a result first"),
    ],
)
def test_bad_input_is_named(project, inputs, cause):
    assert cause in act(project.checkout(), status=2, **inputs).log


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


def test_publish_survives_a_bad_file_but_needs_a_good_one(project, tmp_path):
    (tmp_path / "cut.json").write_text('{"format": "startb')
    store(project.checkout(), tmp_path / "cut.json")
    assert "site" not in act(project.checkout(), status=2, mode="publish").outputs

    act(project.checkout(), **RECORD | {"command": "true recorded-earlier"})
    job = act(project.checkout(), mode="publish", title="Title of $HOME")
    page = (Path(job.outputs["site"]) / "index.html").read_text()
    assert "Title of $HOME" in page and "recorded-earlier" in page
    assert "truncated" in job.log and "::warning" in job.log

"""Helpers for tests of the GitHub Action: a runner of action.yml's steps, and repositories."""

import json
import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp

import yaml
from support import CACHE, ROOT, SYSTEM_PYTHON

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = ACTION["runs"]["steps"]
FIRST_AFTER_INSTALLING = [step.get("id") for step in STEPS].index("fetch")
TOKEN = "ghs_made-up-for-tests"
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
    """Runs steps as GitHub's runner does. The actions that they use are only noted."""

    workspace: Path
    temp: Path
    variables: dict
    context: dict = field(default_factory=dict)
    status: int = 0
    log: str = ""
    used: dict = field(default_factory=dict)

    @classmethod
    def new(cls, workspace, env=None, **inputs):
        temp = Path(mkdtemp(dir=workspace.parent))
        (temp / "summary").touch()
        variables = ENVIRONMENT | {"RUNNER_TEMP": temp, "GITHUB_STEP_SUMMARY": temp / "summary"}
        job = cls(workspace, temp, variables | (env or {}), {"github.token": TOKEN})
        for name, each in ACTION["inputs"].items():
            default = job.expand(each.get("default", ""))
            job.context[f"inputs.{name}"] = inputs.pop(name.replace("-", "_"), default)
        assert not inputs
        return job

    @property
    def summary(self):
        return (self.temp / "summary").read_text()

    @property
    def outputs(self):
        values = {name: self.expand(each["value"]) for name, each in ACTION["outputs"].items()}
        return {name: value for name, value in values.items() if value}

    def expand(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: self.context.get(match[1], ""), text)

    def is_due(self, step):
        condition = step.get("if", "").removeprefix("${{ ").removesuffix(" }}")
        terms = condition.split(" && ") if condition else []
        if "!cancelled()" in terms:
            terms.remove("!cancelled()")
        elif self.status:
            return False
        for term in terms:
            name, operator, value = re.fullmatch(r"(\S+) (==|!=) '(.*)'", term).groups()
            if (self.context.get(name, "") == value) != (operator == "=="):
                return False
        return True

    def run_script(self, step):
        output = self.temp / "output"
        output.write_text("")
        wired = {key: self.expand(value) for key, value in step["env"].items()}
        variables = self.variables | wired | {"GITHUB_OUTPUT": output}
        command = ["bash", "-ec", step["run"]]
        done = subprocess.run(
            command, cwd=self.workspace, env=variables, capture_output=True, text=True
        )
        self.status = self.status or done.returncode
        self.log += done.stdout + done.stderr
        for name, value in re.findall("(.*?)=(.*)", output.read_text()):
            self.context[f"steps.{step['id']}.outputs.{name}"] = value

    def run(self, steps):
        for step in filter(self.is_due, steps):
            if "run" in step:
                self.run_script(step)
            else:
                given = {key: self.expand(value) for key, value in step["with"].items()}
                self.used[step["uses"].partition("@")[0]] = given


def act(checkout, status=0, env=None, **inputs):
    """Runs the action, with this tree's build as its installation."""
    job = Job.new(checkout, env, **inputs)
    (job.temp / "bin").symlink_to(ROOT / "build")
    job.context["steps.locate.outputs.folder"] = str(job.temp)
    job.run(STEPS[FIRST_AFTER_INSTALLING:])
    assert job.status == status, job.log
    return job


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


def refusal(checkout, env, **inputs):
    job = act(checkout, status=2, env=env, **GATE | inputs)
    assert job.outputs == {}
    return job.log


def base_of(job):
    return json.loads(Path(job.outputs["result"]).read_text())["labels"]["base_commit"]

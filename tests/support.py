"""Helpers for tests."""

import json
import os
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
CACHE = ROOT / "build" / "test-cache"
SYSTEM_PYTHON = "/usr/bin/python3"


@dataclass
class Startbench:
    executable: Path
    folder: Path

    def _options(self, env):
        variables = os.environ | {"STARTBENCH_CACHE": str(CACHE), "STARTBENCH_CACHE_MB": "9000"}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        return {"cwd": self.folder, "env": variables | (env or {}), "text": True}

    def __call__(self, *arguments, status=0, env=None, **options):
        """Runs to the end, and asserts the exit status unless that is None."""
        command = [self.executable, *map(str, arguments)]
        options = self._options(env) | {"capture_output": True, "timeout": 900} | options
        done = subprocess.run(command, **options)
        assert status in (None, done.returncode), f"{done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def start(self, *arguments, env=None):
        command = [self.executable, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, start_new_session=True, **pipes, **self._options(env))

    def json(self, verb, *arguments, **options):
        return json.loads(self(verb, "--json", *arguments, **options).stdout)

    def result(self, verb, *arguments, rounds=2, **options):
        """Measures, and returns the saved result."""
        self(verb, "-o", "result.json", "--rounds", rounds, *arguments, **options)
        return json.loads((self.folder / "result.json").read_text())


def missing(reason):
    """Ends a test that lacks a tool: a skip, but a failure in CI, where all must be there."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def require_perf(folder):
    record = ["perf", "record", "--event=cpu-clock", "--no-buildid-cache", "true"]
    if not shutil.which("perf") or subprocess.run(record, cwd=folder).returncode:
        missing("perf cannot record here")


def arms_by(result, key="strategy"):
    return {arm[key]: arm for arm in result["arms"]}


def write_result(path, arms, **facts):
    """A result file of invented samples. Each arm needs a name and samples."""
    arms = [{"status": "ok"} | arm for arm in arms]
    path.write_text(json.dumps({"format": "startbench", "version": 1, **facts, "arms": arms}))
    return path


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def processes_mentioning(text):
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if os.fsencode(text) in file.read_bytes():
                found.append(int(file.parent.name))
        except OSError:
            continue
    return found


def times(median_ms, rounds=21):
    """Evenly spread, a microsecond apart."""
    return [round(median_ms * 1e6) + 1000 * (i - rounds // 2) for i in range(rounds)]


def output_of(*words, text=None):
    done = subprocess.run(words, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def measure_with(hyperfine, path, *arguments):
    output_of(hyperfine, "-N", "--runs", "5", "--export-json", path, *arguments)
    return json.loads(path.read_text())["results"]

"""For scripts that call startbench. The figures of its samples come from its --json."""

import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
STARTBENCH = ROOT / "build" / "startbench"
CITED = ROOT / "results" / "cited"

Json = dict[str, Any]


def execute(
    *command: object, statuses: Iterable[int] = (0,), env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    # Python must be free to cache bytecode, as it is for users.
    variables = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, env=variables | dict(env or {}))
    if done.returncode not in statuses:
        raise SystemExit(f"{shlex.join(words)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done


def timed(*command: object, statuses: Iterable[int] = (0,)) -> tuple[float, int]:
    """Seconds from start to exit, and the exit status."""
    start = time.perf_counter()
    status = execute(*command, statuses=statuses).returncode
    return time.perf_counter() - start, status


def summary(verb: str, *arguments: object) -> Json:
    answer: Json = json.loads(execute(STARTBENCH, verb, "--json", *arguments).stdout)
    return answer


def measure(verb: str, *arguments: object, env: Mapping[str, str] | None = None) -> Json:
    """The result itself."""
    with tempfile.TemporaryDirectory() as folder:
        execute(STARTBENCH, verb, "-o", f"{folder}/result.json", *arguments, env=env)
        result: Json = json.loads(Path(folder, "result.json").read_text())
    return result


def medians(answer: Json, metric: str = "wall_ns") -> list[float]:
    return [arm["metrics"][metric]["median"] for arm in answer["arms"]]


def median(values: Iterable[float]) -> float:
    """Of figures that are not startbench's samples."""
    return statistics.median(values)


def by_hand(arm: Json) -> str:
    """The command line that repeats one sample of an arm."""
    variables = [f"{key}={value}" for key, value in arm["environment"].items()]
    fixed = [] if arm["inherits_environment"] else ["-i"]
    return shlex.join(["env", *fixed, *variables, *arm["command"]])


def conda_tool(name: str, *packages: str) -> Path:
    """The bin folder of packages that scripts/tool.sh installs."""
    return Path(execute(ROOT / "scripts" / "tool.sh", name, *packages).stdout.strip())


def applications() -> Path:
    """The bin folder of real tools that are measured."""
    return conda_tool("apps", "python=3.13", "pip", "black", "flake8", "httpie", "mypy")


def change(comparison: Json) -> str:
    ratio, low, high = (f"{(comparison[key] - 1) * 100:+.1f}%" for key in ("ratio", "low", "high"))
    return f"{ratio} ({low} to {high})"

"""The gate on real tools, each installed twice, beside hyperfine's default run."""

import contextlib
import json
import os
import shlex
import statistics
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .. import client
from . import rivals
from .counts import at_least, scaled
from .rivals import PASS, REGRESSION, Gate
from .rows import Row

PACKAGES = ["python=3.13", "pip", "black", "flake8", "httpie", "poetry", "pandas", "pytest"]
# Each command, and the module in which a slowdown is planted.
TOOLS = {
    "pytest --version": "_pytest.pathlib",
    "flake8 --version": "flake8.checker",
    "black --version": "black.report",
    "pip --version": "pip._internal.cli.parser",
    "http --version": "httpie.context",
    "poetry --version": "poetry.console.application",
}
PANDAS = "python -c 'import pandas'"
EMPTY = "python -I -c pass"
# For each tool: unchanged gates when quiet and when loaded.
UNCHANGED_QUIET_GATES, UNCHANGED_LOADED_GATES = scaled(24), scaled(10)
PANDAS_GATES, EMPTY_GATES = scaled(20), scaled(24)
# hyperfine takes turns with the gates, so that both meet the same machine.
HYPERFINE_EVERY = 10


@dataclass
class Race:
    ours: list[Gate] = field(default_factory=list)
    hyperfine: list[Gate] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)  # the first module named by each regression

    def sooner(self) -> float:
        return rivals.median_s(self.hyperfine) / rivals.median_s(self.ours)


def installations() -> list[Path]:
    """Without --always-copy, the two would be hard links to the same files."""
    return [client.conda_tool(f"tools-{side}", "--always-copy", *PACKAGES) for side in "ab"]


def module_file(folder: Path, module: str) -> Path:
    """In one of the installations."""
    return folder.parent / "lib/python3.13/site-packages" / f"{module.replace('.', '/')}.py"


def commands_of(tool: str) -> list[str]:
    commands = [f"{shlex.quote(str(folder))}/{tool}" for folder in installations()]
    for command in commands:
        client.execute(*shlex.split(command))  # which caches its bytecode
    return commands


@contextlib.contextmanager
def all_cores_loaded() -> Iterator[None]:
    spin = ["sh", "-c", "while :; do :; done"]
    loads = [
        subprocess.Popen(["taskset", "-c", str(cpu), *spin]) for cpu in os.sched_getaffinity(0)
    ]
    try:
        yield
    finally:
        for load in loads:
            load.kill()
            load.wait()


def run_race(tool: str, gates: int, scratch: Path) -> Race:
    race, commands, saved = Race(), commands_of(tool), scratch / "gate.json"
    for index in range(gates):
        if index % HYPERFINE_EVERY == 0:
            race.hyperfine.append(rivals.hyperfine(commands, scratch))
        race.ours.append(rivals.startbench("-o", saved, *commands))
        causes = client.summary("show", saved).get("causes", [])
        race.causes += [cause["name"] for cause in causes if cause["kind"] == "module"][:1]
    return race


def _start_ms(scratch: Path) -> float:
    """Of the base, in hyperfine's last run."""
    return float(json.loads((scratch / "hyperfine.json").read_text())["results"][0]["median"] * 1e3)


def _times(race: Race) -> str:
    ours, theirs = rivals.median_s(race.ours), rivals.median_s(race.hyperfine)
    return f"{ours:.1f} s against {theirs:.1f} s: {race.sooner():.1f} times as soon"


def mean_row(what: str, races: list[Race], target: float | None) -> Row:
    sooner = statistics.geometric_mean(race.sooner() for race in races)
    measured = f"{sooner:.1f} times as soon as hyperfine"
    if target is None:
        return Row(what, measured)
    return Row(what, measured, f"{target:g}", sooner >= target)


def rival_row(what: str, races: list[Race]) -> Row:
    gates = [gate for race in races for gate in race.hyperfine]
    return Row(f"{what}: hyperfine's verdicts", rivals.verdicts(gates))


def _unchanged(scratch: Path) -> Iterator[Row]:
    quiet = []
    for tool in TOOLS:
        quiet.append(run_race(tool, UNCHANGED_QUIET_GATES, scratch))
        what = f"`{tool}` ({_start_ms(scratch):.0f} ms), unchanged"
        yield Row(what, _times(quiet[-1]), "1", quiet[-1].sooner() >= 1)
    yield mean_row("unchanged: geometric mean", quiet, 3)
    with all_cores_loaded():
        loaded = [run_race(tool, UNCHANGED_LOADED_GATES, scratch) for tool in TOOLS]
    yield mean_row("unchanged, all cores loaded: geometric mean", loaded, 1)
    gates = [gate for race in quiet + loaded for gate in race.ours]
    enough = at_least(95, len(gates))
    is_right = not rivals.count(gates, REGRESSION) and rivals.count(gates, PASS) >= enough
    target = f"no regression, {enough} pass"
    yield Row("unchanged: verdicts, quiet and loaded", rivals.verdicts(gates), target, is_right)
    yield rival_row("unchanged", quiet + loaded)


def _pandas(scratch: Path) -> Iterator[Row]:
    race = run_race(PANDAS, PANDAS_GATES, scratch)
    what = f"`import pandas` ({_start_ms(scratch):.0f} ms)"
    all_pass = rivals.count(race.ours, PASS) == PANDAS_GATES
    yield Row(f"{what}, unchanged", _times(race), "0.5", race.sooner() >= 0.5)
    yield Row(f"{what}: verdicts", rivals.verdicts(race.ours), "all pass", all_pass)


def _empty_start(scratch: Path) -> Iterator[Row]:
    race = run_race(EMPTY, EMPTY_GATES, scratch)
    what = f"an empty start ({_start_ms(scratch):.0f} ms), unchanged"
    yield Row(what, _times(race), "20", race.sooner() >= 20)


def measure(scratch: Path) -> Iterator[Row]:
    yield from _unchanged(scratch)
    yield from _pandas(scratch)
    yield from _empty_start(scratch)

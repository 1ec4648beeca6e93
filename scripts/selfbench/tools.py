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
PLANTED = 0.04
# For each tool: unchanged gates when quiet and when loaded, and the same with the slowdown.
UNCHANGED_QUIET_GATES, UNCHANGED_LOADED_GATES = scaled(24), scaled(10)
PLANTED_QUIET_GATES, PLANTED_LOADED_GATES = scaled(14), scaled(3)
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


def commands_of(tool: str) -> list[str]:
    commands = [f"{shlex.quote(str(folder))}/{tool}" for folder in installations()]
    for command in commands:
        client.execute(*shlex.split(command))  # which caches its bytecode
    return commands


@contextlib.contextmanager
def _all_cores_loaded() -> Iterator[None]:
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


@contextlib.contextmanager
def _loop_planted(tool: str, count: int) -> Iterator[None]:
    relative = TOOLS[tool].replace(".", "/") + ".py"
    old, new = (
        folder.parent / "lib/python3.13/site-packages" / relative for folder in installations()
    )
    try:
        new.write_text(f"{old.read_text()}\nfor _ in range({count}): pass\n")
        yield
    finally:
        new.write_text(old.read_text())


def _change_by_loop(tool: str, count: int, rounds: int) -> float:
    with _loop_planted(tool, count):
        answer = client.summary("compare", "-o", os.devnull, "--rounds", rounds, *commands_of(tool))
    change = float(answer["comparisons"][0]["ratio"] - 1)
    if change < 0.2:
        raise SystemExit(f"{tool} does not load {TOOLS[tool]}")
    return change


def _count_for_slowdown(tool: str) -> int:
    """Ordinary rounds measure a loop as long as the start, and it is scaled down."""
    first_count = 20_000_000
    doubling_count = round(first_count / _change_by_loop(tool, first_count, 3))
    return round(doubling_count * PLANTED / _change_by_loop(tool, doubling_count, 15))


def _race(tool: str, gates: int, scratch: Path) -> Race:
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


def _mean_row(what: str, races: list[Race], target: float | None) -> Row:
    sooner = statistics.geometric_mean(race.sooner() for race in races)
    measured = f"{sooner:.1f} times as soon as hyperfine"
    if target is None:
        return Row(what, measured)
    return Row(what, measured, f"{target:g}", sooner >= target)


def _rival_row(what: str, races: list[Race]) -> Row:
    gates = [gate for race in races for gate in race.hyperfine]
    return Row(f"{what}: hyperfine's verdicts", rivals.verdicts(gates))


def _unchanged(scratch: Path) -> Iterator[Row]:
    quiet = []
    for tool in TOOLS:
        quiet.append(_race(tool, UNCHANGED_QUIET_GATES, scratch))
        what = f"`{tool}` ({_start_ms(scratch):.0f} ms), unchanged"
        yield Row(what, _times(quiet[-1]), "1", quiet[-1].sooner() >= 1)
    yield _mean_row("unchanged: geometric mean", quiet, 3)
    with _all_cores_loaded():
        loaded = [_race(tool, UNCHANGED_LOADED_GATES, scratch) for tool in TOOLS]
    yield _mean_row("unchanged, all cores loaded: geometric mean", loaded, 1)
    gates = [gate for race in quiet + loaded for gate in race.ours]
    enough = at_least(95, len(gates))
    is_right = not rivals.count(gates, REGRESSION) and rivals.count(gates, PASS) >= enough
    target = f"no regression, {enough} pass"
    yield Row("unchanged: verdicts, quiet and loaded", rivals.verdicts(gates), target, is_right)
    yield _rival_row("unchanged", quiet + loaded)


def _planted(scratch: Path) -> Iterator[Row]:
    quiet, loaded, named = [], [], 0
    for tool, module in TOOLS.items():
        with _loop_planted(tool, _count_for_slowdown(tool)):
            quiet.append(_race(tool, PLANTED_QUIET_GATES, scratch))
            with _all_cores_loaded():
                loaded.append(_race(tool, PLANTED_LOADED_GATES, scratch))
        named += (quiet[-1].causes + loaded[-1].causes).count(module)
    what = f"{PLANTED:.0%} slower"
    yield _mean_row(f"{what}, with its cause: geometric mean", quiet, 1)
    yield _mean_row(f"{what}, all cores loaded: geometric mean", loaded, None)
    gates = [gate for race in quiet + loaded for gate in race.ours]
    enough = at_least(95, len(gates))
    measured = f"{rivals.verdicts(gates)}; {named} name the module first"
    yield Row(f"{what}: verdicts, quiet and loaded", measured, str(enough), named >= enough)
    yield _rival_row(what, quiet + loaded)


def _pandas(scratch: Path) -> Iterator[Row]:
    race = _race(PANDAS, PANDAS_GATES, scratch)
    what = f"`import pandas` ({_start_ms(scratch):.0f} ms)"
    all_pass = rivals.count(race.ours, PASS) == PANDAS_GATES
    yield Row(f"{what}, unchanged", _times(race), "0.5", race.sooner() >= 0.5)
    yield Row(f"{what}: verdicts", rivals.verdicts(race.ours), "all pass", all_pass)


def _empty_start(scratch: Path) -> Iterator[Row]:
    race = _race(EMPTY, EMPTY_GATES, scratch)
    what = f"an empty start ({_start_ms(scratch):.0f} ms), unchanged"
    yield Row(what, _times(race), "20", race.sooner() >= 20)


def measure(scratch: Path) -> Iterator[Row]:
    yield from _unchanged(scratch)
    yield from _pandas(scratch)
    yield from _empty_start(scratch)
    yield from _planted(scratch)

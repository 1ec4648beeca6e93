"""The gate on real tools with a planted slowdown, beside hyperfine's default run."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from .. import client
from . import rivals
from .counts import at_least, scaled
from .rows import Row
from .tools import (
    TOOLS,
    all_cores_loaded,
    commands_of,
    installations,
    mean_row,
    module_file,
    rival_row,
    run_race,
)

PLANTED = 0.04
# For each tool.
PLANTED_QUIET_GATES, PLANTED_LOADED_GATES = scaled(14), scaled(3)


@contextlib.contextmanager
def _loop_planted(tool: str, count: int) -> Iterator[None]:
    old, new = (module_file(folder, TOOLS[tool]) for folder in installations())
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


def count_for_slowdown(tool: str) -> int:
    """Ordinary rounds measure a loop as long as the start, and it is scaled down."""
    first_count = 20_000_000
    doubling_count = round(first_count / _change_by_loop(tool, first_count, 3))
    return round(doubling_count * PLANTED / _change_by_loop(tool, doubling_count, 15))


def measure(scratch: Path) -> Iterator[Row]:
    quiet, loaded, named = [], [], 0
    for tool, module in TOOLS.items():
        with _loop_planted(tool, count_for_slowdown(tool)):
            quiet.append(run_race(tool, PLANTED_QUIET_GATES, scratch))
            with all_cores_loaded():
                loaded.append(run_race(tool, PLANTED_LOADED_GATES, scratch))
        named += (quiet[-1].causes + loaded[-1].causes).count(module)
    what = f"{PLANTED:.0%} slower"
    yield mean_row(f"{what}, with its cause: geometric mean", quiet, 1)
    yield mean_row(f"{what}, all cores loaded: geometric mean", loaded, None)
    gates = [gate for race in quiet + loaded for gate in race.ours]
    enough = at_least(95, len(gates))
    measured = f"{rivals.verdicts(gates)}; {named} name the module first"
    yield Row(f"{what}: verdicts, quiet and loaded", measured, str(enough), named >= enough)
    yield rival_row(what, quiet + loaded)

"""How often and how soon the gate is right, on a quiet machine and beside a bursty load."""

import contextlib
import multiprocessing
import os
import random
import shlex
import time
from collections.abc import Iterator
from pathlib import Path

from . import rivals, subjects
from .counts import at_least, scaled
from .installations import Original, fresh_copies, original
from .rows import Row

GATES = scaled(100)
ENOUGH = at_least(95, GATES)
# The rivals take turns with the gates, so that all meet the same machine.
HYPERFINE_EVERY, PYPERF_EVERY = 10, 100


def _burst_forever() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    chance, memory = random.Random(1), bytearray(64 << 20)
    while True:
        end = time.monotonic() + chance.uniform(0.05, 1)
        while time.monotonic() < end:
            bytes(memory)
        time.sleep(chance.uniform(0.05, 1))


@contextlib.contextmanager
def _bursty_load() -> Iterator[None]:
    load = multiprocessing.get_context("fork").Process(target=_burst_forever, daemon=True)
    load.start()
    try:
        yield
    finally:
        load.kill()
        load.join()


def _rival_row(what: str, gates: list[rivals.Gate]) -> Row:
    return Row(what, f"{rivals.verdicts(gates)}; median {rivals.median_s(gates):.1f} s")


def _start(python: Path, script: Path) -> str:
    return shlex.join([str(python), "-I", str(script)])


def _measure_under(
    where: str, sooner: int, python: Original, planted: float, scratch: Path
) -> Iterator[Row]:
    same, slower, hyperfine, pyperf = [], [], [], []
    for index in range(GATES):
        with fresh_copies(python, python) as (one, other):
            base, new = _start(one, scratch / "empty.py"), _start(other, scratch / "empty.py")
            # The rivals go first, so that they too meet the copies as they were made.
            if index % HYPERFINE_EVERY == 0:
                hyperfine.append(rivals.hyperfine([base, new], scratch))
            if index % PYPERF_EVERY == 0:
                pyperf.append(rivals.pyperf([base, new], scratch))
            same.append(rivals.startbench(base, new))
        with fresh_copies(python, python) as (one, other):
            base, slow = _start(one, scratch / "empty.py"), _start(other, scratch / "loops.py")
            slower.append(rivals.startbench(base, slow))
    is_right = (
        not rivals.count(same, rivals.REGRESSION) and rivals.count(same, rivals.PASS) >= ENOUGH
    )
    target = f"no regression, {ENOUGH} pass"
    yield Row(f"{where}: unchanged, {GATES} gates", rivals.verdicts(same), target, is_right)
    caught = rivals.count(slower, rivals.REGRESSION)
    measured = f"{caught} regression, in {rivals.median_s(slower):.1f} s with causes"
    what = f"{where}: {planted - 1:.1%} slower, {GATES} gates"
    yield Row(what, measured, str(ENOUGH), caught >= ENOUGH)
    ours, theirs = rivals.median_s(same), rivals.median_s(hyperfine)
    measured = f"{ours:.2f} s, 1/{theirs / ours:.1f} of hyperfine's"
    yield Row(f"{where}: median time, unchanged", measured, f"1/{sooner}", ours <= theirs / sooner)
    yield _rival_row(f"{where}: hyperfine, unchanged", hyperfine)
    yield _rival_row(f"{where}: pyperf, unchanged", pyperf)


def measure(scratch: Path) -> Iterator[Row]:
    python = original(subjects.conda_python("3.13"), scratch / "3.13")
    empty, loops = scratch / "empty.py", scratch / "loops.py"
    empty.touch()
    # On one copy, so that the loop alone makes the planted ratio.
    with fresh_copies(python) as (one,):
        planted = subjects.calibrated_loop(_start(one, empty), _start(one, loops), loops, 1.04)
    yield from _measure_under("quiet", 20, python, planted, scratch)
    with _bursty_load():
        yield from _measure_under("bursty load", 10, python, planted, scratch)

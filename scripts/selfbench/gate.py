"""How often and how soon the gate is right, on a quiet machine and beside a bursty load."""

import contextlib
import json
import math
import multiprocessing
import os
import random
import shlex
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .. import client
from . import subjects
from .counts import at_least, scaled
from .installations import Original, fresh_copies, original
from .rows import Row

GATES = scaled(100)
ENOUGH = at_least(95, GATES)
# The rivals take turns with the gates, so that all meet the same machine.
HYPERFINE_EVERY, PYPERF_EVERY = 10, 34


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


def _hyperfine(commands: list[str], scratch: Path) -> tuple[float, float]:
    """Seconds taken, and the ratio that it reports, which is of means."""
    file = scratch / "hyperfine.json"
    seconds, _ = client.timed(subjects.rivals() / "hyperfine", "--export-json", file, *commands)
    first, second = (each["mean"] for each in json.loads(file.read_text())["results"])
    return seconds, second / first


def _pyperf(commands: list[str], scratch: Path) -> tuple[float, float]:
    python, seconds, means = subjects.rivals() / "python", 0.0, []
    file = scratch / "pyperf.json"
    for command in commands:
        file.unlink(missing_ok=True)
        seconds += client.timed(
            python, "-m", "pyperf", "command", "-o", file, "--", *shlex.split(command)
        )[0]
        code = "import pyperf, sys; print(pyperf.Benchmark.load(sys.argv[1]).mean())"
        means.append(float(client.execute(python, "-c", code, file).stdout))
    return seconds, means[1] / means[0]


def _rival_row(what: str, runs: list[tuple[float, float]]) -> Row:
    wrong = sum(not 1 / 1.02 < ratio < 1.02 for _, ratio in runs)
    worst = max(abs(ratio - 1) for _, ratio in runs)
    seconds = statistics.median(seconds for seconds, _ in runs)
    return Row(
        what, f"{seconds:.1f} s; off by over 2% in {wrong} of {len(runs)}, at worst {worst:.1%}"
    )


def _gate(base: str, new: str) -> tuple[float, int]:
    return client.timed(client.STARTBENCH, "check", "--max", "2%", base, new, statuses=(0, 1, 3))


def _start(python: Path, script: Path) -> str:
    return shlex.join([str(python), "-I", str(script)])


def _measure_under(where: str, python: Original, planted: float, scratch: Path) -> Iterator[Row]:
    same, slower, hyperfine, pyperf = [], [], [], []
    for index in range(GATES):
        with fresh_copies(python, python) as (one, other):
            base, new = _start(one, scratch / "empty.py"), _start(other, scratch / "empty.py")
            # The rivals go first, so that they too meet the copies as they were made.
            if index % HYPERFINE_EVERY == 0:
                hyperfine.append(_hyperfine([base, new], scratch))
            if index % PYPERF_EVERY == 0:
                pyperf.append(_pyperf([base, new], scratch))
            same.append(_gate(base, new))
        with fresh_copies(python, python) as (one, other):
            base, slow = _start(one, scratch / "empty.py"), _start(other, scratch / "loops.py")
            slower.append(_gate(base, slow))
    statuses = Counter(status for _, status in same)
    yield Row(
        f"{where}: unchanged, {GATES} gates",
        f"{statuses[0]} pass, {statuses[1]} regression, {statuses[3]} undecided",
        f"no regression, {ENOUGH} pass",
        not statuses[1] and statuses[0] >= ENOUGH,
    )
    caught = sum(status == 1 for _, status in slower)
    seconds = statistics.median(seconds for seconds, _ in slower)
    measured = f"{caught} regression, in {seconds:.1f} s with causes"
    what = f"{where}: {planted - 1:.1%} slower, {GATES} gates"
    yield Row(what, measured, str(ENOUGH), caught >= ENOUGH)
    passes = [seconds for seconds, status in same if status == 0]
    ours = statistics.median(passes) if passes else math.inf
    theirs = statistics.median(seconds for seconds, _ in hyperfine)
    measured = f"{ours:.2f} s, 1/{theirs / ours:.1f} of hyperfine's"
    yield Row(f"{where}: median time to pass", measured, "1/10", ours <= theirs / 10)
    yield _rival_row(f"{where}: hyperfine, unchanged", hyperfine)
    yield _rival_row(f"{where}: pyperf, unchanged", pyperf)


def measure(scratch: Path) -> Iterator[Row]:
    python = original(subjects.conda_python("3.13"), scratch / "3.13")
    empty, loops = scratch / "empty.py", scratch / "loops.py"
    empty.touch()
    # On one copy, so that the loop alone makes the planted ratio.
    with fresh_copies(python) as (one,):
        planted = subjects.calibrated_loop(_start(one, empty), _start(one, loops), loops, 1.04)
    yield from _measure_under("quiet", python, planted, scratch)
    with _bursty_load():
        yield from _measure_under("bursty load", python, planted, scratch)

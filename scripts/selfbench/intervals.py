"""Whether identical copies are told apart, and whether intervals hold from one run to the next."""

import json
import os
import statistics
from collections.abc import Iterator
from pathlib import Path

from .. import client
from . import subjects
from .counts import at_least, scaled
from .installations import Original, commands_of, fresh_copies, original
from .rows import Row

RUNS = scaled(20)


def _identical(python: Original, arguments: list[str]) -> Iterator[Row]:
    gaps, blameless = [], 0
    for _ in range(RUNS):
        with fresh_copies(python, python) as pythons:
            answer = client.summary("compare", "-o", os.devnull, *commands_of(pythons, arguments))
            gaps.append(abs(answer["comparisons"][0]["ratio"] - 1))
        with fresh_copies(python, python) as pythons:
            answer = client.summary("why", "-o", os.devnull, *commands_of(pythons, arguments))
            blameless += not answer["causes"]
    close, needed = sum(gap < 0.01 for gap in gaps), at_least(95, RUNS)
    measured = f"under 1% apart in {close} of {RUNS}; at worst {max(gaps):.1%}"
    yield Row("`compare` of identical copies", measured, str(needed), close >= needed)
    measured = f"no cause in {blameless} of {RUNS}"
    yield Row("`why` of identical copies", measured, str(needed), blameless >= needed)


def _versions(older: Original, newer: Original, arguments: list[str], file: Path) -> Row:
    comparisons: list[client.Json] = []
    ratios: list[float] = []
    for _ in range(RUNS):
        with fresh_copies(older, newer) as pythons:
            answer = client.summary("compare", "-o", file, *commands_of(pythons, arguments))
        comparisons.append(answer["comparisons"][0])
        old, new = (arm["samples"]["wall_ns"] for arm in json.loads(file.read_text())["arms"])
        ratios += [new_ns / old_ns for old_ns, new_ns in zip(old, new, strict=True)]
    pooled = statistics.median(ratios)
    holding = sum(each["low"] <= pooled <= each["high"] for each in comparisons)
    changes = [each["ratio"] - 1 for each in comparisons]
    measured = (
        f"{holding} of {RUNS} intervals hold the pooled {pooled - 1:+.1%}; "
        f"runs range from {min(changes):+.1%} to {max(changes):+.1%}"
    )
    needed = at_least(90, RUNS)
    return Row("`compare` of 3.13 against 3.11", measured, str(needed), holding >= needed)


def measure(scratch: Path) -> Iterator[Row]:
    older = original(subjects.conda_python("3.11"), scratch / "3.11")
    newer = original(subjects.conda_python("3.13"), scratch / "3.13")
    (scratch / "empty.py").touch()
    empty_start = ["-I", str(scratch / "empty.py")]
    yield from _identical(newer, empty_start)
    yield _versions(older, newer, empty_start, scratch / "result.json")

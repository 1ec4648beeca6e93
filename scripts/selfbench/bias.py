"""How much of a change shared rounds show, for each kind of work."""

import shlex
import statistics
from collections.abc import Iterator
from pathlib import Path

from .. import client
from . import subjects
from .counts import scaled
from .rows import Row

# The two kinds of rounds take turns, so that both meet the same machine.
TURNS, ORDINARY_ROUNDS = scaled(10), 12
# The margin in bench/analysis/shared.c.
LEAST_SHOWN, MOST_SHOWN = 0.66, 1.8
PROGRAM = "import argparse, asyncio, dataclasses, gc, json, logging, subprocess, time\n{}\n"
CHILD = "import sys; subprocess.run([sys.executable, '-Ic', {!r}])"
# What the base and the new side do after those imports.
CHANGES = {
    "imports": ("", "import csv, decimal, email.message, fractions"),
    "a loop": ("", "for _ in range(250_000): pass"),
    "a sleep": ("", "time.sleep(0.006)"),
    "garbage collection": ("", "for _ in range(6): gc.collect()"),
    "memory-bound work": ("", "data = bytearray(8_000_000); data.reverse()"),
    "work in a child": (CHILD.format(""), CHILD.format("import json")),
    "more children": (CHILD.format(""), CHILD.format("") + "; subprocess.run('true')" * 8),
}
# Whole programs.
SHORT_STARTS = {
    "imports, on an empty start": ["", "import operator, struct, types"],
    "a loop, on an empty start": ["", "for _ in range(50_000): pass"],
}


def _ratios(base: list[int], new: list[int]) -> list[float]:
    return [over / under for under, over in zip(base, new, strict=True)]


def _row(kind: str, commands: list[str]) -> Row:
    ordinary, shared = [], []
    for _ in range(TURNS):
        arms = client.measure("compare", "--rounds", ORDINARY_ROUNDS, *commands)["arms"]
        ordinary += _ratios(*(arm["samples"]["wall_ns"] for arm in arms))
        arms = client.measure("check", "--max", "100%", *commands)["arms"]
        shared += _ratios(*(arm.get("shared_ns", []) for arm in arms))
    change = statistics.median(ordinary) - 1
    alone = f"{change:+.1%} in {len(ordinary)} rounds alone"
    if not shared:
        return Row(kind, f"{alone}; never shared")
    shown = statistics.median(shared) - 1
    measured = f"{alone}, {shown:+.1%} in {len(shared)} shared: {shown / change:.2f} of it"
    target = f"{LEAST_SHOWN} to {MOST_SHOWN}"
    return Row(kind, measured, target, LEAST_SHOWN <= shown / change <= MOST_SHOWN)


def measure(scratch: Path) -> Iterator[Row]:
    python = subjects.conda_python("3.13")
    programs = {kind: [PROGRAM.format(work) for work in sides] for kind, sides in CHANGES.items()}
    for kind, texts in (programs | SHORT_STARTS).items():
        commands = []
        for name, text in zip(("old", "new"), texts, strict=True):
            script = scratch / f"{name}.py"
            script.write_text(text)
            commands.append(shlex.join([str(python), "-I", str(script)]))
        yield _row(kind, commands)

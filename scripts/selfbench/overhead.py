"""What a sample costs, and whether its peak memory is true."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from .. import client, crosscheck
from . import subjects
from .rows import Row


def _empty_program(scratch: Path) -> Iterator[Row]:
    (scratch / "empty.c").write_text("int main(void) { return 0; }\n")
    client.execute("cc", "-O2", "-static", scratch / "empty.c", "-o", scratch / "empty")
    command, hyperfine = shlex.quote(f"{scratch}/empty"), subjects.rivals() / "hyperfine"
    sides = crosscheck.against_hyperfine(command, 30, 200, hyperfine)
    theirs, ours = (client.median(side) / 1000 for side in sides)
    measured = (
        f"{ours:.0f} us against {theirs:.0f} us: {client.change(crosscheck.paired_ratio(*sides))}"
    )
    yield Row(
        "median of an empty static program, against `hyperfine -N`",
        measured,
        "no higher",
        ours <= theirs,
    )

    series: dict[str, list[float]] = {"hyperfine": [], "startbench": []}
    for _ in range(12):
        series["hyperfine"] += [client.timed(hyperfine, "-N", "--runs", 2000, command)[0] * 1e9]
        options = ["--rounds", 2000, "-o", os.devnull, command]
        series["startbench"] += [client.timed(client.STARTBENCH, "compare", *options)[0] * 1e9]
    ratio = crosscheck.paired_ratio(series["hyperfine"], series["startbench"])
    yield Row(
        "2,000 samples of it, start to exit", client.change(ratio), "no longer", ratio["ratio"] <= 1
    )


def _peak_memory(scratch: Path) -> Iterator[Row]:
    python = str(subjects.empty_venv(scratch))
    commands = {
        "a 300 MB command": [python, "-I", "-c", "b'x' * 300_000_000"],
        "a small command beside it": [python, "-I", "-c", "pass"],
    }
    options = ["--rounds", 21, "-o", os.devnull, *map(shlex.join, commands.values())]
    peaks = client.medians(client.summary("compare", *options), "peak_rss_bytes")
    for (name, command), ours in zip(commands.items(), peaks, strict=True):
        runs = [client.execute("/usr/bin/time", "-f", "%M", *command).stderr for _ in range(21)]
        theirs = client.median(map(int, runs)) * 1024
        measured = f"{ours / 1e6:.2f} MB against {theirs / 1e6:.2f} MB"
        yield Row(
            f"peak RSS of {name}, against GNU time",
            measured,
            "within 3%",
            abs(ours / theirs - 1) <= 0.03,
        )


def measure(scratch: Path) -> Iterator[Row]:
    yield from _empty_program(scratch)
    yield from _peak_memory(scratch)

"""Checks startbench's clock against hyperfine's, on the same commands and the same CPU.

The two take turns in short blocks, so that the host's drift falls on both alike.
"""

import argparse
import math
import os
import sys
import tempfile
from collections.abc import Sequence

from . import client

TOLERANCE = 0.05


def paired_ratio(base: Sequence[float], other: Sequence[float]) -> client.Json:
    """The median ratio, with the sign test's 95% interval. It needs a fixed count of 6 or more."""
    ratios = sorted(new / old for old, new in zip(base, other, strict=True))
    count = len(ratios)
    outside = 0
    while sum(math.comb(count, k) for k in range(outside + 2)) / 2**count <= 0.025:
        outside += 1
    return {"ratio": client.median(ratios), "low": ratios[outside], "high": ratios[-1 - outside]}


def against_hyperfine(
    command: str, blocks: int, runs: int, hyperfine: object
) -> tuple[list[float], list[float]]:
    """The median of each block in ns: hyperfine's, then ours."""
    cpu = min(os.sched_getaffinity(0))
    theirs: list[float] = []
    ours: list[float] = []
    with tempfile.NamedTemporaryFile() as file:

        def take_theirs() -> None:
            options = ["-N", "--warmup", 1, "--runs", runs, "--export-json", file.name]
            client.execute("taskset", "-c", cpu, hyperfine, *options, command)
            theirs.extend(client.medians(client.summary("show", file.name)))

        def take_ours() -> None:
            options = ["--cpu", cpu, "--rounds", runs, "-o", os.devnull]
            ours.extend(client.medians(client.summary("compare", *options, command)))

        for block in range(blocks):
            for take in (take_theirs, take_ours) if block % 2 else (take_ours, take_theirs):
                take()
    return theirs, ours


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other arguments go to startbench run (default: bare)."
    )
    parser.add_argument("--blocks", type=int, default=16, choices=range(12, 1000), metavar="N")
    parser.add_argument("--runs", type=int, default=5, help="runs in each block")
    options, rest = parser.parse_known_args()
    arms = client.measure("run", "--rounds", 1, *(rest or ["bare"]))["arms"]
    print(f"{'arm':32}{'hyperfine':>12}{'startbench':>12}  difference (95% interval)")
    disagreeing = []
    for arm in (arm for arm in arms if arm["status"] == "ok"):
        sides = against_hyperfine(client.by_hand(arm), options.blocks, options.runs, "hyperfine")
        comparison = paired_ratio(*sides)
        times = "".join(f"{client.median(side) / 1e6:9.2f} ms" for side in sides)
        print(f"{arm['name']:32}{times}  {client.change(comparison)}", flush=True)
        if comparison["low"] > 1 + TOLERANCE or comparison["high"] < 1 - TOLERANCE:
            disagreeing.append(arm["name"])
    print(
        f"\nThe clocks differ by more than {TOLERANCE:.0%} on {', '.join(disagreeing) or 'no arm'}."
    )
    return 1 if disagreeing else 0


if __name__ == "__main__":
    sys.exit(main())

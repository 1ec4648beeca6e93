"""Checks startbench's clock against hyperfine's, on the same commands and the same CPU.

The two take turns in short blocks, so that the host's drift falls on both alike.
"""

import argparse
import os
import sys
import tempfile

from . import client

TOLERANCE = 0.05


def against_hyperfine(command: str, blocks: int, runs: int, hyperfine: object) -> client.Json:
    """A summary in which hyperfine's block medians are the base, and ours the arm."""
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
    return client.summarize({"hyperfine": theirs, "startbench": ours})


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
        answer = against_hyperfine(client.by_hand(arm), options.blocks, options.runs, "hyperfine")
        (comparison,) = answer["comparisons"]
        times = "".join(f"{ns / 1e6:9.2f} ms" for ns in client.medians(answer))
        print(f"{arm['name']:32}{times}  {client.change(comparison)}", flush=True)
        if comparison["low"] > 1 + TOLERANCE or comparison["high"] < 1 - TOLERANCE:
            disagreeing.append(arm["name"])
    print(
        f"\nThe clocks differ by more than {TOLERANCE:.0%} on {', '.join(disagreeing) or 'no arm'}."
    )
    return 1 if disagreeing else 0


if __name__ == "__main__":
    sys.exit(main())

"""A second `make bench`, against hyperfine's defaults on the same commands."""

import json
from collections.abc import Iterator
from pathlib import Path

from .. import client
from . import subjects
from .rows import Row


def measure(scratch: Path) -> Iterator[Row]:
    file = scratch / "bench.json"
    client.measure("run", "--rounds", 1)
    ours, _ = client.timed("make", "-C", client.ROOT, "bench", f"OPTIONS=-o {file}")
    result = json.loads(file.read_text())
    commands = [client.by_hand(arm) for arm in result["arms"] if arm["status"] == "ok"]
    theirs, _ = client.timed(subjects.rivals() / "hyperfine", *commands)
    made = result["cache_entries_made"]
    yield Row(
        f"a second `make bench`, {len(commands)} commands",
        f"{ours:.0f} s against hyperfine's {theirs:.0f} s; {made} files rebuilt",
        "half, and none",
        ours <= theirs / 2 and not made,
    )

"""What `--base` adds in a large repository."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from .. import client
from . import subjects
from .rows import Row

FILES, FILES_IN_FOLDER, TRIES = 50_000, 100, 3


def _seconds(folder: Path, cache: Path, *arguments: object) -> float:
    """Of one round, so that the luck of sampling stays out."""
    check = [client.STARTBENCH, "check", "--rounds", 1, *arguments]
    return client.timed("env", "-C", folder, f"STARTBENCH_CACHE={cache}", *check, statuses=(3,))[0]


def measure(scratch: Path) -> Iterator[Row]:
    top = scratch / "large"
    for number in range(FILES):
        file = top / f"package/part{number // FILES_IN_FOLDER}/module{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"VALUE = {number}\n" * 100)
    (top / "tool.py").write_text("import json, package.part0.module0\n")
    subjects.commit_then_edit(top, "tool.py")
    command = shlex.join([str(subjects.conda_python("3.13")), "tool.py"])
    added: dict[str, list[float]] = {"first run": [], "later runs": []}
    for number in range(TRIES):
        os.sync()
        cache = scratch / f"cache{number}"
        plain = _seconds(top, cache, command, command)
        for times in added.values():
            times.append(_seconds(top, cache, "--base", "HEAD", command) - plain)
    for when, times in added.items():
        seconds = client.median(times)
        yield Row(f"{FILES:,} files, {when}", f"adds {seconds:.1f} s", "5 s", seconds <= 5)

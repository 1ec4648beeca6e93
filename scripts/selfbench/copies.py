"""Whether separate copies of the same files are told apart, and whether intervals hold."""

import json
import os
import shlex
import shutil
import statistics
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .. import client
from . import subjects
from .counts import at_least, scaled
from .installations import Original, fresh_copies, original
from .rows import Row

# Each is run between two installations, and as often again through --base.
EMPTY_GATES, PIP_GATES = scaled(150), scaled(15)
RUNS = scaled(20)
PIP = ["-m", "pip", "--version"]
RUN_PIP = """
import contextlib, pip.__main__, pip._internal.cli.main
with contextlib.suppress(SystemExit):
    pip._internal.cli.main.main(["--version"])
"""
PASS, REGRESSION, UNDECIDED = 0, 1, 3


def _commands(pythons: list[Path], arguments: list[str]) -> list[str]:
    return [shlex.join([str(python), *arguments]) for python in pythons]


def _commit_then_edit(repository: Path, edited: str) -> None:
    git = ["git", "-C", repository, "-c", "user.name=selfbench", "-c", "user.email=self@invalid"]
    for words in (["init"], ["add", "--force", "."], ["commit", "--no-gpg-sign", "-m", "Base"]):
        client.execute(*git, *words)
    with (repository / edited).open("a") as file:
        file.write("# A harmless edit.\n")


def _gate(folder: Path, *arguments: str) -> tuple[float, int]:
    check = ["env", "-C", folder, client.STARTBENCH, "check", "--max", "2%", *arguments]
    return client.timed(*check, statuses=(PASS, REGRESSION, UNDECIDED))


def _gates_row(what: str, gates: list[tuple[float, int]]) -> Row:
    statuses = Counter(status for _, status in gates)
    median_s = statistics.median(seconds for seconds, _ in gates)
    measured = (
        f"{statuses[PASS]} pass, {statuses[REGRESSION]} regression, "
        f"{statuses[UNDECIDED]} undecided; median {median_s:.2f} s"
    )
    return Row(f"{what}, {len(gates)} gates", measured, "no regression", not statuses[REGRESSION])


def _unchanged(
    what: str, python: Original, arguments: list[str], repository: Path, count: int
) -> Iterator[Row]:
    """`arguments` name the repository's code when run in it, and other code when run beside it."""
    between, through_base = [], []
    for _ in range(count):
        with fresh_copies(python, python) as pythons:
            base, new = _commands(pythons, arguments)
            between.append(_gate(repository.parent, base, new))
            through_base.append(_gate(repository, "--base", "HEAD", new))
    yield _gates_row(f"{what}, two installations", between)
    yield _gates_row(f"{what}, `--base HEAD`", through_base)


def _unchanged_empty_start(scratch: Path, python: Original) -> Iterator[Row]:
    repository = scratch / "empty-project"
    repository.mkdir()
    (repository / "empty.py").touch()
    _commit_then_edit(repository, "empty.py")
    yield from _unchanged("an empty start", python, ["-I", "empty.py"], repository, EMPTY_GATES)


def _unchanged_pip(scratch: Path) -> Iterator[Row]:
    installed = client.applications() / "python"
    python = original(installed, scratch / "with-pip", RUN_PIP)
    package = client.execute(installed, "-I", "-c", "import pip; print(*pip.__path__)").stdout
    repository = scratch / "pip-project"
    shutil.copytree(package.strip(), repository / "pip", ignore=shutil.ignore_patterns("*.pyc"))
    _commit_then_edit(repository, "pip/__init__.py")
    yield from _unchanged("`pip --version`", python, PIP, repository, PIP_GATES)


def _identical(python: Original, arguments: list[str]) -> Iterator[Row]:
    gaps, blameless = [], 0
    for _ in range(RUNS):
        with fresh_copies(python, python) as pythons:
            answer = client.summary("compare", "-o", os.devnull, *_commands(pythons, arguments))
            gaps.append(abs(answer["comparisons"][0]["ratio"] - 1))
        with fresh_copies(python, python) as pythons:
            answer = client.summary("why", "-o", os.devnull, *_commands(pythons, arguments))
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
            answer = client.summary("compare", "-o", file, *_commands(pythons, arguments))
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
    yield from _unchanged_empty_start(scratch, newer)
    yield from _unchanged_pip(scratch)
    yield from _identical(newer, empty_start)
    yield _versions(older, newer, empty_start, scratch / "result.json")

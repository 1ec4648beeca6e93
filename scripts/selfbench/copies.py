"""Whether the gate passes unchanged code in separate copies."""

import shutil
import statistics
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .. import client
from . import subjects
from .counts import scaled
from .installations import Original, commands_of, fresh_copies, original
from .rows import Row

# Each is run between two installations, and as often again through --base.
EMPTY_GATES, PIP_GATES = scaled(150), scaled(15)
PIP = ["-m", "pip", "--version"]
RUN_PIP = """
import contextlib, pip.__main__, pip._internal.cli.main
with contextlib.suppress(SystemExit):
    pip._internal.cli.main.main(["--version"])
"""
PASS, REGRESSION, UNDECIDED = 0, 1, 3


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
            base, new = commands_of(pythons, arguments)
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


def measure(scratch: Path) -> Iterator[Row]:
    python = original(subjects.conda_python("3.13"), scratch / "3.13")
    yield from _unchanged_empty_start(scratch, python)
    yield from _unchanged_pip(scratch)

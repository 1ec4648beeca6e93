"""Whether the gate passes unchanged code in separate copies."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from .. import client
from . import rivals, subjects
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


def _gates_row(what: str, gates: list[rivals.Gate]) -> Row:
    measured = f"{rivals.verdicts(gates)}; median {rivals.median_s(gates):.2f} s"
    is_right = not rivals.count(gates, rivals.REGRESSION)
    return Row(f"{what}, {len(gates)} gates", measured, "no regression", is_right)


def _unchanged(
    what: str, python: Original, arguments: list[str], repository: Path, count: int
) -> Iterator[Row]:
    """`arguments` name the repository's code when run in it, and other code when run beside it."""
    between, through_base = [], []
    for _ in range(count):
        with fresh_copies(python, python) as pythons:
            base, new = commands_of(pythons, arguments)
            between.append(rivals.startbench(base, new, folder=repository.parent))
            through_base.append(rivals.startbench("--base", "HEAD", new, folder=repository))
    yield _gates_row(f"{what}, two installations", between)
    yield _gates_row(f"{what}, `--base HEAD`", through_base)


def _unchanged_empty_start(scratch: Path, python: Original) -> Iterator[Row]:
    repository = scratch / "empty-project"
    repository.mkdir()
    for folder in (scratch, repository):
        (folder / "empty.py").touch()
    subjects.commit_then_edit(repository, "empty.py")
    yield from _unchanged("an empty start", python, ["-I", "empty.py"], repository, EMPTY_GATES)


def _unchanged_pip(scratch: Path) -> Iterator[Row]:
    installed = client.applications() / "python"
    python = original(installed, scratch / "with-pip", RUN_PIP)
    package = client.execute(installed, "-I", "-c", "import pip; print(*pip.__path__)").stdout
    repository = scratch / "pip-project"
    shutil.copytree(package.strip(), repository / "pip", ignore=shutil.ignore_patterns("*.pyc"))
    subjects.commit_then_edit(repository, "pip/__init__.py")
    yield from _unchanged("`pip --version`", python, PIP, repository, PIP_GATES)


def measure(scratch: Path) -> Iterator[Row]:
    python = original(subjects.conda_python("3.13"), scratch / "3.13")
    yield from _unchanged_empty_start(scratch, python)
    yield from _unchanged_pip(scratch)

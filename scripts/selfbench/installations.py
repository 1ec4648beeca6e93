"""Copies of one Python installation that differ only in how they reached the page cache.

That alone moves a start by up to 4%, which a command measured against itself would never show.
Nothing but the measured commands runs on a copy: pages that a process maps cannot be evicted.
"""

import contextlib
import os
import random
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .. import client

SMALL_BLOCK_BYTES = 4096
# Follows a program, and prints the files of its modules and those that it maps.
LIST_FILES = """
import sys
for module in list(sys.modules.values()):
    print(getattr(module, "__file__", ""), getattr(module, "__cached__", ""), sep="\\n")
for line in open("/proc/self/maps"):
    print(line.split(maxsplit=5)[-1], end="")
"""


@dataclass(frozen=True)
class Original:
    """The part of an installation that one program's start needs."""

    folder: Path
    executable: Path  # within the folder


def original(python: Path, folder: Path, program: str = "") -> Original:
    executable = python.resolve()
    prefix = executable.parents[1]
    library = prefix / "lib" / executable.name
    listed = client.execute(executable, "-I", "-c", program + LIST_FILES).stdout.splitlines()
    files = {Path(line) for line in listed if line.startswith(f"{prefix}/")}
    # Python finds its prefix by os.py and lib-dynload, and the loader finds libraries by links.
    files |= {library / "os.py", *library.glob("site-packages/*.pth")}
    files |= {link for link in prefix.glob("lib/*.so*") if link.resolve() in files}
    (folder / library.relative_to(prefix) / "lib-dynload").mkdir(parents=True)
    for file in filter(Path.exists, files):
        copy = folder / file.relative_to(prefix)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file, copy, follow_symlinks=False)
    return Original(folder, executable.relative_to(prefix))


# Every way of writing keeps the sources' times, or their bytecode would be stale.
def _write_with_cp(source: Path, copy: Path) -> None:
    client.execute("cp", "--archive", "--reflink=never", source, copy)


def _write_with_tar(source: Path, copy: Path) -> None:
    copy.mkdir()
    client.execute("sh", "-c", 'tar -cC "$0" . | tar -xC "$1"', source, copy)


def _write_in_small_blocks(source: Path, copy: Path) -> None:
    def write(old: str, new: str) -> None:
        with open(old, "rb") as reader, open(new, "wb", buffering=0) as writer:
            shutil.copyfileobj(reader, writer, SMALL_BLOCK_BYTES)
        shutil.copystat(old, new)

    shutil.copytree(source, copy, symlinks=True, copy_function=write)


def _files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def _leave_as_written(copy: Path) -> None:
    """The pages stay as the writer made them."""


def _leave_to_be_faulted_in(copy: Path) -> None:
    for file in _files_in(copy):
        with file.open("rb") as opened:
            os.fdatasync(opened)
            os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _read_from_start_to_end(copy: Path) -> None:
    _leave_to_be_faulted_in(copy)
    for file in _files_in(copy):
        file.read_bytes()


WRITERS = [_write_with_cp, _write_with_tar, _write_in_small_blocks]
READERS = [_leave_as_written, _leave_to_be_faulted_in, _read_from_start_to_end]
_chance = random.Random(1)


@contextlib.contextmanager
def fresh_copies(*originals: Original) -> Iterator[list[Path]]:
    """The python of a new copy of each. No two are written or read in the same way, and their
    paths have one length."""
    writers = _chance.sample(WRITERS, len(originals))
    readers = _chance.sample(READERS, len(originals))
    with tempfile.TemporaryDirectory(dir=originals[0].folder.parent) as parent:
        pythons = []
        for number, (each, write, read) in enumerate(zip(originals, writers, readers, strict=True)):
            copy = Path(parent, str(number))
            write(each.folder, copy)
            read(copy)
            pythons.append(copy / each.executable)
        yield pythons


def commands_of(pythons: list[Path], arguments: list[str]) -> list[str]:
    return [shlex.join([str(python), *arguments]) for python in pythons]

"""CPython 3.11 with deep-freeze and without it, each position-independent and not.

The four executables are linked from the same object files, but for the two that removal changes.
"""

import os
import re
import shutil
import sys
from pathlib import Path

from .. import client

FOLDER = client.ROOT / "build" / "tools" / "yardstick"
SOURCE, BUILD = FOLDER / "source", FOLDER / "build"
LINKS = {"pie": "-pie", "fixed": "-no-pie"}


def executable(is_deep_frozen: bool, link: str) -> Path:
    return BUILD / f"python-{'deep' if is_deep_frozen else 'bytes'}-{link}"


def _make(*arguments: str) -> None:
    client.execute("make", "-C", BUILD, f"-j{len(os.sched_getaffinity(0))}", *arguments)


def _link_both_ways(is_deep_frozen: bool, *settings: str) -> None:
    for link, option in LINKS.items():
        (BUILD / "python").unlink(missing_ok=True)
        _make("python", f"LDFLAGS_NODIST={option}", *settings)
        shutil.copy(BUILD / "python", executable(is_deep_frozen, link))


def _substitute(file: Path, pattern: str, replacement: str) -> None:
    text, count = re.subn(pattern, replacement, file.read_text())
    if not count:
        raise SystemExit(f"{file} has no {pattern}: it is not the source that the study knows")
    file.write_text(text)


def _remove_deep_freeze() -> None:
    """The frozen tables then hold byte arrays, as those of 3.13 do."""
    frozen, lifecycle = SOURCE / "Python/frozen.c", SOURCE / "Python/pylifecycle.c"
    headers = sorted((BUILD / "Python/frozen_modules").glob("*.h"))
    includes = "".join(f'#include "{each}"\n' for each in headers if each.stem != "getpath")
    _substitute(frozen, r"(?=/\* End includes \*/)", includes)
    entry = r"NULL, 0, (true|false), GET_CODE\((\w+)\)"
    _substitute(frozen, entry, r"_Py_M__\2, (int)sizeof _Py_M__\2, \1, NULL")
    _substitute(lifecycle, r"_Py_Deepfreeze_Init\(\)", "0")
    _substitute(lifecycle, r"_Py_Deepfreeze_Fini\(\)", "")


def build() -> None:
    if (FOLDER / "whole").exists():
        return
    print("building CPython 3.11 four ways", file=sys.stderr)
    shutil.rmtree(FOLDER, ignore_errors=True)
    SOURCE.mkdir(parents=True)
    BUILD.mkdir()
    tarball = client.execute(client.ROOT / "scripts/cpython_source.sh", "3.11").stdout.strip()
    client.execute("tar", "-xf", tarball, "-C", SOURCE, "--strip-components=1")
    options = ["OPT=-DNDEBUG -fwrapv -O3", "CFLAGS_NODIST=-fPIE", "--with-ensurepip=no"]
    client.execute("env", "-C", BUILD, SOURCE / "configure", *options)
    _make("python", "pybuilddir.txt")
    client.execute(BUILD / "python", "-c", "import encodings.utf_8")  # which caches its bytecode
    _link_both_ways(True)
    _remove_deep_freeze()
    _link_both_ways(False, "DEEPFREEZE_OBJS=")
    (FOLDER / "whole").touch()

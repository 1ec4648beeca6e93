"""Reads the modules that a driver is given."""

import functools
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from .errors import ArmSkipped
from .interpreters import Interpreter

# What CPython compiles under another name than it imports.
REAL_NAMES = {
    "_frozen_importlib": "importlib._bootstrap",
    "_frozen_importlib_external": "importlib._bootstrap_external",
}


@dataclass(frozen=True)
class Module:
    name: str
    file: Path
    source: bytes
    mtime: int
    optimize: int
    place: str  # as in bench/subject/driver/strategy.h
    path: str = ""  # `file` exactly as importlib spelled it; "" if CPython itself freezes it
    folder: str | None = None  # the search path entry that finds it, if that is beyond doubt

    @property
    def is_package(self) -> bool:
        return self.file.name == "__init__.py"

    @property
    def frozen_by_cpython(self) -> bool:
        return not self.path


@functools.cache
def _read(name: str, path: str) -> tuple[Path, bytes, int]:
    """Cached, so that all drivers of a batch hold the same code."""
    file = Path(path)
    try:
        mtime = int(file.stat().st_mtime)
        return file, file.read_bytes(), mtime
    except OSError as error:
        raise ArmSkipped(f"cannot read the source of {name}, {file}: {error.strerror}") from None


def _source_of_frozen(name: str, python: Interpreter) -> str:
    real_name = "posixpath" if name == "os.path" else REAL_NAMES.get(name, name)
    return f"{python.stdlib}/{real_name.replace('.', '/')}.py"


def _search_folder(name: str, file: str) -> str | None:
    folder, stem = os.path.split(file.removesuffix(".py").removesuffix("/__init__"))
    return folder if stem == name.rpartition(".")[2] else None


def read(rows: list[list[str]], optimize: int, python: Interpreter) -> list[Module]:
    """Each row is a name, a percent-encoded file, and a place."""
    files_of_name = Counter(name for name, _, _ in rows)
    modules = []
    for name, encoded, place in rows:
        path = unquote(encoded, errors="surrogateescape")
        file, source, mtime = _read(name, path or _source_of_frozen(name, python))
        folder = _search_folder(name, path) if path and files_of_name[name] == 1 else None
        modules.append(Module(name, file, source, mtime, optimize, place, path, folder))
    return modules

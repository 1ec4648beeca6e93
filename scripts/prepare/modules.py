"""The set of modules that all drivers of one scenario and interpreter are given."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from .errors import ArmSkipped
from .interpreters import Interpreter
from .observe import Observation

# These cannot come from disk: they are what reads it.
BOOTSTRAP = {
    "_frozen_importlib": "importlib._bootstrap",
    "_frozen_importlib_external": "importlib._bootstrap_external",
    "zipimport": "zipimport",
}


@dataclass(frozen=True)
class Module:
    name: str
    file: Path
    source: bytes
    mtime: int
    optimize: int
    frozen_by_cpython: bool
    path: str = ""  # `file` exactly as importlib spelled it
    plain_loader: bool = True
    zip_safe: bool = True
    folder: str | None = None  # the search path entry that finds it, if that is beyond doubt

    @property
    def is_package(self) -> bool:
        return self.file.name == "__init__.py"


def _read(name: str, file: Path, optimize: int, frozen: bool) -> Module:
    try:
        mtime, source = int(file.stat().st_mtime), file.read_bytes()
    except OSError as error:
        raise ArmSkipped(f"cannot read the source of {name}, {file}: {error.strerror}") from None
    return Module(name, file, source, mtime, optimize, frozen)


def frozen_module(name: str, python: Interpreter, optimize: int = 0) -> Module:
    real_name = "posixpath" if name == "os.path" else BOOTSTRAP.get(name, name)
    return _read(name, python.stdlib / (real_name.replace(".", "/") + ".py"), optimize, True)


def standard_module(name: str, python: Interpreter, optimize: int) -> Module | None:
    stem = python.stdlib / name.replace(".", "/")
    file = next((f for f in (stem / "__init__.py", stem.with_suffix(".py")) if f.is_file()), None)
    return replace(_read(name, file, optimize, False), path=str(file)) if file else None


def _search_folder(name: str, file: str) -> str | None:
    folder, stem = os.path.split(file.removesuffix(".py").removesuffix("/__init__"))
    return folder if stem == name.rpartition(".")[2] else None


def discover(stock: Observation, python: Interpreter) -> list[Module]:
    """Every pure-Python module that the real executable loaded from a file of its own."""
    wanted = {
        (arrival.name, arrival.file): arrival
        for arrival in stock.arrivals
        if arrival.how in ("frozen", "static")
        # A file that is gone was made by the program, and one with no source cannot be compiled.
        or (arrival.file.endswith(".py") and os.path.isfile(arrival.file))
    }
    files_of_name = Counter(name for name, _ in wanted)
    modules = []
    for (name, file), arrival in wanted.items():
        if not file:
            modules.append(frozen_module(name, python, stock.optimize))
            continue
        folder = _search_folder(name, file) if files_of_name[name] == 1 else None
        module = _read(name, Path(file), stock.optimize, False)
        modules.append(replace(module, path=file, plain_loader=arrival.plain_loader, folder=folder))
    return modules

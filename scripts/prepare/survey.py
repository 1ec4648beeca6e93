"""The verb `survey`: the compiler and the interpreters of this host, for `startbench doctor`."""

import shutil
from pathlib import Path

from . import sources
from .cache import Cache
from .errors import ArmSkipped
from .find import describe
from .interpreters import inspect, is_script
from .toolchain import find_compiler


def _compiler() -> dict[str, object]:
    try:
        return {"compiler": find_compiler()[0]}
    except ArmSkipped as error:
        return {"no_compiler": str(error)}


def _installed(cache: Cache) -> list[str]:
    found: dict[Path, str] = {}
    for source, folders in sources.installed_sources(cache):
        for series in (f"3.{minor}{t}" for minor in range(10, 20) for t in ("", "t")):
            if python := sources.Wanted(series).find(source, folders, cache):
                found.setdefault(python.real, f"{source}:{python.label}")
    return list(found.values())


def _shim(text: str) -> str | None:
    path = shutil.which(text)
    return path if path and is_script(Path(path)) else None


def answer(cache: Cache, pythons: list[str]) -> dict[str, object]:
    found = sources.choose(pythons, cache, []) if pythons else [inspect("python3", cache)]
    return _compiler() | {
        "installed": _installed(cache),
        "fetcher": next(filter(shutil.which, [*sources.CONDA_TOOLS, "uv"]), None),
        "pythons": [
            describe(python, cache) | {"shim": _shim(text)}
            for text, python in zip(pythons or ["python3"], found, strict=True)
        ],
    }

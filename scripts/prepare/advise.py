"""The warnings for commands that the probe has seen (bench/cli/commands.c)."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from . import advice
from .cache import Cache
from .interpreters import inspect
from .request import Places


class Side(TypedDict):
    name: str
    executable: str
    is_shim: bool
    compiled: dict[str, str]
    pth_files: list[str]


@dataclass(frozen=True)
class Request(Places):
    sides: list[Side]


def answer(request: Request) -> list[str]:
    sides = {f"'{side['name']}'": side for side in request.sides}
    notes = [advice.different_pth_files({k: set(side["pth_files"]) for k, side in sides.items()})]
    for name, side in sides.items():
        if side["is_shim"]:
            notes.append(advice.shim(name, side["executable"]))
        if files := {k: file for k, file in side["compiled"].items() if file.endswith(".py")}:
            finding = advice.missing_bytecode(side["executable"], files)
            notes.append(f"{name} compiles on every start: {finding}")
    # A program that merely embeds Python is not to be run with Python's options.
    executables = {side["executable"] for side in sides.values()}
    if len(executables) > 1 and all(Path(e).name.startswith("python") for e in executables):
        cache = Cache(Path(request.cache))
        pythons = {name: inspect(side["executable"], cache) for name, side in sides.items()}
        notes += [advice.different_builds(pythons), *map(advice.slow_build, pythons.values())]
    return [note for note in notes if note]

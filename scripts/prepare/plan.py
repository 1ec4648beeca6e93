"""Prepares the arms of `startbench run`. The plan is a result with no samples yet."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from . import advice, scenarios, sources, strategies
from .cache import Cache
from .cell import Cell, Conditions
from .errors import BadInput
from .interpreters import Interpreter, inspect
from .request import Json
from .toolchain import Toolchain


@dataclass(frozen=True)
class Request(Conditions):
    pythons: list[str]
    strategies: list[str]
    scenarios: list[str]
    arguments: list[str]
    linkage: str  # shared, preload, or "" to choose
    max_arms: int


def _unique(names: Iterable[str]) -> list[str]:
    unique: list[str] = []
    for name in names:
        taken = sum(bool(re.fullmatch(re.escape(name) + r"(#\d+)?", other)) for other in unique)
        unique.append(f"{name}#{taken + 1}" if taken else name)
    return unique


def answer(request: Request) -> Json:
    cache = Cache(Path(request.cache))
    rows = strategies.choose(request.strategies)
    programs = scenarios.choose(request.scenarios, request.arguments)
    if len(rows) * len(programs) * max(len(request.pythons), 2) > request.max_arms:
        raise BadInput(f"that is more than the limit of {request.max_arms} arms")
    notes: list[str] = []
    if request.pythons or any(program.shipped for program in programs):
        found = sources.choose(request.pythons, cache, notes)
    else:
        found = [inspect("python3", cache)]
    pythons: dict[str, Interpreter] = dict(zip(_unique(p.label for p in found), found, strict=True))
    notes += filter(None, [advice.different_builds(pythons), *map(advice.slow_build, found)])
    linkable = all(python.libpython for python in found if python.observable and python.headers)
    linkage = request.linkage or ("shared" if linkable else "preload")

    tools = {label: Toolchain(python, cache) for label, python in pythons.items()}
    named = dict(zip(_unique(program.name for program in programs), programs, strict=True))
    starts = {(n, k): s.start(p, cache) for n, s in named.items() for k, p in pythons.items()}
    series = dict(zip(pythons, _unique(python.series for python in found), strict=True))
    arms = []
    for name in named:
        cells = {label: Cell(starts[name, label], tools[label], request) for label in pythons}
        notes += filter(
            None,
            [advice.different_pth_files({k: set(c.stock.pth_imports) for k, c in cells.items()})],
        )
        for label, cell in cells.items():
            for row in rows:
                keys = {"python": label, "scenario": name, "strategy": row.name}
                names = {"name": "/".join(keys.values()), **keys, "python_series": series[label]}
                arms.append(names | cell.arm(row, linkage))
            notes += cell.notes
    return {
        "format": "startbench",
        "version": 1,
        "pythons": {label: python.build() for label, python in pythons.items()},
        "scenarios": {name: program.description for name, program in named.items()},
        "cold": request.cold,
        "base_strategy": strategies.BASE,
        "notes": list(dict.fromkeys(notes)),
        "cache_entries_made": cache.made,
        "arms": arms,
    }

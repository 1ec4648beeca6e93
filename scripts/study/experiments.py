"""The study's experiments. Each makes one run, and yields its figures by name.

A figure is a median of paired rounds, from startbench's --json. It is a percentage of a start,
since the host's speed drifts between runs; only one whose name ends in "ms" is a time.
"""

import itertools
import json
import shlex
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from .. import client
from . import interpreters, yardstick
from .interpreters import NAMES, SERIES, TOOLS, executable

Figures = Iterator[tuple[str, float]]

WAYS = ["nosite", "command", "runpy"]
FAMILIES = ["conda", "pyenv"]
FREEZING = ["frozen-core", "pyc", "deepfreeze-all", "deepfreeze-core"]
# The phases in which each of deep-freeze's costs and gains falls.
EFFECTS = {
    "exec": ["exec"],
    "core": ["core"],
    "imports": ["main", "site", "program"],
    "exit": ["finalize", "exit"],
}


def each(option: str, values: Iterable[object]) -> list[object]:
    return [word for value in values for word in (option, value)]


class Run:
    """One call of startbench. Its arms are numbered from 1, as `show --contrast` has them."""

    def __init__(self, scratch: Path, verb: str, *arguments: object) -> None:
        self.file = scratch / "run.json"
        command = [client.STARTBENCH, verb, "--json", "-o", self.file, *arguments]
        done = client.execute(*command, statuses=(0, 2))
        if not done.stdout:
            raise SystemExit(done.stderr)
        self.summary = json.loads(done.stdout)

    def median(self, contrast: str) -> float:
        (found,) = client.summary("show", f"--contrast={contrast}", self.file)["contrasts"]
        return float(found["median"])

    def change(self, base: int, arm: int) -> float:
        return 100 * self.median(f"@{arm} over @{base}") - 100


def _stock(scratch: Path, pythons: Iterable[object], rounds: int, *program: object) -> Run:
    return Run(scratch, "run", "--rounds", rounds, "-s", "stock", *each("-p", pythons), *program)


def versions(scratch: Path) -> Figures:
    """Every pair of interpreters that the page compares shares these rounds."""
    run = _stock(scratch, map(executable, NAMES), 80, "bare")
    pairs = [("conda:3.11", name) for name in NAMES] + [("pyenv:3.11", "pyenv:3.13")]
    pairs += itertools.pairwise(NAMES[: len(SERIES)])
    pairs += [(f"conda:{series}", f"conda:{series}t") for series in ("3.13", "3.14")]
    for base, name in dict.fromkeys(pairs):
        yield f"bare {base} {name}", run.change(NAMES.index(base) + 1, NAMES.index(name) + 1)
    yield "bare ms", run.median("@2") / 1e6
    for way in WAYS:
        run = _stock(scratch, map(executable, NAMES[: len(SERIES)]), 30, way)
        yield f"{way} ms", run.median("@2") / 1e6
        for arm, series in enumerate(SERIES, 1):
            yield f"{way} conda:3.11 conda:{series}", run.change(2, arm)


def _tool(name: str) -> list[str]:
    return ["--", "-I", "-m", name, "--version"]


def tools(scratch: Path) -> Figures:
    names = [f"{family}:{series}" for family in FAMILIES for series in ("3.11", "3.13")]
    pythons = [interpreters.with_tools(name, scratch) for name in names]
    for tool in TOOLS:
        run = _stock(scratch, pythons, 16, *_tool(tool))
        yield f"{tool} ms", run.median("@1") / 1e6
        yield f"{tool} conda", run.change(1, 2)
        yield f"{tool} pyenv", run.change(3, 4)


def lazy(scratch: Path) -> Figures:
    """A program that does not behave the same with every import lazy has no figure."""
    options = ["-p", interpreters.with_tools("conda:3.15", scratch), "-s", "stock", "-s", "lazy"]
    programs = {"bare": [40, "bare"]} | {tool: [5, *_tool(tool)] for tool in TOOLS}
    for name, rest in programs.items():
        run = Run(scratch, "run", *options, "--rounds", *rest)
        if run.summary["comparisons"]:
            yield name, run.change(1, 2)


def steps(scratch: Path) -> Figures:
    for old, new in itertools.pairwise(SERIES[1:]):
        run = _stock(scratch, [f"conda:{old}", f"conda:{new}"], 40, "bare")
        whole = run.median("@1:plain_ns")
        for stage in run.summary["stages"]:
            yield f"{new} {stage['name']}", 100 * stage["added_ns"] / whole


def functions(scratch: Path) -> Figures:
    """Of the step to 3.12, which no one stage explains."""
    (script := scratch / "empty.py").touch()
    pythons = [interpreters.with_tools(f"conda:{series}", scratch) for series in ("3.11", "3.12")]
    commands = [shlex.join([str(python), "-I", "-B", str(script)]) for python in pythons]
    why = Run(scratch, "why", "--functions", "--rounds", 40, *commands).summary["why"]
    if "functions" not in why:
        raise SystemExit("the study needs perf, and leave to use it: see startbench doctor")
    for group in why["functions"]:
        yield group["name"], 100 * group["delta_ms"] / why["total_ms"][0]


def freezing(scratch: Path) -> Figures:
    run = Run(scratch, "run", "--rounds", 150, "-p", "conda:3.13", *each("-s", FREEZING), "bare")
    for arm, strategy in enumerate(FREEZING[1:], 2):
        yield strategy, run.change(1, arm)


def _saving(run: Run, arm: int, phases: list[str]) -> float:
    terms = " ".join(f"+ @1:phase_{phase}_ns - @{arm}:phase_{phase}_ns" for phase in phases)
    return 100 * run.median(f"{terms} over @1")


def real(scratch: Path) -> Figures:
    """The first arm has no deep-freeze, the second emulates it there, and the third has it."""
    yardstick.build()
    for link in yardstick.LINKS:
        pythons = [yardstick.executable(has_it, link) for has_it in (False, True)]
        options = [*each("-p", pythons), "-s", "native", "-s", "deepfreeze-all"]
        run = Run(scratch, "run", "--rounds", 600, *options, "bare")
        for kind, arm in (("emulated", 2), ("real", 3)):
            yield f"{link} {kind}", -run.change(1, arm)
            for effect, phases in EFFECTS.items():
                yield f"{link} {kind} {effect}", _saving(run, arm, phases)
        yield f"{link} nosite", -_stock(scratch, pythons, 100, "nosite").change(1, 2)


ALL: dict[str, Callable[[Path], Figures]] = {
    step.__name__: step for step in (versions, tools, lazy, steps, functions, freezing, real)
}

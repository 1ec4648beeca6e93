"""`why` on real tools: how long it takes, and whether it names a planted cause and its size."""

import contextlib
import os
import re
import shlex
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .. import client
from .counts import at_least, scaled
from .rows import Row
from .tools import TOOLS, commands_of, installations, module_file

TRIALS, MOST_STARTS, TOLERANCE = scaled(24), 40, 0.2
# Both sides get this, with or without the planted line. In the starts that are not profiled it logs
# the line's time without garbage collection, and the time of all collections from there on.
HARNESS = """
import atexit as _atexit, dataclasses as _dataclasses, gc as _gc, os as _os, re as _re
import importlib.metadata as _metadata, subprocess as _subprocess, time as _time
_garbage = [0]
def _clock(phase, info, now=_time.perf_counter_ns, total=_garbage):
    total[0] += now() if phase == "stop" else -now()
def _work():
    total = 0
    for number in range(200_000): total += number
_gc.callbacks.append(_clock)
_start = _time.perf_counter_ns()
{line}
_own = _time.perf_counter_ns() - _start - _garbage[0]
@_atexit.register
def _report():
    if "STARTBENCH_PROBE_LOG" not in _os.environ:
        with open({log!r}, "a") as log: print(_own, _garbage[0], file=log)
"""
DEPENDENCIES = {
    "flake8 --version": ("pyflakes", "pyflakes.messages"),
    "http --version": ("idna", "idna.core"),
}


@dataclass(frozen=True)
class Plant:
    line: str
    kind: str
    name: str = ""  # for a line, whichever it is
    in_function: bool = False
    wrapped: bool = False


PLANTS = [
    Plant("import pycparser as _", "import", "pycparser"),
    Plant("_gc.set_threshold(100, 2, 2); _gc.collect()", "activity", "garbage collection"),
    Plant("[_re.compile(f'(a{n}|b)+[x-z]*') for n in range(200)]", "activity", "regex"),
    Plant("[_dataclasses.make_dataclass('C', 'xyz') for _ in range(30)]", "activity", "classes"),
    Plant("[_metadata.entry_points(group='none') for _ in range(2)]", "activity", "metadata scan"),
    Plant("[_subprocess.run('true') for _ in range(8)]", "activity", "child process"),
    Plant("_time.sleep(0.01)", "activity", "waiting"),
    Plant("[_os.listdir('/usr/bin') for _ in range(30)]", "activity", "folder listing"),
    Plant("compile('def f(x): return x + 1\\n' * 600, '', 'exec')", "activity", "compiling"),
    Plant("for _ in range(300_000): pass", "line"),
    Plant("_work()", "line", in_function=True),
    Plant("for _ in range(300_000): pass", "distribution"),
    Plant("import pycparser as _", "import", "pycparser", wrapped=True),
]


def _starts_taken(commands: list[str]) -> tuple[float, client.Json]:
    start = time.perf_counter()
    answer = client.summary("why", "-o", os.devnull, *commands)
    seconds = time.perf_counter() - start
    return seconds * 1e3 / sum(answer["why"]["total_ms"]), answer


@contextlib.contextmanager
def _planted(module: str, line: str, scratch: Path) -> Iterator[str]:
    """Gives the new side's text."""
    files = [module_file(folder, module) for folder in installations()]
    original = files[0].read_text()
    try:
        for side, (file, own) in enumerate(zip(files, ("pass", line), strict=True)):
            file.write_text(original + HARNESS.format(line=own, log=str(scratch / f"{side}.log")))
        yield files[1].read_text()
    finally:
        for file in files:
            file.write_text(original)


@contextlib.contextmanager
def _upgraded(distribution: str) -> Iterator[None]:
    packages = module_file(installations()[1], "any").parent
    (old,) = packages.glob(f"{distribution}-*.dist-info")
    new = old.rename(packages / f"{distribution}-99.dist-info")
    try:
        yield
    finally:
        new.rename(old)


def _wrapped(command: str) -> str:
    """In a shell, which runs Python, which runs the tool."""
    python = Path(shlex.split(command)[0]).with_name("python")
    runner = "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"
    return shlex.join(["sh", "-c", f"{python} -c {shlex.quote(runner)} {command}; true"])


def _logged_ms(log: Path, column: int) -> float:
    return statistics.median(int(line.split()[column]) for line in log.open()) / 1e6


def _place(plant: Plant, module: str, text: str) -> str:
    wanted = (
        "    for number in range(200_000): total += number" if plant.in_function else plant.line
    )
    return f"{module.replace('.', '/')}.py:{text.splitlines().index(wanted) + 1}"


def _trial(plant: Plant, tool: str, scratch: Path) -> tuple[bool, float, float]:
    """Whether the cause came first; its size over the truth; and the starts that it took."""
    name, module = DEPENDENCIES[tool] if plant.kind == "distribution" else (plant.name, TOOLS[tool])
    with contextlib.ExitStack() as stack:
        text = stack.enter_context(_planted(module, plant.line, scratch))
        if plant.kind == "distribution":
            stack.enter_context(_upgraded(name))
        commands = [_wrapped(each) if plant.wrapped else each for each in commands_of(tool)]
        for log in scratch.glob("*.log"):
            log.unlink()
        starts, answer = _starts_taken(commands)
    place = _place(plant, module, text)
    first = answer["causes"][0] if answer["causes"] else {}
    is_first = (first.get("kind"), first.get("name")) == (plant.kind, name or place)
    is_garbage = name == "garbage collection"
    if plant.kind in ("import", "activity") and not is_garbage:
        is_first = is_first and first.get("where") == place
    old_ms, new_ms = (_logged_ms(scratch / f"{side}.log", is_garbage) for side in (0, 1))
    size = first["delta_ms"] / (new_ms - old_ms) if is_first else 0
    print(f"  {tool}, {new_ms - old_ms:.1f} ms, {size:.2f}: {answer['why']['answer'][0]}")
    return is_first, size, starts


def _planted_rows(scratch: Path) -> Iterator[Row]:
    trials = []
    for number in range(TRIALS):
        plant = PLANTS[number % len(PLANTS)]
        tools = list(DEPENDENCIES) if plant.kind == "distribution" else list(TOOLS)
        trials.append(_trial(plant, tools[number % len(tools)], scratch))
    firsts = sum(is_first for is_first, _, _ in trials)
    right = sum(abs(size - 1) <= TOLERANCE for _, size, _ in trials)
    needed = at_least(95, TRIALS)
    measured = f"first in {firsts} of {TRIALS}; first and within 20% of its size in {right}"
    yield Row("a planted cause", measured, str(needed), right >= needed)
    starts = [each for _, _, each in trials]
    measured = f"{min(starts):.0f} to {max(starts):.0f} starts of each"
    yield Row("`why` of those two commands", measured, "40", max(starts) <= MOST_STARTS)


def _without_garbage(tool: str, promised: float) -> Row:
    """The change that `why` points to, measured by ordinary rounds."""
    script, *arguments = shlex.split(commands_of(tool)[0])
    run = "import sys; del sys.argv[0]; exec(open(sys.argv[0]).read())"
    python = str(Path(script).with_name("python"))
    commands = [
        shlex.join([python, "-c", f"import atexit, gc; {change}; {run}", script, *arguments])
        for change in ("pass", "gc.disable(); atexit.register(gc.freeze)")
    ]
    answer = client.summary("compare", "-o", os.devnull, "--rounds", scaled(40), *commands)
    saved = 1 - answer["comparisons"][0]["ratio"]
    measured = f"{promised:.0%} of the start by `why`; without it, {saved:.0%} less"
    return Row(f"`{tool}`: garbage collection", measured)


def measure(scratch: Path) -> Iterator[Row]:
    for tool in TOOLS:
        starts, answer = _starts_taken(commands_of(tool)[:1])
        why = answer["why"]
        measured = (
            f"{starts:.0f} starts; profiling {why['probe_cost'][0]:+.0%}, "
            f"unexplained {why['remainder_ms'] / why['total_ms'][0]:+.0%}"
        )
        what = f"`why '{tool}'` ({why['total_ms'][0]:.0f} ms)"
        yield Row(what, measured, str(MOST_STARTS), starts <= MOST_STARTS)
        if re.match("pip|http|poetry", tool):
            (garbage,) = (c for c in answer["causes"] if c["name"] == "garbage collection")
            yield _without_garbage(tool, garbage["delta_ms"] / why["total_ms"][0])
    yield from _planted_rows(scratch)

"""The verbs that work on a project, each on one of the usual size and one ten times larger."""

import json
import shlex
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from ..client import STARTBENCH, execute
from .rows import Row
from .scale import GROWTH, Cost, cost, growth, program_of_modules

COMMAND = shlex.join([sys.executable, "-S", "main.py"])


def _cost_in(folder: Path, *arguments: object, status: int = 0) -> Cost:
    cache = f"STARTBENCH_CACHE={folder}-cache"
    return cost("env", "-C", folder, cache, STARTBENCH, *arguments, statuses=(status,))


def _commit(folder: Path) -> None:
    identity = ["-c", "user.name=startbench", "-c", "user.email=startbench@invalid"]
    execute("git", "-C", folder, "add", "-A")
    execute("git", "-C", folder, *identity, "commit", "-qm", "more")


def _repository(folder: Path, modules: int) -> None:
    program_of_modules(folder, modules)
    (folder / ".gitignore").write_text("__pycache__\n")
    execute("git", "init", "-q", folder)
    _commit(folder)


def forbid(folder: Path, modules: int) -> Cost:
    program_of_modules(folder, modules)
    return _cost_in(folder, "check", "--forbid", f"m{modules - 1}", COMMAND, status=1)


def suite(folder: Path, count: int) -> Cost:
    _repository(folder, 300)
    commands = json.dumps([f"{COMMAND} {number}" for number in range(count)])
    settings = f'[tool.startbench]\ncommands = {commands}\nbase = "HEAD"\nmax = "10%"\n'
    (folder / "pyproject.toml").write_text(settings)
    return _cost_in(folder, "check")


def advise(folder: Path, modules: int) -> Cost:
    script = program_of_modules(folder, modules)
    uses = "".join(f"def use{n}():\n    return m{n}.value\n" for n in range(modules))
    script.write_text(script.read_text() + uses)
    return _cost_in(folder, "advise", "-o", "/dev/null", "--patch", "fast.diff", COMMAND)


def bisect(folder: Path, commits: int) -> Cost:
    _repository(folder, 300)
    for number in range(commits):
        with (folder / f"m{number % 300}.py").open("a") as module:
            module.write("sum(range(500_000))\n" if number == commits // 3 else "# more\n")
        _commit(folder)
    return _cost_in(folder, "bisect", "-o", "/dev/null", f"HEAD~{commits}..", COMMAND, status=1)


def doctor(folder: Path, modules: int) -> Cost:
    execute(sys.executable, "-m", "venv", "--without-pip", folder)
    program_of_modules(next(folder.glob("lib/*/site-packages")) / "package", modules)
    return _cost_in(folder, "doctor", "-p", folder)


CASES: list[tuple[Callable[[Path, int], Cost], str, int, str]] = [
    (forbid, "`check --forbid`", 300, "modules"),
    (suite, "`check`", 2, "commands in `pyproject.toml`"),
    (advise, "`advise`", 100, "imports to defer"),
    (bisect, "`bisect`", 50, "commits"),
    (doctor, "`doctor`", 1000, "installed modules"),
]


def measure(scratch: Path) -> Iterator[Row]:
    for case, verb, size, unit in CASES:
        costs = [case(scratch / f"{case.__name__}{n}", n) for n in (size, size * GROWTH)]
        yield growth(f"{verb}, {size:,} and {size * GROWTH:,} {unit}", *costs)

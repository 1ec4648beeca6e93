"""The study's measurements. Each is one call of startbench, stored under results/cited."""

import itertools
import os
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from .. import client, pages
from . import patch

FAMILIES = {
    "conda": ["3.10", "3.11", "3.12", "3.13", "3.14", "3.15"],
    "pyenv": ["3.10", "3.11", "3.12", "3.13"],
}
FREEZING = "pyc frozen-core deepfreeze-all deepfreeze-core native native-bytes".split()
STRATEGIES = "stock source pyc pyc-unchecked zip frozen deepfreeze".split()
# In the real executable, so that stock and the drivers run the very same machine code.
PRELOAD = ["--linkage", "preload"]


def _each(option: str, values: list[str] | list[Path]) -> list[object]:
    return [word for value in values for word in (option, value)]


def _cite(name: str, scratch: Path, verb: str, *arguments: object) -> client.Json:
    result = client.measure(verb, *arguments)
    pages.cite(name, result, {"$SCRATCH": scratch})
    return result


def _venv(python: str, folder: Path) -> Path:
    client.execute(python, "-B", "-m", "venv", "--without-pip", folder)
    return folder / "bin" / "python"


def _measure_pip(family: str, pythons: dict[str, str], scratch: Path) -> None:
    """Every version gets a copy of one release of pip, which is pure Python."""
    (package,) = client.applications().parent.glob("lib/python3.13/site-packages/pip")
    venvs = [_venv(python, scratch / f"pip{version}") for version, python in pythons.items()]
    for python in venvs:
        (packages,) = python.parents[1].glob("lib/*/site-packages")
        shutil.copytree(package, packages / "pip", ignore=shutil.ignore_patterns("__pycache__"))
        client.execute(python, "-B", "-m", "compileall", "-q", packages)
    options = ["--rounds", 40, "-s", "stock", *_each("-p", venvs)]
    _cite(f"{family}/pip", scratch, "run", *options, "--", "-I", "-m", "pip", "--version")


def _measure_fixed_cost(pythons: dict[str, str], scratch: Path) -> None:
    copies = [
        patch.copy_of(Path(pythons[version]), scratch / f"{version}-{int(idle)}", idle)
        for version in ("3.11", "3.12")
        for idle in (False, True)
    ]
    options = ["--rounds", 300, "-s", "frozen-core", *PRELOAD, *_each("-p", copies)]
    _cite("conda/fixed-cost", scratch, "run", *options, "bare")


def _measure_steps(family: str, pythons: dict[str, str], scratch: Path) -> None:
    script = scratch / "empty.py"
    script.touch()
    commands = {
        version: shlex.join([str(_venv(python, scratch / version)), "-I", "-B", str(script)])
        for version, python in pythons.items()
        if version != "3.10"
    }
    for old, new in itertools.pairwise(commands):
        options = ["--rounds", 200, "-n", old, "-n", new]
        options += [] if family == "conda" else ["--no-functions"]
        _cite(f"{family}/why-{new}", scratch, "why", *options, commands[old], commands[new])


def measure_family(family: str, scratch: Path) -> None:
    names = [f"{family}:{version}" for version in FAMILIES[family]]
    stock = ["-s", "stock", *_each("-p", names)]
    trial = [client.STARTBENCH, "run", "--rounds", 1, "-o", os.devnull, *stock, "bare"]
    if family != "conda" and (done := client.execute(*trial, statuses=(0, 2))).returncode:
        print(f"keeping the stored results for {family}: {done.stderr}", file=sys.stderr)
        return
    scenarios = ["bare", "nosite", "command", "runpy"]
    result = _cite(f"{family}/versions", scratch, "run", "--rounds", 120, *stock, *scenarios)
    executables = [build["executable"] for build in result["pythons"].values()]
    pythons = dict(zip(FAMILIES[family], executables, strict=True))
    _measure_pip(family, pythons, scratch)
    options = ["--rounds", 200, *PRELOAD, *_each("-p", names[1:4]), *_each("-s", FREEZING)]
    _cite(f"{family}/freezing", scratch, "run", *options, "bare")
    if family == "conda":
        _measure_fixed_cost(pythons, scratch)
    _measure_steps(family, pythons, scratch)


def measure_tools(scratch: Path) -> None:
    python = client.applications() / "python"
    for tool, cold in itertools.product(("pip", "black"), (False, True)):
        client.execute(python, "-m", tool, "--version")  # as a user's first run, it writes caches
        options = ["-p", python, *PRELOAD, *_each("-s", STRATEGIES), "--rounds", 24]
        name = f"tools/{tool}-{'cold' if cold else 'warm'}"
        _cite(name, scratch, "run", *options, *["--cold"] * cold, "--", "-m", tool, "--version")


STEPS: dict[str, Callable[[Path], object]] = {
    "conda": lambda scratch: measure_family("conda", scratch),
    "pyenv": lambda scratch: measure_family("pyenv", scratch),
    "tools": measure_tools,
    "bench": lambda scratch: _cite("bench/default", scratch, "run", "-p", "conda:3.11", "-p", "conda:3.13"),
}

"""What would mislead about a Python or a comparison. Each finding names its fix."""

import os
import shlex
from pathlib import Path

from .errors import name_some
from .interpreters import Interpreter
from .observe import Arrival


def compiled_every_start(arrivals: list[Arrival]) -> dict[str, str]:
    """Each module's name and file."""
    compiled = (a for a in arrivals if a.how == "source" and a.file.endswith(".py"))
    return {a.name: a.file for a in compiled if os.path.isfile(a.file)}


def can_cache(file: str) -> bool:
    """Whether Python, left to itself, would write this file's .pyc and compile it only once."""
    folder = os.path.dirname(file)
    cache = os.path.join(folder, "__pycache__")
    return os.access(cache if os.path.exists(cache) else folder, os.W_OK)


def missing_bytecode(executable: object, files: dict[str, str], optimize: int = 0) -> str:
    folders = sorted({os.path.dirname(os.path.abspath(file)) for file in files.values()})
    outermost = [f for f in folders if not any(f.startswith(other + "/") for other in folders)]
    if len(outermost) > 3 and len(Path(os.path.commonpath(outermost)).parts) > 3:
        outermost = [os.path.commonpath(outermost)]
    fix = shlex.join([str(executable), *["-O"] * optimize, "-m", "compileall", "-q", *outermost])
    return (
        f"the .pyc is missing or stale for {name_some(list(files))}; "
        f"as the owner of the files, run: {fix}"
    )


def shim(name: str, executable: object) -> str:
    return (
        f"{name} starts through a shim, which can cost more than Python does: "
        f"name the real executable, {executable}."
    )


def slow_build(python: Interpreter) -> str | None:
    if python.debug:
        return f"{python.label} is a debug build, which starts far slower: measure a release build."
    if python.implementation == "cpython" and python.pgo is False:
        return (
            f"{python.label} was built without PGO, unlike the builds that most people run: "
            f"configure with --enable-optimizations, or try -p conda:3.{python.minor}."
        )
    return None


def different_builds(pythons: dict[str, Interpreter]) -> str | None:
    (base_label, base), *others = ((label, python.build()) for label, python in pythons.items())
    differences = [
        f"{key} is {base[key]} for {base_label} and {build[key]} for {label}"
        for label, build in others
        for key in ("pgo", "lto", "linkage", "debug", "compiler")
        if key in base and key in build and build[key] != base[key]
    ]
    if not differences:
        return None
    return (
        f"Builds are being compared as well as versions: {name_some(differences, 4)}. "
        "Take all from one source, as in -p conda:3.11 -p conda:3.13."
    )


def different_pth_files(files: dict[str, set[str]]) -> str | None:
    shared = set.intersection(*files.values())
    lone = [f"{file} ({label})" for label, each in files.items() for file in each - shared]
    if not lone:
        return None
    return (
        f"Not every side runs these .pth files, which cost 0.4 to 2 ms each: "
        f"{name_some(sorted(lone))}. Install the same packages on all sides."
    )

"""What would mislead about a Python or a comparison. Each finding names its fix."""

import os
import shlex

from .errors import name_some
from .interpreters import Interpreter
from .observe import Arrival, Observation


def compiled_every_start(seen: Observation) -> list[Arrival]:
    return [a for a in seen.arrivals if a.how == "source" and os.path.isfile(a.file)]


def can_cache(arrival: Arrival) -> bool:
    """Whether Python, left to itself, would write this module's .pyc and compile it only once."""
    folder = os.path.dirname(arrival.file)
    cache = os.path.join(folder, "__pycache__")
    return os.access(cache if os.path.exists(cache) else folder, os.W_OK)


def missing_bytecode(python: Interpreter, modules: list[Arrival]) -> str:
    folder = os.path.commonpath([os.path.dirname(os.path.abspath(m.file)) for m in modules])
    fix = shlex.join([str(python.executable), "-m", "compileall", folder])
    return (
        f"the .pyc is missing or stale for {name_some([m.name for m in modules])}; "
        f"as the owner of the files, run {fix}"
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


def different_pth_files(seen: dict[str, Observation]) -> str | None:
    shared = set.intersection(*(set(each.pth_imports) for each in seen.values())) if seen else set()
    lone = [
        f"{f} ({label})" for label, each in seen.items() for f in each.pth_imports.keys() - shared
    ]
    if not lone:
        return None
    return (
        f"Not every side runs these .pth files, which cost 0.4 to 2 ms each: "
        f"{name_some(sorted(lone))}. Install the same packages on all sides."
    )

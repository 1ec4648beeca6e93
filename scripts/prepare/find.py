"""The verb `find`: the interpreters and scenarios of a run, and how each pair is started."""

from . import scenarios as scenario_files
from . import sources
from .cache import Cache
from .errors import ArmSkipped
from .interpreters import Interpreter, inspect
from .toolchain import Toolchain


def _obstacle(python: Interpreter, cache: Cache) -> str | None:
    try:
        Toolchain(python, cache).compiler  # noqa: B018
    except ArmSkipped as error:
        return str(error)
    return None


def describe(python: Interpreter, cache: Cache) -> dict[str, object]:
    """The fields of Interpreter in bench/subject/interpreter.h."""
    return {
        "label": python.label,
        "series": python.series,
        "executable": str(python.executable),
        "implementation": python.implementation,
        "version": python.version,
        "minor": python.minor,
        "abi": python.abi,
        "compiler": python.compiler,
        "debug": python.debug,
        "is_prerelease": python.is_prerelease,
        "stdlib": str(python.stdlib),
        "cache_tag": python.cache_tag,
        "identity": python.identity,
        "is_shared": bool(python.libraries),
        "can_link": bool(python.libpython) and str(python.libpython) in python.libraries,
        "obstacle": _obstacle(python, cache),
    }


def _describe_start(start: scenario_files.Start) -> dict[str, object]:
    return {
        "command": [str(start.executable), *start.arguments],
        "environment": start.environment,
        "inherits_environment": start.inherits_environment,
    }


def answer(
    cache: Cache, pythons: list[str], scenarios: list[str], arguments: list[str]
) -> dict[str, object]:
    programs = scenario_files.choose(scenarios, arguments)
    shortfalls: list[str] = []
    if pythons or any(program.shipped for program in programs):
        found = sources.choose(pythons, cache, shortfalls)
    else:
        found = [inspect("python3", cache)]
    return {
        "pythons": [describe(python, cache) for python in found],
        "shortfall": shortfalls[0] if shortfalls else None,
        "scenarios": [
            {
                "name": program.name,
                "description": program.description,
                "starts": [_describe_start(program.start(python, cache)) for python in found],
            }
            for program in programs
        ],
    }

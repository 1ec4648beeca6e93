"""Sorts the time of each probed round into causes, which together make up all of it."""

import functools
from collections import defaultdict

from . import data
from .data import Arm, Figure, Sum

BY_PHASE = {
    "exec": "exec and dynamic loading",
    "core": "core initialization",
    "paths": "locating the stdlib",
    "finalize": "finalization and exit",
    "exit": "finalization and exit",
}
BY_STEP = {
    "find": "finding and reading modules",
    "read": "finding and reading modules",
    "unmarshal": "unmarshalling modules",
    "compile": "compiling modules",
    "load": "initializing built-in modules",
    "initialize": "initializing built-in modules",
    "execute": "running module bodies",
    "collect": "garbage collection while importing",
}
BOOTSTRAP = "importlib's bootstrap and the streams"
CHANGED = "modules added or removed"
# As in `why`: less than this can come from where two like programs lie in memory.
SMALLEST_MS = 0.01


def _sides(family: str, version: str) -> tuple[Arm, Arm]:
    name = f"{family}/why-{version}"
    return Arm(name, 0), Arm(name, 1)


def _causes(arm: Arm, shared: set[str]) -> dict[str, Sum]:
    causes: dict[str, Sum] = defaultdict(lambda: Sum(arm.result))
    for phase, cause in BY_PHASE.items():
        causes[cause] += arm.series(f"phase:{phase}")
    causes[BOOTSTRAP] += arm.series("outside_modules_ns")
    for phase in BY_PHASE:  # no module is imported in these
        causes[BOOTSTRAP] -= arm.series(f"phase:{phase}")
    for name, module in arm.stored["profile"]["modules"].items():
        for step in module["steps"]:
            cause = BY_STEP[step] if name in shared or step == "collect" else CHANGED
            causes[cause] += arm.series(f"module:{name}:{step}")
    return causes


@functools.cache
def differences(family: str, version: str) -> dict[str, Sum]:
    """What each cause changed by in the step up to `version`."""
    old, new = _sides(family, version)
    shared = old.stored["profile"]["modules"].keys() & new.stored["profile"]["modules"].keys()
    before, after = _causes(old, shared), _causes(new, shared)
    return {name: after[name] - before[name] for name in dict.fromkeys([*before, *after])}


def of_step(family: str, version: str) -> dict[str, Figure]:
    """In ms. Any of them could be named as a cause, so they share one error rate."""
    sums = differences(family, version)
    return {name: data.ms(times, among=len(sums)) for name, times in sums.items()}


def whole(family: str, version: str, series: str = "plain_ns") -> Figure:
    return data.ms(data.difference(*_sides(family, version), series))


def is_significant(cause: Figure) -> bool:
    return (cause.low > 0 or cause.high < 0) and abs(cause.value) >= SMALLEST_MS


def attributed_percent(family: str, version: str, series: str) -> float:
    """How much of the whole the causes that differ beyond noise add up to."""
    named = sum(each.value for each in of_step(family, version).values() if is_significant(each))
    return 100 * named / whole(family, version, series).value

"""Sorts the time of each probed round into causes, which together make up all of it."""

import functools
from collections import defaultdict

from ..client import Json
from . import data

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
}
BOOTSTRAP = "importlib's bootstrap and the streams"
CHANGED = "modules added or removed"


def _causes(profile: Json, shared: set[str]) -> dict[str, list[int]]:
    rounds = len(profile["probed_ns"])
    causes: dict[str, list[int]] = defaultdict(lambda: [0] * rounds)

    def add(cause: str, values: list[int], sign: int = 1) -> None:
        for index, ns in enumerate(values):
            causes[cause][index] += sign * ns

    for phase, cause in BY_PHASE.items():
        add(cause, profile["phases"][phase])
    add(BOOTSTRAP, profile["outside_modules_ns"])
    for phase in BY_PHASE:  # no module is imported in these
        add(BOOTSTRAP, profile["phases"][phase], -1)
    for name, module in profile["modules"].items():
        for step, values in module["steps"].items():
            add(BY_STEP[step] if name in shared else CHANGED, values)
    return dict(causes)


@functools.cache
def of_step(family: str, version: str, whole: str = "plain_ns") -> Json:
    """The breakdown of the step up to `version`; the causes are its "phases"."""
    profiles = [arm["profile"] for arm in data.result(f"{family}/why-{version}")["arms"]]
    shared = profiles[0]["modules"].keys() & profiles[1]["modules"].keys()
    walls = [profile[whole] for profile in profiles]
    return data.break_down(walls, [_causes(profile, shared) for profile in profiles])


def attributed_percent(step: Json) -> float:
    """How much of the whole the causes that differ beyond noise add up to."""
    named: float = sum(cause["delta_ms"] for cause in step["phases"] if cause["significant"])
    return 100 * named / float(step["difference"]["delta_ms"])

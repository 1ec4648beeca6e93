"""Reads the cited results. Every median and interval in here is startbench's own."""

import functools
import json
import tempfile
from dataclasses import dataclass

from .. import client
from ..client import CITED, Json


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float

    def __neg__(self) -> "Figure":
        return Figure(-self.value, -self.high, -self.low)

    def __sub__(self, other: "Figure") -> "Figure":
        """Of two separate figures: the bounds are those of the worst cases."""
        return Figure(self.value - other.value, self.low - other.high, self.high - other.low)

    def __format__(self, spec: str) -> str:
        """A number's format, then its unit, as in f"{figure:+.2f ms}"."""
        number, _, unit = spec.partition("f")
        value, low, high = (f"{each:{number}f}" for each in (self.value, self.low, self.high))
        return f"{value}{unit} ({low} to {high})"


def share(part: Figure, rest: Figure) -> Figure:
    """`part` as a percentage of the sum of both, bounded by the worst cases."""
    pairs = (part.value, rest.value), (part.low, rest.high), (part.high, rest.low)
    return Figure(*(100 * mine / (mine + other) for mine, other in pairs))


@functools.cache
def result(name: str) -> Json:
    loaded: Json = json.loads((CITED / f"{name}.json").read_text())
    return loaded


@functools.cache
def summary(name: str) -> Json:
    return client.summary("show", CITED / f"{name}.json")


def arm(name: str, **keys: str) -> Json:
    found: Json
    (found,) = (a for a in result(name)["arms"] if all(a[k] == value for k, value in keys.items()))
    return found


def time_ms(each: Json) -> float:
    return client.medians(client.summarize({"": each["samples"]["wall_ns"]}))[0] / 1e6


def change(base: Json, other: Json) -> Figure:
    """In percent, between two arms that shared their rounds."""
    series = {"base": base["samples"]["wall_ns"], "other": other["samples"]["wall_ns"]}
    (ratio,) = client.summarize(series)["comparisons"]
    return Figure(*(100 * (ratio[key] - 1) for key in ("ratio", "low", "high")))


def figure_ms(part: Json) -> Figure:
    return Figure(part["delta_ms"], part["low"], part["high"])


def break_down(walls: list[list[int]], parts: list[dict[str, list[int]]]) -> Json:
    """What `why` makes of two sides' rounds, with `parts` in place of its phases."""
    arms = [
        {"name": str(side), "status": "ok", "samples": {"wall_ns": wall}}
        | {"profile": {"plain_ns": wall, "probed_ns": wall, "phases": parts[side]}}
        for side, wall in enumerate(walls)
    ]
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump({"format": "startbench", "version": 1, "arms": arms}, file)
        file.flush()
        why: Json = client.summary("show", file.name)["why"]
    return why


def difference_ms(base: Json, other: Json, metric: str = "wall_ns") -> Figure:
    walls = [base["samples"][metric], other["samples"][metric]]
    return figure_ms(break_down(walls, [{}, {}])["difference"])

"""Reads the cited results. Every median and interval in here is from startbench's --json."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass

from .. import client
from ..client import CITED, Json

ERROR_PERCENT = 5


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float

    def __neg__(self) -> "Figure":
        return Figure(-self.value, -self.high, -self.low)

    def __format__(self, spec: str) -> str:
        """A number's format, then its unit, as in f"{figure:+.2f ms}"."""
        number, _, unit = spec.partition("f")
        value, low, high = (f"{each:{number}f}" for each in (self.value, self.low, self.high))
        return f"{value}{unit} ({low} to {high})"

    def scaled(self, factor: float, offset: float = 0) -> "Figure":
        """`factor` must be positive."""
        return Figure(*(each * factor + offset for each in (self.value, self.low, self.high)))


@dataclass(frozen=True)
class Sum:
    """Series of one result, in the notation of `show --contrast`, to be added within each round."""

    result: str
    added: tuple[str, ...] = ()
    subtracted: tuple[str, ...] = ()

    def __neg__(self) -> "Sum":
        return Sum(self.result, self.subtracted, self.added)

    def __add__(self, other: "Sum") -> "Sum":
        assert self.result == other.result, "results share no rounds"
        return Sum(self.result, self.added + other.added, self.subtracted + other.subtracted)

    def __sub__(self, other: "Sum") -> "Sum":
        return self + -other

    def __str__(self) -> str:
        return " ".join([*(f"+ {s}" for s in self.added), *(f"- {s}" for s in self.subtracted)])


@dataclass(frozen=True)
class Arm:
    result: str
    index: int

    @property
    def stored(self) -> Json:
        found: Json = result(self.result)["arms"][self.index]
        return found

    def series(self, name: str = "wall_ns") -> Sum:
        return Sum(self.result, (f"@{self.index + 1}:{name}",))


@functools.cache
def result(name: str) -> Json:
    loaded: Json = json.loads((CITED / f"{name}.json").read_text())
    return loaded


@functools.cache
def summary(name: str) -> Json:
    return client.summary("show", CITED / f"{name}.json")


def arm(name: str, **keys: str) -> Arm:
    arms = enumerate(result(name)["arms"])
    (index,) = (i for i, each in arms if all(each[key] == value for key, value in keys.items()))
    return Arm(name, index)


@functools.cache
def _contrast(name: str, expression: str, among: int = 1) -> Figure:
    options = [f"--confidence={100 - ERROR_PERCENT / among}%", f"--contrast={expression}"]
    (found,) = client.summary("show", *options, CITED / f"{name}.json")["contrasts"]
    return Figure(found["median"], found["low"], found["high"])


def ms(times: Sum, among: int = 1) -> Figure:
    """`among` intervals share the error rate (Bonferroni), so that all of them hold at once."""
    return _contrast(times.result, str(times), among).scaled(1e-6)


def total_ms(parts: Sequence[Sum], among: int = 0) -> Figure:
    """Of parts that share no rounds. They share the error rate, by default among themselves."""
    figures = [ms(part, among or len(parts)) for part in parts]
    return Figure(
        sum(each.value for each in figures),
        sum(each.low for each in figures),
        sum(each.high for each in figures),
    )


def percent(part: Sum, whole: Sum) -> Figure:
    """Within each round."""
    assert part.result == whole.result, "results share no rounds"
    return _contrast(part.result, f"{part} over {whole}").scaled(100)


def share(part: Sum, rest: Sequence[Sum]) -> Figure:
    """`part` as a percentage of itself and `rest`, where they share no rounds."""
    among = 1 + len(rest)
    own, others = ms(part, among), total_ms(rest, among)
    assert own.low > 0 and own.low + others.low > 0, "a share of a whole that may be nothing"
    ends = [
        100 * mine / (mine + other)
        for mine in (own.low, own.high)
        for other in (others.low, others.high)
    ]
    return Figure(100 * own.value / (own.value + others.value), min(ends), max(ends))


def time_ms(each: Arm) -> float:
    wall = summary(each.result)["arms"][each.index]["metrics"]["wall_ns"]
    return float(wall["median"]) / 1e6


def change(base: Arm, other: Arm) -> Figure:
    """In percent, between two arms that shared their rounds."""
    return percent(other.series(), base.series()).scaled(1, -100)


def difference(base: Arm, other: Arm, series: str = "wall_ns") -> Sum:
    return other.series(series) - base.series(series)


def figure_ms(part: Json) -> Figure:
    return Figure(part["delta_ms"], part["low"], part["high"])

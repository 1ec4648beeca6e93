"""Reads the figures that the study has stored."""

import functools
import json
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from ..client import CITED, Json
from .measure import RUNS


@dataclass(frozen=True)
class Figure:
    """The median of separate runs, between the least and the greatest of them."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, runs: Sequence[float]) -> "Figure":
        return cls(statistics.median(runs), min(runs), max(runs))

    @property
    def stands_out(self) -> bool:
        return self.low > 0 or self.high < 0

    def __format__(self, spec: str) -> str:
        """A number's format, then its unit, as in f"{figure:+.1f%}"."""
        number, _, unit = spec.partition("f")
        value, low, high = (f"{each:{number}f}" for each in (self.value, self.low, self.high))
        return f"{value}{unit} ({low} to {high})"


@functools.cache
def stored(name: str) -> Json:
    loaded: Json = json.loads((CITED / f"{name}.json").read_text())
    return loaded


def runs(experiment: str) -> dict[str, list[float]]:
    """Only the figures that every run gave."""
    figures = stored(f"study/{experiment}")["figures"]
    return {key: values for key, values in figures.items() if len(values) == RUNS}


def figure(experiment: str, key: str) -> Figure:
    return Figure.of(runs(experiment)[key])


def against(name: str, base: str = "conda:3.11", scenario: str = "bare") -> Figure:
    return figure("versions", f"{scenario} {base} {name}")


def stages(series: str) -> dict[str, Figure]:
    """Of the step up to that version."""
    keys = [key for key in runs("steps") if key.startswith(series)]
    return {key.partition(" ")[2]: figure("steps", key) for key in keys}

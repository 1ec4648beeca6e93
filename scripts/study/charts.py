"""The study's two charts, as SVG."""

import matplotlib  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]

from ..client import ROOT
from . import data, tables
from .interpreters import SERIES

COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7"]


def _save(figure: Figure, name: str) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
    figure.savefig(ROOT / "docs" / name, metadata={"Date": None, "Creator": None})


def _errors(each: list[data.Figure]) -> list[list[float]]:
    return [[f.value - f.low for f in each], [f.high - f.value for f in each]]


def _versions() -> None:
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    axes = figure.subplots()
    for (scenario, label), colour in zip(tables.SCENARIOS.items(), COLOURS, strict=True):
        each = [data.against(f"conda:{series}", scenario=scenario) for series in SERIES]
        style = {"color": colour, "marker": "o", "markersize": 4, "capsize": 3}
        values = [f.value for f in each]
        axes.errorbar(SERIES, values, _errors(each), label=label.replace("`", ""), **style)
    axes.axhline(0, color="black", linewidth=0.6)
    axes.yaxis.set_major_formatter("{x:+.0f}%")
    axes.grid(axis="y", alpha=0.3)
    axes.set_title("Start-up time against CPython 3.11, with the range of the runs", loc="left")
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    _save(figure, "study-versions.svg")


def _steps() -> None:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    names = tables.stage_names()[::-1]
    panels = figure.subplots(1, len(tables.STEPS), sharex=True, sharey=True)
    for axes, (old, new) in zip(panels, tables.STEPS, strict=True):
        each = [data.stages(new)[name] for name in names]
        colours = ["#d55e00" if f.value > 0 else "#0072b2" for f in each]
        axes.barh(names, [f.value for f in each], xerr=_errors(each), color=colours)
        axes.axvline(0, color="black", linewidth=0.6)
        axes.grid(axis="x", alpha=0.3)
        axes.set(title=f"{old} to {new}", xlabel="% of the older start")
    _save(figure, "study-steps.svg")


def draw_all() -> None:
    with matplotlib.rc_context({"svg.hashsalt": "startbench", "font.size": 9}):
        _versions()
        _steps()

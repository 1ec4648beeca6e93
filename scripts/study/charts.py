"""The study's two charts, as SVG."""

import matplotlib  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]

from ..client import ROOT
from . import causes, data, tables
from .measure import FAMILIES

COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#555555"]


def _save(figure: Figure, name: str) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
    figure.savefig(ROOT / "docs" / name, metadata={"Date": None, "Creator": None})


def _versions() -> None:
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    axes, versions = figure.subplots(), FAMILIES["conda"]
    for (scenario, label), colour in zip(tables.SCENARIOS.items(), COLOURS, strict=True):
        each = [tables.against("conda", version, scenario) for version in versions]
        errors = [[f.value - f.low for f in each], [f.high - f.value for f in each]]
        style = {"color": colour, "marker": "o", "markersize": 4, "capsize": 3}
        axes.errorbar(
            versions, [f.value for f in each], errors, label=label.replace("`", ""), **style
        )
    axes.axhline(0, color="black", linewidth=0.6)
    axes.yaxis.set_major_formatter("{x:+.0f}%")
    axes.grid(axis="y", alpha=0.3)
    axes.set_title("Start-up time against CPython 3.11, with 95% intervals", loc="left")
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    _save(figure, "study-versions.svg")


def _steps() -> None:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    versions, names = tables.step_versions("conda"), tables.cause_names("conda")[::-1]
    panels = figure.subplots(1, len(versions), sharex=True, sharey=True)
    for axes, version in zip(panels, versions, strict=True):
        parts = causes.of_step("conda", version)
        each = [parts.get(name, data.Figure(0, 0, 0)) for name in names]
        errors = [[f.value - f.low for f in each], [f.high - f.value for f in each]]
        colours = ["#d55e00" if f.value > 0 else "#0072b2" for f in each]
        axes.barh(names, [f.value for f in each], xerr=errors, color=colours)
        axes.axvline(0, color="black", linewidth=0.6)
        axes.grid(axis="x", alpha=0.3)
        axes.set(title=tables.step_heading(version), xlabel="ms")
    _save(figure, "study-steps.svg")


def draw_all() -> None:
    with matplotlib.rc_context({"svg.hashsalt": "startbench", "font.size": 9}):
        _versions()
        _steps()

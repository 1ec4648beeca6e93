"""The study's tables."""

import itertools
from collections.abc import Iterable

from .. import pages
from . import data
from .data import Figure, against, figure
from .experiments import FAMILIES
from .interpreters import DEBIAN, SERIES, TOOLS
from .yardstick import LINKS

SCENARIOS = {"bare": "empty script", "nosite": "with `-S`", "command": "`-c`", "runpy": "`-m`"}
STEPS = list(itertools.pairwise(SERIES[1:]))
WHATS_NEW = "[What's New in 3.11](https://docs.python.org/3/whatsnew/3.11.html)"
REMOVAL = "[The removal of deep-freeze](https://github.com/python/cpython/pull/108722)"
FUNCTIONS_SHOWN = 6


def _changes(figures: Iterable[Figure]) -> list[str]:
    return [f"{each:+.1f%}" for each in figures]


def versions() -> str:
    rows = [["3.11", *(f"{figure('versions', f'{s} ms').value:.1f} ms" for s in SCENARIOS)]]
    for series in (series for series in SERIES if series != "3.11"):
        rows.append([series, *_changes(against(f"conda:{series}", scenario=s) for s in SCENARIOS)])
    return pages.table(["", *SCENARIOS.values()], rows)


def tools() -> str:
    rows = [
        [
            f"`{tool} --version`",
            f"{figure('tools', f'{tool} ms').value:.0f} ms",
            *_changes(figure("tools", f"{tool} {family}") for family in FAMILIES),
        ]
        for tool in TOOLS
    ]
    return pages.table(
        ["", "conda-forge's 3.11", "its 3.13 against that", "pyenv's 3.13 against its 3.11"], rows
    )


def builds() -> str:
    rows = {
        "pyenv's 3.13 against its 3.11": against("pyenv:3.13", "pyenv:3.11"),
        "pyenv's 3.11 against conda-forge's": against("pyenv:3.11"),
        "Debian's 3.11 against conda-forge's": against(DEBIAN),
        "free-threaded 3.13 against 3.13": against("conda:3.13t", "conda:3.13"),
        "free-threaded 3.14 against 3.14": against("conda:3.14t", "conda:3.14"),
    }
    return pages.table(["", "empty script"], [[name, f"{f:+.1f%}"] for name, f in rows.items()])


def lazy() -> str:
    def cell(name: str) -> str:
        return f"{figure('lazy', name):+.1f%}" if name in data.runs("lazy") else "behaves otherwise"

    rows = [["empty script", cell("bare")], *([f"`{t} --version`", cell(t)] for t in TOOLS)]
    return pages.table(["", "with every import lazy"], rows)


def real() -> str:
    rows = {
        " exec": "in exec and dynamic loading",
        " core": "in core initialization",
        " imports": "in importing modules",
        " exit": "in finalization and exit",
        "": "**in all**",
    }
    columns = [f"{link} {kind}" for link in LINKS for kind in ("real", "emulated")]
    cells = [
        [label, *_changes(figure("real", c + key) for c in columns)] for key, label in rows.items()
    ]
    return pages.table(["saved", "PIE: real", "emulated", "not PIE: real", "emulated"], cells)


def freezing() -> str:
    rows = {
        "pyc": "from `.pyc` files",
        "deepfreeze-all": "deep-frozen as in 3.12: all are readied, and restored at exit",
        "deepfreeze-core": "deep-frozen at best: only those in use, readied on import",
    }
    cells = [[label, f"{figure('freezing', key):+.1f%}"] for key, label in rows.items()]
    return pages.table(["3.13's start-up modules", "against byte arrays"], cells)


def stage_names() -> list[str]:
    """Those that stand out in any step, by their size in the step to 3.13."""
    order = data.stages("3.13")
    names = [n for n in order if any(data.stages(new)[n].stands_out for _, new in STEPS)]
    return sorted(names, key=lambda name: -order[name].value)


def steps() -> str:
    def cell(stage: Figure) -> str:
        return f"{stage:+.1f}" if stage.stands_out else "·"

    wholes = [against(f"conda:{new}", f"conda:{old}") for old, new in STEPS]
    shown = [sum(s.value for s in data.stages(new).values() if s.stands_out) for _, new in STEPS]
    rows = [[name, *(cell(data.stages(new)[name]) for _, new in STEPS)] for name in stage_names()]
    rows.append(
        ["unexplained", *(f"{w.value - s:+.1f}" for w, s in zip(wholes, shown, strict=True))]
    )
    rows.append(["**whole**", *(f"**{whole:+.1f}**" for whole in wholes)])
    return pages.table(["stage", *(f"{old} to {new}" for old, new in STEPS)], rows)


def function_groups() -> dict[str, Figure]:
    groups = {name: figure("functions", name) for name in data.runs("functions")}
    ranked = sorted(groups, key=lambda name: -abs(groups[name].value))
    return {name: groups[name] for name in ranked if groups[name].stands_out}


def functions() -> str:
    rows = [[name, f"{each:+.1f}"] for name, each in function_groups().items()]
    return pages.table(["group of C functions", "3.11 to 3.12"], rows[:FUNCTIONS_SHOWN])


def others() -> str:
    def time_without(key: str) -> str:
        return f"{Figure.of([100 / (1 - s / 100) - 100 for s in data.runs('real')[key]]):+.1f%}"

    rows = [
        [WHATS_NEW, "speed of 3.11 against 3.10", "+10 to +15%", f"{against('conda:3.10'):+.1f%}"],
        [REMOVAL, "time without deep-freeze", "+2 to +5%", time_without("pie real")],
        ["the same", "with `-S`", "-1 to -3%", time_without("pie nosite")],
    ]
    return pages.table(["source", "of", "its figure", "ours"], rows)

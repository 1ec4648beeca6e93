"""The study's figures and tables, for either family of builds."""

from collections.abc import Callable

from .. import pages
from ..client import Json
from . import causes, data
from .data import Arm, Figure, Sum
from .measure import FAMILIES

SCENARIOS = {
    "bare": "empty script",
    "nosite": "with `-S`",
    "command": "`-c`",
    "runpy": "`-m`",
    "pip": "`pip --version`",
}
FREEZING = {
    "pyc": "from `.pyc` files",
    "frozen-core": "frozen byte arrays",
    "deepfreeze-all": "emulated deep-freeze, of all that 3.12 shipped",
    "deepfreeze-core": "emulated deep-freeze, of only what is used",
    "native": "the interpreter's own tables",
}
FREEZING_VERSIONS = ["3.11", "3.12", "3.13"]
FUNCTIONS_SHOWN = 5


def stock(family: str, version: str, scenario: str) -> Arm:
    name = f"{family}/{'pip' if scenario == 'pip' else 'versions'}"
    return data.arm(name, python_series=version, scenario=scenario)


def against(family: str, version: str, scenario: str = "bare", base: str = "3.11") -> Figure:
    return data.change(stock(family, base, scenario), stock(family, version, scenario))


def versions(family: str) -> str:
    rows = [["3.11", *(f"{data.time_ms(stock(family, '3.11', s)):.2f} ms" for s in SCENARIOS)]]
    for version in (version for version in FAMILIES[family] if version != "3.11"):
        rows.append([version, *(f"{against(family, version, s):+.1f%}" for s in SCENARIOS)])
    return pages.table(["", *SCENARIOS.values()], rows)


def driver(family: str, version: str, strategy: str) -> Arm:
    return data.arm(f"{family}/freezing", python_series=version, strategy=strategy)


def saving(family: str, version: str, before: str, after: str) -> Sum:
    return data.difference(driver(family, version, after), driver(family, version, before))


def freezing(family: str) -> str:
    def cell(version: str, strategy: str) -> str:
        if strategy == "frozen-core":
            return f"{data.time_ms(driver(family, version, strategy)):.2f} ms"
        return f"{-data.ms(saving(family, version, 'frozen-core', strategy)):+.2f ms}"

    rows = [
        [label, *(cell(v, name) for v in FREEZING_VERSIONS)] for name, label in FREEZING.items()
    ]
    return pages.table(["modules arrive", *FREEZING_VERSIONS], rows)


def fixed_cost(version: str) -> Sum:
    patched, control = (data.arm("conda/fixed-cost", python_series=version + s) for s in ("#2", ""))
    return data.difference(patched, control)


def gross(version: str) -> Sum:
    """3.11 ships no byte arrays of its own, so there the driver's stand in."""
    return saving(
        "conda", version, "native-bytes" if version == "3.12" else "frozen-core", "native"
    )


def relocation() -> Sum:
    """What `exec` lost when the static objects went. It is all but the same on 3.11 and 3.12."""
    return -causes.differences("conda", "3.13")[causes.BY_PHASE["exec"]]


def net(version: str) -> list[Sum]:
    """Its parts come from three results."""
    return [gross(version), -fixed_cost(version), -relocation()]


def emulated(version: str, strategy: str = "deepfreeze-all") -> Sum:
    return saving("conda", version, "frozen-core", strategy)


def calibration() -> str:
    rows: dict[str, Callable[[str], Figure]] = {
        "real deep-freeze saves, gross": lambda version: data.ms(gross(version)),
        "less readying and freeing it": lambda version: data.ms(fixed_cost(version)),
        "less relocating it": lambda version: data.ms(relocation()),
        "real deep-freeze saves, net": lambda version: data.total_ms(net(version)),
        "the emulation of all saves": lambda version: data.ms(emulated(version)),
    }
    cells = [[label, *(f"{of(v):.2f ms}" for v in ("3.11", "3.12"))] for label, of in rows.items()]
    return pages.table(["", "3.11", "3.12"], cells)


def step_versions(family: str) -> list[str]:
    return FAMILIES[family][2:]


def step_heading(version: str) -> str:
    return f"3.{int(version[2:]) - 1} to {version}"


def cause_names(family: str) -> list[str]:
    each = (name for v in step_versions(family) for name in causes.differences(family, v))
    return list(dict.fromkeys(each))


def steps(family: str) -> str:
    def cell(version: str, name: str) -> str:
        cause = causes.of_step(family, version).get(name)
        return f"{cause:+.2f}" if cause and causes.is_significant(cause) else "·"

    def attributed(series: str) -> list[str]:
        return [f"{causes.attributed_percent(family, v, series):.0f}%" for v in columns]

    columns = step_versions(family)
    rows = [[name, *(cell(v, name) for v in columns)] for name in cause_names(family)]
    rows.append(["**whole**", *(f"**{causes.whole(family, v):+.2f}**" for v in columns)])
    rows.append(["the causes shown add up to", *attributed("plain_ns")])
    rows.append(["the same, of the difference with the probe", *attributed("probed_ns")])
    return pages.table(["cause", *map(step_heading, columns)], rows)


def function_groups(version: str) -> dict[str, Json]:
    groups = data.summary(f"conda/why-{version}")["why"].get("functions")
    if not groups:
        raise SystemExit("the study needs perf, and leave to use it: see startbench doctor")
    ranked = sorted(groups, key=lambda group: -abs(float(group["delta_ms"])))
    return {group["name"]: group for group in ranked if group["significant"]}


def functions() -> str:
    def describe(group: Json) -> str:
        leader = f", `{group['led_by']}`" if "led_by" in group else ""
        return f"{group['name']} {data.figure_ms(group):+.2f}{leader}"

    rows = [
        [
            step_heading(v),
            "<br>".join(map(describe, list(function_groups(v).values())[:FUNCTIONS_SHOWN])),
        ]
        for v in step_versions("conda")
    ]
    return pages.table(["step", "largest groups, in ms"], rows)

"""The study's sentences. What one says beyond its figures is checked against the data."""

from . import data, tables
from .data import against, figure
from .experiments import FAMILIES
from .interpreters import DEBIAN, SERIES, TOOLS
from .measure import RUNS
from .yardstick import LINKS

UNMARSHAL, EXEC, CORE = "unmarshalling modules", "exec and dynamic loading", "core initialization"


def claim(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"the data no longer shows that {what}: rewrite scripts/study/prose.py")


def _step(old: str, new: str) -> float:
    return against(f"conda:{new}", f"conda:{old}").value


def answer() -> str:
    empty = sorted(against(f"{family}:3.13", f"{family}:3.11").value for family in FAMILIES)
    real = sorted(figure("tools", f"{t} {family}").value for t in TOOLS for family in FAMILIES)
    claim(against("conda:3.13").low > 0, "3.13 is slower")
    claim(data.stages("3.13")[UNMARSHAL].low > _step("3.12", "3.13"), "unmarshalling leads")
    return f"""Yes. Depending on the build, 3.13 takes {empty[0]:.0f}% to {empty[-1]:.0f}% longer than
        3.11 to start an empty script, and four real tools change by {real[0]:+.0f}% to
        {real[-1]:+.0f}%. 3.12 added {_step("3.11", "3.12"):.0f}% with deep-freeze still in place, in core
        initialization and in running the start-up modules. 3.13 added {_step("3.12", "3.13"):.0f}% more:
        it has no deep-freeze, and unmarshals those modules."""


def setting() -> str:
    stored = data.stored("study/versions")
    builds = stored["builds"]
    conda = ", ".join(builds[f"conda:{series}"] for series in SERIES)
    return f"""The main findings are for conda-forge's builds ({conda}), which have PGO and LTO. All ran
        on {stored["host"]}. Each figure is the median of {RUNS} separate runs of
        [paired rounds](method.md), minutes apart and each levelled anew. In brackets are the least and the
        greatest run, which make a {100 - 200 / 2**RUNS:.0f}% interval. Changes are of time, unless they
        say otherwise."""


def builds_text() -> str:
    builds = data.stored("study/versions")["builds"]
    return f"""pyenv's builds ({builds["pyenv:3.11"]}, {builds["pyenv:3.13"]}) have no PGO or LTO, and link
        libpython dynamically. Debian's ({builds[DEBIAN]}) is not position-independent, so it relocates no
        deep-frozen object. Builds of one version differ by so much that a comparison must keep to one
        family."""


def real_text() -> str:
    def shares(*effects: str) -> str:
        def total(column: str) -> float:
            return sum(figure("real", f"{column}{effect}").value for effect in effects)

        return " and ".join(f"{total(f'{k} emulated') / total(f'{k} real'):.0%}" for k in LINKS)

    def gap(link: str) -> data.Figure:
        emulated, real = (data.runs("real")[f"{link} {kind}"] for kind in ("emulated", "real"))
        return data.Figure.of([one - other for one, other in zip(emulated, real, strict=True)])

    claim(gap("pie").high < 0 and not gap("fixed").stands_out, "only a PIE's emulation saves less")
    gross, net = (figure("real", key).value for key in ("pie real imports", "pie real"))
    claim(0 < net < gross / 2, "deep-freeze gives back most of what it spares the imports")
    return f"""In a position-independent executable, deep-freeze takes {gross:.1f}% of the start off the
        imports, and gives back all but {net:.1f}%: its objects must be relocated and readied, used or not.

        In the two executables, the emulation has {shares(" imports")} of the real gain in the imports, and
        {shares(" exec", " core")} of the real cost before them. The net saving is the small difference of the
        two. Run by run, the emulation's differs from the real one by {gap("fixed"):+.1f points} without
        PIE, and by {gap("pie"):+.1f points} with it."""


def freezing_text() -> str:
    shipped, best = (-figure("freezing", f"deepfreeze-{key}").value for key in ("all", "core"))
    return f"""So deep-freeze as 3.12 had it would take about {shipped:.0f}% off the start of 3.13, and one
        that readied only what is used about {best:.0f}%. Both may be low by that one point."""


def diagnosis() -> str:
    to_12, to_13 = data.stages("3.12"), data.stages("3.13")
    leading = sorted(to_12, key=lambda name: -to_12[name].value)[:2]
    claim(set(leading) == {CORE, "running module bodies"}, "two stages lead in 3.12")
    claim("interning" in tables.function_groups(), "3.12 interns more")
    claim(to_13[EXEC].high < 0 and to_13[CORE].high < 0, "3.13 relocates and readies less")
    return """**3.13** unmarshals the start-up modules and importlib's bootstrap. It no longer relocates or
        readies static code, which gives some of that back in `exec` and in core initialization.

        **3.14 and 3.15** have no single cause.

        **3.12** pays more before any module runs, and in the modules' own bodies. It looks strings up in a
        new runtime-wide table, which shows as interning among the groups of C functions:"""

"""The study's sentences. What one says beyond its figures is checked against the data."""

from .. import pages
from . import causes, data, tables
from .data import Figure
from .tables import against, saving

# The project's figures from before the study: real executables, `-I empty.py`, against 3.11.
FIRST_ESTIMATES = {"3.10": 6.3, "3.12": 11.5, "3.13": 21.3, "3.14": 23.5, "3.15": 31.9}
WHATS_NEW = "[What's New in 3.11](https://docs.python.org/3/whatsnew/3.11.html)"
REMOVAL = "[The removal of deep-freeze](https://github.com/python/cpython/pull/108722)"


def claim(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"the data no longer shows that {what}: rewrite scripts/study/prose.py")


def _cause(version: str, name: str) -> Figure:
    return causes.of_step("conda", version)[name]


def _whole(version: str) -> Figure:
    return causes.whole("conda", version)


def answer() -> str:
    fewer = [
        len(tables.stock("conda", version, "runpy").stored["modules"])
        for version in ("3.12", "3.11")
    ]
    claim(fewer[0] < fewer[1], "-m loads fewer modules from 3.12")
    claim(against("conda", "3.13").low > 0, "3.13 is slower")
    return f"""Yes: 3.13 takes {against("conda", "3.13"):.1f%} longer than 3.11 to start an empty
        script, and {against("conda", "3.13", "pip"):.1f%} longer to run `pip --version`. The step to
        3.12 cost {_whole("3.12"):.2f ms} with deep-freeze still in place, most of it in core
        initialization and in running the start-up modules. The step to 3.13 cost another
        {_whole("3.13"):.2f ms}, because unmarshalling those modules takes longer than deep-freeze's
        fixed cost did."""


def setting() -> str:
    builds = {
        family: ", ".join(data.result(f"{family}/versions")["pythons"])
        for family in ("conda", "pyenv")
    }
    return f"""The main findings are for conda-forge's builds ({builds["conda"]}), which have PGO and
        LTO, and are repeated on pyenv's ({builds["pyenv"]}). All ran on
        {pages.describe_host(data.result("conda/versions"))}."""


def freezing_text() -> str:
    frozen = saving("conda", "3.11", "pyc", "frozen-core")
    net = tables.net("3.11")
    old, new = (tables.stock("conda", version, "bare") for version in ("3.10", "3.11"))
    return f"""On 3.11, freezing saves {data.ms(frozen):.2f ms}. Deep-freezing saves a
        further {data.total_ms(net):.2f ms} net
        of its fixed cost (section 3), so freezing is {data.share(frozen, net):.0f%} of the gain and
        deep-freezing the rest. The last row overstates deep-freeze on 3.11 and 3.12, because every
        other row pays that fixed cost too and gets nothing for it. The release as a whole starts
        {-against("conda", "3.11", base="3.10"):.1f%} faster than 3.10, or
        {data.ms(data.difference(new, old)):.2f ms}:
        other changes took back some of the gain."""


def surviving_text() -> str:
    frozen = saving("conda", "3.13", "pyc", "frozen-core")
    least, most = (tables.emulated("3.13", s) for s in ("deepfreeze-all", "deepfreeze-core"))
    surviving = [data.percent(frozen, frozen + lost) for lost in (most, least)]
    return f"""3.13 keeps freezing, which saves it {data.ms(frozen):.2f ms}. Deep-freezing would save
        it between {data.ms(least):.2f ms}, holding and readying all that 3.12 shipped, and
        {data.ms(most):.2f ms}, holding only what is used. So between {surviving[0]:.0f%} and
        {surviving[1]:.0f%} of what the two are worth to 3.13 survives."""


def _emulation_error(version: str) -> Figure:
    """The emulation's saving less the real one. The gross saving is from the emulation's rounds."""
    within_rounds = tables.emulated(version) - tables.gross(version)
    return data.total_ms([within_rounds, tables.fixed_cost(version), tables.relocation()])


def calibration_text() -> str:
    errors = {version: _emulation_error(version) for version in ("3.11", "3.12")}
    claim(all(error.high < 0 for error in errors.values()), "the emulation saves less")
    frozen, static = (tables.driver("conda", "3.13", s) for s in ("frozen-core", "deepfreeze-all"))
    relocation = data.ms(data.difference(frozen, static, "phase_exec_ns"))
    return f"""The emulation saves {-errors["3.12"]:.2f ms} less than the real thing on 3.12, and
        {-errors["3.11"]:.2f ms} less on 3.11. Its objects cost more to relocate, {relocation:.2f ms}
        on 3.13: they are in a library of their own, and share no strings between modules. So it
        understates deep-freeze, and the brackets of section 2 may be low by about as much."""


def diagnosis() -> str:
    groups = tables.function_groups("3.12")
    claim({"interning", "code objects"} <= groups.keys(), "3.12 interns and quickens more")
    claim(_cause("3.13", "unmarshalling modules").low > _whole("3.13").value, "unmarshalling leads")
    return f"""**3.12** pays more before any module runs: core initialization grew by
        {_cause("3.12", "core initialization"):.2f ms}. It interns all of its static identifiers there,
        and looks strings up in a new runtime-wide table: interning takes
        {data.figure_ms(groups["interning"]):.2f ms} longer, though dictionaries give some of that
        back. It also quickens every deep-frozen code object on every start, where 3.11 waited until
        code was warm: work on code objects takes {data.figure_ms(groups["code objects"]):.2f ms} longer. The start-up modules' own bodies take
        {_cause("3.12", "running module bodies"):.2f ms} longer.

        **3.13** spends {_cause("3.13", "unmarshalling modules"):.2f ms} more on unmarshalling the start-up
        modules, and {_cause("3.13", causes.BOOTSTRAP):.2f ms} more on importlib's bootstrap, which it
        unmarshals too. It
        no longer relocates or readies static code, which gives some of that back in `exec` and in core
        initialization. Under `-S`, with fewer modules to unmarshal, the two cancel out.

        **3.14 and 3.15** have no single cause. 3.14 saves {-_cause("3.14", causes.CHANGED):.2f ms} by no longer importing `io`,
        and loses more than that in core initialization, module bodies and finalization. 3.15 spends
        {_cause("3.15", "exec and dynamic loading"):.2f ms} more before `main`. In steps this small, a
        few hundredths of a millisecond of difference in the probe's own cost is a tenth of the whole."""


def others() -> str:
    def both(version: str, scenario: str, base: str) -> list[str]:
        return [
            f"{against(family, version, scenario, base):+.1f%}" for family in ("conda", "pyenv")
        ]

    rows = [
        [WHATS_NEW, "3.11 against 3.10", "10-15% faster", *both("3.11", "bare", "3.10")],
        [
            REMOVAL,
            "with site; ours is 3.13 against 3.12",
            "2-5% slower",
            *both("3.13", "bare", "3.12"),
        ],
        ["the same", "with `-S`", "1-3% faster", *both("3.13", "nosite", "3.12")],
    ]
    for version, percent in FIRST_ESTIMATES.items():
        pyenv = f"{against('pyenv', version):+.1f%}" if version < "3.14" else ""
        ours = [f"{against('conda', version):+.1f%}", pyenv]
        rows.append(["startbench's prototype", f"{version} against 3.11", f"{percent:+}%", *ours])
    return pages.table(["source", "of", "its figure", "conda-forge", "pyenv"], rows)


def disagreement() -> str:
    gains = [-against(family, "3.11", base="3.10").low for family in ("conda", "pyenv")]
    claim(max(gains) < 10, "3.11 gained less than 10%")
    claim(against("conda", "3.13", "nosite", "3.12").low > -1, "3.13 is no faster under -S")
    loss = -data.change(
        *(tables.driver("conda", "3.13", s) for s in ("frozen-core", "deepfreeze-all"))
    )
    claim(loss.low > 5, "deep-freeze is worth more than 5%")
    apart = [
        v for v, first in FIRST_ESTIMATES.items() if abs(against("conda", v).value - first) > 2
    ]
    return f"""We disagree with both upstream figures. Neither family of builds quite reaches 3.11's
        10-15%. We find deep-freeze worth more than its removal reported: the emulation of all that
        3.12 shipped takes {loss:.1f%} off 3.13's start. And we do not find 3.13 faster than 3.12
        without site. That pull request measured one commit, on other systems, and called its results
        noisy; our last two columns span a release. The prototype's figures are within two points of
        conda-forge's, except for {" and ".join(apart) or "none"}."""

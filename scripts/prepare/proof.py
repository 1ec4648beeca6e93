"""Judges an untimed run: did the arm keep to its strategy, and behave as the real executable?"""

import itertools
import re
from collections.abc import Callable

from .errors import ArmFailed, name_some
from .modules import Module
from .observe import Observation

# The compiler's warnings, which only an arm that compiles can print.
COMPILE_WARNING = re.compile(
    rb"^.*: (SyntaxWarning|DeprecationWarning: invalid).*\n(  .*\n)?", re.M
)
REPEATS_OF_STOCK = 6


def check_exit(seen: Observation) -> None:
    if seen.finished.status != 0:
        raise ArmFailed(f"the program {seen.finished.failure()}")


def check_arrivals(seen: Observation, placement: dict[Module, str], stock: Observation) -> None:
    expected = {(a.name, a.file): a.how for a in stock.arrivals}
    for module, place in placement.items():
        if place != "native":
            expected[module.name, module.path] = "frozen" if place == "native bytes" else place
    # A module may have no file here and one in the real executable, or come from an archive.
    by_name = {name: how for (name, _), how in expected.items()}
    wrong = []
    for arrival in seen.arrivals:
        wanted = expected.get((arrival.name, arrival.file), by_name.get(arrival.name))
        if wanted and wanted != arrival.how and not arrival.incidental:
            wrong.append(f"{arrival.name} arrived as {arrival.how}, not {wanted}")
    if wrong:
        raise ArmFailed(f"the arm did not keep to its strategy: {name_some(wrong, 3)}")


def check_module_set(seen: Observation, stock: Observation, may_add: bool) -> None:
    here, there = ({a.name for a in o.arrivals if not a.incidental} for o in (seen, stock))
    anywhere_here, anywhere_there = ({a.name for a in o.arrivals} for o in (seen, stock))
    extra = sorted(here - anywhere_there)
    if extra and not (may_add and all(a.how != "source" for a in seen.arrivals)):
        raise ArmFailed(f"the program loaded {name_some(extra)}, which it does not under stock")
    if missing := sorted(there - anywhere_here):
        raise ArmFailed(f"the program did not load {name_some(missing)}, as it does under stock")


def _streams(seen: Observation, aliases: dict[str, str]) -> dict[str, list[bytes]]:
    stderr = COMPILE_WARNING.sub(b"", seen.finished.stderr)
    streams = {"stdout": seen.finished.stdout, "stderr": stderr}
    for alias, real in sorted(aliases.items(), reverse=True):  # a longer name before its prefix
        streams = {k: text.replace(alias.encode(), real.encode()) for k, text in streams.items()}
    return {name: text.split(b"\n") for name, text in streams.items()}


class OutputJudge:
    """Compares output with stock's, except where stock's own differs from run to run."""

    def __init__(self, stock: Observation, run_stock_again: Callable[[], Observation]) -> None:
        self.runs = [_streams(stock, {})]
        self.run_stock_again = run_stock_again

    def check(self, seen: Observation, aliases: dict[str, str]) -> None:
        streams = _streams(seen, aliases)
        while difference := self._first_difference(streams):
            if len(self.runs) > REPEATS_OF_STOCK:
                raise ArmFailed(f"the program behaved differently from stock: {difference}")
            self.runs.append(_streams(self.run_stock_again(), {}))

    def _first_difference(self, streams: dict[str, list[bytes]]) -> str | None:
        for name, lines in streams.items():
            rows = itertools.zip_longest(lines, *(run[name] for run in self.runs))
            for number, (line, *stock) in enumerate(rows, 1):
                if line != stock[0] and len(set(stock)) == 1 and not self._is_clock(line, stock[0]):
                    shown = [
                        repr((t or b"")[:200].decode(errors="replace")) for t in (line, stock[0])
                    ]
                    return f"{name} line {number} is {shown[0]}, not {shown[1]}"
        return None

    @staticmethod
    def _is_clock(line: bytes | None, stock: bytes | None) -> bool:
        """Times and durations differ between arms while agreeing between quick runs of stock."""
        clock = re.compile(rb"\d+:\d\d(:\d\d)?([.,]\d+)?|\d+(\.\d+)? ?(s|ms|sec|seconds)\b")
        return clock.sub(b"T", line or b"") == clock.sub(b"T", stock or b"") and line != b""

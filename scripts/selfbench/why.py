"""What the probe costs, and whether `why` finds a planted cause and invents none."""

import os
import random
import shlex
import statistics
from collections.abc import Iterator
from pathlib import Path

from .. import client
from . import subjects
from .counts import at_least, scaled
from .installations import Original, fresh_copies, original
from .rows import Row

RUNS, MODULES, PLANTED_NS = scaled(20), 100, 300_000
BODY = "import time\n\nclass Thing:\n    def work(self, a):\n        return a + {0}\n"
SPIN = "end = time.perf_counter_ns() + {0}\nwhile time.perf_counter_ns() < end: pass\n"


def _program(folder: Path, slow: int | None = None) -> list[str]:
    folder.mkdir()
    for number in range(MODULES):
        spin = SPIN.format(PLANTED_NS) if number == slow else ""
        (folder / f"m{number}.py").write_text(BODY.format(number) + spin)
    (folder / "main.py").write_text("".join(f"import m{n}\n" for n in range(MODULES)))
    return [str(folder / "main.py")]


def _why(sides: list[tuple[Original, list[str]]], *options: object) -> client.Json:
    """Each side's arguments run on a fresh copy of its installation."""
    with fresh_copies(*(python for python, _ in sides)) as pythons:
        commands = [
            shlex.join([str(python), *arguments])
            for python, (_, arguments) in zip(pythons, sides, strict=True)
        ]
        return client.summary("why", "-o", os.devnull, *options, *commands)


def _remainder(why: client.Json) -> float:
    worst = max(abs(why["remainders_ms"][kind]) for kind in ("phase", "module"))
    return float(worst / abs(why["difference"]["delta_ms"]))


def measure(scratch: Path) -> Iterator[Row]:
    older = original(subjects.conda_python("3.11"), scratch / "3.11")
    python = original(subjects.conda_python("3.13"), scratch / "3.13")
    base, chance = (python, _program(scratch / "base00")), random.Random(1)
    ranked_first, remainders = 0, []
    for run in range(RUNS):
        slow = chance.randrange(MODULES)
        answer = _why([base, (python, _program(scratch / f"slow{run:02}", slow))], "--no-functions")
        ranked_first += [c["name"] for c in answer["causes"] if c["kind"] == "module"][:1] == [
            f"m{slow}"
        ]
        remainders.append(_remainder(answer["why"]))
    what = f"0.3 ms planted in one of {MODULES} modules"
    needed = at_least(95, RUNS)
    yield Row(
        what, f"ranked first in {ranked_first} of {RUNS}", str(needed), ranked_first >= needed
    )
    typical = statistics.median(remainders)
    measured = f"median {typical:.0%} of the difference, at most {max(remainders):.0%}"
    yield Row("its remainder", measured)

    empty = ["-I", "-c", "pass"]
    why = _why([(older, empty), (python, empty)], "--no-functions")["why"]
    yield Row("remainder of 3.13 against 3.11", f"{_remainder(why):.1%}")
    why = _why([(python, empty), base], "--no-functions", "--rounds", 300)["why"]
    bare, many = why["probe_cost"]
    measured = f"{bare:.1%} on an empty start, {many:.1%} with {MODULES} tiny modules"
    yield Row("the probe's cost", measured, "3%", max(bare, many) <= 0.03)

"""What the probe costs, and whether `why` finds a planted cause and invents none."""

import os
import random
import shlex
from collections.abc import Iterator
from pathlib import Path

from .. import client
from . import subjects
from .rows import Row

RUNS, MODULES, PLANTED_NS = 20, 100, 300_000
BODY = "import time\n\nclass Thing:\n    def work(self, a):\n        return a + {0}\n"
SPIN = "end = time.perf_counter_ns() + {0}\nwhile time.perf_counter_ns() < end: pass\n"


def _program(python: Path, folder: Path, slow: int | None = None) -> str:
    folder.mkdir()
    for number in range(MODULES):
        spin = SPIN.format(PLANTED_NS) if number == slow else ""
        (folder / f"m{number}.py").write_text(BODY.format(number) + spin)
    (folder / "main.py").write_text("".join(f"import m{n}\n" for n in range(MODULES)))
    return shlex.join([str(python), str(folder / "main.py")])


def _why(*arguments: object) -> client.Json:
    return client.summary("why", "-o", os.devnull, *arguments)


def _remainder(why: client.Json) -> float:
    worst = max(abs(why["remainders_ms"][kind]) for kind in ("phase", "module"))
    return float(worst / abs(why["difference"]["delta_ms"]))


def measure(scratch: Path) -> Iterator[Row]:
    python, older = subjects.empty_venv(scratch), subjects.empty_venv(scratch, "3.11")
    base, chance = _program(python, scratch / "base00"), random.Random(1)
    ranked_first, remainders = 0, []
    for run in range(RUNS):
        slow = chance.randrange(MODULES)
        answer = _why("--no-functions", base, _program(python, scratch / f"slow{run:02}", slow))
        ranked_first += [c["name"] for c in answer["causes"] if c["kind"] == "module"][:1] == [
            f"m{slow}"
        ]
        remainders.append(_remainder(answer["why"]))
    what = f"0.3 ms planted in one of {MODULES} modules"
    yield Row(what, f"ranked first in {ranked_first} of {RUNS}", "19", ranked_first >= 19)
    typical = client.median(remainders)
    over = sum(remainder > 0.1 for remainder in remainders)
    measured = f"median {typical:.0%} of the difference; over 10% in {over} of {RUNS}"
    yield Row("its remainder", measured, "10%", not over)

    empty = [shlex.join([str(each), "-I", "-c", "pass"]) for each in (older, python)]
    why = _why("--no-functions", *empty)["why"]
    yield Row(
        "remainder of 3.13 against 3.11", f"{_remainder(why):.1%}", "10%", _remainder(why) <= 0.1
    )
    bare, many = _why("--no-functions", "--rounds", 300, empty[1], base)["why"]["probe_cost"]
    measured = f"{bare:.1%} on an empty start, {many:.1%} with {MODULES} tiny modules"
    yield Row("the probe's cost", measured, "3%", max(bare, many) <= 0.03)
    invented = sum(bool(_why(base, base)["causes"]) for _ in range(RUNS))
    yield Row("two identical commands", f"a cause in {invented} of {RUNS}", "1", invented <= 1)

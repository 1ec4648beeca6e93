"""How long drivers take to prepare: for pip, and for 300 and 3,000 modules."""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from .. import client
from . import subjects
from .rows import Row

MODULE = '''"""Module {0}."""
NAMES = ("first_{0}", "second_{0}", {0}.5)

class Thing{0}:
    def __init__(self, size={0}):
        self.size_{0} = [size * n for n in range(3)]
''' + "".join(f"\ndef work_{n}(a, b):\n    return str(a) + 'text {{0}} {n}' if b else None\n" for n in range(20))


def _until_first_round(cache: Path, *arguments: object) -> tuple[float, float]:
    """Seconds until the first round has ended, and the largest process's peak memory in MB."""
    words = ["/usr/bin/time", "-f", "%M", client.STARTBENCH, "run", "--rounds", 1, *arguments]
    start = time.perf_counter()
    variables = os.environ | {"STARTBENCH_CACHE": str(cache)}
    with subprocess.Popen(
        [str(word) for word in words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=variables, text=True
    ) as child:
        assert child.stderr
        lines = [(time.perf_counter() - start, line) for line in child.stderr]
    if child.returncode:
        raise SystemExit("".join(line for _, line in lines))
    return next(at for at, line in lines if line.startswith("measuring")), int(lines[-1][1]) / 1000


def _before_first_round(scratch: Path, name: str, *arguments: object) -> tuple[float, float, client.Json]:
    file = scratch / "result.json"
    seconds, megabytes = _until_first_round(scratch / name, "-o", file, *arguments)
    answer = client.summary("show", file)
    return seconds - sum(client.medians(answer)) / 1e9, megabytes, answer


def _pip(scratch: Path) -> Iterator[Row]:
    python = client.applications() / "python"
    client.execute(python, "-m", "pip", "--version")
    arguments = ["-p", python, "--", "-m", "pip", "--version"]
    first, _, _ = _before_first_round(scratch, "pip", *arguments)
    again, _, answer = _before_first_round(scratch, "pip", *arguments)
    stock, source, *_ = (ns / 1e9 for ns in client.medians(answer))
    measured = f"{first:.1f} s, or {first / source:.0f} source-only starts"
    yield Row("pip, five strategies, first run", measured, "30 starts", first <= 30 * source)
    each = again / stock / len(answer["arms"])
    yield Row("the same, repeated", f"{again:.1f} s, or {each:.1f} stock starts an arm", "3", each <= 3)


def _many_modules(scratch: Path) -> Iterator[Row]:
    python, costs = subjects.empty_venv(scratch), []
    for count in (300, 3000):
        folder = scratch / f"program{count}"
        folder.mkdir()
        for number in range(count):
            (folder / f"m{number}.py").write_text(MODULE.format(number))
        (folder / "main.py").write_text("".join(f"import m{n}\n" for n in range(count)))
        client.execute(python, folder / "main.py")
        seconds, megabytes, _ = _before_first_round(scratch, f"cache{count}", "-p", python, folder / "main.py")
        costs.append((seconds, megabytes))
    (small_s, small_mb), (large_s, large_mb) = costs
    yield Row(
        "3,000 modules against 300",
        f"{large_s:.0f} s against {small_s:.0f} s; {large_mb:.0f} MB against {small_mb:.0f} MB",
        "12 times; 2 GB",
        large_s <= 12 * small_s and large_mb <= min(12 * small_mb, 2000),
    )


def measure(scratch: Path) -> Iterator[Row]:
    yield from _pip(scratch)
    yield from _many_modules(scratch)

"""hyperfine and pyperf with their defaults, scored as gates by the rule that scores startbench."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from .. import client
from . import subjects

LIMIT = 1.02
PASS, REGRESSION, UNDECIDED = 0, 1, 3


@dataclass
class Gate:
    seconds: float
    status: int


def _judged(seconds: float, base: float, new: float) -> Gate:
    """Both tools report the ratio of two means."""
    return Gate(seconds, REGRESSION if new / base > LIMIT else PASS)


def hyperfine(commands: list[str], scratch: Path) -> Gate:
    file = scratch / "hyperfine.json"
    seconds, _ = client.timed(subjects.rivals() / "hyperfine", "--export-json", file, *commands)
    return _judged(seconds, *(each["mean"] for each in json.loads(file.read_text())["results"]))


def pyperf(commands: list[str], scratch: Path) -> Gate:
    python, seconds, means = subjects.rivals() / "python", 0.0, []
    file = scratch / "pyperf.json"
    for command in commands:
        file.unlink(missing_ok=True)
        words = [python, "-m", "pyperf", "command", "-o", file, "--", *shlex.split(command)]
        seconds += client.timed(*words)[0]
        code = "import pyperf, sys; print(pyperf.Benchmark.load(sys.argv[1]).mean())"
        means.append(float(client.execute(python, "-c", code, file).stdout))
    return _judged(seconds, *means)


def startbench(*arguments: object, folder: Path = client.ROOT) -> Gate:
    check = ["env", "-C", folder, client.STARTBENCH, "check", "--max", "2%", *arguments]
    return Gate(*client.timed(*check, statuses=(PASS, REGRESSION, UNDECIDED)))


def count(gates: list[Gate], status: int) -> int:
    return sum(gate.status == status for gate in gates)


def verdicts(gates: list[Gate]) -> str:
    names = {PASS: "pass", REGRESSION: "regression", UNDECIDED: "undecided"}
    return ", ".join(f"{count(gates, status)} {name}" for status, name in names.items())


def median_s(gates: list[Gate]) -> float:
    return client.median(gate.seconds for gate in gates)

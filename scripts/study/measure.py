"""Takes the study's measurements, and stores them under results/cited."""

import itertools
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from .. import client, pages
from . import experiments, interpreters
from .experiments import each

# The least and the greatest of six hold the median of all runs with a chance of 97%.
RUNS = 6
STRATEGIES = "stock source pyc pyc-unchecked zip frozen deepfreeze".split()
EXAMPLE = "http --version"
STEPS = [*experiments.ALL, "strategies", "example"]


def _repeat(names: list[str], scratch: Path) -> None:
    """The experiments take turns, so that the runs of each lie minutes apart."""
    figures: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in names}
    for number, name in itertools.product(range(RUNS), names):
        print(f"measuring {name}, run {number + 1} of {RUNS}", file=sys.stderr)
        for key, value in experiments.ALL[name](scratch):
            figures[name][key].append(round(value, 3))
    host = pages.describe_host(client.measure("compare", "--rounds", 1, "true"))
    for name in names:
        stored = {"host": host, "builds": interpreters.versions(), "figures": figures[name]}
        pages.cite(f"study/{name}", stored, {})


def _strategies() -> None:
    python = client.applications() / "python"
    for tool, cold in itertools.product(("pip", "black"), (False, True)):
        client.execute(python, "-m", tool, "--version")  # as a user's first run, it writes caches
        options = ["-p", python, *each("-s", STRATEGIES), "--rounds", 24, *["--cold"] * cold]
        result = client.measure("run", *options, "--", "-m", tool, "--version")
        pages.cite(f"tools/{tool}-{'cold' if cold else 'warm'}", result, {})


def _example() -> None:
    path = {"PATH": f"{client.applications()}:{os.environ['PATH']}"}
    for verb in ("why", "advise"):
        pages.cite(f"example/{verb}", client.measure(verb, EXAMPLE, env=path), {})


def run(steps: list[str]) -> None:
    if repeated := [step for step in steps if step in experiments.ALL]:
        with tempfile.TemporaryDirectory() as scratch:
            _repeat(repeated, Path(scratch))
    if "strategies" in steps:
        _strategies()
    if "example" in steps:
        _example()

"""What is measured, and the tools that it is measured beside."""

import os
from pathlib import Path

from .. import client


def rivals() -> Path:
    return client.conda_tool("bench", "pyperf", "hyperfine=1.20")


def conda_python(version: str) -> Path:
    result = client.measure("run", "--rounds", 1, "-s", "stock", "-p", f"conda:{version}", "bare")
    (build,) = result["pythons"].values()
    return Path(build["executable"])


def empty_venv(scratch: Path, version: str = "3.13") -> Path:
    """The python of a fresh venv of conda-forge's build."""
    client.execute(conda_python(version), "-m", "venv", "--without-pip", scratch / version)
    return scratch / version / "bin" / "python"


def calibrated_loop(base: str, slow: str, script: Path, ratio: float) -> float:
    """Writes a loop into `script` that makes `slow` take `ratio` times as long as `base`, and
    returns the ratio that it really has."""
    count, found = 10000, 1.0
    for rounds in (60, 100, 150, 200, 200):
        script.write_text(f"for _ in range({count}): pass\n")
        answer = client.summary("compare", "-o", os.devnull, "--rounds", rounds, base, slow)
        found = answer["comparisons"][0]["ratio"]
        if abs(found - ratio) < 0.002 and rounds > 100:
            break
        count = round(count * (ratio - 1) / max(found - 1, 0.005))
    return found


def commit_then_edit(repository: Path, edited: str) -> None:
    git = ["git", "-C", repository, "-c", "user.name=selfbench", "-c", "user.email=self@invalid"]
    for words in (["init"], ["add", "--force", "."], ["commit", "--no-gpg-sign", "-m", "Base"]):
        client.execute(*git, *words)
    with (repository / edited).open("a") as file:
        file.write("# A harmless edit.\n")

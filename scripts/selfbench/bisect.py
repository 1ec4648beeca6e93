"""`bisect` on invented histories of real tools: two planted steps among 500 commits, or none."""

import json
import random
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .. import client
from .counts import at_least, scaled
from .planted import PLANTED, count_for_slowdown
from .rows import Row
from .tools import installations

COMMITS, SEARCHES, MOST_STARTS = 500, scaled(20), 800
# Each command, the module that runs it, and the package that is put under version control.
TOOLS = {
    "pip --version": ("pip", "pip"),
    "pytest --version": ("pytest", "_pytest"),
    "http --version": ("httpie", "httpie"),
    "flake8 --version": ("flake8", "flake8"),
    "poetry --version": ("poetry", "poetry"),
}


@dataclass
class Search:
    planted: set[str]
    named: set[str]
    status: int
    starts: float  # its time, in starts of the tool


def _loaded_files(top: Path, command: list[str], package: str) -> list[str]:
    listing = client.execute("env", "-C", top, "PYTHONPROFILEIMPORTTIME=1", *command).stderr
    names = {line.rpartition("|")[2].strip() for line in listing.splitlines()}
    files = [f"{name.replace('.', '/')}.py" for name in sorted(names) if name.startswith(package)]
    return [file for file in files if (top / file).is_file()]


def _write_history(top: Path, edits: list[tuple[str, str]]) -> list[str]:
    """One commit for each text that is added to a file. Returns their hashes."""
    git = ["git", "-C", str(top), "-c", "user.name=selfbench", "-c", "user.email=self@invalid"]
    for words in (["init"], ["add", "--force", "."], ["commit", "--no-gpg-sign", "-m", "Base"]):
        client.execute(*git, *words)
    branch = client.execute(*git, "symbolic-ref", "HEAD").stdout.strip()
    stream = f"reset {branch}\nfrom {branch}^0\n".encode()
    for file, addition in edits:
        text = (top / file).read_bytes() + addition.encode()
        (top / file).write_bytes(text)
        stream += f"commit {branch}\ncommitter selfbench <self@invalid> 0 +0000\n".encode()
        stream += f"data 4\nEdit\nM 100644 inline {file}\ndata {len(text)}\n".encode() + text
    subprocess.run([*git, "fast-import", "--quiet"], input=stream, check=True)
    return client.execute(*git, "rev-list", "--reverse", "HEAD").stdout.split()[1:]


def _start_s(top: Path, command: list[str]) -> float:
    return client.median(client.timed("env", "-C", top, *command)[0] for _ in range(5))


def _search(scratch: Path, tool: str, loop_count: int, seed: int) -> Search:
    """Every commit edits a module that the start loads. With a `loop_count`, two add a loop."""
    chance, top, (module, package) = random.Random(seed), scratch / "project", TOOLS[tool]
    prefix = installations()[0].parent
    source = prefix / "lib/python3.13/site-packages" / package
    shutil.copytree(source, top / package, ignore=shutil.ignore_patterns("__pycache__"))
    (top / ".gitignore").write_text("__pycache__\n")
    command = [str(prefix / "bin/python"), "-m", module, "--version"]
    files = _loaded_files(top, command, package)
    start_s = _start_s(top, command)
    for folder in list(top.rglob("__pycache__")):
        shutil.rmtree(folder)
    edits = [(chance.choice(files), f"\n# Note {number}.\n") for number in range(COMMITS)]
    places = chance.sample(range(COMMITS), 2 if loop_count else 0)
    for place in places:
        edits[place] = (edits[place][0], f"\nfor _step in range({loop_count}): pass\n")
    commits = _write_history(top, edits)
    bisect = [client.STARTBENCH, "bisect", "--json", "-o", scratch / "bisect.json"]
    place_and_cache = ["env", "-C", top, f"STARTBENCH_CACHE={scratch / 'cache'}"]
    began = time.perf_counter()
    done = client.execute(
        *place_and_cache, *bisect, f"HEAD~{COMMITS}..", shlex.join(command), statuses=(0, 1, 3)
    )
    starts = (time.perf_counter() - began) / start_s
    answer = json.loads(done.stdout)
    named = {each["commit"] for each in answer["culprits"] + answer["ranges"]}
    shutil.rmtree(top)
    shutil.rmtree(scratch / "cache")
    return Search({commits[place] for place in places}, named, done.returncode, starts)


def _starts_text(searches: list[Search]) -> str:
    starts = [search.starts for search in searches]
    return f"median {client.median(starts):.0f} starts, at most {max(starts):.0f}"


def measure(scratch: Path) -> Iterator[Row]:
    tools = (list(TOOLS) * SEARCHES)[:SEARCHES]
    counts = {tool: count_for_slowdown(tool) for tool in dict.fromkeys(tools)}
    planted = []
    for seed, tool in enumerate(tools):
        planted.append(search := _search(scratch, tool, counts[tool], seed))
        found, others = search.named & search.planted, search.named - search.planted
        print(f"  {tool}: {len(found)} found, {len(others)} others, {search.starts:.0f} starts")
    right = [search for search in planted if search.named == search.planted]
    in_time = sum(search.starts <= MOST_STARTS for search in right)
    wrong = sum(len(search.named - search.planted) for search in planted)
    enough = at_least(95, SEARCHES)
    measured = f"both and no other in {len(right)} of {SEARCHES}; {wrong} wrongly named"
    what = f"two steps of {PLANTED:.0%} in {COMMITS} commits"
    yield Row(what, measured, str(enough), len(right) >= enough)
    measured = f"{in_time} of those within {MOST_STARTS} starts; {_starts_text(planted)}"
    yield Row(f"{what}: time", measured, str(enough), in_time >= enough)
    unchanged = [_search(scratch, tool, 0, SEARCHES + seed) for seed, tool in enumerate(tools)]
    named = sum(len(search.named) for search in unchanged)
    passed = sum(search.status == 0 for search in unchanged)
    measured = f"{named} culprits; {passed} of {SEARCHES} pass; {_starts_text(unchanged)}"
    yield Row("no step", measured, "no culprit", not named)

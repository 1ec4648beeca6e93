"""`advise` on real tools: its patch is applied, and hyperfine then checks the promise."""

import json
import re
import shlex
import shutil
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .. import client
from . import subjects
from .counts import scaled
from .rows import Row

PACKAGES = "python=3.13 pip httpie flake8 poetry typer django cookiecutter pylint mkdocs".split()
VERSIONS = ["3.13", "3.15"]
# Each is advised on `--version` alone. Its real work, a shell command in a folder with FILES, must
# then print the same with the patch.
TOOLS = {
    "pip": "pip list && pip show pip | head -2 && pip install --no-index --dry-run flake8 | wc -l",
    "http": "http --offline --ignore-stdin --pretty=all POST example.invalid a=1 b:=2",
    "flake8": "flake8 --exit-zero --jobs 2 app.py demo.py",
    "poetry": "poetry version && poetry build -q && ls dist && poetry list | wc -l",
    "typer": "typer app.py run --name you && typer app.py utils docs",
    "django-admin": "django-admin startproject site1 && find site1 -name '*.py' | sort",
}
# These had no part in how `advise` was built.
OTHER_TOOLS = {
    "cookiecutter": "cookiecutter --no-input template && cat made/file",
    "pylint": "pylint --exit-zero --persistent=n app.py",
    "mkdocs": "mkdocs -q new book && mkdocs -q build -f book/mkdocs.yml && ls book/site",
}
FILES = {
    "app.py": "import os\ndef main(name: str = 'me'):\n    print(name)\n",
    "demo.py": "x=1\n",
    "pyproject.toml": '[project]\nname = "demo"\nversion = "1.0"\n',
    "template/cookiecutter.json": '{"name": "made"}',
    "template/{{cookiecutter.name}}/file": "{{cookiecutter.name}}\n",
}
# hyperfine finishes one command before it starts the next, so it is run often and briefly.
TURNS, RUNS = scaled(24), 3
SPEED_UP, MOST_POINTS, MOST_STARTS = 1.5, 3, 400


@dataclass
class Outcome:
    promised: float  # ratios
    measured: float
    starts: float
    lines: int
    works: bool


def _site_packages(venv: Path) -> Path:
    return next(venv.glob("lib/python3*/site-packages"))


def _make_venv(version: str, folder: Path) -> Path:
    """With 3.13's packages, whose compiled parts are optional."""
    tools = client.conda_tool("advised", *PACKAGES)
    client.execute(subjects.conda_python(version), "-m", "venv", "--without-pip", folder)
    source = tools.parent / "lib/python3.13/site-packages"
    shutil.copytree(source, _site_packages(folder), dirs_exist_ok=True)
    for tool in TOOLS | OTHER_TOOLS:
        script = folder / "bin" / tool
        script.write_text(re.sub(r"^#!.*", f"#!{folder}/bin/python", (tools / tool).read_text()))
        script.chmod(0o755)
    return folder


def _real_work(venv: Path, command: str, folder: Path) -> str:
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    script = f'PATH={shlex.quote(str(venv))}/bin:$PATH; cd "$0" && {command}'
    done = client.execute("sh", "-c", script, folder, statuses=range(256))
    return done.stdout if done.returncode == 0 else ""


def _by_hyperfine(old: str, new: str, scratch: Path) -> tuple[float, float]:
    """The ratio, and the old command's seconds."""
    file, ratios, starts = scratch / "hyperfine.json", [], []
    for turn in range(TURNS):
        commands = [old, new] if turn % 2 else [new, old]
        hyperfine = subjects.rivals() / "hyperfine"
        client.execute(hyperfine, "-N", "--runs", RUNS, "--export-json", file, *commands)
        medians = {
            each["command"]: each["median"] for each in json.loads(file.read_text())["results"]
        }
        ratios.append(medians[new] / medians[old])
        starts.append(medians[old])
    return statistics.median(ratios), statistics.median(starts)


def _try(tool: str, work: str, old: Path, new: Path, scratch: Path) -> Outcome:
    commands = [shlex.join([str(venv / "bin" / tool), "--version"]) for venv in (old, new)]
    expected = _real_work(old, work, scratch / "work")
    if not expected:
        raise SystemExit(f"{work} fails without any patch")
    client.execute(*shlex.split(commands[0]))  # which caches its bytecode
    patch = scratch / "fast.diff"
    patch.write_text("")
    began = time.perf_counter()
    answer = client.summary("advise", "-o", scratch / "r.json", "--patch", patch, commands[0])
    seconds = time.perf_counter() - began
    applying = ["patch", "-p1", "-d", _site_packages(new), "-i", patch]
    client.execute(*applying)
    works = _real_work(new, work, scratch / "work") == expected
    client.execute(*shlex.split(commands[1]))
    measured, start_s = _by_hyperfine(commands[0], commands[1], scratch)
    client.execute(*applying, "--reverse")
    return Outcome(
        promised=answer.get("together", {}).get("ratio", 1),
        measured=measured,
        starts=seconds / start_s,
        lines=len(re.findall(r"^[+-](?![+-]{2} )", patch.read_text(), re.MULTILINE)),
        works=works,
    )


def _row(what: str, outcome: Outcome) -> Row:
    measured = (
        f"{1 / outcome.measured:.2f} times as fast: {outcome.measured - 1:+.1%}, promised "
        f"{outcome.promised - 1:+.1%}; {outcome.lines} lines; {outcome.starts:.0f} starts; "
        f"its real work {'is the same' if outcome.works else 'DIFFERS'}"
    )
    is_close = abs(outcome.promised - outcome.measured) * 100 <= MOST_POINTS
    is_met = is_close and outcome.works and outcome.starts <= MOST_STARTS
    return Row(what, measured, f"{MOST_POINTS} points, {MOST_STARTS} starts", is_met)


def measure(scratch: Path) -> Iterator[Row]:
    for version in VERSIONS:
        old, new = (_make_venv(version, scratch / f"{side}{version}") for side in ("old", "new"))
        ratios = []
        for tool, work in TOOLS.items():
            outcome = _try(tool, work, old, new, scratch)
            ratios.append(outcome.measured)
            yield _row(f"`{tool}` on {version}", outcome)
        mean = 1 / statistics.geometric_mean(ratios)
        measured = f"{mean:.2f} times as fast"
        yield Row(f"geometric mean on {version}", measured, str(SPEED_UP), mean >= SPEED_UP)
        for tool, work in OTHER_TOOLS.items() if version == VERSIONS[0] else []:
            yield _row(f"`{tool}` on {version}", _try(tool, work, old, new, scratch))

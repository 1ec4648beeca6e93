"""Reading, sampling and `why`, on an input of the usual size and on one ten times larger."""

import json
import random
import shlex
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..client import STARTBENCH, Json, execute
from .rows import Row

GROWTH = 10
# Time and memory may grow a fifth more than the input, for the caches that it no longer fits.
MOST_GROWTH = 12
METRICS = """wall_ns user_ns system_ns peak_rss_bytes minor_faults major_faults voluntary_switches
    involuntary_switches""".split()
PARSER = """#include <jansson.h>
int main(int argc, char **argv) { return !json_load_file(argv[1], 0, NULL); }
"""


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def cost(*command: object, repeats: int = 1, statuses: tuple[int, ...] = (0,)) -> Cost:
    """The fastest of some runs. GNU time's own clock is too coarse for the small inputs."""

    def once() -> Cost:
        quiet = ["sh", "-c", 'exec "$@" >/dev/null', "sh"]
        start = time.perf_counter()
        done = execute(*quiet, "/usr/bin/time", "--format=%M", *command, statuses=statuses)
        return Cost(time.perf_counter() - start, int(done.stderr.split()[-1]) * 1024 / 1e6)

    return min(once() for _ in range(repeats))


def grows_slowly(usual: Cost, large: Cost) -> bool:
    return max(large.seconds / usual.seconds, large.megabytes / usual.megabytes) <= MOST_GROWTH


def growth(what: str, usual: Cost, large: Cost) -> Row:
    return Row(what, f"{usual}; {large}", f"at most {MOST_GROWTH}x", grows_slowly(usual, large))


def matrix(arms: int, metrics: int, rounds: int) -> Json:
    """An invented result: five strategies on three pythons, in as many scenarios as it takes."""
    generator = random.Random(1)

    def arm(number: int) -> Json:
        keys = {
            "python": f"3.{11 + number // 5 % 3}.1",
            "scenario": f"scenario{number // 15}",
            "strategy": f"strategy{number % 5}",
        }
        samples = {
            metric: generator.choices(range(10_000_000, 11_000_000), k=rounds)
            if metric.endswith(("_ns", "_bytes"))
            else generator.choices(range(1000), k=rounds)
            for metric in METRICS[:metrics]
        }
        return {"name": "/".join(keys.values()), **keys, "status": "ok", "samples": samples}

    return {"format": "startbench", "version": 1, "arms": [arm(i) for i in range(arms)]}


def save(path: Path, result: Json) -> Path:
    path.write_text(json.dumps(result, separators=(",", ":")))
    return path


def export_formats() -> list[str]:
    """Those that hold samples or their figures; the others hold a profile, whatever the rounds."""
    listed = execute(STARTBENCH, "export", "-", statuses=[2]).stderr.split("one of ")[1]
    of_profiles = {"trace", "speedscope", "importtime"}
    return [name for name in listed.strip().split(", ") if name not in of_profiles]


def reading(files: list[Path]) -> Iterator[Row]:
    def costs(*words: str, repeats: int) -> list[Cost]:
        return [cost(STARTBENCH, *words, file, repeats=repeats) for file in files]

    sizes = "100,000 and a million samples"
    yield growth(f"`show`, {sizes}", *costs("show", repeats=5))
    yield growth(f"`show --json`, {sizes}", *costs("show", "--json", repeats=5))
    exports = {name: costs("export", "--format", name, repeats=3) for name in export_formats()}
    worst = max(exports, key=lambda name: (not grows_slowly(*exports[name]), exports[name][1]))
    yield growth(f"`export`, the worst format ({worst}), {sizes}", *exports[worst])


def against_jansson(scratch: Path, files: dict[str, Path]) -> Iterator[Row]:
    parser, source = scratch / "parse", scratch / "parse.c"
    source.write_text(PARSER)
    flags = shlex.split(execute("pkg-config", "--cflags", "--libs", "jansson").stdout)
    execute("cc", "-O2", source, "-o", parser, *flags)
    for shape, file in files.items():
        # In turns, so that a busy moment does not fall on one side.
        turns = [(cost(STARTBENCH, "show", file), cost(parser, file)) for _ in range(5)]
        ours, floor = (min(side).seconds for side in zip(*turns, strict=True))
        yield Row(
            f"`show` against jansson's parsing alone, a million samples {shape}",
            f"{ours / floor:.2f}x ({ours:.2f} s and {floor:.2f} s)",
            "at most 2x",
            ours <= 2 * floor,
        )


def limits(scratch: Path) -> Iterator[Row]:
    most = cost(STARTBENCH, "show", save(scratch / "arms.json", matrix(1000, 8, 20)), repeats=3)
    yield Row("`show`, the limit of 1,000 arms", str(most), "under 1 s", most.seconds < 1)
    with (scratch / "huge.json").open("wb") as sparse:
        sparse.truncate(1 << 30)
    past = [
        scratch / "huge.json",
        save(scratch / "past-arms.json", matrix(1001, 8, 20)),
        save(scratch / "past-rounds.json", matrix(1, 1, 1_000_001)),
    ]
    worst = max(cost(STARTBENCH, "show", file, statuses=(2,)) for file in past)
    yield Row("refusing too many bytes, arms or rounds", str(worst), "under 1 s", worst.seconds < 1)


def dashboard(scratch: Path, count: int) -> Cost:
    folder = scratch / f"history{count}"
    folder.mkdir()
    rest = json.dumps(matrix(30, 8, 20), separators=(",", ":")).removeprefix("{")
    for number in range(count):
        (folder / f"{number:05}.json").write_text(f'{{"labels":{{"commit":"{number}"}},{rest}')
    return cost(STARTBENCH, "dashboard", "-o", scratch / "site", folder)


def program_of_modules(folder: Path, count: int) -> Path:
    """Its script, which imports so many modules of one line."""
    folder.mkdir()
    for number in range(count):
        (folder / f"m{number}.py").write_text(f"value = {number}\n")
    (folder / "main.py").write_text("".join(f"import m{number}\n" for number in range(count)))
    execute(sys.executable, "-m", "compileall", "-q", folder)
    return folder / "main.py"


def why(scratch: Path, count: int) -> Cost:
    script = program_of_modules(scratch / f"modules{count}", count)
    command = shlex.join([sys.executable, "-S", str(script)])
    return cost(STARTBENCH, "why", "-o", scratch / "why.json", "--rounds", 40, command)


def sampling(scratch: Path, verb: str, rounds: int) -> Cost:
    options = ["-o", scratch / "true.json", "--rounds", rounds]
    # A gate's verdict is beside the point here.
    return cost(STARTBENCH, verb, *options, "true", "true", statuses=(0, 1, 3))


def measure(scratch: Path) -> Iterator[Row]:
    usual, large = (save(scratch / f"{n}.json", matrix(30, 8, n)) for n in (417, 417 * GROWTH))
    yield from reading([usual, large])
    times = save(scratch / "times.json", matrix(2, 1, 500_000))
    yield from against_jansson(scratch, {"of 30 arms and 8 metrics": large, "of time": times})
    yield from limits(scratch)
    yield growth(
        "`dashboard`, 500 and 5,000 results of 30 arms",
        *(dashboard(scratch, count) for count in (500, 500 * GROWTH)),
    )
    yield growth(
        "`why --rounds 40`, 300 and 3,000 modules",
        *(why(scratch, count) for count in (300, 300 * GROWTH)),
    )
    for verb in ("compare", "check"):
        yield growth(
            f"`{verb}`, 1,000 and 10,000 rounds of `true`",
            *(sampling(scratch, verb, rounds) for rounds in (1000, 1000 * GROWTH)),
        )

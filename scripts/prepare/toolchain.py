"""The C compiler, and the target interpreter as a compiler, run on all cores."""

import marshal
import os
import shlex
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from . import process
from .cache import Cache, digest, signature
from .errors import ArmFailed, ArmSkipped
from .interpreters import Interpreter

DRIVERS = Path(__file__).resolve().parents[2] / "drivers"
TARGET = Path(__file__).parent / "target"
RECIPES = [Path(__file__).with_name(f"{name}.py") for name in ("toolchain", "artifacts", "image")]
CORES = len(os.sched_getaffinity(0))
TIMEOUT_S = 1800
STANDARD = "-std=gnu23"

Item = TypeVar("Item")
# What target/emit.py takes: source, filename, optimization level, output path, C symbol.
EmitJob = tuple[bytes, str, int, str, str | None]


def in_parallel(work: Callable[[Item], object], items: Sequence[Item]) -> None:
    pool = ThreadPoolExecutor(CORES)
    try:
        list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)


def _content(*files: Path) -> str:
    return digest(*(file.read_bytes() for file in sorted(files)))


def _must(
    what: str, command: list[str], variables: dict[str, str], directory: Path | None = None
) -> None:
    environment = os.environ | variables
    done = process.run(command, timeout_s=TIMEOUT_S, environment=environment, directory=directory)
    if done.status == 0:
        return
    if STANDARD in done.failure():
        raise ArmSkipped(f"{command[0]} does not compile C23: install GCC 16, or name it in CC")
    raise ArmFailed(f"{what} {done.failure()}")


def find_compiler() -> list[str]:
    name, *options = shlex.split(os.environ.get("CC", "")) or ["cc"]
    path = shutil.which(name)
    if not path:
        raise ArmSkipped(f"no C compiler ({name}): install GCC 16, or name it in CC")
    return [path, *options]


class Toolchain:
    def __init__(self, python: Interpreter, cache: Cache) -> None:
        self.python = python
        self.cache = cache

    @cached_property
    def compiler(self) -> list[str]:
        command = find_compiler()
        if not self.python.headers:
            raise ArmSkipped(
                f"{self.python.label} has no headers: install its development package "
                f"(python3.{self.python.minor}-dev on Debian and Ubuntu)"
            )
        include = ["-I", str(self.python.headers), "-iquote", str(DRIVERS)]
        if self.python.build_folder:
            configuration = self.python.build_folder / "pyconfig.h"
            self.check_is_built_from([configuration, *self.python.headers.rglob("*.h")])
            include += ["-I", str(self.python.build_folder)]  # for pyconfig.h
        return [
            *command,
            STANDARD,
            "-D_GNU_SOURCE",
            "-fPIC",
            "-fvisibility=hidden",
            "-DNDEBUG",
            *include,
        ]

    def check_is_built_from(self, files: list[Path]) -> None:
        """Of a build tree, whose files may have been edited since."""
        built = (self.python.libpython or self.python.real).stat().st_mtime
        for file in files:
            if file.stat().st_mtime > built:
                raise ArmSkipped(f"{file.name} is newer than {self.python.label}: run make")

    @cached_property
    def emit_identity(self) -> str:
        return digest(self.python.identity, _content(*TARGET.glob("*.py")))

    @cached_property
    def identity(self) -> str:
        """Of all that goes into compiled code, but for the modules."""
        compiler = signature(Path(self.compiler[0]).resolve())
        sources = _content(*DRIVERS.glob("*.[ch]"), *DRIVERS.glob("strategies/*.c"), *RECIPES)
        return digest(self.emit_identity, compiler, self.compiler, sources)

    def compile(self, arguments: Sequence[object], directory: Path | None = None) -> None:
        command = [*self.compiler, *map(str, arguments)]
        # A compiler that is killed leaves its temporary files; in the cache they are swept up.
        with self.cache.scratch() as scratch:
            _must("the C compiler", command, {"TMPDIR": str(scratch)}, directory)

    def emit(self, jobs: list[EmitJob], scratch: Path) -> None:
        def run_share(index: int) -> None:
            file = scratch / f"jobs{index}"
            file.write_bytes(marshal.dumps(by_size[index::CORES], 4))
            script = [str(TARGET / "emit.py"), str(file), str(self.python.headers)]
            command = [str(self.python.executable), "-I", "-S", "-B", *script]
            _must(f"{self.python.label}, compiling modules,", command, self.python.environment)

        by_size = sorted(jobs, key=lambda job: -len(job[0]))
        in_parallel(run_share, range(min(CORES, len(jobs))))

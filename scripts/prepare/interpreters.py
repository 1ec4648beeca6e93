"""One interpreter: the real executable behind what the user named, and the facts of its build."""

import json
import os
import re
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from . import process
from .cache import Cache, digest, signature
from .errors import BadInput

FACTS_SCRIPT = Path(__file__).parent / "target" / "facts.py"


@dataclass(frozen=True)
class Interpreter:
    executable: Path  # as it is run: inside its venv, if it has one
    implementation: str
    version: str
    minor: int
    abi: str
    description: str
    stdlib: Path
    include: str
    multiarch: str
    cache_tag: str
    compiler: str
    debug: bool
    libraries: list[str]
    build_folder: Path | None  # of a CPython that is run where it was built

    @property
    def label(self) -> str:
        prefix = "" if self.implementation == "cpython" else self.implementation + "-"
        return prefix + self.version + self.abi

    @property
    def series(self) -> str:
        """The label without the patch release."""
        return self.label.replace(self.version, f"3.{self.minor}")

    @property
    def real(self) -> Path:
        return self.executable.resolve()

    @property
    def base_folder(self) -> Path:
        """That of its own executable, also where a venv holds a copy of it."""
        return self.build_folder or self.stdlib.parents[1] / "bin"

    @property
    def is_prerelease(self) -> bool:
        """Before the first release candidate, any commit may change the ABI."""
        return bool(re.search(r"\d[ab]\d", self.version))

    @property
    def environment(self) -> dict[str, str]:
        """What it needs to find the libpython that it was inspected with."""
        if not self.libraries or not (self.build_folder or os.environ.get("LD_LIBRARY_PATH")):
            return {}
        return _loader_path(Path(self.libraries[0]).parent)

    @property
    def free_threaded(self) -> bool:
        return "t" in self.abi

    @cached_property
    def headers(self) -> Path | None:
        # sysconfig's paths are those of the build, which may since have been moved.
        beside = self.stdlib.parents[1] / "include" / f"python3.{self.minor}{self.abi}"
        places = (
            [self.stdlib.parent / "Include"] if self.build_folder else [beside, Path(self.include)]
        )
        return next((p for p in places if (p / "Python.h").is_file()), None)

    @cached_property
    def libpython(self) -> Path | None:
        name = f"libpython3.{self.minor}{self.abi}.so.1.0"
        folder = self.stdlib.parent
        places = [*map(Path, self.libraries), folder / name, folder / self.multiarch / name]
        found = next((p for p in places if p.name == name and p.is_file()), None)
        # The loader splits or expands such an RPATH, then takes the system's library in silence.
        return None if re.search(r":|\$\{?(ORIGIN|LIB|PLATFORM)", str(found)) else found

    @cached_property
    def identity(self) -> str:
        """Changes when the installation is upgraded in place; the same for all of its venvs."""
        binary = self.base_folder / f"python3.{self.minor}{self.abi}"
        files = [binary if binary.is_file() else self.real, self.libpython]
        files += [Path(library) for library in self.libraries if os.path.exists(library)]
        files.append(self.headers and self.headers / "patchlevel.h")
        return digest(self.description, self.stdlib, [signature(f) for f in files if f])


def is_script(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"#!"


def _loader_path(first: Path) -> dict[str, str]:
    folders = [str(first), *filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":"))]
    return {"LD_LIBRARY_PATH": ":".join(dict.fromkeys(os.path.abspath(each) for each in folders))}


def _ask(path: Path) -> str:
    # Built with --enable-shared, it would otherwise fail, or load the system's libpython.
    folder = path.resolve().parent
    is_shared_build = (folder / "pybuilddir.txt").exists() and any(folder.glob("libpython*.so*"))
    environment = os.environ | (_loader_path(folder) if is_shared_build else {})
    try:
        command = [str(path), "-I", "-S", "-B", str(FACTS_SCRIPT)]
        done = process.run(command, timeout_s=20, environment=environment)
    except OSError as error:
        raise BadInput(f"{path} is not a Python: {error.strerror}") from None
    answer = done.stdout.decode(errors="replace")
    if done.status != 0 or not answer.startswith('{"executable":'):
        how = done.failure() if done.status != 0 else "gave no answer"
        raise BadInput(f"{path} is not a Python 3: asked for its version, it {how}")
    return answer


def _locate(text: str) -> Path:
    path = Path(text).expanduser()
    if "/" not in text and not path.exists():
        path = Path(shutil.which(text) or text)
    if path.is_dir():
        inside = [path / name for name in ("bin/python3", "bin/python", "python", "python.exe")]
        path = next((p for p in inside if p.is_file()), path)
    if path.is_dir():
        raise BadInput(
            f"{text} is a folder with no bin/python: name a venv, a build folder or an executable"
        )
    if not path.is_file():
        raise BadInput(f"no Python at {text}: give a path, a venv, or a version such as 3.13")
    if not os.access(path, os.R_OK | os.X_OK):
        raise BadInput(f"{text} is not a Python: it is not executable")
    return Path(os.path.abspath(path))


def _facts(path: Path, entry: Path, cache: Cache) -> dict[str, Any]:
    """An upgrade may change libpython alone, and only the facts say where that is."""

    def libraries_of(answer: str) -> str:
        files = map(Path, json.loads(answer)["libraries"])
        return digest([file.exists() and signature(file) for file in files])

    def fill(draft: Path) -> None:
        answer = _ask(path)
        (draft / "facts.json").write_text(answer)
        (draft / libraries_of(answer)).touch()

    answer = (cache.folder(entry, fill) / "facts.json").read_text()
    # Another run may be reading the stale entry, so its successor gets a name of its own.
    if not (entry / (libraries := libraries_of(answer))).exists():
        successor = cache.path("facts", entry.name, libraries)
        answer = (cache.folder(successor, fill) / "facts.json").read_text()
    return dict(json.loads(answer))


def inspect(text: str, cache: Cache) -> Interpreter:
    """`text` is an executable, a shim, a venv, or a name on PATH."""
    path = _locate(text)
    if is_script(path):  # a shim, whose choice depends on the folder and the environment
        path = Path(json.loads(_ask(path))["executable"])
    venv = path.parents[1] / "pyvenv.cfg" if len(path.parents) > 1 else path / "none"
    if not venv.is_file():
        path = path.resolve()
    inputs = [path, signature(path.resolve()), venv.is_file() and venv.read_bytes()]
    inputs.append(os.environ.get("LD_LIBRARY_PATH", ""))
    facts = _facts(path, cache.path("facts", *inputs, FACTS_SCRIPT.read_bytes()), cache)
    facts.update(executable=path, stdlib=Path(facts["stdlib"]))
    facts["build_folder"] = facts["build_folder"] and Path(facts["build_folder"])
    return Interpreter(**facts)

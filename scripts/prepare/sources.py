"""Finds interpreters by version. Those to be compared come from one source of builds if they can,
because two sources differ in compiler and optimization by more than two versions do."""

import fcntl
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from . import process
from .cache import Cache
from .errors import BadInput
from .interpreters import Interpreter, inspect, is_script

DEFAULT_VERSIONS = ["3.11", "3.13"]
VERSION = re.compile(r"(?:(system|pyenv|uv|conda):)?(3\.\d+)(\.\d+)?(t?)")
CONDA_TOOLS = ["micromamba", "mamba", "conda"]
HOW_TO_GET = "install it, or install micromamba or uv, with which startbench fetches it"


def _home_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or os.path.expanduser(default))


def _uv_folder() -> Path:
    data = os.environ.get("XDG_DATA_HOME", "")
    if not os.path.isabs(data):  # uv ignores a relative one, as the XDG specification asks
        data = "~/.local/share"
    return _home_folder("UV_PYTHON_INSTALL_DIR", f"{data}/uv/python")


def _executables(prefixes: Iterable[Path]) -> list[Path]:
    return [prefix / "bin" for prefix in sorted(prefixes, key=_newest_first)]


def _newest_first(prefix: Path) -> list[int]:
    return [-int(number) for number in re.findall(r"\d+", prefix.name)]


def _children(folder: Path) -> list[Path]:
    try:
        return [p for p in folder.iterdir() if not os.path.exists(p / "pyvenv.cfg")]
    except OSError:
        return []


def installed_sources(cache: Cache) -> list[tuple[str, list[Path]]]:
    """Each source's name and its bin folders, in order of preference."""
    path = [Path(p) for p in os.get_exec_path() if not os.path.exists(f"{p}/../pyvenv.cfg")]
    pyenv = _children(_home_folder("PYENV_ROOT", "~/.pyenv") / "versions")
    uv = _children(_uv_folder())
    fetched = cache.root / "startbench-pythons"
    return [
        *(("system", [folder]) for folder in path),
        ("pyenv", _executables(pyenv)),
        ("uv", _executables(uv + _children(fetched / "uv"))),
        ("conda", _executables(p for p in _children(fetched / "conda") if (p / "whole").exists())),
    ]


class Wanted:
    def __init__(self, text: str) -> None:
        match = VERSION.fullmatch(text.lower())
        assert match
        self.source, self.series, self.patch, self.threading = match.groups("")
        self.version = self.series + self.patch + self.threading

    def find(self, source: str, folders: list[Path], cache: Cache) -> Interpreter | None:
        if self.source not in ("", source):
            return None
        for folder in folders:
            path = folder / f"python{self.series}{self.threading}"
            if not os.access(path, os.R_OK | os.X_OK) or is_script(path):
                continue
            try:
                found = inspect(str(path), cache)
            except BadInput:
                continue
            if found.implementation != "cpython":  # PyPy and GraalPy also install a python3.N
                continue
            right_patch = not self.patch or found.version == self.series + self.patch
            if right_patch and found.free_threaded == bool(self.threading):
                return found
        return None


def _fetch_conda(tool: str, wanted: Wanted, folder: Path) -> process.Finished:
    prefix = folder / "conda" / wanted.version
    shutil.rmtree(prefix, ignore_errors=True)  # left by a fetch that was cut short
    packages = [f"python={wanted.series}{wanted.patch}"]
    packages += ["python-freethreading"] if wanted.threading else []
    # Copies, not links into the package cache: other environments must not share their pages.
    options = ["--yes", "--quiet", "--copy", "--override-channels", "--channel", "conda-forge"]
    done = process.run([tool, "create", *options, "-p", str(prefix), *packages], timeout_s=1800)
    if done.status == 0:
        _compile_stdlib(prefix / "bin" / "python")
        (prefix / "whole").touch()
    return done


def _fetch_uv(tool: str, wanted: Wanted, folder: Path) -> process.Finished:
    # Without the second variable, uv links the interpreter into the user's ~/.local/bin.
    places = {"UV_PYTHON_INSTALL_DIR": f"{folder}/uv", "UV_PYTHON_BIN_DIR": f"{folder}/uv-links"}
    command = [tool, "python", "install", wanted.version]
    done = process.run(command, timeout_s=1800, environment=os.environ | places)
    for prefix in _children(folder / "uv") if done.status == 0 else []:
        if f"-{wanted.series}." in prefix.name:
            _compile_stdlib(prefix / "bin" / "python")
    return done


def _compile_stdlib(python: Path) -> None:
    """Packages leave out many .pyc files, and this installation is ours to write to."""
    code = (
        "import compileall, os, re; compileall.compile_dir(os.path.dirname(os.__file__), "
        "rx=re.compile('/(test|idlelib|lib2to3|site-packages)/'), quiet=2)"
    )
    process.run([str(python), "-I", "-c", code], timeout_s=600)


def _fetch(wanted: Wanted, cache: Cache, problems: list[str]) -> Interpreter | None:
    tools = [("conda", name, _fetch_conda) for name in CONDA_TOOLS] + [("uv", "uv", _fetch_uv)]
    folder = cache.root / "startbench-pythons"
    folder.mkdir(parents=True, exist_ok=True)
    for source, name, fetch in tools:
        tool = shutil.which(name)
        if not tool or wanted.source not in ("", source):
            continue
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if found := wanted.find(source, dict(installed_sources(cache))[source], cache):
                return found
            process.progress(f"fetching Python {wanted.version} with {name}")
            done = fetch(tool, wanted, folder)
        if done.status == 0:
            return wanted.find(source, dict(installed_sources(cache))[source], cache)
        problems.append(f"{name}, asked for {wanted.version}, {done.failure()}")
        break
    return None


def _find_versions(
    versions: list[Wanted], cache: Cache, problems: list[str]
) -> list[Interpreter | None]:
    rows = []
    for source, folders in installed_sources(cache):
        rows.append([wanted.find(source, folders, cache) for wanted in versions])
        if all(found and found.headers for found in rows[-1]):
            return rows[-1]
    rows.insert(0, [_fetch(wanted, cache, problems) for wanted in versions])
    rows.sort(key=lambda row: -sum(2 + bool(found.headers) for found in row if found))
    return [next(filter(None, column), None) for column in zip(*rows, strict=True)]


def choose(texts: list[str], cache: Cache, shortfalls: list[str]) -> list[Interpreter]:
    """Resolves -p options. With none, gives the default versions, or as many as can be had,
    and then adds to `shortfalls` why the others cannot."""
    named = [text.strip() for text in texts] or DEFAULT_VERSIONS
    versions = [text for text in named if VERSION.fullmatch(text.lower())]
    found: dict[str, Interpreter | None]
    found = {text: inspect(text, cache) for text in named if text not in versions}
    problems: list[str] = []
    if versions:
        by_version = _find_versions([Wanted(text) for text in versions], cache, problems)
        found |= dict(zip(versions, by_version, strict=True))
    chosen = [python for text in named if (python := found[text])]
    if missing := " or ".join(text for text in named if not found[text]):
        message = "\n".join([f"found no Python {missing}: {HOW_TO_GET}", *problems])
        if texts or not (chosen or shutil.which("python3")):
            raise BadInput(message)
        chosen = chosen or [inspect("python3", cache)]
        shortfalls.append(message.partition("\n")[0])
        for problem in problems:
            process.progress(problem)
    return chosen

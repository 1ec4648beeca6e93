"""What `startbench doctor` says of the compiler and of interpreters."""

import json
import os
import shutil
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import advice, sources, strategies
from .cache import Cache
from .errors import ArmSkipped, name_some
from .interpreters import Interpreter, inspect, is_script
from .observe import Command, Observation, observe
from .request import Json, Places
from .toolchain import Toolchain, find_compiler

NEVER_IMPORTED = {"test", "tests", "idlelib", "lib2to3", "site-packages", "__pycache__"}
PRINT_PATH = "import json, sys; print(json.dumps(sys.path))"


@dataclass(frozen=True)
class Request(Places):
    pythons: list[str]


def _finding(subject: str, topic: str, text: str, ok: bool = False) -> Json:
    return {"subject": subject, "topic": topic, "ok": ok, "text": text}


def _host(cache: Cache) -> Iterator[Json]:
    try:
        yield _finding("This host", "compiler", find_compiler()[0], True)
    except ArmSkipped as error:
        yield _finding("This host", "compiler", str(error))
    found: dict[Path, str] = {}
    for source, folders in sources.installed_sources(cache):
        for series in (f"3.{minor}{t}" for minor in range(10, 20) for t in ("", "t")):
            if python := sources.Wanted(series).find(source, folders, cache):
                found.setdefault(python.real, f"{source}:{python.label}")
    yield _finding("This host", "interpreters", ", ".join(found.values()) or "none", bool(found))
    tool = next(filter(shutil.which, [*sources.CONDA_TOOLS, "uv"]), None)
    fetching = (
        f"others are fetched with {tool}" if tool else "install micromamba or uv to get others"
    )
    yield _finding("This host", "fetching", fetching, bool(tool))


def _has_valid_pyc(file: Path, python: Interpreter) -> bool:
    try:
        with (file.parent / "__pycache__" / f"{file.stem}.{python.cache_tag}.pyc").open(
            "rb"
        ) as pyc:
            flags, mtime, size = struct.unpack("<4xIII", pyc.read(16))
        status = file.stat()
    except (OSError, struct.error):
        return False
    return bool(flags) or (mtime, size) == (int(status.st_mtime) % 2**32, status.st_size % 2**32)


def _uncompiled(folder: str, python: Interpreter) -> dict[str, str]:
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [f for f in folders if f.isidentifier() and f not in NEVER_IMPORTED]
        for file in (Path(parent, name) for name in sorted(names) if name.endswith(".py")):
            if not _has_valid_pyc(file, python):
                found[".".join(file.relative_to(folder).with_suffix("").parts)] = str(file)
    return found


def _bytecode(seen: Observation, python: Interpreter) -> Iterator[tuple[str, str, bool]]:
    files: dict[str, str] = {}
    folders = [f for f in json.loads(seen.finished.stdout.splitlines()[-1]) if os.path.isdir(f)]
    for folder in folders:
        files |= _uncompiled(folder, python)
    if files:
        yield "bytecode", advice.missing_bytecode(python.executable, files), False
    else:
        yield "bytecode", "every module has a valid .pyc", True
    if os.environ.get("PYTHONDONTWRITEBYTECODE"):
        yield "bytecode", "PYTHONDONTWRITEBYTECODE keeps a missing .pyc missing: unset it", False


def _pth_files(seen: Observation) -> Iterator[tuple[str, str, bool]]:
    for name, modules in seen.pth_imports.items():
        imports = f" and imports {name_some(modules)}" if modules else ""
        fix = "if you do not need it, uninstall its package or use a fresh venv"
        yield ".pth file", f"{name} runs on every start{imports}: {fix}", False
    if not seen.pth_imports:
        yield ".pth file", "none", True


def _strategies(python: Interpreter, cache: Cache) -> Iterator[tuple[str, str, bool]]:
    obstacles: dict[str, list[str]] = {}
    for row in (row for row in strategies.TABLE if row.driver and not row.core_only):
        try:
            row.check(python)
            Toolchain(python, cache).compiler  # noqa: B018
        except ArmSkipped as error:
            obstacles.setdefault(str(error), []).append(row.name)
    for reason, names in obstacles.items():
        yield "strategies", f"{', '.join(names)}: {reason}", False
    if not obstacles:
        linkage = "shared" if python.libpython else "preload"
        yield "strategies", f"all can be built, with {linkage} linkage", True


def _examine(python: Interpreter, request: Request) -> Iterator[tuple[str, str, bool]]:
    slow = advice.slow_build(python)
    yield "build", slow or f"a release build by {python.compiler}", not slow
    yield from _strategies(python, Cache(Path(request.cache)))
    command = Command([str(python.executable), "-B", "-c", PRINT_PATH], {}, True, Path("/"))
    seen = observe(command, request.probe_for_loader, 60)
    if seen.finished.status != 0:
        yield "start", f"an empty program {seen.finished.failure()}", False
        return
    if seen.arrivals:
        yield from _pth_files(seen)
    yield from _bytecode(seen, python)


def answer(request: Request) -> Json:
    cache = Cache(Path(request.cache))
    named = request.pythons or ["python3"]
    pythons = sources.choose(named, cache, []) if request.pythons else [inspect("python3", cache)]
    findings = list(_host(cache))
    for text, python in zip(named, pythons, strict=True):
        subject = f"Python {python.label}, {python.executable}"
        if (path := shutil.which(text)) and is_script(Path(path)):
            findings.append(_finding(subject, "shim", advice.shim(path, python.executable)))
        findings += [_finding(subject, *each) for each in _examine(python, request)]
    return {"findings": findings, "executable": str(pythons[0].executable)}

"""Runs inside the user's program, from the copies that instrument.py makes. It logs what runs.

Each line of the log is "ran MARK IMPORT", where IMPORT is the one under way, if any; "again MARK";
or "finalizer NAME", for an object that would lose something if it were never collected.
"""

import atexit
import builtins
import os
import posix
import sys

_log = os.environ.get("STARTBENCH_MARKS", os.devnull)
_own_packages = os.environ.get("STARTBENCH_OWN", "").split()
_imports_by_mark: dict[str, set[str]] = {}
_repeated: set[str] = set()


def _write(line: str) -> None:
    """The program may close any descriptor, so none is kept."""
    descriptor = posix.open(_log, os.O_WRONLY | os.O_APPEND)
    posix.write(descriptor, f"{line}\n".encode(errors="replace"))
    posix.close(descriptor)


def _import_under_way() -> str:
    frame = sys._getframe(2)
    while frame.f_back:
        spec = frame.f_globals.get("__spec__") if frame.f_code.co_name == "<module>" else None
        if getattr(spec, "_initializing", False):
            return str(getattr(spec, "name", ""))
        frame = frame.f_back
    return ""


def _reached(mark: str) -> None:
    imports = _imports_by_mark.setdefault(mark, set())
    if imports and mark not in _repeated:
        _repeated.add(mark)
        _write(f"again {mark}")
    if "" not in imports and (under_way := _import_under_way()) not in imports:
        imports.add(under_way)
        _write(f"ran {mark} {under_way}")


def _report_finalizers() -> None:
    import gc
    import io

    for each in gc.get_objects():
        kind = type(each)
        if kind in (io.BufferedWriter, io.BufferedRandom):
            if type(each.raw) is io.FileIO and not each.closed and each.fileno() > 2:
                _write("finalizer a file that is still open for writing")
        elif any("__del__" in vars(base) and _is_own(base) for base in kind.__mro__):
            _write(f"finalizer an instance of {kind.__name__}, which has __del__")


def _is_own(kind: type) -> bool:
    package = str(kind.__module__).partition(".")[0]
    return package in _own_packages or package in ("__main__", "tempfile", "zipfile", "shelve")


vars(builtins)["_startbench_reached"] = _reached
atexit.register(_report_finalizers)

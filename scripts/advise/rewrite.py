"""Makes changed copies of files, each with its bytecode and its diff."""

import importlib.util
import py_compile
import sys
from pathlib import Path
from typing import TypedDict
from urllib.parse import unquote_to_bytes

from . import bindings, garbage, lazy, moving
from .editor import Editor, diff
from .marks import Coverage, Marks
from .source import File, Source, decoded_path, first_line

# For an experiment alone: it never reaches a patch.
LEAVE_AT_ONCE = (
    '__import__("atexit").register(lambda sys=__import__("sys"), os=__import__("os"): '
    "(sys.stdout.flush(), sys.stderr.flush(), os._exit({})))"
)


class Order(TypedDict):
    index: int
    file: File
    name: str  # in the patch
    edits: list[str]
    folder: str  # gets the copy, its __pycache__, and NAME.diff
    has_bytecode: bool


def _edit(source: Source, coverage: Coverage, edits: list[str], has_typing: bool) -> bytes:
    editor = Editor(source)
    for status in (each.partition(":")[2] for each in edits if each.startswith("exit:")):
        line = first_line(source.opening) if source.opening else len(source.lines)
        editor.insert(line, [LEAVE_AT_ONCE.format(status)])
    found = bindings.find(source)
    deferred = [each for each in found if each.id in edits]
    if not lazy.IS_AVAILABLE:
        along = {other.id for each in deferred for other in moving.companions(each, found)}
        deferred = [each for each in found if each.id in {*edits, *along}]
    has_places = any(each.startswith("garbage:") for each in edits)
    places = garbage.places(source, coverage) if has_places else []
    runs = [run for run in places if garbage.place_id(run) in edits]
    if deferred and lazy.IS_AVAILABLE:
        lazy.edit(editor, deferred)
    for run in runs:
        if not source.margin(run[0]):
            garbage.begin(editor, run)
        else:
            garbage.end(editor, run)
    if deferred and not lazy.IS_AVAILABLE:
        moving.edit(editor, coverage, deferred, has_typing)
    # What is moved into a function goes beside a `try` there, but inside a module's own pair.
    for run in runs:
        if source.margin(run[0]):
            garbage.begin(editor, run)
        else:
            garbage.end(editor, run)
    return editor.edited()


def _compile(copy: Path, original: Path, optimize: int) -> None:
    sys.pycache_prefix = None
    py_compile.compile(
        str(copy),
        importlib.util.cache_from_source(str(copy), optimization=optimize or ""),
        str(original),
        doraise=True,
        optimize=optimize,
        invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP,
    )


def answer(orders: list[Order], logs: list[str], optimize: int, has_typing: bool) -> object:
    runs = [Marks(decoded_path(log)) for log in logs]
    for order in orders:
        path, folder = decoded_path(order["file"]["path"]), decoded_path(order["folder"])
        try:
            source = Source(path, order["file"]["module"])
            edited = _edit(source, Coverage(order["index"], runs), order["edits"], has_typing)
            (folder / path.name).write_bytes(edited)
            if order["has_bytecode"]:
                _compile(folder / path.name, path, optimize)
        except (SyntaxError, ValueError, py_compile.PyCompileError):
            return {"error": f"{path.name} would no longer compile"}
        (folder / f"{path.name}.diff").write_bytes(
            diff(unquote_to_bytes(order["name"]), source.data, edited)
        )
    return {}

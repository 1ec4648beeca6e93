"""Turns garbage collection off around imports, then freezes what they made and turns it on."""

import ast
import itertools
from collections.abc import Iterator

from .bindings import names_bound_by
from .editor import Editor
from .marks import Coverage
from .source import (
    DEFINITIONS,
    IMPORTS,
    Source,
    blocks_of,
    dotted,
    first_line,
    is_main_guard,
    last_line,
    last_name,
)

FLAG = "_collecting"
REASON = "# Imports make little garbage, so spare the collector their objects."
IMPORTING_CALLS = {"import_module", "__import__"}


def _opening_imports(source: Source) -> list[ast.stmt]:
    """Up to the last import that no definition comes before."""
    body = source.tree.body[source.tree.body.index(source.opening) :] if source.opening else []
    early = list(itertools.takewhile(lambda s: not isinstance(s, DEFINITIONS), body))
    importing = [i for i, s in enumerate(early) if any(isinstance(n, IMPORTS) for n in ast.walk(s))]
    # What `if __name__ == "__main__"` runs is the program, and no import.
    importing = [i for i in importing if not is_main_guard(early[i])]
    return early[importing[0] : importing[-1] + 1] if importing else []


def _imports_something(source: Source, statement: ast.stmt) -> bool:
    if not source.stands_alone(statement):
        return False
    if isinstance(statement, IMPORTS):
        return True
    value = statement.value if isinstance(statement, ast.Assign | ast.Expr) else None
    is_one_line = statement.lineno == last_line(statement)
    return is_one_line and isinstance(value, ast.Call) and last_name(value) in IMPORTING_CALLS


def _nested_runs(source: Source, coverage: Coverage) -> Iterator[list[ast.stmt]]:
    """One that runs again and again would freeze garbage each time."""
    for statement in (node for node in source.nodes if isinstance(node, ast.stmt)):
        for block in blocks_of(statement):
            for imports, group in itertools.groupby(block, lambda s: _imports_something(source, s)):
                run = list(group)
                if imports and (coverage.has_run_just_once(run[0]) or is_main_guard(statement)):
                    yield run


def manages_collection(source: Source) -> bool:
    calls = {"gc.disable", "gc.enable", "gc.freeze", "gc.unfreeze", "gc.get_objects"}
    return b"gc" in source.data and any(source.resolved(node) in calls for node in source.nodes)


def places(source: Source, coverage: Coverage) -> list[list[ast.stmt]]:
    """Each is a run of statements."""
    taken = {name for node in source.nodes for name in [*names_bound_by(node), dotted(node)]}
    if taken & {"gc", FLAG}:
        return []
    opening = _opening_imports(source)
    is_usable = opening and source.begins_line(opening[0]) and source.stands_alone(opening[-1])
    return [*([opening] if is_usable else []), *_nested_runs(source, coverage)]


def place_id(run: list[ast.stmt]) -> str:
    return f"garbage:{run[0].lineno}"


def begin(editor: Editor, run: list[ast.stmt]) -> None:
    source, step = editor.source, editor.source.indent
    margin = source.margin(run[0])
    # An `if` may come before imports, where linters would object to a plain call.
    lines = ["import gc", "", REASON, f"if {FLAG} := gc.isenabled():", f"{step}gc.disable()"]
    if margin:
        editor.insert(source.above_comments(run[0]), [*lines, "try:"], margin)
        editor.indent(source.above_comments(run[0]), last_line(run[-1]))
    else:
        editor.insert(first_line(run[0]), [*lines, ""])


def end(editor: Editor, run: list[ast.stmt]) -> None:
    source, step = editor.source, editor.source.indent
    lines = [f"if {FLAG}:", f"{step}gc.freeze()", f"{step}gc.enable()"]
    margin = source.margin(run[0])
    lines = ["finally:", *(step + line for line in lines)] if margin else ["", *lines, ""]
    editor.insert(last_line(run[-1]) + 1, lines, margin)

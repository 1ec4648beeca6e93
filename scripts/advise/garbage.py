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
REASON = "# Imports make many objects and little garbage."
# The collections at exit pass over frozen objects, and so over a file that one of them holds. So
# they get all objects back if a newer one has a finalizer, and are otherwise spared them all.
RESUME = [
    "gc.freeze()",
    "gc.enable()",
    "",
    "@atexit.register",
    "def _collect_only_for_finalizers() -> None:",
    "\tfor kind in set(map(type, gc.get_objects())):",
    '\t\tif hasattr(kind, "__del__") and kind.__name__ != "generator":',
    "\t\t\tgc.unfreeze()  # so that an open file, say, is still closed",
    "\t\t\treturn",
    "\tgc.freeze()",
]
IMPORTING_CALLS = {"import_module", "__import__"}


def _only_imports(statement: ast.stmt) -> bool:
    """Also a `try` or an `if` around imports, unless it calls anything, such as the program."""
    inner = [each for each in ast.walk(statement) if isinstance(each, ast.stmt)]
    simple = [each for each in inner if not any(blocks_of(each))]
    has_call = any(isinstance(node, ast.Call) for each in simple for node in ast.walk(each))
    return any(isinstance(each, IMPORTS) for each in inner) and not has_call


def _opening_imports(source: Source) -> list[ast.stmt]:
    """Up to the last import that no definition comes before."""
    body = source.tree.body[source.tree.body.index(source.opening) :] if source.opening else []
    early = list(itertools.takewhile(lambda s: not isinstance(s, DEFINITIONS), body))
    importing = [i for i, s in enumerate(early) if _only_imports(s) and not is_main_guard(s)]
    # A main program that ends in an import runs inside it.
    if not importing or (source.module.endswith("__main__") and importing[-1] + 1 == len(body)):
        return []
    return early[importing[0] : importing[-1] + 1]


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
    tried = [s for s in source.tree.body if isinstance(s, ast.Try) and not _only_imports(s)]
    for statement in (node for node in source.nodes if isinstance(node, ast.stmt)):
        is_at_top = statement in tried or is_main_guard(statement)
        for block in blocks_of(statement):
            for imports, group in itertools.groupby(block, lambda s: _imports_something(source, s)):
                run = list(group)
                if imports and (is_at_top or coverage.has_run_just_once(run[0])):
                    yield run


def manages_collection(source: Source) -> bool:
    calls = {"gc.disable", "gc.enable", "gc.freeze", "gc.unfreeze", "gc.get_objects"}
    return b"gc" in source.data and any(source.resolved(node) in calls for node in source.nodes)


def places(source: Source, coverage: Coverage) -> list[list[ast.stmt]]:
    """Each is a run of statements."""
    taken = {name for node in source.nodes for name in [*names_bound_by(node), dotted(node)]}
    is_atexit_rebound = "atexit" in taken and source.imported.get("atexit") != "atexit"
    if taken & {"gc", FLAG} or is_atexit_rebound:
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
    has_atexit = any("atexit" in names_bound_by(each) for each in source.tree.body)
    imports = ["import gc"] if has_atexit else ["import atexit", "import gc"]
    lines = [*imports, "", REASON, f"if {FLAG} := gc.isenabled():", f"{step}gc.disable()"]
    if margin:
        editor.insert(source.above_comments(run[0]), [*lines, "try:"], margin)
        editor.indent(source.above_comments(run[0]), last_line(run[-1]))
    else:
        editor.insert(first_line(run[0]), [*lines, ""])


def end(editor: Editor, run: list[ast.stmt]) -> None:
    source, step = editor.source, editor.source.indent
    body = [line.replace("\t", step).replace('"', source.quote) for line in RESUME]
    lines = [f"if {FLAG}:", *(line and step + line for line in body)]
    margin = source.margin(run[0])
    if margin:
        lines = ["finally:", *(line and step + line for line in lines)]
    editor.insert(last_line(run[-1]) + 1, [*([] if margin else [""]), *lines, ""], margin)

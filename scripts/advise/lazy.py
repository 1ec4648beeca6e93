"""Defers imports on 3.15 and later, with __lazy_modules__ (PEP 810), which older Pythons ignore."""

import ast
import sys

from .bindings import Binding, names_bound_by
from .editor import Editor
from .marks import Coverage
from .moving import Deferral
from .source import Source, first_line, last_line

IS_AVAILABLE = sys.version_info >= (3, 15)
VARIABLE = "__lazy_modules__"


def _existing_list(source: Source) -> ast.stmt | None:
    assignments = [s for s in source.tree.body if isinstance(s, ast.Assign | ast.AnnAssign)]
    found = [s for s in assignments if any(VARIABLE in names_bound_by(n) for n in ast.walk(s))]
    return found[-1] if found else None


def assess(source: Source, coverage: Coverage, binding: Binding, siblings: int) -> Deferral | None:
    """`siblings` counts the file's bindings from the same module, which share a line."""
    existing = _existing_list(source)
    if existing and existing.lineno > binding.statement.lineno:
        return None
    if not source.opening or not source.begins_line(source.opening):
        return None
    in_functions: list[ast.expr] = [use for uses in binding.in_functions.values() for use in uses]
    blockers = [use.lineno for use in binding.at_top if any(coverage.imports_at([use]))]
    return Deferral(coverage.imports_at(in_functions), 1 / siblings, min(blockers, default=None))


def edit(editor: Editor, bindings: list[Binding]) -> None:
    source, existing = editor.source, _existing_list(editor.source)
    items = [f"{source.quote}{name}{source.quote}" for name in sorted({b.module for b in bindings})]
    if existing:
        items.insert(0, f"*{VARIABLE}")
    lines = [f"{VARIABLE} = [{', '.join(items)}]"]
    if len(lines[0]) > source.line_limit:
        lines = [f"{VARIABLE} = [", *(f"{source.indent}{item}," for item in items), "]"]
    if existing:
        editor.insert(last_line(existing) + 1, lines)
    elif source.opening:
        editor.insert(first_line(source.opening), ["", *lines, ""])

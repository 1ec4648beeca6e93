"""The functions that a __del__ may call. At exit they can import nothing."""

import ast
from collections.abc import Iterable

from .source import Source, last_name


def _called_by(source: Source, names: set[str]) -> set[str]:
    functions = [n for n in source.nodes if isinstance(n, ast.FunctionDef) and n.name in names]
    calls = [node for each in functions for node in ast.walk(each) if isinstance(node, ast.Call)]
    return {last_name(call) for call in calls}


def called_directly(sources: Iterable[Source]) -> set[str]:
    """By name, since a subclass in another file may have its own."""
    with_destructor = (each for each in sources if b"__del__" in each.data)
    return {"__del__"}.union(*(_called_by(each, {"__del__"}) for each in with_destructor))


def called_within(source: Source, direct: set[str]) -> set[str]:
    names = set(direct)
    while b"__del__" in source.data and (more := _called_by(source, names) - names):
        names |= more
    return names

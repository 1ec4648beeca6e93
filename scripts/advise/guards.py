"""The modules that are imported where a failure is caught, as for an optional dependency."""

import ast
from collections.abc import Iterable, Iterator, Mapping

from .source import IMPORTS, Import, Source, last_name, run_on_import

IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}
ANY_ERROR = {"Exception", "BaseException"}


def _caught_by(node: ast.AST) -> set[str]:
    if isinstance(node, ast.With):
        calls = [each.context_expr for each in node.items]
        kinds = [call for call in calls if last_name(call) == "suppress"]
    elif isinstance(node, ast.Try):
        kinds = [handler.type or ast.Name("Exception") for handler in node.handlers]
    else:
        return set()
    return {last_name(each) for kind in kinds for each in ast.walk(kind)}


def _imports_under(source: Source, errors: set[str]) -> Iterator[Import]:
    for node in source.nodes:
        if isinstance(node, ast.With | ast.Try) and _caught_by(node) & errors:
            yield from (each for each in run_on_import(node.body) if isinstance(each, IMPORTS))


def _names(sources: Iterable[Source], errors: set[str]) -> set[str]:
    return {name for s in sources for i in _imports_under(s, errors) for name in s.requested(i)}


def _with_their_imports(names: set[str], loaded: Mapping[str, Source]) -> set[str]:
    """Leaving out imports that are guarded themselves."""
    reached, pending = set(), list(names)
    while pending:
        name = pending.pop()
        if name in reached or not name:
            continue
        reached.add(name)
        pending.append(name.rpartition(".")[0])
        if source := loaded.get(name):
            guarded = set(_imports_under(source, IMPORT_ERRORS))
            for statement in run_on_import(source.tree.body):
                if isinstance(statement, IMPORTS) and statement not in guarded:
                    pending += source.requested(statement)
    return reached


def guarded(loaded: Mapping[str, Source]) -> set[str]:
    """By any handler, even one that is there for other errors."""
    return _names(loaded.values(), IMPORT_ERRORS | ANY_ERROR)


def optional(loaded: Mapping[str, Source]) -> set[str]:
    """All that is loaded only under a handler of ImportError."""
    behind_guards = _with_their_imports(_names(loaded.values(), IMPORT_ERRORS), loaded)
    return behind_guards - _with_their_imports(set(loaded) - behind_guards, loaded)

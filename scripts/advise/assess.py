"""Which imports could be deferred, and around which garbage collection could be turned off."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from . import bindings, destructors, effects, garbage, guards, lazy, moving, outsiders
from .bindings import Binding
from .marks import Coverage, Marks
from .moving import Deferral
from .source import (
    IMPORTS,
    File,
    Source,
    decoded_path,
    dotted,
    is_main_guard,
    is_within,
    last_line,
    read,
    read_file,
    run_on_import,
)

KEPT_ON_PURPOSE = re.compile(r"noqa(?!:)|F401|unused-import|side.?effect", re.I)
RESOLVES = re.compile(r"\b(get_type_hints|get_annotations|__annotations__)\b|\.annotation\b")
NEVER_DEFERRED = {"typing", "typing_extensions"}


class Rules:
    """Those that hold however an import is deferred."""

    def __init__(
        self, loaded: list[Source], checkout: Path | None, dependencies: dict[str, Path]
    ) -> None:
        self.own = outsiders.own_sources(loaded)
        others = outsiders.other_sources(self.own, checkout, dependencies)
        self.expected = outsiders.Expectations(self.own.values(), others)
        by_name = {each.module: each for each in loaded}
        self.guarded, self.optional = guards.guarded(by_name), guards.optional(by_name)
        self.called_at_exit = destructors.called_directly(self.own.values())
        self.is_inspected = any(RESOLVES.search(each.text) for each in self.own.values())
        self.files = dependencies
        self.effectful: dict[str, bool] = {}

    def has_effect(self, module: str) -> bool:
        if module not in self.effectful:
            source = read(self.files[module], module) if module in self.files else None
            is_known = any(is_within(module, each) for each in effects.KNOWN)
            self.effectful[module] = is_known or bool(source and effects.changes_others(source))
        return self.effectful[module]

    def allow(self, source: Source, binding: Binding, rebound: set[str]) -> bool:
        statement, alias, name = binding.statement, binding.alias, binding.name
        if name in rebound or name.startswith("__") or alias.asname == alias.name:
            return False
        if not binding.is_used() or self.expected.takes(source, name):
            return False
        if binding.module in NEVER_DEFERRED or getattr(statement, "is_lazy", False):
            return False
        comments = [
            line.partition("#")[2]
            for line in source.lines[statement.lineno - 1 : last_line(statement) + 1]
        ]
        if KEPT_ON_PURPOSE.search(" ".join(comments)):
            return False
        at_exit = destructors.called_within(source, self.called_at_exit)
        if source.module in self.optional or any(f.name in at_exit for f in binding.in_functions):
            return False
        if binding.module in self.own:
            # What a package takes from its modules is its interface, for code that we cannot see.
            is_interface = source.is_package and is_within(binding.module, source.module)
            return not is_interface or name.startswith("_")
        if source.module in self.guarded:
            return False
        return not any(map(self.has_effect, [binding.module, f"{binding.module}.{alias.name}"]))


def _is_opaque(source: Source) -> bool:
    """Whether it may use a name unseen, or import from a path that does not last."""
    for node in source.nodes:
        if isinstance(node, ast.Call):
            called = dotted(node.func)
            if called in ("globals", "eval", "exec") or (called == "vars" and not node.args):
                return True
            if source.resolved(node.func) in ("sys.path.pop", "sys.path.remove"):
                return True
        elif isinstance(node, ast.Subscript) and dotted(node.slice) == "__name__":
            return True
        elif isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            if (
                source.resolved(node.value if isinstance(node, ast.Subscript) else node)
                == "sys.path"
            ):
                return True
    return False


def _is_the_program(source: Source, binding: Binding) -> bool:
    """A call at module level, such as `main()`, is not one that could move into a function."""
    is_main = source.module.endswith("__main__")
    runs = [
        s for s in source.tree.body if is_main_guard(s) or (is_main and isinstance(s, ast.Expr))
    ]
    return any(s.lineno <= use.lineno <= last_line(s) for s in runs for use in binding.at_top)


def _rebound_names(source: Source, found: list[Binding]) -> set[str]:
    """`import a.b` beside `import a.c` binds nothing anew."""
    counts = bindings.bound_in_scope(source.tree)
    plain = Counter(each.name for each in found if each.is_plain_import())
    declared = {
        name for node in source.nodes if isinstance(node, ast.Global) for name in node.names
    }
    # A star import further down may bind any name.
    last_star = max((each.statement.lineno for each in found if each.name == "*"), default=0)
    starred = {each.name for each in found if each.statement.lineno <= last_star}
    return declared | starred | {name for name, n in counts.items() if n > max(plain[name], 1)}


def _lazy_deferrals(
    source: Source, coverage: Coverage, found: list[Binding], allowed: list[Binding]
) -> dict[str, Deferral | None]:
    """Naming a module makes all of the file's imports of it lazy."""
    nested = [s for s in run_on_import(source.tree.body) if s not in source.tree.body]
    eager = {each.module for each in found if each not in allowed}
    for statement in (each for each in nested if isinstance(each, IMPORTS)):
        is_from = isinstance(statement, ast.ImportFrom)
        eager |= {alias.name for alias in statement.names if not is_from}
        eager |= {source.absolute(statement)} if isinstance(statement, ast.ImportFrom) else set()
    siblings = Counter(each.module for each in found)
    return {
        each.id: lazy.assess(source, coverage, each, siblings[each.module])
        for each in allowed
        if each.module not in eager
    }


def _moves(
    source: Source, coverage: Coverage, found: list[Binding], allowed: list[Binding]
) -> dict[str, Deferral | None]:
    moves = {each.id: moving.assess(source, coverage, each) for each in allowed}
    free = {name for name, move in moves.items() if move and not move.blocker}
    return {
        each.id: moves[each.id]
        for each in allowed
        if all(other.id in free for other in moving.companions(each, found))
    }


def _describe_bindings(source: Source, coverage: Coverage, rules: Rules) -> Iterator[object]:
    found = bindings.find(source, rules.is_inspected)
    rebound = _rebound_names(source, found)
    is_opaque = _is_opaque(source)
    allowed = [each for each in found if not is_opaque and rules.allow(source, each, rebound)]
    if lazy.IS_AVAILABLE:
        deferrals = _lazy_deferrals(source, coverage, found, allowed)
    else:
        deferrals = _moves(source, coverage, found, allowed)
    for binding in found:
        facts: dict[str, object] = {
            "id": binding.id,
            "line": binding.statement.lineno,
            "module": binding.module,
            "name": binding.alias.name if isinstance(binding.statement, ast.ImportFrom) else None,
            "family": binding.module if lazy.IS_AVAILABLE else binding.name,
        }
        deferral = deferrals.get(binding.id)
        if deferral and not (deferral.blocker and _is_the_program(source, binding)):
            facts |= {
                "needs": [sorted(imports) for imports in deferral.needs],
                "lines": deferral.lines,
                "blocker": deferral.blocker,
                "is_used_later": bool(binding.in_functions),
            }
        yield facts


def _describe_places(source: Source, coverage: Coverage) -> list[object]:
    return [
        {"id": garbage.place_id(run), "first": run[0].lineno, "last": last_line(run[-1])}
        for run in garbage.places(source, coverage)
    ]


def answer(
    files: list[File], dependencies: list[File], checkout: str | None, logs: list[str]
) -> object:
    runs = [Marks(decoded_path(log)) for log in logs]
    loaded = {index: source for index, file in enumerate(files) if (source := read_file(file))}
    paths = {each["module"]: decoded_path(each["path"]) for each in dependencies}
    rules = Rules(list(loaded.values()), decoded_path(checkout) if checkout else None, paths)
    own_effects = effects.Effects(rules.own)
    has_own_policy = any(garbage.manages_collection(each) for each in loaded.values())
    described = []
    for index, source in loaded.items():
        coverage = Coverage(index, runs)
        is_library = source.module in rules.optional
        described.append(
            {
                "index": index,
                "bindings": list(_describe_bindings(source, coverage, rules)),
                "places": []
                if has_own_policy or is_library
                else _describe_places(source, coverage),
            }
        )
    return {
        "files": described,
        "reliances": [
            *((each.module, user) for each in loaded.values() for user in own_effects.of_own(each)),
            *((name, name.rpartition(".")[0]) for name in sorted(rules.expected.unimported)),
        ],
        "has_typing": any(
            name.partition(".")[0] == "typing"
            for each in loaded.values()
            for name in each.imported.values()
        ),
        "finalizer": next((each for run in runs for each in run.finalizers), None),
        "is_lazy": lazy.IS_AVAILABLE,
    }

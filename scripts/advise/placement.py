"""Where in a function an import should go: at its top, unless a later place saves a command."""

import ast

from .bindings import names_bound_by
from .marks import Coverage
from .source import IMPORTS, Function, Source, blocks_of, is_docstring


class Placer:
    """The import makes its name local, so each mention of that name must come after one."""

    def __init__(self, source: Source, coverage: Coverage, name: str) -> None:
        self.source = source
        self.coverage = coverage
        self.name = name

    def mentions(self, node: ast.AST, leaving_out: list[ast.stmt]) -> bool:
        if isinstance(node, ast.Name):
            return node.id == self.name
        children = (each for each in ast.iter_child_nodes(node) if each not in leaving_out)
        return any(self.mentions(child, leaving_out) for child in children)

    def may_enter(self, statement: ast.stmt) -> bool:
        inner = [each for block in blocks_of(statement) for each in block]
        if not inner or isinstance(statement, ast.ClassDef) or self.mentions(statement, inner):
            return False
        is_rebound = any(self.name in names_bound_by(node) for node in ast.walk(statement))
        return self.coverage.has_run(statement) and not is_rebound

    def inside(self, statement: ast.stmt) -> list[ast.stmt] | None:
        if not self.may_enter(statement):
            return None
        places = []
        for block in blocks_of(statement):
            found = self.latest(block)
            if found is None:
                return None
            places += found
        return places

    def latest(self, block: list[ast.stmt]) -> list[ast.stmt] | None:
        """The statements to put it before; None if one of them shares its line."""
        places: list[ast.stmt] = []
        for statement in block:
            if not self.mentions(statement, []):
                continue
            inner = self.inside(statement)
            if inner is None:
                return [*places, statement] if self.source.begins_line(statement) else None
            places += inner
        return places

    def places(self, function: Function) -> list[ast.stmt] | None:
        body = function.body[is_docstring(function.body[0]) :]
        top = next((each for each in body if not isinstance(each, IMPORTS)), None)
        if top is None or not self.source.begins_line(top):
            return None
        late = self.latest(body)
        if not late or self.coverage.imports_at(late) == self.coverage.imports_at([top]):
            return [top]
        return late

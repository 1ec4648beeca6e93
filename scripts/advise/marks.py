"""What one run of the instrumented copies logged (recorder.py)."""

import ast
from collections import defaultdict
from pathlib import Path

MAIN_PROGRAM = ""  # in place of the import that was under way


def mark_of(file: int, node: ast.stmt | ast.expr) -> str:
    kind = "s" if isinstance(node, ast.stmt) else "e"
    return f"{file}{kind}{node.lineno}.{node.col_offset}"


class Marks:
    def __init__(self, log: Path) -> None:
        self.imports: dict[str, set[str]] = defaultdict(set)
        self.repeated: set[str] = set()
        self.finalizers: list[str] = []
        for line in log.read_text(encoding="utf-8").splitlines():
            kind, _, rest = line.partition(" ")
            if kind == "ran":
                mark, _, under_way = rest.partition(" ")
                self.imports[mark].add(under_way)
            elif kind == "again":
                self.repeated.add(rest)
            else:
                self.finalizers.append(rest)


class Coverage:
    """Of one file, under each command."""

    def __init__(self, file: int, runs: list[Marks]) -> None:
        self.file = file
        self.runs = runs

    def imports_at(self, nodes: list[ast.stmt] | list[ast.expr]) -> list[set[str]]:
        """For each command, the imports that were under way when any of the nodes ran."""
        marks = [mark_of(self.file, node) for node in nodes]
        return [{name for m in marks for name in run.imports.get(m, ())} for run in self.runs]

    def has_run(self, statement: ast.stmt) -> bool:
        return any(self.imports_at([statement]))

    def has_run_just_once(self, statement: ast.stmt) -> bool:
        mark = mark_of(self.file, statement)
        return self.has_run(statement) and not any(mark in run.repeated for run in self.runs)

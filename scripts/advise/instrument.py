"""Copies of the user's files that log each statement, and each use of an import, as it runs."""

import ast
from pathlib import Path

from .marks import mark_of
from .source import File, Source, blocks_of, decoded_path, is_docstring, is_future, read_file

RECORDER = Path(__file__).with_name("recorder.py")
PRELUDE = f"""
if not hasattr(__import__("builtins"), "_startbench_reached"):
    __import__("builtins").exec(
        __import__("io").FileIO({str(RECORDER)!r}).readall(), {{"__name__": "recorder"}}
    )
"""


class _Marker(ast.NodeTransformer):
    def __init__(self, index: int, source: Source) -> None:
        self.index = index
        self.imported = source.imported

    def call(self, node: ast.stmt | ast.expr) -> ast.expr:
        mark = ast.Constant(mark_of(self.index, node))
        return ast.Call(ast.Name("_startbench_reached", ast.Load()), [mark], [])

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self.imported or not isinstance(node.ctx, ast.Load):
            return node
        return ast.BoolOp(ast.Or(), [self.call(node), node])

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.pattern):
            return node
        # An annotation may be read as text.
        kept = {key: getattr(node, key) for key in ("annotation", "returns") if hasattr(node, key)}
        vars(node).update(dict.fromkeys(kept))
        super().generic_visit(node)
        vars(node).update(kept)
        return node

    def mark_statements(self, block: list[ast.stmt], in_function: bool) -> None:
        marked: list[ast.stmt] = []
        for position, statement in enumerate(block):
            is_function = isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef)
            for inner in blocks_of(statement):
                self.mark_statements(inner, in_function or is_function)
            if in_function and (position or not is_docstring(statement)):
                marked.append(ast.Expr(self.call(statement), lineno=statement.lineno))
            marked.append(statement)
        block[:] = marked


def _instrumented(index: int, source: Source) -> str:
    marker, tree = _Marker(index, source), source.tree
    marker.visit(tree)
    marker.mark_statements(tree.body, False)
    futures = [position for position, each in enumerate(tree.body) if is_future(each)]
    start = futures[-1] + 1 if futures else int(bool(tree.body) and is_docstring(tree.body[0]))
    tree.body[start:start] = ast.parse(PRELUDE).body
    return ast.unparse(tree)


def answer(files: list[File], folder: str) -> object:
    """Each copy is FOLDER/INDEX/NAME. A file that cannot be read as Python gets none."""
    copied = []
    for index, file in enumerate(files):
        if source := read_file(file):
            copy = decoded_path(folder) / str(index) / source.path.name
            copy.parent.mkdir()
            copy.write_text(_instrumented(index, source), encoding="utf-8")
            copied.append(index)
    return {"copied": copied}

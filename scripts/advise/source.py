"""One of the user's files: its text as it is stored, and its syntax tree."""

import ast
import io
import os
import re
import tokenize
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TypedDict
from urllib.parse import unquote_to_bytes

Function = ast.FunctionDef | ast.AsyncFunctionDef
Import = ast.Import | ast.ImportFrom
IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

SHORTEST_LINE_LIMIT, LONGEST_LINE_LIMIT = 79, 120


class File(TypedDict):
    path: str
    module: str


def decoded_path(text: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(text)))


def dotted(node: ast.AST) -> str:
    """`a.b.c` for that expression; "" for any that is not made of names alone."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute) and (owner := dotted(node.value)):
        return f"{owner}.{node.attr}"
    return ""


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c`, for a call of that, and for an item of it."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    if isinstance(node, ast.Subscript):
        return last_name(node.value)
    return dotted(node).rpartition(".")[2]


def is_within(name: str, package: str) -> bool:
    return name == package or name.startswith(f"{package}.")


def bound_name(statement: Import, alias: ast.alias) -> str:
    if isinstance(statement, ast.Import):
        return alias.asname or alias.name.partition(".")[0]
    return alias.asname or alias.name


def is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def is_future(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"


def is_for_type_checkers(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and last_name(statement.test) == "TYPE_CHECKING"


def is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "'__main__'" in ast.dump(statement.test)


def blocks_of(statement: ast.stmt) -> Iterator[list[ast.stmt]]:
    for field in ("body", "orelse", "finalbody"):
        if block := getattr(statement, field, None):
            yield block
    for clause in getattr(statement, "handlers", getattr(statement, "cases", [])):
        yield clause.body


def run_on_import(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of a module's body, with those in its `if`, `try`, `for` and `with`."""
    for statement in block:
        if is_main_guard(statement) or is_for_type_checkers(statement):
            yield from run_on_import(getattr(statement, "orelse", []))
            continue
        yield statement
        if not isinstance(statement, DEFINITIONS):
            for inner in blocks_of(statement):
                yield from run_on_import(inner)


def first_line(statement: ast.stmt) -> int:
    decorators = statement.decorator_list if isinstance(statement, DEFINITIONS) else []
    return min([statement.lineno, *(each.lineno for each in decorators)])


def last_line(node: ast.stmt | ast.expr | ast.alias) -> int:
    return node.end_lineno or node.lineno


class Source:
    def __init__(self, path: Path, module: str) -> None:
        """Raises SyntaxError or ValueError if this interpreter could not run it."""
        self.path = path
        self.module = module
        self.is_package = path.name == "__init__.py"
        self.data = path.read_bytes()
        self.tree = ast.parse(self.data)

    @cached_property
    def encoding(self) -> str:
        return tokenize.detect_encoding(io.BytesIO(self.data).readline)[0]

    @cached_property
    def text(self) -> str:
        return self.data.decode(self.encoding)

    @cached_property
    def lines(self) -> list[str]:
        """With their ends. Line 1 is at index 1."""
        return ["", *io.StringIO(self.text, newline="")]

    @cached_property
    def newline(self) -> str:
        found = re.search(r"\r\n|\r|\n", self.text)
        return found[0] if found else "\n"

    @cached_property
    def indent(self) -> str:
        """One level of it."""
        nested = (block[0] for outer in self.tree.body for block in blocks_of(outer))
        return next((self.margin(each) for each in nested if self.begins_line(each)), "    ")

    @cached_property
    def quote(self) -> str:
        return "'" if self.text.count("'") > self.text.replace('"""', "").count('"') else '"'

    @cached_property
    def line_limit(self) -> int:
        lengths = [len(line.rstrip()) for line in self.lines]
        return max([SHORTEST_LINE_LIMIT, *(n for n in lengths if n <= LONGEST_LINE_LIMIT)])

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.tree))

    @cached_property
    def imported(self) -> dict[str, str]:
        """What each name that an import binds, anywhere in the file, stands for."""
        names: dict[str, str] = {}
        for node in self.nodes:
            if isinstance(node, ast.ImportFrom):
                module = self.absolute(node)
                names |= {bound_name(node, each): f"{module}.{each.name}" for each in node.names}
            elif isinstance(node, ast.Import):
                for each in node.names:
                    name = bound_name(node, each)
                    names[name] = each.name if each.asname else name
        return names

    def resolved(self, node: ast.AST) -> str:
        """The full name of an expression that begins with an imported one; otherwise ""."""
        root, dot, rest = dotted(node).partition(".")
        return f"{self.imported[root]}{dot}{rest}" if root in self.imported else ""

    def absolute(self, statement: ast.ImportFrom) -> str:
        if not statement.level:
            return statement.module or ""
        parts = self.module.split(".")
        package = parts[: max(len(parts) - statement.level + self.is_package, 0)]
        return ".".join([*package, *filter(None, [statement.module])])

    def requested(self, statement: Import) -> list[str]:
        """The modules that it may load: any name that it takes may be one."""
        if isinstance(statement, ast.Import):
            return [alias.name for alias in statement.names]
        module = self.absolute(statement)
        return [module, *(f"{module}.{alias.name}" for alias in statement.names)]

    def column(self, line: int, offset: int) -> int:
        """The tree counts bytes of UTF-8."""
        return len(self.lines[line].encode()[:offset].decode())

    def margin(self, statement: ast.stmt) -> str:
        line = self.lines[first_line(statement)]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def begins_line(self, node: ast.stmt | ast.alias) -> bool:
        line = self.lines[node.lineno]
        column = self.column(node.lineno, node.col_offset)
        is_elif = isinstance(node, ast.If) and line.startswith("elif", column)
        return not is_elif and not line[:column].strip(" \t")

    def rest_of_line(self, node: ast.stmt | ast.alias) -> str:
        line = last_line(node)
        return self.lines[line][self.column(line, node.end_col_offset or 0) :].rstrip()

    def stands_alone(self, statement: ast.stmt) -> bool:
        return self.begins_line(statement) and self.rest_of_line(statement).lstrip()[:1] in "#"

    def above_comments(self, statement: ast.stmt) -> int:
        """The line at which the statement begins, with the comments that are its own."""
        line, margin = first_line(statement), self.margin(statement)
        while line > 1 and self.lines[line - 1].startswith(f"{margin}#"):
            line -= 1
        is_heading = line == 1
        is_in_string = any(
            isinstance(node, ast.Constant | ast.JoinedStr) and node.lineno < line <= last_line(node)
            for node in self.nodes
        )
        return first_line(statement) if is_heading or is_in_string else line

    @cached_property
    def opening(self) -> ast.stmt | None:
        """The first statement that something may be put before."""
        return next((s for s in self.tree.body if not is_docstring(s) and not is_future(s)), None)


def read(path: Path, module: str) -> Source | None:
    try:
        return Source(path, module)
    except (SyntaxError, ValueError, OSError):
        return None


def read_file(file: File) -> Source | None:
    return read(decoded_path(file["path"]), file["module"])

"""Defers imports before 3.15: into the functions that use them, or under TYPE_CHECKING."""

import ast
import sys
from collections import defaultdict
from dataclasses import dataclass, field

from .bindings import Binding
from .editor import Editor
from .marks import Coverage
from .placement import Placer
from .source import IMPORTS, Import, Source, dotted, first_line, is_for_type_checkers, last_line


@dataclass
class Deferral:
    needs: list[set[str]]  # for each command, the imports during which it would still be made
    lines: float  # that the patch changes for it
    blocker: int | None = None  # the line of a use that stands in its way
    places: list[ast.stmt] = field(default_factory=list)


def _quoted(source: Source, annotation: ast.expr) -> str | None:
    if annotation.lineno != last_line(annotation) or isinstance(annotation, ast.Starred):
        return None
    line = source.lines[annotation.lineno].encode()
    text = line[annotation.col_offset : annotation.end_col_offset].decode()
    quote = next((each for each in (source.quote, '"', "'") if each not in text), None)
    return f"{quote}{text}{quote}" if quote and "\\" not in text else None


def _has_line_to_itself(source: Source, alias: ast.alias) -> bool:
    rest = source.rest_of_line(alias).partition("#")[0].strip()
    return source.begins_line(alias) and rest == ","


def _would_lose_comments(source: Source, statement: Import) -> bool:
    inner = source.lines[statement.lineno : last_line(statement)]
    is_listed = all(_has_line_to_itself(source, alias) for alias in statement.names)
    return not is_listed and any("#" in line for line in inner)


def assess(source: Source, coverage: Coverage, binding: Binding) -> Deferral | None:
    if not source.stands_alone(binding.statement):
        return None
    if _would_lose_comments(source, binding.statement):
        return None
    places: list[ast.stmt] = []
    for function in binding.in_functions:
        if any(dotted(node) in ("locals", "vars") for node in ast.walk(function)):
            return None
        found = Placer(source, coverage, binding.name).places(function)
        if found is None:
            return None
        places += found
    blockers = [*binding.at_top, *(a for a in binding.annotations if not _quoted(source, a))]
    return Deferral(
        needs=coverage.imports_at(places),
        lines=1 + len(places) + binding.is_typed + len(binding.annotations),
        blocker=min((node.lineno for node in blockers), default=None),
        places=places,
    )


def _spelled(source: Source, statement: Import, aliases: list[ast.alias], margin: str) -> list[str]:
    names = [ast.unparse(alias) for alias in aliases]
    is_one_line = statement.lineno == last_line(statement)
    comment = source.rest_of_line(statement) if is_one_line else ""
    if isinstance(statement, ast.Import):
        return [f"import {', '.join(names)}{comment}"]
    opening = f"from {'.' * statement.level}{statement.module or ''} import "
    line = opening + ", ".join(names)
    if len(margin.expandtabs(4) + line) <= source.line_limit:
        return [line + comment]
    return [f"{opening}({comment}", *(f"{source.indent}{name}," for name in names), ")"]


def _by_statement(bindings: list[Binding]) -> dict[Import, list[ast.alias]]:
    grouped = defaultdict(list)
    for binding in bindings:
        grouped[binding.statement].append(binding.alias)
    return grouped


def _imports(source: Source, bindings: list[Binding], margin: str) -> list[str]:
    """Paragraphs of imports stay apart."""
    lines, previous = [], None
    for statement, aliases in _by_statement(bindings).items():
        if previous and not all(map(str.strip, source.lines[previous : statement.lineno])):
            lines.append("")
        lines += _spelled(source, statement, aliases, margin)
        previous = statement.lineno
    return lines


def _remove(editor: Editor, statement: Import, aliases: list[ast.alias]) -> None:
    source = editor.source
    kept = [alias for alias in statement.names if alias not in aliases]
    if kept and all(_has_line_to_itself(source, alias) for alias in aliases):
        for alias in aliases:
            editor.delete(alias.lineno, alias.lineno)
        return
    editor.delete(statement.lineno, last_line(statement))
    if kept:
        editor.insert(statement.lineno, _spelled(source, statement, kept, ""))


def _leading_imports(block: list[ast.stmt], after: ast.stmt) -> list[ast.stmt]:
    """`after`, and the imports that directly follow it."""
    run = [after]
    for statement in block[block.index(after) + 1 :]:
        if not isinstance(statement, IMPORTS):
            break
        run.append(statement)
    return run


def _provide_flag(editor: Editor, before: int, has_typing: bool) -> tuple[str, list[str]]:
    """How to spell TYPE_CHECKING at that line, and what has to go right above it."""
    source = editor.source
    earlier = [s for s in source.tree.body if isinstance(s, IMPORTS) and s.lineno < before]
    for statement in earlier:
        if isinstance(statement, ast.Import):
            for alias in (each for each in statement.names if each.name == "typing"):
                return f"{alias.asname or alias.name}.TYPE_CHECKING", []
        elif statement.module == "typing" and not statement.level:
            names = [alias.name for alias in statement.names]
            if "TYPE_CHECKING" in names or "*" in names:
                return "TYPE_CHECKING", []
            first, flag = statement.names[0], ast.alias("TYPE_CHECKING")
            if _has_line_to_itself(source, first):
                editor.insert(first.lineno, [f"{' ' * first.col_offset}{flag.name},"])
            elif statement.lineno == last_line(statement) and source.stands_alone(statement):
                editor.delete(statement.lineno, statement.lineno)
                lines = _spelled(source, statement, [flag, *statement.names], "")
                editor.insert(statement.lineno, lines)
            else:
                editor.replace(first.lineno, first.col_offset, first.col_offset, f"{flag.name}, ")
            return flag.name, []
    if not has_typing:
        return "TYPE_CHECKING", ["TYPE_CHECKING = False  # as typing's, without its import"]
    editor.insert(_line_for_typing(earlier), ["from typing import TYPE_CHECKING"])
    return "TYPE_CHECKING", []


def _line_for_typing(imports: list[Import]) -> int:
    """After the standard library's imports, or else first."""
    line = imports[0].lineno
    for statement in imports:
        is_plain = isinstance(statement, ast.Import)
        name = statement.names[0].name if is_plain else getattr(statement, "module", None) or ""
        is_standard = name.partition(".")[0] in sys.stdlib_module_names
        if is_standard and (is_plain or name < "typing") and not getattr(statement, "level", 0):
            line = last_line(statement) + 1
    return line


def _keep_for_type_checkers(editor: Editor, typed: list[Binding], has_typing: bool) -> None:
    source, body = editor.source, editor.source.tree.body
    blocks = [s.body for s in body if isinstance(s, ast.If) and is_for_type_checkers(s)]
    if blocks and source.begins_line(first := blocks[0][0]):
        margin, line = source.margin(first), source.above_comments(first)
        if isinstance(first, IMPORTS):
            line = last_line(_leading_imports(blocks[0], first)[-1]) + 1
        editor.insert(line, _imports(source, typed, margin), margin)
        return
    line = last_line(_leading_imports(body, typed[-1].statement)[-1]) + 1
    flag, above = _provide_flag(editor, line, has_typing)
    editor.insert(line, ["", *above, f"if {flag}:"])
    editor.insert(line, _imports(source, typed, source.indent), source.indent)
    editor.insert(line, [""])


def companions(binding: Binding, found: list[Binding]) -> list[Binding]:
    """`import a.c`, which would look unused if `import a.b` went into the functions alone."""
    same = [each for each in found if each.name == binding.name and each.is_plain_import()]
    return [each for each in same if each is not binding and not each.at_top]


def edit(editor: Editor, coverage: Coverage, bindings: list[Binding], has_typing: bool) -> None:
    source = editor.source
    by_place = defaultdict(list)
    for binding in bindings:
        deferral = assess(source, coverage, binding)
        for place in deferral.places if deferral else []:
            by_place[place].append(binding)
        for node in binding.annotations:
            text = _quoted(source, node) or ""
            editor.replace(node.lineno, node.col_offset, node.end_col_offset or 0, text)
    for statement, aliases in _by_statement(bindings).items():
        _remove(editor, statement, aliases)
    for place, needed in sorted(by_place.items(), key=lambda item: first_line(item[0])):
        margin = source.margin(place)
        editor.insert(source.above_comments(place), [*_imports(source, needed, margin), ""], margin)
    if typed := [binding for binding in bindings if binding.is_typed]:
        _keep_for_type_checkers(editor, typed, has_typing)

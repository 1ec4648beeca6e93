"""What other files expect of a module: its names, its submodules, and its failures."""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from .source import IMPORTS, Import, Source, dotted, is_within, last_name, read

CATCH_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


def _python_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        is_environment = "pyvenv.cfg" in names or "conda-meta" in folders
        skipped = ("__pycache__", "node_modules", "_vendor", "vendor", "site-packages")
        folders[:] = [f for f in folders if not (is_environment or f[0] == "." or f in skipped)]
        yield from (Path(parent, name) for name in names if name.endswith(".py"))


def _module_of(path: Path, folder: Path, package: str) -> str:
    parts = path.relative_to(folder).with_suffix("").parts
    return ".".join([package, *parts]).removesuffix(".__init__").lstrip(".")


def own_sources(loaded: list[Source]) -> dict[str, Source]:
    """By name: the loaded files, and the others of their packages."""
    sources = {each.module: each for each in loaded}
    packages = [each for each in loaded if each.is_package]
    for package in packages:
        if any(
            other is not package and is_within(package.module, other.module) for other in packages
        ):
            continue
        for path in _python_files(package.path.parent):
            name = _module_of(path, package.path.parent, package.module)
            if name not in sources and (source := read(path, name)):
                sources[name] = source
    return sources


def other_sources(
    own: dict[str, Source], checkout: Path | None, dependencies: dict[str, Path]
) -> Iterator[Source]:
    """Tests, scripts and plugins that name one of the own packages."""
    names = {name.partition(".")[0] for name in own} | {each.path.stem for each in own.values()}
    tops = {name for name in names if name in own or "__main__" in own} - {"__init__", "__main__"}
    if not tops:
        return
    mention = re.compile(rf"(?:import|from|['\"]) *(?:{'|'.join(map(re.escape, tops))})\b".encode())
    known = {each.path.resolve() for each in own.values()}
    files = {p: name for name, p in dependencies.items() if name.partition(".")[0] not in tops}
    if checkout:
        files |= {path: _module_of(path, checkout, "") for path in _python_files(checkout)}
    for path, name in files.items():
        is_new = path.resolve() not in known and os.access(path, os.R_OK) and path.is_file()
        if is_new and mention.search(path.read_bytes()) and (source := read(path, name)):
            yield source


class Expectations:
    def __init__(self, own: Iterable[Source], others: Iterable[Source]) -> None:
        self.taken: set[str] = set()  # full names, and MODULE.*
        self.guarded: set[str] = set()  # imported where a failure is caught
        self.unimported: set[str] = set()  # a.b, in a file that imports only a
        for source in own:
            self._add_names(source, is_own=True)
            self._add_guards(source)
        for source in others:
            self._add_names(source, is_own=False)

    def _add_prefixes(self, name: str) -> list[str]:
        parts = name.split(".")
        prefixes = [".".join(parts[:count]) for count in range(2, len(parts) + 1)]
        self.taken.update(prefixes)
        return prefixes

    def _add_names(self, source: Source, is_own: bool) -> None:
        asked, reached = set[str](), set[str]()
        for node in source.nodes:
            if isinstance(node, IMPORTS):
                asked.update(
                    p for name in _requested(source, node) for p in self._add_prefixes(name)
                )
            elif isinstance(node, ast.Attribute) and (name := source.resolved(node)):
                reached.update(self._add_prefixes(name))
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                # As mock.patch and entry points have them.
                if re.fullmatch(r"\w+([.:]\w+)+", node.value):
                    self._add_prefixes(node.value.replace(":", "."))
            elif isinstance(node, ast.Call) and len(node.args) > 1:
                # As getattr and monkeypatch.setattr have them.
                owner, attribute = source.resolved(node.args[0]), node.args[1]
                if owner and isinstance(attribute, ast.Constant):
                    self.taken.add(f"{owner}.{attribute.value!s}")
        if is_own:
            self.unimported |= reached - asked

    def _add_guards(self, source: Source) -> None:
        for node in (each for each in source.nodes if isinstance(each, ast.Try)):
            caught = {
                name
                for handler in node.handlers
                for name in (
                    map(last_name, ast.walk(handler.type)) if handler.type else ["Exception"]
                )
            }
            if caught & CATCH_IMPORT_ERRORS:
                for statement in (each for each in node.body if isinstance(each, IMPORTS)):
                    self.guarded.update(_requested(source, statement))

    def takes(self, source: Source, name: str) -> bool:
        if f"{source.module}.{name}" in self.taken:
            return True
        exported = _exported(source)
        if exported is not None:
            return name in exported
        return f"{source.module}.*" in self.taken and not name.startswith("_")


def _requested(source: Source, statement: Import) -> list[str]:
    if isinstance(statement, ast.Import):
        return [alias.name for alias in statement.names]
    module = source.absolute(statement)
    return [module, *(f"{module}.{alias.name}" for alias in statement.names)]


def _exported(source: Source) -> set[object] | None:
    if b"__all__" not in source.data:
        return None
    simple = (
        s
        for s in source.tree.body
        if isinstance(s, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr)
    )
    about_all = [s for s in simple if any(dotted(node) == "__all__" for node in ast.walk(s))]
    constants = {n.value for s in about_all for n in ast.walk(s) if isinstance(n, ast.Constant)}
    return set(constants) if about_all else None

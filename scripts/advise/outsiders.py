"""What other files expect of a module: its names and its submodules."""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from .source import IMPORTS, Source, dotted, is_within, last_name, read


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
        self.patched: set[str] = set()  # of a module whose name is not spelled out
        self.unimported: set[str] = set()  # a.b, in a file that imports only a
        for source in own:
            self._add_names(source, is_own=True)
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
                asked.update(p for name in source.requested(node) for p in self._add_prefixes(name))
            elif isinstance(node, ast.Attribute) and (name := source.resolved(node)):
                reached.update(self._add_prefixes(name))
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                # As mock.patch and entry points have them.
                if re.fullmatch(r"\w+([.:]\w+)+", node.value):
                    self._add_prefixes(node.value.replace(":", "."))
            elif isinstance(node, ast.Call) and node.args:
                self._add_arguments(source, node)
        if is_own:
            self.unimported |= reached - asked

    def _add_arguments(self, source: Source, call: ast.Call) -> None:
        """As getattr, monkeypatch.setattr and mock.patch have them."""
        owner, *others = call.args
        if others and isinstance(others[0], ast.Constant) and source.resolved(owner):
            self.taken.add(f"{source.resolved(owner)}.{others[0].value!s}")
        if isinstance(owner, ast.JoinedStr | ast.BinOp) and last_name(call) in ("patch", "setattr"):
            texts = [str(each.value) for each in ast.walk(owner) if isinstance(each, ast.Constant)]
            self.patched.update(re.findall(r"\w+", " ".join(texts)))

    def takes(self, source: Source, name: str) -> bool:
        # Others import a script by the name of its file.
        module = source.path.stem if source.module == "__main__" else source.module
        if f"{module}.{name}" in self.taken or name in self.patched:
            return True
        if re.search(rf"^\s*(>>>|\.\.\.) .*\b{name}\b", source.text, re.MULTILINE):
            return True
        exported = _exported(source)
        if exported is not None:
            return name in exported
        return f"{module}.*" in self.taken and not name.startswith("_")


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

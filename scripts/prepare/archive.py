"""The archive of the zip strategy: whole top-level packages, as a user would zip them."""

import os
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from . import artifacts
from .cache import signature
from .modules import Module
from .toolchain import Toolchain


@dataclass(frozen=True)
class Archive:
    file: Path | None = None
    modules: frozenset[Module] = frozenset()
    aliases: dict[str, str] = field(default_factory=dict)


def _top_level(module: Module) -> Path | None:
    """The package's folder or the lone file that a search path entry holds."""
    parts = module.name.split(".")
    path = module.file.parent if module.is_package else module.file.with_suffix("")
    if list(path.parts[-len(parts) :]) != parts:
        return None
    if len(parts) == 1:
        return path if module.is_package else module.file
    return path.parents[len(parts) - 2]


def _contents(top: Path) -> list[Path] | None:
    """None for what zipimport cannot serve: extension modules, and part of a namespace."""
    if top.is_file():
        return [top]
    paths = sorted(p for p in top.rglob("*") if "__pycache__" not in p.parts and p.exists())
    if top / "__init__.py" not in paths or any(path.suffix == ".so" for path in paths):
        return None
    return [top, *paths]


def pack(modules: list[Module], arguments: list[str], tools: Toolchain) -> Archive:
    # Python puts the script's folder, or the current one, in front of the archive.
    ahead = {Path.cwd()} | {Path(a).resolve().parent for a in arguments if os.path.isfile(a)}
    tops = {module: _top_level(module) for module in modules}
    contents = {
        top: paths
        for top in sorted({top for top in tops.values() if top and top.parent not in ahead})
        if (paths := _contents(top))
    }
    packed = [module for module in modules if tops[module] in contents]
    if not packed:
        return Archive()
    bytecode = dict(
        zip((m.file for m in packed), artifacts.bytecode(packed, False, tools), strict=True)
    )

    def fill(draft: Path) -> None:
        with zipfile.ZipFile(draft / "modules.zip", "w", strict_timestamps=False) as archive:
            for top, paths in contents.items():
                for path in paths:
                    archive.write(path, path.relative_to(top.parent))
                    if path in bytecode:
                        archive.write(bytecode[path], f"{path.relative_to(top.parent)}c")

    files = [signature(path) for paths in contents.values() for path in paths if path.is_file()]
    entry = tools.cache.path("archives", files, [pyc.name for pyc in bytecode.values()])
    file = tools.cache.folder(entry, fill) / "modules.zip"
    aliases = {f"{file}/{top.stem}": str(top.with_suffix("")) for top in contents}
    return Archive(file, frozenset(packed), aliases | {f"'{file}', ": ""})  # as in sys.path

"""The bytecode that an arm reads from disk, kept outside the installation."""

import shutil
import struct
from pathlib import Path

from . import artifacts
from .modules import Module
from .toolchain import Toolchain


def timestamped(pyc: bytes, module: Module) -> bytes:
    """Turns a hash-based .pyc into the kind that Python writes by default."""
    stamp = struct.pack("<III", 0, module.mtime & 0xFFFFFFFF, len(module.source) & 0xFFFFFFFF)
    return pyc[:4] + stamp + pyc[artifacts.PYC_HEADER_BYTES :]


def _place_in_folder(module: Module, tools: Toolchain) -> Path:
    level = f".opt-{module.optimize}" if module.optimize else ""
    name = f"{module.file.stem}.{tools.python.cache_tag}{level}.pyc"
    return Path(*module.file.absolute().parent.parts[1:], name)


def bytecode_folder(
    modules: list[Module], checked: bool, overlay: str | None, tools: Toolchain
) -> Path:
    """A folder for `pycache_prefix`. It holds the modules whose place is pyc, and all of `overlay`
    but the modules that the strategy puts elsewhere."""
    held = [module for module in modules if module.place == "pyc"]
    files = artifacts.bytecode(held, False, tools)
    placed = [_place_in_folder(m, tools) for m in modules if overlay and m.place != "as stock"]

    def fill(draft: Path) -> None:
        if overlay:
            shutil.copytree(overlay, draft, dirs_exist_ok=True)
        for path in placed:
            (draft / path).unlink(missing_ok=True)
        for module, file in zip(held, files, strict=True):
            copy, pyc = draft / _place_in_folder(module, tools), file.read_bytes()
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(timestamped(pyc, module) if checked else pyc)

    inputs = [file.name for file in files], [module.mtime for module in held], checked
    return tools.cache.folder(tools.cache.path("trees", *inputs, overlay, placed), fill)

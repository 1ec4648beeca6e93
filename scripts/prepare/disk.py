"""The bytecode that an arm reads from disk, kept outside the installation."""

import struct
from pathlib import Path

from . import artifacts
from .modules import Module
from .toolchain import Toolchain


def timestamped(pyc: bytes, module: Module) -> bytes:
    """Turns a hash-based .pyc into the kind that Python writes by default."""
    stamp = struct.pack("<III", 0, module.mtime & 0xFFFFFFFF, len(module.source) & 0xFFFFFFFF)
    return pyc[:4] + stamp + pyc[artifacts.PYC_HEADER_BYTES :]


def bytecode_folder(modules: list[Module], tools: Toolchain, checked: bool = True) -> Path:
    """A folder for `pycache_prefix` that holds these modules and no others."""
    files = artifacts.bytecode(modules, False, tools)

    def fill(draft: Path) -> None:
        for module, file in zip(modules, files, strict=True):
            level = f".opt-{module.optimize}" if module.optimize else ""
            name = f"{module.file.stem}.{tools.python.cache_tag}{level}.pyc"
            folder = draft.joinpath(*module.file.absolute().parent.parts[1:])
            folder.mkdir(parents=True, exist_ok=True)
            pyc = file.read_bytes()
            (folder / name).write_bytes(timestamped(pyc, module) if checked else pyc)

    inputs = [file.name for file in files], [module.mtime for module in modules], checked
    return tools.cache.folder(tools.cache.path("trees", *inputs), fill)

"""Builds the driver of one arm: one binary for each interpreter, scenario and strategy."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from . import archive, artifacts, disk, image, modules, process
from .errors import ArmSkipped
from .modules import Module
from .toolchain import Toolchain

COMMON_SOURCES = ["main.c", "events.c", "embedded.c", "hooks.c", "phases.c"]
EMPTY = Module("empty", Path("empty.py"), b"", 0, 0, "frozen")


@dataclass(frozen=True)
class Order:
    """Written from the Driver of bench/subject/driver/driver.h."""

    python: str
    command: list[str]  # of stock
    strategy: str
    source: str  # in drivers/strategies
    linkage: str
    checked_pyc: bool
    eager: bool
    optimize: int
    modules: list[list[str]]
    overlay: str | None = None


def c_string(text: object) -> str:
    if not text:
        return "0"
    escaped = (
        chr(b) if b > 44 and b < 123 and b not in b"\\?" else f"\\{b:03o}"
        for b in os.fsencode(str(text))
    )
    return f'"{"".join(escaped)}"'


def _table_source(embedded: list[Module], blobs: list[Path], settings: dict[str, str]) -> str:
    """`embedded` is in the order of drivers/tables.h."""
    lines = ['#include "tables.h"']
    for name in dict.fromkeys(blob.name for blob in blobs):
        include = f'.incbin \\"{name}\\", {artifacts.PYC_HEADER_BYTES}'
        lines.append(f'__asm__(".section .rodata; bytes_{name}: {include}; .previous");')
        lines.append(f'extern __attribute__((visibility("hidden"))) char bytes_{name}[];')
    lines.append("static const EmbeddedModule modules[] = {")
    for module, blob in zip(embedded, blobs, strict=True):
        texts = ", ".join(map(c_string, (module.name, module.path, module.folder)))
        size = blob.stat().st_size - artifacts.PYC_HEADER_BYTES
        lines.append(f"{{{texts}, (void *)bytes_{blob.name}, {size}}},")
    named = sorted((os.fsencode(m.name), index) for index, m in enumerate(embedded) if m.folder)
    lines += ["};", f"static const int by_name[] = {{{''.join(f'{i}, ' for _, i in named)}-1}};"]
    settings = settings | {
        "modules": "modules",
        "frozen_count": str(sum(module.frozen_by_cpython for module in embedded)),
        "count": str(len(embedded)),
        "by_name": "by_name",
        "named_count": str(len(named)),
    }
    fields = ", ".join(f".{key} = {value}" for key, value in settings.items())
    return "\n".join([*lines, f"const DriverTables tables = {{{fields}}};", ""])


def _link_options(linkage: str, tools: Toolchain) -> list[object]:
    if linkage == "preload":
        return ["-shared", "-ldl"]
    library = tools.python.libpython
    if not library:
        raise ArmSkipped(f"{tools.python.label} has no shared libpython: use --linkage preload")
    # An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH, and reaches the libraries that
    # extension modules need, as the real executable's does.
    search = ["-Wl,--disable-new-dtags", "-Xlinker", "-rpath", "-Xlinker", library.parent]
    is_system = library.parent.name == tools.python.multiarch
    return ["-pie", library, *([] if is_system else search)]


def _interpreter_binary(linkage: str, tools: Toolchain) -> Path:
    python = tools.python
    if linkage == "shared" and python.libpython:
        return python.libpython
    return Path(python.libraries[0]) if python.libraries else python.real


def build(order: Order, tools: Toolchain) -> dict[str, object]:
    link_options = _link_options(order.linkage, tools)
    identity = tools.identity
    executable, *arguments = order.command
    given = modules.read(order.modules, order.optimize, tools.python)
    if tools.python.build_folder:
        tools.check_is_built_from([module.file for module in given if module.frozen_by_cpython])
    zipped = archive.pack([m for m in given if m.place == "zip"], arguments, tools)
    unzipped = [i for i, m in enumerate(given) if m.place == "zip" and m not in zipped.modules]
    for index in unzipped:
        given[index] = replace(given[index], place="pyc")

    tree = disk.bytecode_folder(given, order.checked_pyc, order.overlay, tools)
    embedded = [module for module in given if module.place in ("frozen", "static")]
    embedded.sort(key=lambda module: os.fsencode(module.path))
    static = [module for module in given if module.place == "static"]
    objects = dict(zip(static, artifacts.static_entries(static, tools), strict=True))
    blobs = artifacts.bytecode([EMPTY if m in objects else m for m in embedded], True, tools)
    symbols = [artifacts.static_symbol(objects[m]) if m in objects else "" for m in embedded]
    settings = {"python": c_string(executable), "bytecode_folder": c_string(tree)}
    settings |= {"archive": c_string(zipped.file), "eager": str(int(order.eager))}
    sources = [*COMMON_SOURCES, f"entry_{order.linkage}.c", f"strategies/{order.source}"]
    mapped = None
    if static:
        sources += ["static_objects.c", "image.c"]
        mapped = image.make(static, symbols, _interpreter_binary(order.linkage, tools), tools)
        settings |= {"image": c_string(mapped), "image_address": f"(void *){image.ADDRESS}"}
    table = _table_source(embedded, blobs, settings)

    def fill(draft: Path) -> None:
        process.progress(f"building the {order.strategy} driver for {tools.python.label}")
        parts = artifacts.driver_objects(sources, tools)
        (draft / "tables.c").write_text(table)
        # Paths relative to the cache need no quoting, for the assembler or in the list of parts.
        root = tools.cache.root
        tools.compile(["-c", draft / "tables.c", "-o", draft / "tables.o"], root / "bytecode")
        listed = dict.fromkeys(str(part.relative_to(root)) for part in [*parts, draft / "tables.o"])
        (draft / "parts").write_text("\n".join(listed))
        parts_file = (draft / "parts").relative_to(root)
        tools.compile([f"-Wl,@{parts_file}", "-s", *link_options, "-o", draft / "driver"], root)
        (draft / "tables.o").unlink()

    entry = tools.cache.path("drivers", identity, sources, link_options, table)
    entries = [entry, tree, zipped.file and zipped.file.parent, order.overlay]
    entries.append(mapped and mapped.parent)
    return {
        "binary": str(tools.cache.folder(entry, fill) / "driver"),
        "bytecode_folder": str(tree),
        "entries": [str(each) for each in entries if each],
        "unzipped": unzipped,
        # A longer name comes before its prefix.
        "aliases": dict(sorted(zipped.aliases.items(), reverse=True)),
    }

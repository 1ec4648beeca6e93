"""What is made of each module, cached one by one so that an edit remakes only its own."""

from pathlib import Path

from .modules import REAL_NAMES, Module
from .toolchain import DRIVERS, EmitJob, Toolchain, in_parallel

PYC_HEADER_BYTES = 16


def _inputs(module: Module, embedded: bool) -> tuple[bytes, str, int]:
    if embedded and module.frozen_by_cpython:  # as CPython's own build compiles it
        return module.source, f"<frozen {REAL_NAMES.get(module.name, module.name)}>", 0
    return module.source, module.path or str(module.file), module.optimize


def bytecode(modules: list[Module], embedded: bool, tools: Toolchain) -> list[Path]:
    """An unchecked hash-based .pyc for each module."""
    cache = tools.cache
    inputs = [_inputs(module, embedded) for module in modules]
    entries = [cache.path("bytecode", tools.emit_identity, *each) for each in inputs]
    missing = {e: each for e, each in zip(entries, inputs, strict=True) if not cache.has(e)}
    if missing:
        with cache.scratch() as scratch:
            jobs: list[EmitJob] = [(*i, str(scratch / e.name), None) for e, i in missing.items()]
            tools.emit(jobs, scratch)
            for entry in missing:
                cache.publish(scratch / entry.name, entry)
    return entries


def static_entries(modules: list[Module], tools: Toolchain) -> list[Path]:
    """Where each module's object file goes."""
    return [tools.cache.path("objects", tools.identity, *_inputs(m, True)) for m in modules]


def static_symbol(entry: Path) -> str:
    return f"code_{entry.name}"


def make_static(modules: list[Module], tools: Toolchain) -> list[Path]:
    """An object file for each module, which defines `static_symbol` of its path."""
    cache = tools.cache
    entries = static_entries(modules, tools)
    missing = {e: m for e, m in zip(entries, modules, strict=True) if not cache.has(e)}
    if not missing:
        return entries

    # Parsing CPython's internal headers takes longer than compiling most modules does.
    def precompile(draft: Path) -> None:
        (draft / "all.h").write_text('#include "static_objects.h"\n')
        tools.compile(["-w", "-x", "c-header", "all.h", "-o", "all.h.gch"], draft)

    header = cache.folder(cache.path("headers", tools.identity), precompile) / "all.h"
    with cache.scratch() as scratch:

        def compile_one(entry: Path) -> None:
            source, output = scratch / f"{entry.name}.c", scratch / entry.name
            options = ["-w", "-pipe", "-fdata-sections", "-include", header]
            tools.compile([*options, "-c", source, "-o", output])
            source.unlink()
            cache.publish(output, entry)

        jobs: list[EmitJob] = [
            (*_inputs(module, True), str(scratch / f"{entry.name}.c"), static_symbol(entry))
            for entry, module in missing.items()
        ]
        tools.emit(jobs, scratch)
        in_parallel(compile_one, sorted(missing, key=lambda entry: -len(missing[entry].source)))
    return entries


def driver_objects(names: list[str], tools: Toolchain) -> list[Path]:
    """Compiles files of drivers/."""
    cache = tools.cache
    entries = {name: cache.path("objects", tools.identity, name) for name in names}

    def compile_one(name: str) -> None:
        with cache.scratch() as scratch:
            tools.compile(["-O2", "-c", DRIVERS / name, "-o", scratch / "object"])
            cache.publish(scratch / "object", entries[name])

    in_parallel(compile_one, [name for name in names if not cache.has(entries[name])])
    return list(entries.values())

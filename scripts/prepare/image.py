"""Links static objects into the file that a driver maps at a fixed address (drivers/image.h).

In a library, most of their pointers would each cost the loader a lookup of a symbol, which real
deep-freeze never pays.
"""

import struct
from array import array
from pathlib import Path

from . import artifacts, process
from .errors import ArmFailed
from .modules import Module
from .toolchain import Toolchain, in_parallel

# Far from any executable, heap or library, and within a 39-bit address space.
ADDRESS = 0x20_0000_0000
LAYOUT = f"""SECTIONS {{
    . = {ADDRESS};
    .data : {{ KEEP(*(.head)) *(.data .data.* .rodata .rodata.*) . = ALIGN(8); }}
    /DISCARD/ : {{ *(*) }}
}}
"""
# Linked a second time with the interpreter this far away, the words that point into it differ.
SHIFT = 0x1000


def _symbols(binary: Path, tools: Toolchain) -> dict[str, int]:
    named = process.run([tools.compiler[0], "-print-prog-name=nm"], timeout_s=60)
    command = [named.stdout.decode().strip(), "-D", "--defined-only", str(binary)]
    done = process.run(command, timeout_s=60)
    if done.status != 0:
        raise ArmFailed(f"nm {done.failure()}")
    rows = (line.split() for line in done.stdout.decode().splitlines())
    return {name: int(at, 16) for at, _, name in rows if "Py" in name}


def _head_source(symbols: list[str]) -> str:
    """An ImageHead, whose counts are filled in later."""
    declarations = "".join(f"extern char {each}[];\n" for each in ["PyCode_Type", *symbols] if each)
    code = ", ".join(symbol or "0" for symbol in symbols)
    return (
        f'{declarations}[[gnu::section(".head")]] void *head[] = {{0, 0, PyCode_Type, {code}}};\n'
    )


def _only_segment(file: Path) -> memoryview:
    content = file.read_bytes()
    (headers_at,) = struct.unpack_from("=Q", content, 0x20)
    offset, address, size = struct.unpack_from("=8xQQ8xQ", content, headers_at)
    return memoryview(content[offset + ADDRESS - address : offset + size]).cast("Q")


def _link(objects: list[Path], symbols: list[str], binary: Path, tools: Toolchain) -> bytes:
    root, known = tools.cache.root, _symbols(binary, tools)
    with tools.cache.scratch() as scratch:
        here = scratch.relative_to(root)
        (scratch / "head.c").write_text(_head_source(symbols))
        (scratch / "parts").write_text("\n".join(str(each.relative_to(root)) for each in objects))

        def link_at(shift: int) -> None:
            provided = "".join(f"PROVIDE({name} = {at + shift});\n" for name, at in known.items())
            (scratch / f"{shift}.ld").write_text(provided + LAYOUT)
            options = f"-Wl,-T,{here}/{shift}.ld,@{here}/parts,--gc-sections,--build-id=none"
            output = ["-o", here / f"{shift}.elf"]
            tools.compile([here / "head.c", "-nostdlib", "-static", options, *output], root)

        in_parallel(link_at, [0, SHIFT])
        words, shifted = (_only_segment(scratch / f"{shift}.elf") for shift in (0, SHIFT))
    outward = array("I", (i for i, word in enumerate(words) if word != shifted[i]))
    return struct.pack("=QQ", len(words), len(outward)) + bytes(words[2:]) + outward.tobytes()


def make(modules: list[Module], symbols: list[str], binary: Path, tools: Toolchain) -> Path:
    """`symbols` has the code of each embedded module, or "". `binary` holds the interpreter."""

    def fill(draft: Path) -> None:
        objects = artifacts.make_static(modules, tools)
        (draft / "image").write_bytes(_link(objects, symbols, binary, tools))

    entry = tools.cache.path("drivers", tools.identity, symbols, binary)
    return tools.cache.folder(entry, fill) / "image"

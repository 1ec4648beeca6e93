"""What compiled files need of the system that runs them."""

import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

# These must match the system's loader, so they are never bundled.
GLIBC_LIBRARY = re.compile(r"(lib(c|m|dl|rt|pthread|util|resolv)|ld[-\w]*)\.so\.\d+")


def _output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True, env=os.environ | {"LC_ALL": "C"})


def libraries_of(executable: Path) -> dict[str, Path]:
    """All that it loads, directly or not, but for glibc; by the name that the loader asks for."""
    found = re.findall(r"^\t(\S+) => (.*?)(?: \(0x\w+\))?$", _output("ldd", executable), re.M)
    return {
        name: Path(path) for name, path in found if not GLIBC_LIBRARY.fullmatch(Path(name).name)
    }


def _release_with(symbol_version: str) -> tuple[int, int]:
    if symbol_version == "ABI_DT_RELR":
        return (2, 36)
    if not symbol_version[0].isdigit():
        # Other named features were added to old releases too. Only this host's is known to serve.
        symbol_version = str(os.confstr("CS_GNU_LIBC_VERSION")).removeprefix("glibc ")
    major, minor = symbol_version.split(".")[:2]
    return (int(major), int(minor))


def oldest_glibc(files: Iterable[Path]) -> tuple[int, int]:
    """The first release that has every symbol version that the files ask for."""
    text = _output("readelf", "--version-info", "--wide", *files)
    return max(map(_release_with, re.findall(r"Name: GLIBC_(\S+)", text)))

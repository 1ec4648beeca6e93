"""Prints what startbench needs to know of the interpreter that runs this, as JSON.

It runs on any Python 3, so that one too old for drivers is still named and measured.
"""

import json
import os
import platform
import sys
import sysconfig


def main() -> None:
    libraries = sorted({line.split(None, 5)[-1].strip() for line in mappings()})
    home = os.path.dirname(os.path.realpath(getattr(sys, "_base_executable", sys.executable)))
    facts = {
        "executable": sys.executable,
        "implementation": sys.implementation.name,
        "version": platform.python_version(),
        "minor": sys.version_info[1],
        "abi": getattr(sys, "abiflags", ""),
        "description": sys.version,
        "stdlib": os.path.normpath(os.path.dirname(os.__file__)),
        "include": sysconfig.get_config_var("INCLUDEPY") or "",
        "multiarch": sysconfig.get_config_var("MULTIARCH") or "",
        "cache_tag": sys.implementation.cache_tag,
        "compiler": platform.python_compiler(),
        "debug": hasattr(sys, "gettotalrefcount"),
        "libraries": libraries,
        "build_folder": home if os.path.exists(home + "/pybuilddir.txt") else None,
    }
    print(json.dumps(facts))


def mappings() -> "list[str]":
    with open("/proc/self/maps", errors="surrogateescape") as maps:
        return [line for line in maps if "/libpython" in line]


main()

"""Compiles modules under the target interpreter: emit.py JOBS HEADERS.

JOBS is a marshalled list of (source, filename, optimize, output path, C symbol or None). Without a
symbol the output is an unchecked hash-based .pyc; with one it is C. It needs no extension module,
of which a build tree may have none.
"""

import importlib.util
import marshal
import os
import sys
import warnings

UNCHECKED_HASH = (1).to_bytes(4, "little")


def main() -> None:
    warnings.simplefilter("ignore")
    with open(sys.argv[1], "rb") as file:
        jobs = marshal.load(file)
    if any(symbol for *_, symbol in jobs):
        sys.path.insert(0, os.path.realpath(f"{__file__}/../../../.."))
        from scripts.prepare.target import static_objects

        identifiers = static_objects.runtime_identifiers(sys.argv[2])
    for source, filename, optimize, path, symbol in jobs:
        code = compile(source, filename, "exec", dont_inherit=True, optimize=optimize)
        data = marshal.dumps(code)
        if symbol:
            data = static_objects.to_c(marshal.loads(data), symbol, identifiers).encode()
        else:
            header = importlib.util.MAGIC_NUMBER + UNCHECKED_HASH
            data = header + bytes(importlib.util.source_hash(source)) + data
        with open(path, "wb") as output:
            output.write(data)


main()

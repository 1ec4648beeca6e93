"""A private copy of a 3.11 or 3.12 executable that never readies or frees its deep-frozen code.

Such a copy is only sound under a driver that serves every frozen module from its own byte arrays.
"""

import platform
import re
import shutil
from pathlib import Path

from .. import client

RETURN_ZERO = {"x86_64": "31c0c3", "aarch64": "00008052c0035fd6"}
# Link-time optimization inlines 3.12's _Py_Deepfreeze_Fini, but not the function that it calls.
FUNCTIONS = [["_Py_Deepfreeze_Init"], ["_Py_Deepfreeze_Fini", "_PyStaticCode_Fini"]]


def _file_offset(executable: Path, names: list[str]) -> int:
    for name in names:
        listing = client.execute("objdump", "-F", f"--disassemble={name}", executable).stdout
        if found := re.search(rf"<{name}> \(File Offset: (0x\w+)\):", listing):
            return int(found[1], 16)
    raise SystemExit(f"{executable} has no function {' or '.join(names)}")


def copy_of(executable: Path, venv: Path, idle: bool) -> Path:
    """Without `idle` the copy is left as it is, to be the control."""
    copy = venv / "bin" / "python"
    copy.parent.mkdir(parents=True)
    (venv / "pyvenv.cfg").write_text(f"home = {executable.parent}\n")
    content = bytearray(executable.read_bytes())
    code = bytes.fromhex(RETURN_ZERO[platform.machine()])
    for names in FUNCTIONS if idle else []:
        offset = _file_offset(executable, names)
        content[offset : offset + len(code)] = code
    copy.write_bytes(content)
    shutil.copymode(executable, copy)
    return copy

"""Prints what the action needs of ./pyproject.toml as bash arrays, such as file_base=(main).

After a mistake in the file it prints that, and exits 1. `check` judges the keys not named here.
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

READER = Path(__file__).resolve().parents[1] / "config"
FILE = Path("pyproject.toml")
KEYS = {
    **dict.fromkeys(["commands", "gate", "forbid"], "list"),
    **dict.fromkeys(["base", "max", "build", "budget", "timeout", "expect-exit", "input"], "text"),
    "tty": "flag",
}


def ask_reader() -> dict[str, Any]:
    text = FILE.read_text(encoding="utf-8", errors="replace") if FILE.is_file() else ""
    # A project with no such table must not need a Python that can read TOML.
    if "startbench" not in text.lower():
        return {}
    request = {"name": str(FILE), "text": text, "keys": KEYS, "skip_other_keys": True}
    command = [sys.executable, "-I", "-S", "-B", str(READER), "read", "/dev/stdin"]
    return dict(json.loads(subprocess.check_output(command, input=json.dumps(request).encode())))


def words_of(value: list[str] | str | bool) -> list[str]:
    if isinstance(value, bool):
        return ["true"] if value else []
    return [value] if isinstance(value, str) else value


def main() -> None:
    answer = ask_reader()
    if "error" in answer:
        print(answer["error"])
        sys.exit(1)
    table = answer.get("table", {})
    for key in KEYS:
        print(f"file_{key.replace('-', '_')}=({shlex.join(words_of(table.get(key, [])))})")


main()

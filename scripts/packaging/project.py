"""The name, version and core metadata of the checkout that is the current folder."""

import json
import re
from pathlib import Path


def _setting(key: str) -> str:
    table = Path("pyproject.toml").read_text("utf-8").partition("\n[project]\n")[2]
    return str(json.loads(re.findall(rf"^{key} = (.*)", table, re.MULTILINE)[0]))


def version() -> str:
    header = Path("bench/common.h").read_text("utf-8")
    return str(re.findall(r'#define STARTBENCH_VERSION "(.*)"', header)[0])


def release() -> str:
    return f"{_setting('name')}-{version()}"


def metadata(more_fields: list[tuple[str, str]]) -> bytes:
    fields = [
        ("Metadata-Version", "2.4"),
        ("Name", _setting("name")),
        ("Version", version()),
        ("Summary", _setting("description")),
        ("Requires-Python", _setting("requires-python")),
        ("License", "MIT; the bundled libraries have their own licences"),
        ("Description-Content-Type", "text/markdown"),
        *more_fields,
    ]
    head = "".join(f"{name}: {value}\n" for name, value in fields)
    return f"{head}\n".encode() + Path(_setting("readme")).read_bytes()

"""The interpreters of the study, and real tools installed alike in each."""

import functools
import shutil
from pathlib import Path

from .. import client

SERIES = ["3.10", "3.11", "3.12", "3.13", "3.14", "3.15"]
DEBIAN = "/usr/bin/python3.11"
OTHERS = ["pyenv:3.11", "pyenv:3.13", DEBIAN, "conda:3.13t", "conda:3.14t"]
NAMES = [*(f"conda:{series}" for series in SERIES), *OTHERS]
TOOLS = ["pip", "flake8", "black", "httpie"]


@functools.cache
def _builds() -> dict[str, client.Json]:
    options = [word for name in NAMES for word in ("-p", name)]
    result = client.measure("run", "--rounds", 1, "-s", "stock", *options, "bare")
    return dict(zip(NAMES, result["pythons"].values(), strict=True))


def executable(name: str) -> str:
    return str(_builds()[name]["executable"])


def versions() -> dict[str, str]:
    return {name: build["version"] for name, build in _builds().items()}


@functools.cache
def with_tools(name: str, scratch: Path) -> Path:
    """The python of a venv with a copy of each tool, without extension modules or .pth files."""
    venv = scratch / name.replace(":", "-")
    client.execute(executable(name), "-B", "-m", "venv", "--without-pip", venv)
    (packages,) = venv.glob("lib/*/site-packages")
    left_out = shutil.ignore_patterns("__pycache__", "*.so", "*.pth", "mypy", "mypyc")
    source = client.applications().parent / "lib/python3.13/site-packages"
    shutil.copytree(source, packages, ignore=left_out, dirs_exist_ok=True)
    python = venv / "bin" / "python"
    client.execute(python, "-B", "-m", "compileall", "-q", "-j0", packages, statuses=(0, 1))
    return python

"""The build backend (PEP 517). It needs only the standard library, so nothing is fetched for it."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from . import project, wheel
from .licences import UnknownLicence

SOURCES = "LICENSE Makefile README.md pyproject.toml bench drivers scenarios scripts".split()


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    if not shutil.which("make"):
        sys.exit("startbench is built with make and GCC 16: install them, or install its wheel")
    # Whoever runs pip has not agreed to changes to the system, and cannot see a question.
    environment = os.environ | {"SETUP_INSTALLS": "no"}
    if subprocess.run(["make", "wheel-parts"], env=environment).returncode:
        sys.exit("startbench could not be built: the lines above say what is missing")
    try:
        return wheel.write_portable(Path(wheel_directory)).name
    except UnknownLicence as error:
        print(f"{error}, so this wheel uses this host's libraries", file=sys.stderr)
        return wheel.write_local(Path(wheel_directory)).name


def _as_source(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return None if member.name.endswith("__pycache__") else member


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    top = project.release()
    path = Path(sdist_directory, f"{top}.tar.gz")
    metadata = project.metadata([("Dynamic", "License-File")])
    member = tarfile.TarInfo(f"{top}/PKG-INFO")
    member.size = len(metadata)
    with tarfile.open(path, "w:gz") as archive:
        archive.addfile(member, io.BytesIO(metadata))
        for name in SOURCES:
            archive.add(name, f"{top}/{name}", filter=_as_source)
    return path.name

"""Packs what `make wheel-parts` has built in the current folder.

The wheel holds no module. An installer puts the executable itself into PREFIX/bin, and its parts
into PREFIX/lib/startbench, where bench/launcher/files.c and the executable's RPATH look for them.
"""

import base64
import csv
import hashlib
import io
import shutil
import stat
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path

from . import elf, licences, project

EXECUTABLE = Path("build/wheel/startbench")
LAUNCHER_SOURCES = [Path("bench/launcher/main.c"), Path("bench/launcher/protocol.h")]
WHEEL = "Wheel-Version: 1.0\nGenerator: startbench\nRoot-Is-Purelib: false\nTag: {tag}\n"
MACHINE = sysconfig.get_platform().removeprefix("linux-")


def write_portable(folder: Path) -> Path:
    """With its libraries, for any host whose glibc is new enough. Raises UnknownLicence."""
    libraries = elf.libraries_of(EXECUTABLE)
    notices = licences.collect(libraries | {"libc.a": licences.static_libc()})
    with tempfile.TemporaryDirectory() as name:
        stage = Path(name)
        compiled = _stage_program(stage, libraries)
        major, minor = elf.oldest_glibc(compiled)
        return _pack(stage, notices, f"manylinux_{major}_{minor}_{MACHINE}", folder)


def write_local(folder: Path) -> Path:
    """Without libraries, and with a tag that no index accepts."""
    with tempfile.TemporaryDirectory() as name:
        _stage_program(Path(name), {})
        return _pack(Path(name), {}, f"linux_{MACHINE}", folder)


def _stage_program(stage: Path, libraries: dict[str, Path]) -> list[Path]:
    """Gives the compiled files that it has staged."""
    data = stage / f"{project.release()}.data"
    home = data / "data/lib/startbench"
    subprocess.run(["scripts/packaging/install.sh", "install", data / "data"], check=True)
    # Installers leave empty folders behind in share, and cannot make links.
    shutil.rmtree(data / "data/share")
    shutil.rmtree(data / "data/bin")
    (home / "startbench").unlink()

    executable = _copy(EXECUTABLE, data / "scripts/startbench")
    ours = [executable, home / "startbench-launcher", *home.glob("*.so")]
    subprocess.run(["strip", "--strip-unneeded", *ours], check=True)
    # The LGPL asks that a static program can be linked anew.
    for source in LAUNCHER_SOURCES:
        _copy(source, home / "launcher" / source.name)
    return ours + [_copy(file, home / "libraries" / name) for name, file in libraries.items()]


def _copy(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
    return target


def _dist_info(notices: dict[str, bytes], tag: str) -> dict[str, bytes]:
    notices = notices | {
        "LICENSE": Path("LICENSE").read_bytes(),
        "javascript.txt": Path("build/startbench-js-licenses.txt").read_bytes(),
    }
    return {f"licenses/{name}": text for name, text in notices.items()} | {
        "METADATA": project.metadata([("License-File", name) for name in sorted(notices)]),
        "WHEEL": WHEEL.format(tag=tag).encode(),
    }


def _record(files: dict[str, bytes], own_name: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        rows.writerow([name, f"sha256={digest.decode()}", len(content)])
    rows.writerow([own_name, "", ""])
    return text.getvalue().encode()


def _pack(stage: Path, notices: dict[str, bytes], platform: str, folder: Path) -> Path:
    tag = f"py3-none-{platform}"
    info = f"{project.release()}.dist-info"
    staged = {str(path.relative_to(stage)): path for path in stage.rglob("*") if path.is_file()}
    programs = {name for name, path in staged.items() if path.stat().st_mode & stat.S_IXUSR}
    files = {name: staged[name].read_bytes() for name in sorted(staged)}
    files |= {f"{info}/{name}": text for name, text in _dist_info(notices, tag).items()}
    files[f"{info}/RECORD"] = _record(files, f"{info}/RECORD")

    path = folder / f"{project.release()}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            # Its date is a fixed one, so the same files give the same wheel.
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFREG | (0o755 if name in programs else 0o644)) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return path

"""The licences of the system's libraries that a wheel carries, from Debian's packages."""

import os
import platform
import re
import shlex
import shutil
import subprocess
from pathlib import Path

COMMON = Path("/usr/share/common-licenses")
ORIGIN = "${Package}\t${source:Package}=${source:Version}\t${Homepage}"
INTRODUCTION = """\
startbench is under the MIT licence: see LICENSE. The licences of the dashboard's JavaScript are in
javascript.txt. The libraries below are unmodified builds from {system}.
The texts that their notices refer to are in common-licenses.

GLib, libseccomp and glibc are under the GNU LGPL. For each library, the command below fetches its
exact source on that system; the distribution's snapshot archive keeps superseded versions. You may
replace the shared libraries, which are installed in lib/startbench/libraries.

libc.a is linked into startbench-launcher. To link it with another, in lib/startbench:
    cc -std=gnu23 -D_GNU_SOURCE -O2 -static launcher/main.c -o startbench-launcher
The parts of libgcc in the programs are under the GPL with the GCC Runtime Library Exception.
"""


class UnknownLicence(Exception):
    pass


def static_libc() -> Path:
    command = [*shlex.split(os.environ.get("CC") or "cc"), "-print-file-name=libc.a"]
    return Path(subprocess.check_output(command, text=True).strip())


def _owner(file: Path) -> str:
    if shutil.which("dpkg-query"):
        real = str(file.resolve())
        # /lib is a link to /usr/lib, and a package may list its file under either.
        for path in (real, real.removeprefix("/usr")):
            done = subprocess.run(["dpkg-query", "--search", path], capture_output=True, text=True)
            if done.returncode == 0:
                return done.stdout.partition(": ")[0]
    raise UnknownLicence(f"the licence of {file} is unknown, as no Debian package holds it")


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise UnknownLicence(f"the licence {file} cannot be read") from error


def collect(libraries: dict[str, Path]) -> dict[str, bytes]:
    """The texts by their file names, with a README that says where each library's source is."""
    texts = {}
    readme = INTRODUCTION.format(system=platform.freedesktop_os_release()["PRETTY_NAME"])
    for name, file in libraries.items():
        query = ["dpkg-query", "--show", f"--showformat={ORIGIN}", _owner(file)]
        package, source, homepage = subprocess.check_output(query, text=True).split("\t")
        notice = texts[f"{package}.txt"] = _read(Path("/usr/share/doc", package, "copyright"))
        for common in re.findall(r"common-licenses/([\w.-]*\w)", notice.decode(errors="replace")):
            texts[f"common-licenses/{common}"] = _read(COMMON / common)
        readme += (
            f"\n{name}\n    licence: {package}.txt\n"
            f"    source:  apt-get source {source}\n    project: {homepage}\n"
        )
    return texts | {"README": readme.encode()}

"""An interpreter that is upgraded, between runs or during one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from faults import SERIES, is_sound, own_cache, script
from support import SYSTEM_PYTHON

from scripts.prepare.cache import Cache
from scripts.prepare.interpreters import inspect

MAIN = b"""int Py_BytesMain(int, char **);
    int main(int count, char **words) { return Py_BytesMain(count, words); }"""


def own_python(prefix, linked):
    """An installation with the system's stdlib, and its own executable and libpython."""
    for name in ("bin", "lib", "include"):
        (prefix / name).mkdir(parents=True)
    for name in ("lib", "include"):
        (prefix / name / SERIES).symlink_to(f"/usr/{name}/{SERIES}")
    (original,) = Path("/usr/lib").glob(f"*/lib{SERIES}.so.1.0")
    library, executable = shutil.copy(original, prefix / "lib"), prefix / "bin" / SERIES
    if linked:
        link = ["cc", "-xc", "-", "-xnone", library, "-Wl,-rpath,$ORIGIN/../lib", "-o", executable]
        subprocess.run(link, input=MAIN, check=True)
    else:
        shutil.copy(SYSTEM_PYTHON, executable)
    return executable, Path(library)


def upgrade(file):
    """Changes the version that it states, and keeps its inode, size and time, as cp -p would."""
    old = sys.version.split()[0]
    new = old[:-1] + str((int(old[-1]) + 1) % 10)
    status, content = file.stat(), file.read_bytes()
    file.write_bytes(content.replace(f"{old}\0".encode(), f"{new}\0".encode()))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("linked", [False, True])
def test_an_interpreter_upgraded_in_place_is_examined_afresh(tmp_path, linked):
    executable, library = own_python(tmp_path / "python", linked)
    before = inspect(str(executable), Cache(tmp_path))
    identity = before.identity
    upgrade(library if linked else executable)
    after = inspect(str(executable), Cache(tmp_path))
    assert after.description != before.description and after.identity != identity


@pytest.mark.parametrize(("linked", "linkage"), [(False, "preload"), (True, "shared")])
def test_drivers_run_the_machine_code_that_stock_runs(startbench, tmp_path, linked, linkage):
    """Either installation has a libpython. The proof compares what the program prints."""
    executable, _ = own_python(tmp_path / "python", linked)
    program = "print('/libpython' in open('/proc/self/maps').read())"
    result = startbench.result("run", "-p", executable, "-s", "pyc", "--", "-S", "-c", program)
    assert is_sound(result) and result["arms"][0]["linkage"] == linkage


def test_an_upgrade_between_runs_rebuilds_the_drivers(startbench, tmp_path):
    executable, library = own_python(tmp_path / "python", linked=True)
    run = ["run", "-p", executable, "-s", "frozen", "nosite"]
    before = startbench.result(*run, env=own_cache(tmp_path))
    upgrade(library)
    after = startbench.result(*run, env=own_cache(tmp_path))
    assert is_sound(after) and after["arms"][-1]["command"] != before["arms"][-1]["command"]


def test_an_upgrade_during_a_run_fails_the_arm(startbench, tmp_path):
    shutil.copy("/bin/true", tmp_path / "program")
    replace = "cp /bin/true new; mv new program"
    upgrader = script(
        tmp_path / "upgrader", f"echo >>runs; [ $(wc -l <runs) != 5 ] || {{ {replace}; }}"
    )
    result = startbench.result("compare", "./program", upgrader, rounds=10, status=2)
    assert "changed while" in result["arms"][0]["reason"]


def test_a_driver_never_runs_the_system_s_libpython_for_another(startbench, tmp_path):
    """The loader would split this folder's name, and find the library of the same name."""
    executable, library = own_python(tmp_path / "a:b", linked=False)
    program = "open('maps', 'a').write(open('/proc/self/maps').read())"
    assert is_sound(startbench.result("run", "-p", executable, "-s", "pyc", "--", "-c", program))
    mapped = {word for word in (tmp_path / "maps").read_text().split() if library.name in word}
    assert mapped <= {str(library)}

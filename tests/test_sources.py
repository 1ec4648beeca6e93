"""Which interpreter a version names, and what that needs in order to start."""

import subprocess
from dataclasses import replace

import pytest
from faults import own_cache
from support import arms_by

from scripts.prepare import sources
from scripts.prepare.cache import Cache


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, "home/.local/share/uv/python"),
        ({"XDG_DATA_HOME": "{}/data"}, "data/uv/python"),
        ({"XDG_DATA_HOME": "data"}, "home/.local/share/uv/python"),
        ({"XDG_DATA_HOME": "{}/data", "UV_PYTHON_INSTALL_DIR": "{}/own"}, "own"),
    ],
)
def test_uvs_interpreters_are_sought_where_uv_puts_them(tmp_path, monkeypatch, variables, expected):
    for folder in "home/.local/share/uv/python", "data/uv/python", "own":
        (tmp_path / folder / "cpython-3.13.1").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    defaults = {"HOME": "{}/home", "XDG_DATA_HOME": "", "UV_PYTHON_INSTALL_DIR": ""}
    for name, value in (defaults | variables).items():
        monkeypatch.setenv(name, value.format(tmp_path))
    found = dict(sources.installed_sources(Cache(tmp_path / "cache")))["uv"]
    assert found == [tmp_path / expected / "cpython-3.13.1/bin"]


def test_a_version_never_names_pypy(tmp_path, monkeypatch, python):
    cpython = python("3.11")
    pypy = replace(cpython, implementation="pypy")
    (tmp_path / "python3.11").symlink_to(cpython.real)
    monkeypatch.setattr(
        sources, "inspect", lambda path, cache: pypy if str(tmp_path) in path else cpython
    )
    wanted = sources.Wanted("3.11")
    assert wanted.find("uv", [tmp_path, cpython.base_folder], None) is cpython
    assert wanted.find("uv", [tmp_path], None) is None


def test_shipped_scenarios_keep_the_loaders_path(startbench, tmp_path, python):
    """As with setup-python in a container, where the executable's own RPATH leads nowhere."""
    real = python("3.13")
    executable = tmp_path / "bin/python3.13"
    executable.parent.mkdir()
    for name in "lib", "include":
        (tmp_path / name).symlink_to(real.base_folder.parent / name)
    source = (
        "int Py_BytesMain(int, char **); int main(int n, char **v) { return Py_BytesMain(n, v); }"
    )
    command = ["cc", "-xc", "-", "-xnone", real.libpython, "-o", executable]
    subprocess.run(command, input=source, text=True, check=True)
    assert b"libpython" in subprocess.run([executable, "-V"], capture_output=True).stderr

    options = ["-p", executable, "-s", "stock", "-s", "pyc", "bare"]
    env = own_cache(tmp_path) | {"LD_LIBRARY_PATH": str(tmp_path / "lib")}
    result = startbench.result("run", *options, env=env)
    assert {name: arm["status"] for name, arm in arms_by(result).items()} == {
        "stock": "ok",
        "pyc": "ok",
    }

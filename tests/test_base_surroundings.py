"""`check --base`: a copy finds what the checkout finds, in it and around it, or is refused."""

import os

import pytest
from projects import HUNGRY, MEMORY, commit, git, make_venv, repository, snapshot, write
from support import SYSTEM_PYTHON


def gate(startbench, *options, status=1, base="HEAD"):
    before = snapshot(startbench.folder)
    arguments = ["check", *MEMORY, "--base", base, *options, f"{SYSTEM_PYTHON} tool.py"]
    done = startbench(*arguments, status=status)
    assert snapshot(startbench.folder) == before
    return done.stderr


def grow_under(startbench, condition, files=None):
    """A repository whose change shows only where the condition holds."""
    tool = f"import glob, os, pathlib\nif {condition}: "
    top = repository(startbench, {"tool.py": tool + "pass"} | (files or {}))
    write(top, {"tool.py": tool + HUNGRY})
    return top


@pytest.mark.parametrize(
    "condition",
    [
        "any((folder / '.toolrc').exists() for folder in pathlib.Path.cwd().parents)",
        "open('../../.toolrc')",
        "glob.glob('../tool-*/plugin.toml')",
    ],
)
def test_what_lies_above_the_checkout_is_found(sanitized, tmp_path, condition):
    write(tmp_path, {".toolrc": "", "src/tool-extra/plugin.toml": ""})
    sanitized.folder = tmp_path / "src"
    grow_under(sanitized, condition)
    gate(sanitized)


@pytest.mark.parametrize("condition", ["os.path.exists('.tool/db')", "glob.glob('.tool/d*')"])
def test_a_cache_folder_that_another_command_filled_is_there(sanitized, condition):
    top = grow_under(sanitized, condition, {".gitignore": ".tool"})
    write(top, {".tool/db": "", ".tool/CACHEDIR.TAG": ""})
    gate(sanitized)


@pytest.mark.parametrize("hooks", ["hooks.py", "hooks/__init__.py", "hooks/tool.py"])
def test_code_that_runs_only_at_the_checkout_s_path_is_refused(sanitized, tmp_path, hooks):
    tool = f"import json, os\nopen('{tmp_path}/log', 'a')\n"
    tool += f"if os.getcwd() == '{tmp_path}/project': import hooks"
    tool += ".tool" if hooks == "hooks/tool.py" else ""
    top = repository(sanitized, {"tool.py": tool, hooks: ""})
    write(top, {hooks: HUNGRY})
    assert f"reads {hooks} in your checkout, but not in a copy" in gate(sanitized, status=2)


@pytest.mark.parametrize("call", ["chmod('data', 0o600)", "utime('data', (0, 0))"])
def test_the_checkout_s_modes_and_times_stay(sanitized, call):
    top = repository(sanitized, {"tool.py": f"import os\nos.{call}", "data": ""})
    before = (top / "data").stat().st_ctime_ns
    gate(sanitized, status=0)
    assert (top / "data").stat().st_ctime_ns == before


def test_a_walk_into_the_venv_is_refused(sanitized):
    top = repository(sanitized, {"tool.py": "", ".gitignore": ".venv"})
    write(make_venv(top / ".venv"), {"library.py": ""})
    walk = "import pathlib\nfor path in pathlib.Path().rglob('*.py'): path.read_text()"
    write(top, {"tool.py": walk})
    assert "library.py in your checkout" in gate(sanitized, status=2)


STALE = f"import os\nif os.path.getmtime('a.table') < os.path.getmtime('z.source'): {HUNGRY}"


@pytest.mark.parametrize("options", [[], ["--build", "true"]])
@pytest.mark.parametrize("table_s", [1e9, 1.1e9])
def test_both_sides_agree_on_which_file_is_older(sanitized, options, table_s):
    top = repository(sanitized, {"tool.py": STALE, "a.table": "", "z.source": ""})
    os.utime(top / "a.table", (table_s, table_s))
    os.utime(top / "z.source", (1.05e9, 1.05e9))
    gate(sanitized, *options, status=0)
    if table_s > 1.05e9:
        write(top, {"z.source": "edited"})
        gate(sanitized, *options, status=1)


def test_a_table_that_was_made_anew_is_not_stale_in_the_base(sanitized):
    top = repository(sanitized, {"tool.py": STALE, "a.table": "", "z.source": ""})
    write(top, {"a.table": "new", "tool.py": f"{STALE}\n{HUNGRY}"})
    gate(sanitized)


def test_a_generated_module_that_an_edit_made_stale_is_fresh_in_the_base(sanitized):
    tool = (
        "from os.path import getmtime\nopen('g.ini')\n"
        f"if getmtime('g.txt') > getmtime('table.py'): {HUNGRY}\nelse: import table"
    )
    top = repository(sanitized, {"tool.py": tool, "g.txt": "", "table.py": "", "g.ini": ""})
    for age, name in enumerate(["g.ini", "table.py", "g.txt"]):
        os.utime(top / name, (1e9 - age, 1e9 - age))
    write(top, {"g.txt": "edited"})
    gate(sanitized)


def test_a_submodule_that_was_not_updated_is_refused(sanitized, tmp_path):
    library = tmp_path / "library"
    library.mkdir()
    git(library, "init", "-q")
    commit(library, {"part.py": ""})
    top = repository(sanitized, {"tool.py": "import lib.part"})
    git(top, "-c", "protocol.file.allow=always", "submodule", "-q", "add", str(library), "lib")
    commit(top, {})
    commit(top / "lib", {"part.py": HUNGRY})
    commit(top, {})
    git(top / "lib", "checkout", "-q", "HEAD~1")
    assert "git submodule update" in gate(sanitized, base="HEAD~1", status=2)
    git(top, "submodule", "-q", "update", "--recursive")
    gate(sanitized, base="HEAD~1")


@pytest.mark.parametrize(
    "wrapper",
    [
        f"#!/bin/sh\nPYTHONDONTWRITEBYTECODE=1 exec {SYSTEM_PYTHON} -c 'import big'",
        f"#!{SYSTEM_PYTHON} -B\nimport big",
    ],
)
def test_a_change_that_turns_bytecode_off_is_measured(startbench, wrapper):
    old = wrapper.replace("PYTHONDONTWRITEBYTECODE=1", "").replace(" -B", "")
    big = "".join(f"def f{n}(a): return a + {n}\n" for n in range(8000))
    top = repository(startbench, {"run": old, "big.py": big})
    write(top, {"run": wrapper})
    startbench("check", *MEMORY, "--base", "HEAD", "./run", status=1)
    commit(top, {})
    startbench("check", *MEMORY, "--base", "HEAD", "./run", status=0)

"""CPython where it was built: one tree in its source, and one beside it with a shared libpython."""

import json
import os
import re
import shutil
import sys

import pytest
from projects import HUNGRY, MEMORY, commit, git, snapshot
from support import ROOT, Startbench, arms_by, output_of

CONFIGURE = "configure -q CFLAGS=-O0 OPT="
MAKE = f"make -s -j{os.cpu_count()} python pybuilddir.txt"
BUILD = ["--build", f"sh -c 'test -e Makefile || ./{CONFIGURE} && {MAKE}'"]


def unpack(folder):
    tarball = output_of(ROOT / "scripts/cpython_source.sh", f"3.{sys.version_info.minor}").strip()
    folder.mkdir()
    output_of("tar", "-xf", tarball, "-C", folder, "--strip-components=1", "--exclude=*/Lib/test")


@pytest.fixture(scope="module")
def beside(tmp_path_factory):
    """It calls itself an alpha."""
    top = tmp_path_factory.mktemp("beside")
    unpack(top / "source")
    header = top / "source/Include/patchlevel.h"
    header.write_text(re.sub(r'(define PY_VERSION\s+"[\d.]+)', r"\1a1+", header.read_text()))
    (top / "build").mkdir()
    script = f"../source/{CONFIGURE} --enable-shared && {MAKE}"
    output_of("env", "-C", top / "build", "sh", "-c", script)
    return top / "build"


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    """A checkout with a hungry edit, the gate's run on it, and the base's copy that it built."""
    top = tmp_path_factory.mktemp("checked")
    unpack(source := top / "cpython")
    git(source, "init", "-q")
    commit(source, {})
    with (source / "Lib/site.py").open("a") as site:
        site.write(f"{HUNGRY}\n")
    startbench = Startbench(ROOT / "build/startbench", source)
    env = {"STARTBENCH_CACHE": str(top / "cache")}
    done = startbench(
        "check", *MEMORY, "--base", "HEAD", *BUILD, "./python -c 1", env=env, status=1
    )
    copies = [file.parent for file in top.glob("cache/**/pybuilddir.txt")]
    return done, sorted(copies, key=lambda copy: (copy / "Lib/site.py").stat().st_size)


@pytest.fixture(scope="module")
def inside(checked, tmp_path_factory):
    tree = tmp_path_factory.mktemp("inside") / "cpython"
    shutil.copytree(checked[1][0], tree, symlinks=True)
    return tree


def test_a_gate_on_cpython_compiles_only_what_changed(checked):
    done, (old, new) = checked

    def is_kept(file):
        return (old / file).stat().st_mtime_ns == (new / file).stat().st_mtime_ns

    assert done.stderr.count("building") == 2
    assert is_kept("Python/ceval.o") and not is_kept("python")


def test_every_strategy_runs_in_the_source_tree(sanitized, inside):
    before = snapshot(inside)
    result = sanitized.result("run", "-p", inside / "python", "bare", "runpy")
    assert [arm["status"] for arm in result["arms"]] == ["ok"] * 10
    assert next(iter(result["pythons"].values()))["pgo"] is False
    assert snapshot(inside) == before


def test_an_alpha_gets_drivers_or_a_skip(sanitized, beside):
    arms = arms_by(sanitized.result("run", "-p", beside, "bare"))
    skipped = arms.pop("deepfreeze")
    assert skipped["status"] == "skipped" and "a1+ is not one that" in skipped["reason"]
    assert [arm["status"] for arm in arms.values()] == ["ok"] * 4
    assert arms["stock"]["environment"]["LD_LIBRARY_PATH"].startswith(str(beside))


def test_a_driver_that_does_not_compile_against_an_alpha_is_skipped(startbench, beside, tmp_path):
    (tmp_path / "cc").write_text('#!/bin/sh\nexec cc -Dconfig=0 "$@"\n')
    (tmp_path / "cc").chmod(0o755)
    result = startbench.result("run", "-p", beside, "bare", env={"CC": str(tmp_path / "cc")})
    assert arms_by(result)["pyc"]["status"] == "skipped"
    assert "lies between two releases" in arms_by(result)["pyc"]["reason"]


@pytest.mark.parametrize("edited", ["Include/object.h", "pyconfig.h", "Lib/site.py"])
def test_a_tree_that_is_out_of_date_gets_no_drivers(startbench, inside, edited):
    file = inside / edited
    status = file.stat()
    file.touch()
    try:
        arms = arms_by(startbench.result("run", "-p", inside, "bare"))
    finally:
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert arms["stock"]["status"] == "ok" and "run make" in arms["pyc"]["reason"]


def test_the_other_verbs_work_on_a_tree(startbench, inside, tmp_path):
    (tmp_path / "tool.py").write_text("import json\ndef use():\n    return json\n")
    command = f"{inside}/python tool.py"
    assert "tool.py:1 imports json" in startbench("why", "--rounds", 12, command).stdout
    slower = startbench.json("compare", "--rounds", 12, f"{inside}/python -c 1", command)
    assert "json" in [each["name"] for each in slower["comparisons"][0]["modules_added"]]
    assert "tool.py:1" in json.dumps(startbench.json("advise", command)["advice"])
    assert "without PGO" in " ".join(startbench("doctor", "-p", inside).stdout.split())

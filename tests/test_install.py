"""The package, an installation from a clone, set-up, and the cache."""

import fcntl
import json
import os
import pty
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import ROOT, SYSTEM_PYTHON, arms_by

AS_USER = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] * (os.getuid() == 0)
PREFIX = '/opt/it\'s "ä" b:c'
EMPTY_START = f"{SYSTEM_PYTHON} -I -S -c pass"


def output(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def shipped():
    """Holds an installation and the package, of a clone that is gone. Any user can enter it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        clone = folder / "clone"
        output("git", "clone", "--quiet", ROOT.as_uri(), clone)
        places = [f"DESTDIR={folder}/installed", f"PREFIX={PREFIX}"]
        output("make", "install", "deb", "CFLAGS=-O0", *places, cwd=clone)
        (package,) = clone.glob("build/*.deb")
        output("dpkg-deb", "-x", package.rename(folder / "package.deb"), folder / "unpacked")
        shutil.rmtree(clone)
        yield folder


@pytest.mark.parametrize("prefix", ["unpacked/usr", "installed" + PREFIX])
def test_any_user_can_measure_without_the_checkout(shipped, prefix):
    home = Path(tempfile.mkdtemp(dir=shipped))
    home.chmod(0o777)

    def startbench(*arguments):
        command = [*AS_USER, shipped / prefix / "bin/startbench", *arguments]
        env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "CC": shutil.which("cc")}
        return output(*command, cwd=home, env=env)

    startbench("run", "-p", SYSTEM_PYTHON, "--rounds=2", "nosite")
    (saved,) = home.glob("results/*.json")
    statuses = {name: arm["status"] for name, arm in arms_by(json.loads(saved.read_text())).items()}
    assert statuses == dict.fromkeys(["stock", "source", "pyc", "frozen", "deepfreeze"], "ok")
    assert any((home / ".cache/startbench/drivers").iterdir())
    heavier = f"{SYSTEM_PYTHON} -I -S -c 'import colorsys'"
    assert "colorsys" in startbench("compare", "--rounds=12", EMPTY_START, heavier)
    startbench("check", "--rounds=20", "--max=900%", heavier, EMPTY_START)
    assert "colorsys" in startbench("why", "--rounds=12", "--no-functions", "--all", heavier)
    assert "compiler" in startbench("doctor")
    startbench("dashboard", "-o", "site", "results")
    assert (home / "site/index.html").is_file()


def test_the_package_declares_what_it_needs(shipped):
    def packages(field):
        return output("dpkg-deb", "-f", shipped / "package.deb", field).strip().split(", ")

    assert "python3 (>= 3.10)" in packages("Depends")
    for library in ["libc6 ", "libglib2.0-0", "libjansson4", "libpfm4"]:
        assert any(package.startswith(library) for package in packages("Depends"))
    for_drivers = ["gcc (>= 4:16)", "libc6-dev", "python3-dev"]
    assert packages("Recommends") == [*for_drivers, "linux-perf", "valgrind", "git"]
    licences = (shipped / "unpacked/usr/share/doc/startbench/copyright").read_text()
    assert licences.startswith("MIT") and "Chart.js Contributors" in licences


def test_uninstall_removes_only_what_was_installed(shipped, tmp_path):
    root = shutil.copytree(shipped / "installed", tmp_path / "root", symlinks=True)
    other = Path(f"{root}{PREFIX}/bin/other")
    other.touch()
    output("make", "uninstall", f"DESTDIR={root}", f"PREFIX={PREFIX}", cwd=ROOT)
    assert [path for path in root.rglob("*") if not path.is_dir()] == [other]


def test_the_man_page_is_clean_and_names_every_variable(shipped):
    file = shipped / "unpacked/usr/share/man/man1/startbench.1.gz"
    groff = ["sh", "-c", 'gzip -dc "$0" | groff -k -t -man -ww -Tutf8 -P-cbou', file]
    done = subprocess.run(groff, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    sources = "".join(path.read_text() for path in ROOT.glob("bench/**/*.[ch]"))
    assert set(re.findall(r'"(STARTBENCH_(?!PROBE|PADDING|MARKS|OWN)\w+)"', sources)) < set(
        done.stdout.split()
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("c", "compare check cache"),
        ("run --li", "--linkage"),
        ("run -s py", "pyc pyc-unchecked"),
        ("run --linkage ", "shared preload"),
        ("run --linkage = p", "preload"),  # bash splits a word at =
        ("run --linkage =", "shared preload"),
        ("check --ba", "--base"),
        ("show ", ""),  # left to bash, which offers files
    ],
)
def test_bash_completes(shipped, line, expected):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _startbench startbench "${COMP_WORDS[-1]#=}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}" """
    file = shipped / "unpacked/usr/share/bash-completion/completions/startbench"
    assert output("bash", "-c", script, file, "startbench", *line.split(" ")).strip() == expected


def set_up(folder, user_id, answer, **variables):
    """Runs setup.sh where git is missing, and apt-get and sudo only say how they were called."""
    mocks = {"id": f"echo {user_id}", "apt-get": 'echo "apt-get: $*"', "sudo": 'echo "sudo: $*"'}
    for name, body in mocks.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    for name in ["sh", "sort", "xargs", "echo"]:
        (folder / name).symlink_to(shutil.which(name))
    keyboard, terminal = pty.openpty()
    with open(keyboard, "w") as keys, open(terminal) as lines:
        print(answer, file=keys, flush=True)
        return subprocess.run(
            [ROOT / "scripts/setup.sh", "test"],
            stdin=subprocess.DEVNULL if answer is None else lines,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={"PATH": str(folder), **variables},
            text=True,
        )


@pytest.mark.parametrize(
    ("user_id", "answer", "status", "line"),
    [
        (0, None, 0, "apt-get: install"),
        (1000, "y", 0, "sudo: sh -c apt-get"),
        (1000, "", 2, "  sudo sh -c 'apt-get"),
        (1000, None, 2, "  sudo sh -c 'apt-get"),
    ],
)
def test_setup_installs_asks_or_prints_the_command(tmp_path, user_id, answer, status, line):
    done = set_up(tmp_path, user_id, answer)
    assert done.returncode == status
    assert re.search(f"{line}.* git ", done.stdout)
    assert ("[y/N]" in done.stdout) == (answer is not None)
    assert ("sudo:" in done.stdout) == (answer == "y")


@pytest.mark.parametrize("user_id", [0, 1000])
def test_setup_can_be_told_neither_to_install_nor_to_ask(tmp_path, user_id):
    done = set_up(tmp_path, user_id, "y", SETUP_INSTALLS="no")
    assert done.returncode == 2
    assert re.search("Packages are missing.*\n  sudo .* git ", done.stdout)
    assert not re.search(r"apt-get:|sudo:|\[y/N\]", done.stdout)


QUICK_RUN = ["run", "-p", SYSTEM_PYTHON, "-s", "frozen", "--rounds=2", "nosite"]


def entries(cache):
    return list(cache.glob("*/" + "[0-9a-f]" * 24))


def test_two_runs_can_share_a_cache_that_has_no_room(startbench, tmp_path):
    env = {"STARTBENCH_CACHE": str(tmp_path / "cache"), "STARTBENCH_CACHE_MB": "0"}
    runs = [startbench.start(*QUICK_RUN, env=env) for _ in range(2)]
    messages = [run.communicate() for run in runs]
    assert [run.returncode for run in runs] == [0, 0], messages
    assert len(list(tmp_path.glob("results/*.json"))) == 2
    assert not entries(tmp_path / "cache")


def test_the_cache_is_trimmed_and_cleared_only_while_nobody_uses_it(startbench, tmp_path):
    cache = tmp_path / "cache"
    env = {"STARTBENCH_CACHE": str(cache), "STARTBENCH_CACHE_MB": "20"}
    old, foreign = cache / "objects" / ("0" * 24), cache / "objects" / "notes"
    old.parent.mkdir(parents=True)
    old.write_bytes(os.urandom(20_000_000))
    os.utime(old, (0, 0))
    foreign.touch()

    other_run = os.open(cache, os.O_RDONLY)
    fcntl.flock(other_run, fcntl.LOCK_SH)
    startbench(*QUICK_RUN, env=env)
    assert "another startbench" in startbench("cache", "--clear", env=env, status=2).stderr
    assert old.exists()
    os.close(other_run)

    assert startbench.result(*QUICK_RUN, env=env)["cache_entries_made"] == 0
    assert entries(cache) and not old.exists()
    assert "holds 0 MB" in startbench("cache", "--clear", env=env).stdout
    assert [path for path in cache.rglob("*") if path.is_file()] == [foreign]

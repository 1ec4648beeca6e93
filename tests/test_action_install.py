"""How the Action gets startbench: from the cache, or by a build."""

import re
import shutil
from pathlib import Path

import pytest
from actions import FIRST_AFTER_INSTALLING, RECORD, STEPS, Job, Project
from faults import script
from support import ROOT

INSTALLING = STEPS[:FIRST_AFTER_INSTALLING]
RESTORE, SAVE = "actions/cache/restore", "actions/cache/save"
BASIC_TOOLS = "bash dirname env find getconf grep sha256sum sort true uname xargs".split()


def copy_of_action(folder):
    for name in "bench", "drivers", "scenarios", "scripts":
        shutil.copytree(ROOT / name, folder / name)
    for name in "Makefile", "LICENSE":
        shutil.copy2(ROOT / name, folder)
    return folder


def job_for(action, env=None, **inputs):
    return Job.new(action, {"GITHUB_ACTION_PATH": action} | (env or {}), **inputs)


def key_of(action):
    job = job_for(action)
    job.run(INSTALLING[:2])
    return job.used[RESTORE]["key"]


def test_one_job_builds_and_the_next_needs_no_compiler(tmp_path):
    action = copy_of_action(tmp_path / "action")
    # Compiling again would prove nothing more.
    shutil.copytree(ROOT / "build" / "objects", action / "build" / "objects")
    for built in ROOT.glob("build/startbench-*"):
        shutil.copy(built, action / "build")
    first = job_for(action)
    first.run(INSTALLING)
    assert first.status == 0, first.log
    assert first.used[SAVE] == first.used[RESTORE]
    saved = first.used.pop(SAVE)

    first.used.clear()
    first.context.pop("steps.install.outputs.save")
    first.run(INSTALLING)
    assert (first.status, first.used) == (0, {})

    shutil.rmtree(action / "build")
    second = job_for(action, {"CC": "false"}, **RECORD)
    second.workspace = Project(tmp_path).checkout()
    second.run(INSTALLING[:2])
    assert second.used[RESTORE]["key"] == saved["key"]
    shutil.move(saved["path"], second.used[RESTORE]["path"])
    second.run(STEPS[2:])
    assert second.status == 0, second.log
    assert "result" in second.outputs and SAVE not in second.used
    assert not (action / "build").exists()


def test_the_key_follows_the_sources_and_not_their_folder(tmp_path):
    action = copy_of_action(tmp_path / "action")
    keys = [key_of(action)]
    assert key_of(action.rename(tmp_path / "moved")) == keys[0]
    action = (tmp_path / "moved").rename(action)
    for name in "Makefile", "bench/cli/main.c", "scenarios/bare.py", "scripts/prepare/find.py":
        with (action / name).open("a") as file:
            file.write("\n")
        keys.append(key_of(action))
    assert len(set(keys)) == 5


@pytest.fixture
def container(tmp_path):
    """A job whose PATH has only basic tools, and an apt-get that notes what it is asked for."""
    action, tools = copy_of_action(tmp_path / "action"), tmp_path / "bin"
    tools.mkdir()
    for name in BASIC_TOOLS:
        (tools / name).symlink_to(shutil.which(name))
    script(tools / "id", "echo 0")
    script(tools / "apt-get", 'echo "apt-get $*"')
    script(action / "scripts/setup.sh", 'echo "setup.sh with $CC"')
    return lambda **inputs: job_for(action, {"PATH": str(tools), "CC": ""}, **inputs)


def packages_of(job):
    return set(" ".join(re.findall("--no-install-recommends (.*)", job.log)).split())


def test_a_bare_container_gets_what_the_build_needs(container):
    job = container(mode="publish", cache="false")
    job.run(INSTALLING)
    assert packages_of(job) == {"git", "ca-certificates", "python3", "make", "gcc-16", "npm"}
    assert "setup.sh with gcc-16" in job.log
    assert "the build failed" in job.log and job.used == {}


def test_a_cached_build_gets_only_the_libraries_that_it_lacks(container, tmp_path):
    script(tmp_path / "bin/ldd", r"printf 'libpfm.so.4 => not found\nlibjansson.so.4 => /lib\n'")
    job = container()
    job.run(INSTALLING[:2])
    restored = Path(job.used[RESTORE]["path"]) / "bin"
    restored.mkdir(parents=True)
    script(restored / "startbench", "true")
    job.run(INSTALLING[2:])
    assert (job.status, packages_of(job)) == (0, {"git", "ca-certificates", "python3", "libpfm4"})


def test_packages_that_cannot_be_installed_are_named(container, tmp_path):
    script(tmp_path / "bin/apt-get", "exit 100")
    job = container()
    job.run(INSTALLING)
    assert job.status == 2 and "cannot install these Debian packages: git" in job.log

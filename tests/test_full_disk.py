"""A full disk costs no result, and gives no wrong number."""

import json
import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from faults import (
    CHECK,
    RUN,
    is_sound,
    own_cache,
    repository,
    script,
)
from support import ROOT, Startbench


@pytest.fixture
def small_disk(tmp_path):
    """A tmpfs that only one sleeping process has mounted, and the way to run commands there."""
    (tmp_path / "disk").mkdir()
    mount = "mount -t tmpfs -o size=8m none disk && echo mounted && read line"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "-Urm", "sh", "-c", mount], cwd=tmp_path, **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip("this user may not make a mount namespace")
        enter = f"nsenter -t {holder.pid} -U -m -w --preserve-credentials"
        inside = script(tmp_path / "inside", f'exec {enter} {ROOT}/build/startbench "$@"')
        yield Startbench(inside, tmp_path), Path(f"/proc/{holder.pid}/cwd/disk")


def leave_free(disk, kilobytes):
    (disk / "filler").write_bytes(b"")
    (disk / "filler").write_bytes(bytes(max(shutil.disk_usage(disk).free - kilobytes * 1024, 0)))


def test_a_full_disk_costs_neither_the_old_result_nor_the_new(small_disk, tmp_path):
    startbench, disk = small_disk
    (disk / "old.json").write_text("old")
    leave_free(disk, 0)
    refused = startbench("compare", "-o", "disk/old.json", "touch ran", status=2)
    assert "No space left" in refused.stderr and not (tmp_path / "ran").exists()

    leave_free(disk, 4)
    (tmp_path / "tmp").mkdir()
    env = {"TMPDIR": str(tmp_path / "tmp")}
    done = startbench("compare", "--rounds=300", "-o", "disk/old.json", "true", env=env, status=2)
    (rescued,) = (tmp_path / "tmp").iterdir()
    assert str(rescued) in done.stderr and is_sound(json.loads(rescued.read_text()))
    assert (disk / "old.json").read_text() == "old"
    assert sorted(os.listdir(disk)) == ["filler", "old.json"]


def test_a_cache_that_fills_up_works_once_there_is_room(small_disk, tmp_path):
    startbench, disk = small_disk
    env = {"STARTBENCH_CACHE": "disk/cache"}
    for kilobytes in (0, 4, 8, 40, 100):
        leave_free(disk, kilobytes)
        done = startbench(*RUN, env=env, status=2)
        assert "No space left" in " ".join((done.stdout + done.stderr).split()), kilobytes
    (disk / "filler").unlink()
    assert is_sound(startbench.result(*RUN, env=env))


def test_check_base_refuses_sides_that_have_no_room_for_bytecode(small_disk, tmp_path):
    """A side without it would compile on every start."""
    startbench, _ = small_disk
    repository(tmp_path / "project")
    inside = startbench.executable
    inside.write_text(inside.read_text().replace(" -w ", f" -w{tmp_path}/project "))
    all_but_a_page = "cat /dev/zero >filler; truncate -s -4096 filler"
    fill = script(tmp_path / "fill", f"if [ -e added ]; then {all_but_a_page}; fi")
    (tmp_path / "project/added").touch()
    env = {"STARTBENCH_CACHE": str(tmp_path / "disk/cache")}
    assert "No space left" in startbench(*CHECK, "--build", fill, env=env, status=2).stderr


def test_a_limit_on_file_size_is_named_and_leaves_no_part_of_a_result(startbench, tmp_path):
    options = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))}
    options |= {"status": 2, "env": own_cache(tmp_path) | {"TMPDIR": str(tmp_path)}}
    assert "File too large" in startbench(*RUN, **options).stderr
    done = startbench("compare", "--rounds=300", "true", **options)
    assert "File too large" in done.stderr and "300" in done.stdout
    assert not [
        *tmp_path.glob("results/.startbench*"),
        *tmp_path.glob("results/*.json"),
        *tmp_path.glob("*.json"),
    ]

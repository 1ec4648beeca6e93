"""No signal may leave a damaged result or cache, or a stray process."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from faults import (
    CHECK,
    EMPTY_START,
    RUN,
    is_sound,
    own_cache,
    preloaded,
    repository,
    script,
)
from support import SYSTEM_PYTHON, missing, processes_mentioning, wait_until

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]


def stall(folder):
    """Shell text that leaves a daemon, says so, and never ends. Both processes name `folder`."""
    forever = f"{SYSTEM_PYTHON} -c 'import signal; signal.pause()' {folder}"
    return f"setsid {forever} & touch {folder}/stalled; exec {forever}"


def kill_when_stalled(child, folder, number):
    wait_until(lambda: (folder / "stalled").exists() or child.poll() is not None)
    assert child.poll() is None, child.communicate()
    os.killpg(child.pid, number)
    child.communicate()
    assert child.returncode == -number
    if number == signal.SIGKILL:  # the launcher cleans up after startbench has gone
        wait_until(lambda: not processes_mentioning(folder))
    assert not processes_mentioning(folder)
    (folder / "stalled").unlink()


def test_signals_while_preparing_leave_a_cache_that_works(startbench, tmp_path):
    compiler = script(
        tmp_path / "cc",
        f"""[ -e {tmp_path}/mended ] && exec cc "$@"
        for last; do :; done; echo half >"$last"; mktemp; {stall(tmp_path)}""",
    )
    (tmp_path / "tmp").mkdir()
    env = own_cache(tmp_path) | {"CC": str(compiler), "TMPDIR": str(tmp_path / "tmp")}
    for number in SIGNALS:
        (tmp_path / "stalled").unlink(missing_ok=True)
        kill_when_stalled(startbench.start(*RUN, env=env), tmp_path, number)
    assert not (tmp_path / "results").exists()
    (tmp_path / "mended").touch()
    assert is_sound(startbench.result(*RUN, env=env))
    assert not [*tmp_path.glob("cache/startbench-scratch/*"), *tmp_path.glob("tmp/*")]


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_while_sampling_leaves_no_process(startbench, tmp_path, number):
    program = script(tmp_path / "program", stall(tmp_path))
    kill_when_stalled(startbench.start("compare", program, "true"), tmp_path, number)
    assert not list(tmp_path.glob("results/*"))


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_while_saving_leaves_the_old_result_or_the_new(startbench, tmp_path, number):
    source = """#include <signal.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        ssize_t write(int fd, const void *bytes, size_t count) {
            if (count < 200 || *(const char *)bytes != '{')
                return syscall(SYS_write, fd, bytes, count);
            count = syscall(SYS_write, fd, bytes, count / 2);
            raise(NUMBER);
            return count;
        }"""
    env = preloaded(tmp_path, source.replace("NUMBER", str(int(number))))
    old = startbench.result("compare", "true", rounds=2)
    new = startbench.result("compare", "true", rounds=3, env=env, status=-number)
    assert (
        new == old if number == signal.SIGKILL else len(new["arms"][0]["samples"]["wall_ns"]) == 3
    )
    startbench("compare", "--rounds=3", "true", env=env, status=-number)
    saved = [json.loads(file.read_text()) for file in tmp_path.glob("results/*.json")]
    assert len(saved) == (number != signal.SIGKILL)


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_during_check_base_leaves_no_scratch_files(tmp_path, number):
    startbench = repository(tmp_path / "project")
    files = {file: file.stat().st_mtime_ns for file in startbench.folder.rglob("*")}
    build = script(tmp_path / "build", stall(tmp_path))
    child = startbench.start(*CHECK, "--build", build, env=own_cache(tmp_path))
    kill_when_stalled(child, tmp_path, number)
    startbench(*CHECK, env=own_cache(tmp_path))
    assert not list(tmp_path.glob("cache/startbench-scratch/*"))
    assert files == {file: file.stat().st_mtime_ns for file in startbench.folder.rglob("*")}


@pytest.fixture(scope="module")
def perf(tmp_path_factory):
    record = ["perf", "record", "--event=cpu-clock", "--no-buildid-cache", "true"]
    folder = tmp_path_factory.mktemp("perf")
    if not shutil.which("perf") or subprocess.run(record, cwd=folder).returncode:
        missing("perf cannot record here")


def under_perf(folder, action):
    """A command that does `action` once perf's file is there."""
    pattern = f"{folder}/cache/startbench-scratch/*/perf/perf.data"
    return script(folder / "program", f"if [ -e {pattern} ]; then {action}; fi\nexec {EMPTY_START}")


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_under_perf_leaves_no_process(startbench, tmp_path, perf, number):
    program = under_perf(tmp_path, stall(tmp_path))
    child = startbench.start("why", "--rounds=2", program, env=own_cache(tmp_path))
    kill_when_stalled(child, tmp_path, number)
    saved = [json.loads(file.read_text()) for file in tmp_path.glob("results/*.json")]
    assert len(saved) == (number != signal.SIGKILL) and all(map(is_sound, saved))


def test_a_recording_that_ends_early_gives_no_breakdown(startbench, tmp_path, perf):
    """perf leaves a readable file, whose missing samples would pass for time spent waiting."""
    (tmp_path / "bin").mkdir()
    script(tmp_path / "bin/perf", f'echo $$ >{tmp_path}/pid; exec {shutil.which("perf")} "$@"')
    running = "grep -q '^State:.[^Z]' /proc/$(cat pid)/status"
    ending = f"kill $(cat pid); while {running}; do sleep 0.01; done"
    program = under_perf(tmp_path, f"echo >>runs; [ $(wc -l <runs) != 2 ] || {{ {ending}; }}")
    env = own_cache(tmp_path) | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    result = startbench.result("why", program, env=env)
    assert "functions" not in result["arms"][0].get("profile", {})
    assert any("perf stopped" in note for note in result["notes"])
    assert "functions" in startbench.result("why", EMPTY_START, env=env)["arms"][0]["profile"]

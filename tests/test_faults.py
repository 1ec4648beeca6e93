"""No fault of the host may give a wrong number, a damaged result or cache, or a stray process."""

import json
import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, SYSTEM_PYTHON, Startbench, missing, processes_mentioning, wait_until

from scripts.prepare.cache import Cache
from scripts.prepare.interpreters import inspect

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]
RUN = ["run", "-p", SYSTEM_PYTHON, "-s", "frozen", "--rounds=2", "nosite"]
EMPTY_START = f"{SYSTEM_PYTHON} -I -S -c pass"
ODD = "a b'c\"d:é,$x"
SERIES = f"python3.{sys.version_info.minor}"


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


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


def own_cache(folder):
    return {"STARTBENCH_CACHE": str(folder / "cache")}


def preloaded(folder, source):
    (folder / "stub.c").write_text(source)
    subprocess.run(["cc", "-shared", "-fPIC", "stub.c", "-o", "stub.so"], cwd=folder, check=True)
    return {"LD_PRELOAD": str(folder / "stub.so")}


def is_sound(result):
    return all(arm["status"] == "ok" and min(arm["samples"]["wall_ns"]) for arm in result["arms"])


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


def repository(folder):
    folder.mkdir()
    (folder / "tool.py").write_text("import helper\n")
    (folder / "helper.py").write_text("")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True, capture_output=True)
    return Startbench(ROOT / "build/startbench", folder)


CHECK = ["check", "--base=HEAD", "--max=900%", "--rounds=20", f"{SYSTEM_PYTHON} -S tool.py"]


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_during_check_base_leaves_no_copies(tmp_path, number):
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
    saved = [json.loads(file.read_text()) for file in tmp_path.glob("results/*")]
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
    assert not [*tmp_path.glob("results/*"), *tmp_path.glob("*.json")]


def test_a_read_only_home_folder_and_installation(tmp_path):
    for name in ("home", "tmp"):
        (tmp_path / name).mkdir()
    if subprocess.run(["unshare", "-Urm", "true"]).returncode:
        pytest.skip("this user may not make a mount namespace")
    frozen = "".join(f"mount --rbind -o ro {path} {path}; " for path in (ROOT, tmp_path / "home"))
    body = f'set -e; {frozen} cd home; exec {ROOT}/build/startbench "$@"'
    inside = script(tmp_path / "inside", f'exec unshare -Urm sh -c {shlex.quote(body)} sh "$@"')
    env = dict.fromkeys(["STARTBENCH_CACHE", "XDG_CACHE_HOME", "XDG_STATE_HOME"], "")
    env |= {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path / "tmp")}
    done = Startbench(inside, tmp_path)(*RUN, env=env)
    (saved,) = tmp_path.glob("tmp/*.json")
    assert str(saved) in done.stderr and is_sound(json.loads(saved.read_text()))


@pytest.mark.parametrize(("kind", "status"), [("closed", 0), ("full", 2)])
def test_output_that_nobody_takes_does_not_cost_the_result(startbench, tmp_path, kind, status):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as closed, open("/dev/full", "w") as full:
        streams = dict.fromkeys(["stdout", "stderr"], closed if kind == "closed" else full)
        options = {"env": own_cache(tmp_path), "status": status, "capture_output": False}
        assert is_sound(startbench.result(*RUN, **options, **streams))


def test_odd_paths_in_the_c_locale(tmp_path):
    odd = tmp_path / ODD
    subprocess.run([ROOT / "scripts/packaging/install.sh", "install", odd], cwd=ROOT, check=True)
    (odd / "venv/bin").mkdir(parents=True)
    (odd / "venv/bin/python").symlink_to(SYSTEM_PYTHON)
    (odd / "venv/pyvenv.cfg").write_text("home = /usr/bin\n")
    (odd / "mödule.py").write_text("")
    (odd / f"{ODD}.py").write_text("import mödule; print(mödule.__file__)")
    startbench = Startbench(odd / "bin/startbench", odd)
    env = own_cache(odd) | {"LC_ALL": "C"}
    for linkage in ("shared", "preload"):
        options = ["-p", odd / "venv", "--linkage", linkage]
        result = startbench.result("run", *options, "nosite", f"{ODD}.py", env=env)
        assert is_sound(result) and result["arms"][-1]["modules"]["mödule"] == "static"
    command = shlex.join([f"{odd}/venv/bin/python", f"{ODD}.py"])
    assert "mödule" in startbench("why", "--all", "--rounds=12", command, env=env).stdout
    repository(odd / "project")(*CHECK, env=env)


def test_a_decimal_comma_changes_no_number(startbench, tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de"], check=True)
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=german) == b"1,0"
    assert is_sound(startbench.result(*RUN, "-s", "stock", "--timeout=30.5", env=german))
    for verb in (["show"], ["show", "--json"], ["export", "--format=csv"]):
        plain = startbench(*verb, "result.json", env={"LC_ALL": "C"})
        assert startbench(*verb, "result.json", env=german).stdout == plain.stdout


def test_samples_keep_off_a_cpu_that_is_excluded(startbench, tmp_path):
    allowed = os.sched_getaffinity(0) - {0}
    if not allowed:
        pytest.skip("there is only CPU 0")
    options = {"preexec_fn": lambda: os.sched_setaffinity(0, allowed)}
    program = script(tmp_path / "program", "grep Cpus_allowed_list /proc/self/status >>cpus")
    assert is_sound(startbench.result("compare", program, rounds=20, **options))
    assert set(map(int, (tmp_path / "cpus").read_text().split()[1::2])) <= allowed
    assert "CPU 0" in startbench("compare", "--cpu=0", "true", status=2, **options).stderr


FORBID_COUNTERS = """#include <errno.h>
    #include <linux/filter.h>
    #include <linux/seccomp.h>
    #include <sys/prctl.h>
    #include <sys/syscall.h>
    __attribute__((constructor)) static void forbid(void) {
        struct sock_filter steps[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps});
    }"""


def test_forbidden_counters_are_explained_and_never_zero(startbench, tmp_path):
    env = preloaded(tmp_path, FORBID_COUNTERS)
    result = startbench.result("why", "-e", "page-faults", EMPTY_START, env=env)
    assert is_sound(result) and "may not use" in result["unavailable"]["page-faults"]
    assert not result["unavailable"].keys() & result["arms"][0]["samples"].keys()
    assert any("no breakdown by C function" in note for note in result["notes"])
    refused = startbench("check", "--gate=page-faults", "true", "true", env=env, status=2)
    assert "may not use" in refused.stderr


def test_doctor_reports_that_programs_cannot_be_watched(startbench, tmp_path):
    env = preloaded(tmp_path, FORBID_COUNTERS.replace("SYS_perf_event_open", "SYS_ptrace"))
    findings = startbench.json("doctor", "-p", SYSTEM_PYTHON, env=env)["findings"]
    by_topic = {finding["topic"]: finding for finding in findings}
    assert not by_topic["watching"]["ok"] and "SYS_PTRACE" in by_topic["watching"]["text"]
    assert "shows in" in by_topic["resolution"]["text"]
    assert {".pth file", "bytecode", "strategies"} <= by_topic.keys()
    assert "SYS_PTRACE" in startbench(*RUN, env=env, status=2).stderr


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

"""Read-only folders, odd paths and locales, and what a host forbids."""

import json
import os
import shlex
import subprocess

import pytest
from faults import (
    CHECK,
    EMPTY_START,
    ODD,
    RUN,
    is_sound,
    own_cache,
    preloaded,
    repository,
    script,
)
from support import ROOT, SYSTEM_PYTHON, Startbench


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


OTHER_CPUINFO = """#include <fcntl.h>
    #include <stdarg.h>
    #include <string.h>
    int open64(const char *path, int flags, ...) {
        va_list rest;
        va_start(rest, flags);
        int mode = va_arg(rest, int);
        va_end(rest);
        return openat(AT_FDCWD, strcmp(path, "/proc/cpuinfo") ? path : "cpuinfo", flags, mode);
    }
    int open(const char *, int, ...) __attribute__((alias("open64")));"""
AARCH64 = "processor\t: 0\nFeatures\t: fp asimd\nCPU implementer\t: 0x41\nCPU part\t: {}\n"


@pytest.mark.parametrize(
    ("cpuinfo", "cpu", "virtual"),
    [
        (AARCH64.format("0xd49"), "Arm Neoverse N2", None),
        (AARCH64.format("0xfff"), "Arm implementer 0x41, part 0xfff", None),
        ("model\t\t: 1\nmodel name\t: AMD EPYC  \nflags\t\t: fpu hypervisor\n", "AMD EPYC", True),
        ("model name\t: AMD EPYC\nflags\t\t: fpu\n", "AMD EPYC", False),
    ],
)
def test_the_processor_is_named(startbench, tmp_path, cpuinfo, cpu, virtual):
    (tmp_path / "cpuinfo").write_text(cpuinfo)
    host = startbench.result("compare", "true", env=preloaded(tmp_path, OTHER_CPUINFO))["host"]
    assert (host["cpu"], host.get("virtual")) == (cpu, virtual)

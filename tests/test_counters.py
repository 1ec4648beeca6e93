"""Counters are right or absent. A library stands in for a host that is short of them."""

import subprocess

import pytest
from support import SYSTEM_PYTHON, missing, output_of

# Changes what a read of a counter gives. `reads` counts them: the first is the trial of the event.
SPOILER = r"""#include <stdio.h>
    #include <string.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    ssize_t read(int fd, void *buffer, size_t size) {
        static int reads;
        char link[64], target[64] = "";
        unsigned long long *reading = buffer;
        ssize_t got = syscall(SYS_read, fd, buffer, size);
        sprintf(link, "/proc/self/fd/%d", fd);
        if (readlink(link, target, 63) > 0 && strstr(target, "[perf_event]")) { reads++; SPOIL; }
        return got;
    }"""
EVENT = "page-faults"


@pytest.fixture(autouse=True)
def countable():
    try:
        subprocess.run(["perf", "stat", "-e", EVENT, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        missing("perf cannot count here")


def spoiled(folder, statement):
    source = SPOILER.replace("SPOIL", statement)
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", folder / "spoiler.so"]
    subprocess.run(command, input=source, text=True, check=True)
    return {"LD_PRELOAD": str(folder / "spoiler.so")}


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("memset(reading, 0, size)", "never counted"),
        ("if (reads > 8) reading[2] /= 2", "only part"),
        ("got = 0", "beside the others"),
    ],
)
def test_a_counter_that_missed_anything_is_absent_and_no_gate_passes(
    startbench, tmp_path, statement, reason
):
    env = spoiled(tmp_path, statement)
    result = startbench.result("compare", "-e", EVENT, "true", rounds=20, env=env)
    assert reason in result["unavailable"][EVENT]
    assert EVENT not in result["arms"][0]["samples"]
    gate = ["--max=none", f"--gate={EVENT}=50%", "--rounds=20", "true", "true"]
    assert startbench("check", *gate, env=env, status=None).returncode in (2, 3)


def test_children_and_threads_are_counted(startbench, tmp_path):
    (tmp_path / "family.py").write_text(
        "import mmap, os, threading\n"
        "def touch():\n"
        "    for _ in range(5000): mmap.mmap(-1, 1)[0] = 1\n"
        "if os.fork() == 0: touch(); os._exit(0)\n"
        "os.wait()\n"
        "threading.Thread(target=touch).start()\n"
    )
    result = startbench.result("compare", "-e", EVENT, f"{SYSTEM_PYTHON} -S family.py")
    assert min(result["arms"][0]["samples"][EVENT]) > 10_000


@pytest.mark.parametrize("linkage", ["shared", "preload"])
def test_each_event_is_counted_in_each_phase(sanitized, python, linkage):
    events = ["-e", EVENT, "-e", "task-clock", "-e", "faults"]
    options = ["-p", python("3.13").executable, "-s", "pyc", "--linkage", linkage, *events]
    (arm,) = sanitized.result("run", *options, "cli")["arms"]
    samples = arm["samples"]
    phases = ["exec", "core", "main", "site", "program", "finalize", "exit"]
    for event in (EVENT, "task-clock"):
        assert sum(samples[f"phase_{phase}_{event}"][1] for phase in phases) == samples[event][1]
    for phase in ("core", "program"):
        faults = samples[f"phase_{phase}_faults"]
        assert samples[f"phase_{phase}_{EVENT}"] == pytest.approx(faults, rel=0.1, abs=10)
    assert f"Phases in {EVENT}" in sanitized("show", "--phases", "result.json").stdout
    assert sanitized.json("show", "result.json")["arms"][0]["phases"][1]["counts"][EVENT] > 50


@pytest.mark.parametrize(
    ("number", "advice"), [(13, "sysctl kernel.perf_event_paranoid=1"), (1, "--cap-add PERFMON")]
)
def test_doctor_says_what_to_set_where_counters_are_forbidden(startbench, tmp_path, number, advice):
    refusal = f"""#include <seccomp.h>
        #include <unistd.h>
        int main(int count, char **words) {{
            scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
            seccomp_rule_add(filter, SCMP_ACT_ERRNO({number}), SCMP_SYS(perf_event_open), 0);
            return seccomp_load(filter) || execv(words[1], words + 1);
        }}"""
    flags = output_of("pkg-config", "--cflags", "--libs", "libseccomp").split()
    output_of("cc", "-xc", "-", *flags, "-o", tmp_path / "forbid", text=refusal)
    words, startbench.executable = [startbench.executable, "doctor"], tmp_path / "forbid"
    assert advice in " ".join(startbench(*words, "-p", SYSTEM_PYTHON).stdout.split())

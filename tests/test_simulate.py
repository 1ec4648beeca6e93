"""simulated_instructions counts all work once, whatever starts it, or names why it cannot."""

import subprocess

import pytest
from support import ROOT, SYSTEM_PYTHON

GATE = ["--max=none", "--gate=simulated_instructions=1%", "--rounds=2", "--budget=0.01"]
# The loop of tests/programs/relay.c is a few instructions a step.
STEPS = 1_000_000


@pytest.fixture(scope="module")
def relay(tmp_path_factory):
    program = tmp_path_factory.mktemp("relay") / "relay"
    source = ROOT / "tests/programs/relay.c"
    subprocess.run(["cc", "-O1", "-D_GNU_SOURCE", "-pthread", source, "-o", program], check=True)
    return program


def counts(startbench, *commands, **options):
    result = startbench.result("check", *GATE, *commands, status=None, **options)
    assert [arm.get("reason") for arm in result["arms"]] == [None, None]
    return [arm["samples"]["simulated_instructions"][0] for arm in result["arms"]]


def added_by_work(startbench, relay, plan, **options):
    """Both sides start the same processes, so they differ by the work alone."""
    idle, busy = counts(startbench, f"{relay} 0 {plan}", f"{relay} {STEPS} {plan}", **options)
    return busy - idle


@pytest.mark.parametrize(
    ("plan", "pieces"),
    [
        ("work exec work exec work exec work", 4),
        ("work fexecve work", 2),
        ("work bad-exec work", 2),
        ("work fork work fork work", 3),
        ("work fork work exec work exec work", 4),
        ("work vfork work", 2),
        ("work spawn work spawn work", 3),
        ("work thread work fork work thread exec work", 6),
        ("work clear-environment fork work exec work", 3),
    ],
)
def test_the_count_is_the_sum_of_its_parts(startbench, relay, plan, pieces):
    one = added_by_work(startbench, relay, "work")
    assert one >= STEPS
    assert added_by_work(startbench, relay, plan) == pytest.approx(pieces * one, rel=0.001)


def test_pythons_ways_to_start_a_process(startbench, tmp_path, relay):
    (tmp_path / "tool.py").write_text(
        "import os, subprocess, sys\n"
        "work = [sys.argv[1], sys.argv[2], 'work']\n"
        "subprocess.run(work)\n"
        "os.waitpid(os.posix_spawn(work[0], work, {}), 0)\n"
        "os.system(' '.join(work))\n"
        "if os.fork() == 0: os._exit(0)\n"
        "os.wait()\n"
        "os.execv(work[0], work)\n"
    )
    (tmp_path / "alone.py").write_text("import os, subprocess, sys; os._exit(0)\n")
    python = f"{SYSTEM_PYTHON} -I -S"
    alone, whole = counts(startbench, f"{python} alone.py", f"{python} tool.py {relay} {STEPS}")
    _, child = counts(startbench, "true", f"{relay} {STEPS} work")
    assert whole == pytest.approx(alone + 4 * child, rel=0.03)


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ("work raw-exec work", "instructions were lost"),
        ("work fork work raw-exec work", "instructions were lost"),
        ("work bad-exec abandon work", "instructions were lost"),
        ("work raw-fork work", "counted twice"),
        ("work fork work raw-fork work", "counted twice"),
    ],
)
def test_a_count_that_cannot_be_right_is_an_error(startbench, relay, plan, cause):
    result = startbench.result("check", *GATE, "true", f"{relay} 1000 {plan}", status=2)
    assert cause in result["arms"][1]["reason"]
    assert "simulated_instructions" not in result["arms"][1].get("samples", {})


def test_a_setuid_child_is_an_error_though_the_program_goes_on(startbench, tmp_path, relay):
    (tmp_path / "setuid").write_bytes(relay.read_bytes())
    (tmp_path / "setuid").chmod(0o4700)
    (tmp_path / "tool.sh").write_text("./setuid 0 work; true\n")
    result = startbench.result("check", *GATE, "true", "sh tool.sh", status=2)
    assert "starts a setuid" in result["arms"][1]["reason"]


def test_an_odd_cache_folder_and_the_users_options_change_nothing(startbench, tmp_path, relay):
    env = {"STARTBENCH_CACHE": str(tmp_path / "a b'%p$x-1"), "VALGRIND_OPTS": "--instr-atstart=no"}
    plan = "work exec work"
    usual = added_by_work(startbench, relay, plan)
    assert added_by_work(startbench, relay, plan, env=env) == pytest.approx(usual, rel=0.001)

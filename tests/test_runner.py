"""The runner against programs that misbehave, and what it records of those that do not."""

import json
import os
import signal
import subprocess

import pytest
from support import SYSTEM_PYTHON, arms_by, processes_mentioning, wait_until

PYTHON = f"{SYSTEM_PYTHON} -I -S"
# The runs of a program that writes a file: two under the watch, and a warm-up.
UNTIMED = 3
MISDEEDS = {
    "crash": ("os.write(2, b'last words'); os.abort()", "signal 6 (Aborted)", "last words"),
    "status": ("sys.exit('no such flag')", "exited with status 1", "no such flag"),
    "hang": ("os.fork() or os.setsid(); time.sleep(999)", "within 2 s (see --timeout)", ""),
    "flood": (
        "while True: os.write(1, b'x' * 9999); os.write(2, b'y\\n' * 9999)",
        "within 2 s (see --timeout)",
        "y\n  y",
    ),
}


def write_program(folder, body, good_runs=0):
    """A program that behaves for its first runs."""
    path = folder / "program.py"
    path.write_text(
        "import os, sys, time\n"
        f"runs = open({str(folder / 'runs')!r}, 'ab', 0); runs.write(b'.')\n"
        f"if runs.tell() > {good_runs}:\n    {body}\n"
    )
    return path


@pytest.mark.parametrize("good_runs", [0, 8], ids=["in the proof", "in a sample"])
@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_a_misbehaving_program_fails_its_arm(sanitized, tmp_path, misdeed, good_runs):
    body, reason, output = MISDEEDS[misdeed]
    program = write_program(tmp_path, body, good_runs)
    options = ["-p", SYSTEM_PYTHON, "-s", "stock", "--timeout", 2, program]
    done = sanitized("run", "-o", "result.json", "--rounds", 9, *options, status=2)
    (arm,) = json.loads((tmp_path / "result.json").read_text())["arms"]
    assert arm["status"] == "failed" and "samples" not in arm
    assert arm["reason"].endswith(reason)
    assert output in done.stderr and len(done.stderr) < 4000
    assert not processes_mentioning(program)


@pytest.mark.parametrize(
    "body",
    [
        "os.write(57, b'nonsense')",
        'os.write(57, b\'{"start_ns":1,"start_faults":0,"phases":[]}\'); os.close(57)',
        "os.write(57, b'[' * 999999)",
        "os.close(57)",
    ],
)
def test_a_driver_that_reports_nonsense_fails_its_arm(sanitized, python, tmp_path, body):
    program = write_program(tmp_path, body, good_runs=8)
    options = ["-p", python("3.13").executable, "-s", "pyc", program]
    (arm,) = sanitized.result("run", *options, rounds=9, status=2)["arms"]
    assert "the program reported" in arm["reason"]


def test_a_failed_command_enters_no_ratio(sanitized):
    answer = sanitized.json("compare", "--rounds", 12, "true", "false", "true", status=2)
    assert [comparison["arm"] for comparison in answer["comparisons"]] == ["true #2"]


def test_children_that_read_stdin_or_leave_daemons_do_no_harm(startbench, tmp_path):
    program = write_program(
        tmp_path, "sys.stdin.read(); os.fork() or (os.setsid(), time.sleep(999))"
    )
    (arm,) = startbench.result("compare", f"{PYTHON} {program}", stdin=subprocess.PIPE)["arms"]
    assert len(arm["samples"]["wall_ns"]) == 2
    assert not processes_mentioning(program)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_saves_the_finished_rounds(startbench, tmp_path, number):
    program = write_program(tmp_path, "time.sleep(999)", good_runs=2 * UNTIMED + 2 * 5 + 1)
    child = startbench.start("compare", "--rounds", 99, *[f"{PYTHON} {program}"] * 2)
    runs = tmp_path / "runs"
    wait_until(lambda: runs.exists() and runs.stat().st_size == 2 * UNTIMED + 2 * 6)
    os.killpg(child.pid, number)
    assert "incomplete" in child.communicate()[0]
    assert child.returncode == -number
    (saved,) = tmp_path.glob("results/*.json")
    result = json.loads(saved.read_text())
    assert result["complete"] is False
    assert {len(values) for arm in result["arms"] for values in arm["samples"].values()} == {5}
    assert not processes_mentioning(program)


def test_rounds_are_shuffled_by_the_seed_and_share_their_padding(startbench, tmp_path):
    def order(seed):
        log = tmp_path / "log"
        log.write_text("")
        commands = [f"sh -c 'echo {name} ${{#STARTBENCH_PADDING}} >>log'" for name in "ab"]
        startbench.result("compare", "--seed", seed, *commands, rounds=20)
        lines = [line.split() for line in log.read_text().splitlines()[2 * UNTIMED :]]
        return list(zip(lines[::2], lines[1::2], strict=True))

    rounds = order(7)
    assert rounds == order(7) != order(8)
    assert {first[0] + second[0] for first, second in rounds} == {"ab", "ba"}
    assert all(first[1] == second[1] for first, second in rounds)
    assert len({first[1] for first, _ in rounds}) > 10


def test_samples_are_pinned_unless_told_otherwise(startbench, tmp_path):
    def cpus(*options):
        (tmp_path / "log").write_text("")
        startbench.result("compare", *options, "sh -c 'exec nproc >>log'")
        return (tmp_path / "log").read_text().split()[UNTIMED:]

    assert cpus() == ["1", "1"]
    assert cpus("--cpu", "none") == [str(len(os.sched_getaffinity(0)))] * 2


def test_peak_memory_is_each_process_s_own(startbench):
    small, large = f"{PYTHON} -c pass", f"{PYTHON} -c 'b\"x\" * 300_000_000'"
    arms = arms_by(startbench.result("compare", large, small, "true", rounds=3), "name")
    peak = {name: max(arm["samples"]["peak_rss_bytes"]) for name, arm in arms.items()}
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *small.split()], capture_output=True)
    assert peak[small] == pytest.approx(int(done.stderr) * 1024, rel=0.1)
    assert peak[large] > 300e6 and peak["true"] < 3e6


def test_a_counter_is_counted_or_explained_once(startbench):
    done = startbench("compare", "-o", "r.json", "--rounds", 3, "-e", "page-faults", "true", "true")
    result = json.loads((startbench.folder / "r.json").read_text())
    samples, unavailable = result["arms"][0]["samples"], result.get("unavailable", {})
    for event in ("page-faults", "instructions", "cycles", "cache-misses", "branch-misses"):
        assert (event in samples) != (event in unavailable)
        assert min(samples.get(event, [1])) > 0
    assert "cycles" not in done.stderr
    asked = startbench("compare", "--rounds", 3, "-e", "cycles", "true")
    assert asked.stderr.count("cycles") == ("cycles" in unavailable)
    for counted, faults in zip(
        samples.get("page-faults", []), samples["minor_faults"], strict=False
    ):
        assert faults - 20 <= counted <= faults


def test_results_never_replace_one_another(startbench, tmp_path):
    for _ in range(3):
        startbench("compare", "--rounds", 1, "true")
    assert len(list(tmp_path.glob("results/*.json"))) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run -s fozen", "unknown strategy fozen: choose from stock, source"),
        ("run nope", "unknown scenario nope"),
        ("run -e nope", "unknown event nope"),
        ("run -p /bin/ls", "/bin/ls is not a Python"),
        ("run -p /etc/passwd", "is not a Python"),
        ("run -p /no/python", "no Python at /no/python"),
        ("run -p /etc", "no bin/python"),
        ("run -p pyenv:3.99", "found no Python pyenv:3.99"),
        ("run -o /no/folder/r.json", "cannot write to /no/folder/r.json"),
        ("run -o .", "not a folder"),
        ("run --rounds 0", "--rounds takes a whole number"),
        ("run --budget 1,5", "--budget takes a positive number"),
        ("run --cpu 999", "CPU 999 is not among"),
        ("run --linkage static", "shared or preload"),
        ("run --nope", "Unknown option --nope"),
        ("run --", "nothing follows"),
        ("run -- -X dev", "name no program"),
        ("compare true nope", "no program nope on PATH"),
        ("compare true 'open", "cannot split"),
        ("check true", "give the base command and the new one"),
        ("check --max 0.02 true true", "percentage with its sign"),
        ("check --gate nope true true", "unknown event nope"),
        ("nope", "unknown verb"),
    ],
)
def test_bad_input_is_refused_before_anything_is_measured(sanitized, arguments, message):
    done = sanitized(*arguments.split(), status=2)
    assert message in done.stderr
    assert not done.stdout and not list(sanitized.folder.iterdir())

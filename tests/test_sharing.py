"""Rounds on a shared CPU: who may have them, and what the result then says."""

import json
import os
from pathlib import Path

import pytest
from projects import write
from support import SYSTEM_PYTHON, write_result

SIDES = [f"{SYSTEM_PYTHON} -S {side}.py" for side in "ab"]
WORK = "for _ in range(2_000_000): pass\n"


def gate(startbench, old, new=None, *options, status=0):
    """With a limit that no noise reaches."""
    write(startbench.folder, {"a.py": old, "b.py": old if new is None else new})
    startbench("check", "--max", "60%", "-o", "r.json", *options, *SIDES, status=status)
    return json.loads((startbench.folder / "r.json").read_text())


def has_shared(result):
    return all("shared_ns" in arm for arm in result["arms"])


def test_the_result_tells_shared_samples_from_those_that_ran_alone(sanitized):
    result = gate(sanitized, WORK)
    answer = sanitized.json("show", "r.json")
    for stored, arm in zip(result["arms"], answer["arms"], strict=True):
        alone = stored["samples"]["wall_ns"]
        assert (arm["rounds"], arm["shared_rounds"]) == (len(alone), len(stored["shared_ns"]))
        assert min(alone) <= arm["metrics"]["wall_ns"]["median"] <= max(alone)
    assert answer["comparisons"][0]["verdict"] == "pass"


def test_a_report_names_the_rounds_behind_each_figure(sanitized, tmp_path):
    arms = [{"name": n, "samples": {"wall_ns": [10**8]}, "shared_ns": [10**9] * 6} for n in "ab"]
    write_result(tmp_path / "r.json", arms, gates={"wall_ns": 1.02}, one_sided=True)
    said = " ".join(sanitized("show", "r.json").stdout.split())
    assert "100.0 ms 100.0 ms 6" in said
    assert "from 6 rounds in which the commands shared a CPU" in said and "1 start alone" in said
    assert sanitized.json("show", "r.json")["comparisons"][0]["shared"]


def test_a_table_leaves_out_a_time_that_contradicts_the_ratio(sanitized, tmp_path):
    times = {"a": [10**8], "b": [8 * 10**7]}
    arms = [{"name": n, "samples": {"wall_ns": times[n]}, "shared_ns": [10**9] * 6} for n in "ab"]
    write_result(tmp_path / "r.json", arms, gates={"wall_ns": 1.02}, one_sided=True)
    assert "100.0 ms - 6" in " ".join(sanitized("show", "r.json").stdout.split())
    assert "100.0 ms | - |" in sanitized("export", "--format", "markdown", "r.json").stdout
    assert sanitized.json("show", "r.json")["arms"][1]["metrics"]["wall_ns"]["median"] == 8e7


@pytest.mark.parametrize(
    ("facts", "verdict"), [({}, "regression"), ({"one_sided": True}, "inconclusive")]
)
def test_an_older_gate_keeps_its_verdict(sanitized, tmp_path, facts, verdict):
    times = {"a": [100] * 16, "b": [100] + [110] * 15}
    arms = [{"name": name, "samples": {"wall_ns": each}} for name, each in times.items()]
    write_result(tmp_path / "r.json", arms, gates={"wall_ns": 1.02}, **facts)
    assert sanitized.json("show", "r.json")["comparisons"][0]["verdict"] == verdict


@pytest.mark.parametrize("options", [["--rounds", 7], ["--cpu", "none"]])
def test_options_that_rule_sharing_out(startbench, options):
    result = gate(startbench, WORK, WORK, *options, status=None)
    assert not has_shared(result)
    assert options[0] != "--rounds" or len(result["arms"][0]["samples"]["wall_ns"]) == 7


def test_a_short_start_that_scatters_is_shared(startbench):
    text = "import os, time; time.sleep(os.urandom(1)[0] * 4e-5)"
    assert any(has_shared(gate(startbench, text)) for _ in range(4))


HARMLESS = {
    "any free port": "import socket; socket.socket().bind(('127.0.0.1', 0))",
    "a temporary file": "import tempfile; tempfile.NamedTemporaryFile().close()",
    "a user's name": "import pwd; pwd.getpwuid(0)",
}


@pytest.mark.parametrize("what", HARMLESS)
def test_what_only_looks_like_a_conflict(sanitized, what):
    assert has_shared(gate(sanitized, f"{HARMLESS[what]}\n{WORK}"))


# Each fails if it meets a copy of itself. The last three could only be disturbed by one.
COLLIDING = {
    "a lock file": "os.mkdir('lock'); time.sleep(0.02); os.rmdir('lock')",
    "flock": "f = open('a.py'); fcntl.flock(f, fcntl.LOCK_EX | fcntl.LOCK_NB); time.sleep(0.02)",
    "an address": "s = socket.socket(socket.AF_UNIX); s.bind('\\0' + os.getcwd()); time.sleep(0.1)",
    "a name with the time": "n = f'run{time.time_ns() // 10**7}'; os.mkdir(n); os.rmdir(n)",
    "a log": "open('log', 'a').write('.')",
    "the list of processes": "os.listdir('/proc')",
}


@pytest.mark.parametrize("what", COLLIDING)
def test_a_program_that_could_collide_never_meets_its_copy(sanitized, tmp_path, what):
    text = f"import fcntl, os, socket, time\ntry: {COLLIDING[what]}\n"
    text += "except OSError: open('collided', 'w')\n"
    assert not has_shared(gate(sanitized, text + WORK))
    assert not (tmp_path / "collided").exists()


def test_a_program_that_fails_only_when_it_shares_is_left_to_ordinary_rounds(sanitized):
    text = f"import _thread, os\n_thread.start_new_thread(int, ())\n{WORK}"
    text += f"assert len(os.sched_getaffinity(0)) == {len(os.sched_getaffinity(0))}"
    result = gate(sanitized, text)
    assert [arm["status"] for arm in result["arms"]] == ["ok", "ok"]


def test_work_that_waits_for_threads_keeps_its_cores(startbench):
    text = "import hashlib, threading\n"
    text += "work = lambda: hashlib.pbkdf2_hmac('sha1', b'', b'', 50_000)\n"
    text += "threads = [threading.Thread(target=work) for _ in 'ab']\n"
    text += "for thread in threads: thread.start()\n"
    assert not has_shared(gate(startbench, text))


@pytest.mark.parametrize(
    "helper", ["import _thread; _thread.start_new_thread(int, ())", "import os; os.system('')"]
)
def test_no_clock_hides_a_sleep_that_only_some_starts_have(startbench, helper):
    text = f"{helper}\nimport os, time\n{WORK}if os.urandom(1)[0] % 2: time.sleep({{}})"
    write(startbench.folder, {"a.py": text.format(0), "b.py": text.format(0.025)})
    answer = startbench.json("check", "--max", "5%", "--budget", 2, *SIDES, status=None)
    assert "shared" not in answer["comparisons"][0]


def test_the_causes_of_a_shared_regression_are_sought_on_all_cores(sanitized, tmp_path):
    write(tmp_path, {"a.py": WORK * 3, "b.py": WORK * 3 + "import loop"})
    write(tmp_path, {"loop.py": "for _ in range(900_000): pass"})
    sanitized("check", "-o", "r.json", *SIDES, status=1)
    causes = sanitized.json("show", "r.json")["causes"]
    assert next(each["name"] for each in causes if each["kind"] == "module") == "loop"
    topology = Path("/sys/devices/system/cpu")
    cores = {
        (topology / f"cpu{cpu}/topology/thread_siblings_list").read_text()
        for cpu in os.sched_getaffinity(0)
    }
    for arm in json.loads((tmp_path / "r.json").read_text())["arms"]:
        assert arm["profile"].get("abreast", False) == ("shared_ns" in arm and len(cores) > 1)


def test_a_large_change_is_sized_by_ordinary_rounds_and_its_cause_named(startbench, tmp_path):
    write(tmp_path, {"nap.py": "import time; time.sleep(0.2)"})
    assert not has_shared(gate(startbench, "", "import nap", status=1))
    causes = startbench.json("show", "r.json")["causes"]
    assert next(each["name"] for each in causes if each["kind"] == "module") == "nap"

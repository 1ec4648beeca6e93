"""`run` stays true to its labels: what each arm compiles, and the proofs before and after."""

import fcntl
import os
import subprocess

import pytest
from support import SYSTEM_PYTHON, arms_by

ALL = ["stock", "source", "pyc", "frozen"]
# Appends a byte to the file `starts`, and sets `start` to their count.
COUNT_STARTS = (
    "with open('starts', 'a') as file:\n    file.write('.')\n    file.flush()\n"
    "    start = file.tell()\n"
)
# Notes each compile of one file in `compiles`, in this process and in those that it forks.
NOTE_COMPILES = """import sys
def note(event, arguments):
    if event == "compile" and str(arguments[1]).endswith({name!r}):
        with open("compiles", "a") as file:
            file.write(".")
sys.addaudithook(note)
"""


def write(startbench, **files):
    for name, text in files.items():
        (startbench.folder / f"{name}.py").write_text(text)


def arguments(strategies, *rest):
    return ["run", "-p", SYSTEM_PYTHON, *(f"--strategy={name}" for name in strategies), *rest]


def compiles(startbench, arm):
    """How often one sample of the arm compiles the file that NOTE_COMPILES names."""
    log = startbench.folder / "compiles"
    log.write_text("")
    env = os.environ | arm["environment"]
    subprocess.run(arm["command"], env=env, cwd=startbench.folder, capture_output=True, check=True)
    return len(log.read_text())


@pytest.mark.parametrize("filled", [False, True], ids=["never run", "run before"])
def test_pytest_s_own_bytecode_serves_every_arm(startbench, filled):
    write(startbench, conftest=NOTE_COMPILES.format(name="test_it.py"))
    write(startbench, test_it="def test_it():\n    assert 1 + 1 == 2\n")
    program = ["-m", "pytest", "--co", "-q"]
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    if filled:
        subprocess.run([SYSTEM_PYTHON, *program], cwd=startbench.folder, env=env, check=True)
    before = set(startbench.folder.rglob("*.pyc"))
    assert bool(before) == filled
    run = arguments(ALL, "--", *program)
    arms = arms_by(startbench.result(*run, rounds=1, env=env))
    for arm in arms.values():
        arm["environment"] |= env
    assert {name: compiles(startbench, arm) for name, arm in arms.items()} == dict.fromkeys(ALL, 0)
    assert arms["source"]["modules"]["pytest"] == "source"
    assert startbench.result(*run, rounds=1, env=env)["cache_entries_made"] == 0
    assert set(startbench.folder.rglob("*.pyc")) == before

    write(startbench, test_it="def test_edited():\n    assert 1 + 2 == 3\n")
    (arm,) = startbench.result(*arguments(["pyc"], "--", *program), rounds=1, env=env)["arms"]
    arm["environment"] |= env
    assert compiles(startbench, arm) == 0


TRANSFORMING = """from importlib.machinery import SourceFileLoader
class Loader(SourceFileLoader):
    def source_to_code(self, data, path, **options):
        return super().source_to_code(data.replace(b"plain", b"other"), path)
scope = {}
exec(Loader("late", "late.py").get_code("late"), scope)
assert scope["VALUE"] == "other"
"""
FORKING = "import os\nif not os.fork():\n    import late\n    os._exit(0)\nos.wait()\n"


@pytest.mark.parametrize("program", [TRANSFORMING, FORKING], ids=["own loader", "forked child"])
def test_what_no_strategy_places_is_not_compiled(startbench, program):
    write(startbench, main=NOTE_COMPILES.format(name="late.py") + program, late="VALUE = 'plain'")
    arms = startbench.result(*arguments(ALL, "main.py"))["arms"]
    assert [compiles(startbench, arm) for arm in arms] == [0] * len(ALL)
    assert not list(startbench.folder.rglob("*.pyc"))


def test_stock_compiles_what_the_program_s_users_compile(startbench):
    text = "import early\nsys.dont_write_bytecode = True\nimport late\n"
    write(startbench, main=NOTE_COMPILES.format(name="late.py") + text, early="", late="")
    result = startbench.result(*arguments(["stock"], "main.py"))
    (arm,) = result["arms"]
    assert (arm["modules"]["early"], arm["modules"]["late"]) == ("pyc", "source")
    assert compiles(startbench, arm) == 1
    (note,) = (note for note in result["notes"] if "compiles on every start" in note)
    assert "late.py" in note and "early.py" not in note


def test_a_subprocess_that_takes_no_bytecode_is_refused_with_the_way_out(startbench):
    child = "import sys; sys.path.append('.'); import child"
    text = f"import subprocess, sys\nsubprocess.run([sys.executable, '-I', '-c', {child!r}])\n"
    write(startbench, main=text, child="")
    run = arguments(["stock", "pyc"], "main.py")
    (reason,) = {arm["reason"] for arm in startbench.result(*run, status=2)["arms"]}
    assert "would be timed compiling" in reason and "child.py" in reason
    assert not list(startbench.folder.rglob("*.pyc"))
    subprocess.run(reason.partition("run: ")[2], shell=True, check=True)
    assert {arm["status"] for arm in startbench.result(*run)["arms"]} == {"ok"}


def test_a_failed_proof_takes_no_bytecode_from_another_arm_or_run(startbench, tmp_path):
    """`source` and `frozen` share a bytecode folder, which is made from that of stock."""
    is_frozen = "sys.pycache_prefix != sys._xoptions['pycache_prefix'] and not noted"
    spy = "noted = []\nsys.addaudithook(lambda event, _: event == 'compile' and noted.append(1))\n"
    text = f"{FORKING}{spy}import helper\nif sys._xoptions and {is_frozen}:\n    sys.exit(3)\n"
    write(startbench, main=NOTE_COMPILES.format(name="late.py") + text, helper="", late="")
    cache = tmp_path / "cache"
    cache.mkdir()
    env = {"STARTBENCH_CACHE": str(cache)}
    other_run = os.open(cache, os.O_RDONLY)
    fcntl.flock(other_run, fcntl.LOCK_SH)
    (tmp_path / "compiles").write_text("")
    run = arguments(["stock", "source", "frozen"], "main.py")
    arms = arms_by(startbench.result(*run, env=env, rounds=20, status=2))
    assert [arm["status"] for arm in arms.values()] == ["ok", "ok", "failed"]
    assert len((tmp_path / "compiles").read_text()) < 20
    assert compiles(startbench, arms["stock"]) == compiles(startbench, arms["source"]) == 0
    assert len(list(cache.glob("drivers/*"))) == 2

    os.close(other_run)
    startbench("cache", env=env)
    assert len(list(cache.glob("drivers/*"))) == 1 and not list(cache.glob("trees/*"))


def test_a_module_that_is_rewritten_on_every_start_is_never_called_pyc(startbench):
    write(startbench, main="open('made.py', 'w').write('VALUE = 1')\nimport made\n")
    arms = arms_by(startbench.result(*arguments(ALL, "main.py"), status=2))
    for name in ("pyc", "frozen"):
        assert "rewrites its module made" in arms[name]["reason"]
    for name in ("stock", "source"):
        assert arms[name]["modules"]["made"] == "source"


@pytest.mark.parametrize(
    ("strategy", "change", "reason"),
    [
        ("pyc", "open('early.py', 'a').write('#')", "changed while it was being measured"),
        ("frozen", "open('early.py', 'a').write('#')", "rewrites its module early"),
        ("pyc", "import late", "after it was measured, the program loaded late"),
        ("stock", "import late", "after it was measured, the program loaded late"),
    ],
)
def test_a_program_that_changes_during_the_rounds_fails(startbench, strategy, change, reason):
    text = f"{COUNT_STARTS}import early\nif start > 15:\n    {change}\n"
    write(startbench, main=text, early="", late="")
    (arm,) = startbench.result(*arguments([strategy], "main.py"), rounds=20, status=2)["arms"]
    assert reason in arm["reason"] and "samples" not in arm


@pytest.mark.parametrize(
    "statement", ["print('hunter' + '2')", "sys.exit('hunter' + '2')"], ids=["differs", "fails"]
)
def test_what_a_program_prints_in_a_proof_reaches_only_stderr(startbench, statement):
    write(startbench, main=f"import sys\nif sys.pycache_prefix:\n    {statement}\n")
    done = startbench(*arguments(["pyc"], "-o", "r.json", "main.py"), status=2)
    assert "hunter2" in done.stderr
    assert "hunter2" not in done.stdout + (startbench.folder / "r.json").read_text()


def test_what_the_compiler_prints_reaches_only_stderr(startbench, tmp_path):
    (tmp_path / "cc").write_text("#!/bin/sh\necho hunter2 >&2; exit 1\n")
    (tmp_path / "cc").chmod(0o755)
    env = {"CC": str(tmp_path / "cc")}
    done = startbench(*arguments(["pyc"], "-o", "r.json", "nosite"), env=env, status=2)
    stored = (tmp_path / "r.json").read_text()
    assert "hunter2" in done.stderr and "hunter2" not in done.stdout + stored
    assert "the C compiler exited with status 1" in stored


def test_the_exit_status_input_and_terminal_hold_for_every_start(startbench, tmp_path):
    (tmp_path / "in.txt").write_text("given")
    seen = "sys.stdin.read() == 'given', sys.stdout.isatty()"
    text = f"import sys\nprint({seen}, file=open('log', 'a'))"
    write(startbench, main=f"{text}\nprint('same')\nsys.exit(2)\n")
    options = ["--expect-exit=2", "--input=in.txt", "--tty", "main.py"]
    result = startbench.result(*arguments(ALL, *options))
    assert {arm["status"] for arm in result["arms"]} == {"ok"}
    assert set((tmp_path / "log").read_text().splitlines()) == {"True True"}

    write(startbench, main="import sys\nprint(bool(sys.pycache_prefix))\nsys.exit(2)\n")
    (arm,) = startbench.result(*arguments(["pyc"], *options), status=2)["arms"]
    assert "line 1 differs" in arm["reason"]


def test_each_python_s_drivers_get_its_own_state(startbench, python, tmp_path):
    """Each start would otherwise find the other version's file, and import `late`."""
    text = """import os, sys
path = os.path.expanduser("~/state")
if not os.path.exists(path) or open(path).read() != sys.version:
    import late
    open(path, "w").write(sys.version)
"""
    write(startbench, main=text, late="")
    (tmp_path / "home").mkdir()
    run = arguments(["stock", "pyc"], "-p", python("3.13").executable, "main.py")
    arms = startbench.result(*run, env={"HOME": str(tmp_path / "home")})["arms"]
    homes = [arm["environment"]["HOME"] for arm in arms]
    assert homes[0] == homes[1] != homes[2] == homes[3]
    assert not any("late" in arm["modules"] for arm in arms)


def test_repeated_pythons_and_scenarios_are_numbered(startbench):
    write(startbench, bare="")
    result = startbench.result(*arguments(["stock"], "-p", SYSTEM_PYTHON, "bare", "./bare.py"))
    first, second = result["pythons"]
    assert second == f"{first}#2" and list(result["scenarios"]) == ["bare", "bare#2"]
    assert len({arm["name"] for arm in result["arms"]}) == 4

"""Drivers on real interpreters: what they load, what they report, and the proof of it."""

import json
import subprocess
from pathlib import Path

import pytest
from support import ROOT, SYSTEM_PYTHON, arms_by

BOOTSTRAP = {"_frozen_importlib", "_frozen_importlib_external", "zipimport"}
NOT_PYTHON = {"builtin", "extension"}
PHASES = ["exec", "core", "main", "site", "program", "finalize", "exit"]


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13", "3.14", "3.15"])
def test_every_module_arrives_by_the_strategy(startbench, python, version):
    arms = arms_by(startbench.result("run", "-p", python(version).executable, "cli"))
    assert list(arms) == ["stock", "source", "pyc", "frozen", "deepfreeze"]
    pure = {name for name, how in arms["stock"]["modules"].items() if how not in NOT_PYTHON}
    assert pure >= {"encodings", "os", "site", "json", *BOOTSTRAP}
    for strategy in ("source", "pyc", "frozen", "deepfreeze"):
        found = {k: how for k, how in arms[strategy]["modules"].items() if how not in NOT_PYTHON}
        wanted = dict.fromkeys(pure, strategy) | dict.fromkeys(BOOTSTRAP, "frozen")
        assert found == (dict.fromkeys(pure, "static") if strategy == "deepfreeze" else wanted)


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13", "3.14", "3.15"])
def test_static_code_equals_fresh_compiles(startbench, python, version):
    program = ROOT / "tests" / "programs" / "same_code.py"
    options = ["-p", python(version).executable, "-s", "deepfreeze"]
    (arm,) = startbench.result("run", *options, program, rounds=1)["arms"]
    assert arm["modules"]["constants"] == arm["modules"]["dataclasses"] == "static"


def test_every_shipped_scenario_runs(startbench, python):
    options = ["-p", python("3.13").executable, "-s", "stock", "-s", "frozen"]
    arms = arms_by(startbench.result("run", *options, "all", rounds=1), "name")
    modules = {a["scenario"]: a["modules"] for a in arms.values() if a["strategy"] == "frozen"}
    assert len(arms) == 2 * len(list((ROOT / "scenarios").glob("*.py")))
    assert "site" in modules["bare"] and "site" not in modules["nosite"]
    assert modules["runpy"]["runpy"] == modules["asyncio"]["asyncio"] == "frozen"
    assert modules["builtin"]["itertools"] == "builtin"
    assert modules["extension"]["_csv"] == "extension"
    assert len(modules["stdlib"]) > 300
    assert "encodings.utf_8_sig" not in modules["bare"]  # conda's own .pth file would import it
    help_text = startbench("run", "--help").stdout
    assert all(name in help_text for name in modules)


def test_phases_add_up(sanitized, python):
    arms = arms_by(sanitized.result("run", "-p", python("3.13").executable, "bare", rounds=3))
    assert not any(metric.startswith("phase") for metric in arms.pop("stock")["samples"])
    for arm in arms.values():
        samples = arm["samples"]
        for i in range(3):
            assert sum(samples[f"phase_{p}_ns"][i] for p in PHASES) == samples["wall_ns"][i]
            faults = sum(samples[f"phase_{p}_faults"][i] for p in PHASES)
            assert faults == samples["minor_faults"][i] + samples["major_faults"][i]
    assert "finalize" in sanitized("show", "--phases", "result.json").stdout


def test_two_versions_open_with_the_answer_and_its_causes(sanitized, python):
    pythons = ["-p", python("3.11").executable, "-p", python("3.13").executable]
    sanitized.result("run", *pythons, "-s", "stock", "-s", "pyc", "bare", rounds=24)
    opening, versions, *_ = sanitized("show", "result.json").stdout.split("\n\n")
    text = " ".join(opening.split())
    assert text.startswith("On bare under stock, 3.13") and "more on unmarshalling modules" in text
    assert "(deep-freeze)" in text and "Only stock compares" in text
    assert "stock" in versions and "pyc" not in versions
    answer = sanitized.json("show", "result.json")
    by_python = [each for each in answer["comparisons"] if each["by"] == "python"]
    assert [each.get("unlike") for each in by_python] == [None, True]
    assert {arm["rounds"] for arm in answer["arms"]} == {24}


@pytest.mark.parametrize("linkage", ["shared", "preload"])
def test_a_sample_can_be_repeated_by_hand(startbench, python, linkage):
    options = ["-p", python("3.13").executable, "-s", "frozen", "--linkage", linkage]
    (arm,) = startbench.result("run", *options, "cli")["arms"]
    done = subprocess.run(arm["command"], env=arm["environment"], capture_output=True, check=True)
    assert arm["linkage"] == linkage
    assert json.loads(done.stdout) == {"greetings": ["hello, world"] * 2}
    assert [phase["name"] for phase in json.loads(done.stderr)["phases"]] == PHASES[1:-1]


def test_a_second_run_builds_nothing(startbench, python):
    options = ["-p", python("3.13").executable, "bare"]
    startbench.result("run", *options)
    assert startbench.result("run", *options)["cache_entries_made"] == 0


def test_the_proof_catches_a_stale_pyc(startbench, python, tmp_path):
    options = ["-p", python("3.13").executable, "-s", "pyc", "bare"]
    env = {"STARTBENCH_CACHE": str(tmp_path / "cache")}
    startbench.result("run", *options, env=env)
    (pyc,) = (tmp_path / "cache" / "trees").glob("**/genericpath.*.pyc")
    data = pyc.read_bytes()
    pyc.write_bytes(data[:8] + b"\1\0\0\0" + data[12:])
    (arm,) = startbench.result("run", *options, env=env, status=2)["arms"]
    assert arm["status"] == "failed" and "samples" not in arm
    assert "genericpath arrived as source, not pyc" in arm["reason"]
    assert startbench.result("run", *options, env=env)["arms"][0]["status"] == "ok"


FORGETFUL_PYTHON = """#!{python} -IB
import runpy, sys
sys.path.append({root!r})
from scripts.prepare import drivers
read = drivers.modules.read
drivers.modules.read = lambda *given: [each for each in read(*given) if each.name != {lost!r}]
sys.argv = sys.argv[-3:]
runpy.run_path(sys.argv[0])
"""


@pytest.mark.parametrize("strategy", ["frozen", "deepfreeze"])
@pytest.mark.parametrize("lost", ["stat", "encodings.aliases"])
def test_the_proof_catches_a_module_missing_from_a_table(startbench, tmp_path, strategy, lost):
    forgetful = tmp_path / "forgetful"
    forgetful.write_text(FORGETFUL_PYTHON.format(python=SYSTEM_PYTHON, root=str(ROOT), lost=lost))
    forgetful.chmod(0o755)
    env = {"STARTBENCH_PYTHON": str(forgetful), "STARTBENCH_CACHE": str(tmp_path.parent / "lost")}
    options = ["-p", SYSTEM_PYTHON, "-s", strategy, "bare"]
    (arm,) = startbench.result("run", *options, env=env, status=2)["arms"]
    assert f"{lost} arrived as source" in arm["reason"]


@pytest.mark.parametrize(
    ("program", "difference"),
    [
        ("print('driver' if sys.pycache_prefix else 'real')", "stdout line 1 differs"),
        ("sys.pycache_prefix and __import__('keyword')", "loaded keyword"),
        ("sys.exit(3 if sys.pycache_prefix else 0)", "exited with status 3"),
    ],
)
def test_a_program_that_behaves_differently_fails(startbench, python, program, difference):
    Path(startbench.folder, "mine.py").write_text(f"import sys\n{program}\n")
    options = ["-p", python("3.13").executable, "-s", "stock", "-s", "pyc", "mine.py"]
    arms = arms_by(startbench.result("run", *options, status=2))
    assert arms["stock"]["status"] == "ok"
    assert difference in arms["pyc"]["reason"]


def test_output_that_always_varies_is_no_difference(startbench, python):
    Path(startbench.folder, "mine.py").write_text("import os\nprint(os.getpid())\nprint('same')\n")
    (arm,) = startbench.result("run", "-p", python("3.13").executable, "-s", "pyc", "mine.py")[
        "arms"
    ]
    assert arm["status"] == "ok"

"""`why`: what the probe sees in real interpreters, and what is made of invented rounds."""

import json
import random
import subprocess

import pytest
from support import SYSTEM_PYTHON, require_perf, write_result

PHASES = ["exec", "core", "bootstrap", "paths", "encodings", "site", "program", "finalize", "exit"]
PROGRAM = {
    "main.py": "import importlib, threading\nimport outer\n"
    "importlib.import_module('by_name')\n"
    "try: import missing\nexcept ImportError: pass\n"
    "try: import broken\nexcept ImportError: pass\n"
    "t = threading.Thread(target=__import__, args=['threaded']); t.start(); t.join()\n",
    "outer.py": "import pack.leaf, _csv\n",
    "pack/__init__.py": "",
    "pack/leaf.py": "",
    "by_name.py": "",
    "broken.py": "raise ImportError\n",
    "threaded.py": "import in_thread\n",
    "in_thread.py": "",
}


@pytest.fixture
def command(python, tmp_path):
    def make(version):
        venv = tmp_path / "venv"
        subprocess.run(
            [python(version).executable, "-m", "venv", "--without-pip", venv], check=True
        )
        (next(venv.glob("lib/*/site-packages")) / "extra.pth").write_text("import colorsys\n")
        for name, text in PROGRAM.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return "venv/bin/python -X dev main.py"

    return make


@pytest.mark.parametrize("version", ["3.10", "3.11", "3.12", "3.13", "3.14", "3.14t", "3.15"])
def test_the_probe_accounts_for_every_moment_and_import(sanitized, command, version):
    (arm,) = sanitized.result("why", "--no-functions", command(version))["arms"]
    profile = arm["profile"]
    phases = [name for name in profile["phases"] if name != "extra.pth"]
    assert phases == [name for name in PHASES if name != "paths" or version != "3.10"]
    assert profile["plain_ns"] == arm["samples"]["wall_ns"]
    for index, wall in enumerate(profile["probed_ns"]):
        assert sum(each[index] for each in profile["phases"].values()) == wall
        steps = [
            step for module in profile["modules"].values() for step in module["steps"].values()
        ]
        assert sum(step[index] for step in steps) + profile["outside_modules_ns"][index] == wall

    modules = {m["name"]: m for m in sanitized.json("show", "result.json")["why"]["modules"]}
    assert {name: (m.get("parent"), m["arrival"][0]) for name, m in modules.items()}.items() >= {
        "outer": ("__main__", "pyc"),
        "pack": ("outer", "pyc"),
        "pack.leaf": ("outer", "pyc"),
        "by_name": ("__main__", "pyc"),
        "missing": ("__main__", "failed"),
        "broken": ("__main__", "failed"),
        "threaded": ("__main__", "pyc"),
        "in_thread": ("threaded", "pyc"),
        "colorsys": ("site", "pyc"),
    }.items()
    assert modules["colorsys"]["importer"] == "extra.pth" and "extra.pth" in profile["phases"]
    assert set(modules["outer"]["steps"][0]) == {"find", "read", "unmarshal", "execute"}
    assert {"load", "initialize"} <= set(modules["_csv"]["steps"][0])
    assert "missing" not in arm["modules"]


def test_the_trace_is_one_real_sample_whose_events_nest(sanitized, command):
    sanitized.result("why", "--no-functions", command("3.13"))
    events = json.loads(sanitized("export", "--format", "trace", "result.json").stdout)[
        "traceEvents"
    ]
    spans = [event for event in events if event["ph"] == "X"]
    track = {event["name"]: event["tid"] for event in spans}
    assert track["in_thread"] != track["outer"] != track["core"]
    open_ends = {}
    for span in spans:
        ends = open_ends.setdefault(span["tid"], [])
        while ends and ends[-1] <= span["ts"] + 1e-6:
            ends.pop()
        assert not ends or span["ts"] + span["dur"] <= ends[-1] + 1e-6
        ends.append(span["ts"] + span["dur"])
    assert " pack.leaf " in sanitized("show", "--all", "result.json").stdout


def test_c_functions_are_grouped(sanitized, python, tmp_path):
    require_perf(tmp_path)
    answer = sanitized.json(
        "why", "--functions", "--rounds", 4, f"{python('3.13').executable} -I -c pass"
    )
    groups = {group["name"] for group in answer["why"]["functions"]}
    assert {"unmarshalling", "interning", "garbage collection", "dynamic linker"} <= groups


def test_a_command_that_is_not_python_is_refused(sanitized):
    assert "runs no CPython" in sanitized("why", "true", status=2).stdout


def test_a_gate_that_fails_names_its_causes(startbench, tmp_path):
    (tmp_path / "hungry.py").write_text("data = b'x' * 50_000_000\n")
    commands = [f"{SYSTEM_PYTHON} -S -c '{code}'" for code in ("pass", "import hungry")]
    options = ["--max", "none", "--gate", "peak_rss_bytes=50%", "--budget", 999]
    causes = startbench.json("check", *options, *commands, status=1)["causes"]
    assert "hungry" in [cause["name"] for cause in causes if cause["kind"] == "module"]


def invented(path, seed, planted_ns):
    """Two sides of 100 modules, with heavy-tailed noise and drift."""
    chance = random.Random(seed)
    speeds = [chance.uniform(1, 1.3) for _ in range(40)]
    arms = []
    for extra in (0, planted_ns):
        modules = {
            f"m{n}": [int((1e5 + extra * (n == 37)) * s * chance.paretovariate(8)) for s in speeds]
            for n in range(100)
        }
        wall = [sum(column) for column in zip(*modules.values(), strict=True)]
        steps = {name: {"steps": {"execute": values}} for name, values in modules.items()}
        profile = {
            "plain_ns": wall,
            "probed_ns": wall,
            "phases": {"program": wall},
            "modules": steps,
        }
        arms.append({"name": str(len(arms)), "samples": {"wall_ns": wall}, "profile": profile})
    return write_result(path, arms)


def test_a_planted_cause_ranks_first_and_none_is_invented(startbench, tmp_path):
    with_causes = 0
    for seed in range(20):
        answer = startbench.json("show", invented(tmp_path / "r.json", seed, 300_000))
        first = next(cause for cause in answer["causes"] if cause["kind"] == "module")
        assert first["name"] == "m37" and 0.3 < first["delta_ms"] < 0.45
        why = answer["why"]
        parts = sum(module["delta_ms"] for module in why["modules"])
        assert parts + why["remainders_ms"]["module"] == pytest.approx(
            why["difference"]["delta_ms"]
        )
        with_causes += bool(
            startbench.json("show", invented(tmp_path / "r.json", seed, 0))["causes"]
        )
    assert with_causes <= 1


def test_the_probe_stands_aside_where_it_cannot_find_the_list_of_audit_hooks(sanitized, tmp_path):
    """Another library's hook comes first, so the probe's is not at the head of the list."""
    source = """int PySys_AddAuditHook(void *, void *) __attribute__((weak));
        static int ignore(void) { return 0; }
        __attribute__((constructor)) static void add(void) {
            if (PySys_AddAuditHook)
                PySys_AddAuditHook(ignore, 0);
        }"""
    build = ["cc", "-shared", "-fPIC", "-Wl,-z,initfirst", "-xc", "-", "-o", tmp_path / "hook.so"]
    subprocess.run(build, input=source, text=True, check=True)
    command = f"LD_PRELOAD={tmp_path}/hook.so {SYSTEM_PYTHON} -I -c 'import json'"
    (arm,) = sanitized.result("why", "--no-functions", command, status=2)["arms"]
    assert "runs no CPython" in arm["reason"]

"""`why` names the right cause first: in one command, and between two."""

import json
import os
import re
import subprocess

import pytest
from answers import LOOP, NAP, VERSIONS, Answer, why, why_one, why_two
from projects import HUNGRY, MEMORY, install, make_venv, repository, write
from support import SYSTEM_PYTHON, require_perf


def test_an_import_gets_all_that_it_brings(sanitized):
    answer = why_two(
        sanitized, {"main.py": "import re\n"}, {"main.py": "import re\nimport asyncio"}
    )
    cause = answer.leads_with(r"main.py:2 imports asyncio: \+", name="asyncio", where="main.py:2")
    assert cause["modules"] > 30
    assert cause["delta_ms"] > 3 * answer.of("module")[0]["delta_ms"]
    assert sanitized("show", "why.json").stdout.startswith(answer.sentences[0])


def test_garbage_collection_is_charged_to_no_bystander(sanitized):
    rows = "ROWS = [[i] for i in range(300_000)]\n"
    old = {"main.py": "import table", "table.py": f"import gc\ngc.disable()\n{rows}gc.freeze()"}
    answer = why_two(sanitized, old, {"table.py": f"import gc\n\n{rows}"})
    cause = answer.leads_with("Garbage collection: \\+", name="garbage collection")
    assert all(each["delta_ms"] < cause["delta_ms"] / 2 for each in answer.of("module"))


@pytest.mark.parametrize("version", VERSIONS)
def test_the_collections_of_finalization_are_seen(startbench, python, version):
    program = "import gc\ngc.disable()\nROWS = [[i] for i in range(500_000)]\nROWS.append(ROWS)\n"
    answer = why_one(startbench, {"main.py": program}, python(version).executable)
    steps = {step["name"]: step["ms"][0] for step in answer.why["finalization"]}
    assert steps["garbage collection"] > 0.7 * sum(steps.values())
    assert any("most of it at exit" in sentence for sentence in answer.sentences)


def test_regular_expressions_are_counted_across_modules(sanitized):
    def modules(call):
        line = "P{1} = {2}(r'(a{0}|b{1})+[x-z]*(?:left|right)')\n"
        lines = {i: "".join(line.format(i, j, call) for j in range(5)) for i in range(40)}
        return {f"m{i}.py": f"import re\n{text}" for i, text in lines.items()}

    main = {"main.py": "".join(f"import m{i}\n" for i in range(40))}
    answer = why_two(sanitized, modules("str") | main, modules("re.compile"))
    answer.leads_with("Compiling 200 regular expressions", name="regex", count=200)


def test_dataclasses_are_counted_with_their_lines(sanitized):
    def model(decorator):
        classes = "".join(f"{decorator}class C{i}:\n    x: int\n    y: str\n" for i in range(50))
        return {"model.py": f"from dataclasses import dataclass\n{classes}"}

    old = {"main.py": "import model"} | model("")
    answer = why_two(sanitized, old, model("@dataclass(frozen=True)\n"))
    answer.leads_with(r"Building 50 dataclasses: .*model.py:\d+", name="classes", count=50)


@pytest.mark.parametrize("child", ["['sleep', '0.01']", "[sys.executable, '-c', 'pass']"])
def test_child_processes_are_charged_to_the_line_that_starts_them(sanitized, child):
    old = {"main.py": "import native", "native.py": "import subprocess, sys\n"}
    new = {"native.py": f"import subprocess, sys\nfor _ in range(8):\n    subprocess.run({child})"}
    why_two(sanitized, old, new).leads_with("native.py:3 starts 8 processes", name="child process")


def test_an_import_in_a_python_child_is_named(sanitized):
    wrapper = "import subprocess, sys\nsubprocess.run([sys.executable, sys.path[0] + '/real.py'])"
    old = {"main.py": wrapper, "real.py": "import json"}
    answer = why_two(sanitized, old, {"real.py": "import json, unittest"})
    answer.leads_with("real.py:1 imports unittest, in a child", name="unittest", process="real.py")


def test_every_python_under_a_shell_script_counts(sanitized):
    script = f"#!/bin/sh\n{SYSTEM_PYTHON} first.py\nsleep 0.2\n{SYSTEM_PYTHON} second.py\n"
    write(sanitized.folder, {"tool": script, "first.py": NAP, "second.py": LOOP * 2})
    answer = why(sanitized, "./tool", rounds=5)
    lines = {cause["name"]: cause["delta_ms"] for cause in answer.of("line")}
    assert lines["first.py:2"] > 90 and lines["second.py:1"] > 10
    assert any(sentence.startswith("Before Python starts") for sentence in answer.sentences)


def test_a_crowded_folder_is_named(sanitized):
    answer = why_two(sanitized, {"main.py": "import json"}, {f"{i}.dat": "" for i in range(30000)})
    (listing,) = answer.of("activity", "folder listing")
    assert listing["folder"] == str(sanitized.folder / "b")
    assert any(re.match(r"Listing .*/b \(30,001 entries\)", each) for each in answer.sentences)
    assert not answer.sentences[0].startswith("Finding")


def test_an_import_that_only_moved_is_no_cause(sanitized):
    old = {"main.py": "import first, second", "first.py": "import asyncio"}
    answer = why_two(sanitized, old | {"second.py": "import asyncio"}, {"first.py": ""})
    assert not answer.of("import")
    assert all(abs(cause["delta_ms"]) < 5 for cause in answer.of("module"))
    assert "moved from first.py:1 to second.py:1" in answer.sentences[-1]


def test_what_would_go_is_told_from_what_others_need(sanitized):
    packages = make_venv(sanitized.folder / "venv")
    install(packages, "heavy", {"heavy.py": f"import shared\n{NAP}{NAP}"})
    install(packages, "other", {"other.py": "import importlib\nimportlib.import_module('shared')"})
    install(packages, "shared", {"shared.py": NAP})
    files = {"main.py": "import tool.cli\nimport other", "tool/cli.py": "\nimport heavy"}
    answer = why_one(sanitized, files, "venv/bin/python")
    cause = answer.leads_with(
        r"tool/cli.py:2 imports heavy: \d+ ms of \d+, 2 modules; only .* as main.py:2",
        needed_by="main.py:2",
    )
    assert 0.55 < cause["would_go_ms"] / cause["delta_ms"] < 0.8
    edges = json.loads((sanitized.folder / "why.json").read_text())["arms"][0]["profile"]["edges"]
    assert ["other", "shared", "other.py:2", False, "importlib"] in edges


@pytest.mark.parametrize("start", ["venv/bin/tool", "venv/bin/python -m tool"])
def test_the_distribution_of_the_entry_point_is_the_user_s_own(sanitized, start):
    packages = make_venv(sanitized.folder / "venv")
    files = {
        "tool/__init__.py": "from . import one, two",
        "tool/__main__.py": "",
        "tool/one.py": "from ._vendor import big",
        "tool/two.py": "\nimport tool._vendor.big",
        "tool/_vendor/__init__.py": "",
        "tool/_vendor/big.py": NAP,
    }
    install(packages, "tool", files, {"entry_points.txt": "[console_scripts]\ntool = tool:main\n"})
    write(sanitized.folder, {"venv/bin/tool": f"#!{sanitized.folder}/venv/bin/python\nimport tool"})
    why(sanitized, start, rounds=5).leads_with(
        "tool/one.py:1 and 1 more line import tool._vendor.big", other_lines=1
    )


def test_a_namespace_is_shared_between_the_tool_and_its_dependency(sanitized):
    packages = make_venv(sanitized.folder / "venv")
    install(packages, "tool", {"tool/cli.py": "import tool.core.slow"})
    install(packages, "tool_core", {"tool/core/__init__.py": "", "tool/core/slow.py": NAP})
    answer = why(sanitized, "venv/bin/python -m tool.cli", rounds=5)
    answer.leads_with(r"tool/cli.py:1 imports tool.core.slow: \d+ ms of \d+, 2 modules\.")


@pytest.mark.parametrize("version", VERSIONS)
def test_the_line_is_named_in_a_body_and_in_a_function(startbench, python, version):
    files = {
        "main.py": "import work\n\nwork.run()",
        "work.py": f"def run():\n    len('')\n    {LOOP}size = len(b'x' * 200_000_000)\n"
        f"{HUNGRY} * 3\nlen('')",
    }
    answer = why_one(startbench, files, python(version).executable)
    assert {cause["name"] for cause in answer.of("line")[:3]} == {f"work.py:{n}" for n in (3, 4, 5)}


def test_a_line_that_only_moved_is_no_cause(sanitized):
    old = {"main.py": "import work", "work.py": NAP}
    answer = why_two(sanitized, old, {"work.py": LOOP + NAP})
    answer.leads_with("Running the line work.py:1", kind="line", name="work.py:1")
    assert all(abs(cause["delta_ms"]) < 20 for cause in answer.of("line")[1:])


@pytest.mark.parametrize("call", ["time.sleep(0.1)", "select.select([], [], [], 0.1)"])
def test_waiting_is_told_from_work(sanitized, call):
    answer = why_one(sanitized, {"main.py": f"import select, time\n{call}"})
    cause = answer.leads_with("main.py:2, waiting", name="waiting", where="main.py:2")
    assert cause["delta_ms"] > 50


def test_a_scan_of_metadata_is_one_activity(sanitized):
    packages = make_venv(sanitized.folder / "venv")
    for number in range(300):
        install(packages, f"plugin{number}", {}, {"entry_points.txt": "[group]\nname = value\n"})
    program = "from importlib.metadata import entry_points\n" + "entry_points(group='g')\n" * 5
    (scan,) = why_one(sanitized, {"main.py": program}, "venv/bin/python").of(
        "activity", "metadata scan"
    )
    assert scan["count"] >= 1500 and scan["where"].startswith("main.py:")


def test_a_new_version_of_a_distribution_is_named(sanitized):
    for side, version, code in (("a", "0.9.0", ""), ("b", "0.10.0", "import asyncio")):
        packages = make_venv(sanitized.folder / side)
        install(packages, "tabulate", {"tabulate.py": code})
        (packages / "tabulate-1.0.dist-info").rename(packages / f"tabulate-{version}.dist-info")
    commands = [f"{side}/bin/python -c 'import tabulate'" for side in "ab"]
    why(sanitized, *commands).leads_with(
        r"tabulate 0.9.0 to 0.10.0: \+.* because tabulate.py:1 imports asyncio",
        kind="distribution",
        versions=["0.9.0", "0.10.0"],
    )


@pytest.mark.parametrize("version", ["3.11", "3.15"])
def test_a_pth_file_that_imports_what_is_needed_anyway_costs_nothing(sanitized, python, version):
    venv = sanitized.folder / "venv"
    subprocess.run([python(version).executable, "-m", "venv", "--without-pip", venv], check=True)
    write(next(venv.glob("lib/*/site-packages")), {"x.pth": "# one\nimport slow\n", "slow.py": NAP})
    answer = why_one(sanitized, {"main.py": "import slow"}, "venv/bin/python")
    answer.leads_with("x.pth:2 imports slow: .*saves nothing, as main.py:1 needs it")
    findings = sanitized.json("doctor", "-p", venv)["findings"]
    (text,) = (each["text"] for each in findings if each["text"].startswith("x.pth"))
    empty_ms, needed_ms = map(float, re.findall(r"([\d.]+) ms", text))
    assert empty_ms > 90 and needed_ms < 20


def test_a_start_file_is_named_and_a_lazy_import_where_it_is_used(sanitized, python):
    venv = sanitized.folder / "venv"
    subprocess.run([python("3.15").executable, "-m", "venv", "--without-pip", venv], check=True)
    hook = "import time\ndef run(): time.sleep(0.2)"
    files = {"x.start": "hook:run\n", "y.start": "os:getpid\n", "hook.py": hook, "slow.py": NAP}
    write(next(venv.glob("lib/*/site-packages")), files)
    answer = why_one(sanitized, {"main.py": "lazy import slow\n\nslow.time"}, "venv/bin/python")
    assert answer.sentences[0].startswith("Running x.start: ")
    assert answer.sentences[1].startswith("main.py:3 imports slow: ")


@pytest.mark.parametrize(
    ("ending", "cause"), [("", "main.py:4, waiting"), ("t.join()", "job.py:2")]
)
def test_a_thread_counts_only_while_the_start_waits_for_it(sanitized, ending, cause):
    def main(pause):
        start = "t = threading.Thread(target=job.run, daemon=True); t.start()"
        return f"import job, threading, time\n{start}\n\ntime.sleep({pause})\n{ending}"

    old = {"main.py": main(0.01), "job.py": "def run():\n    pass", "slow.py": NAP * 3}
    new = {"main.py": main(0.06), "job.py": "def run():\n    import slow"}
    answer = why_two(sanitized, old, new)
    answer.leads_with(cause)
    assert ending or all(each["delta_ms"] < 20 for each in answer.of("import"))


def test_too_few_rounds_are_not_called_noise(sanitized):
    commands = [f"{SYSTEM_PYTHON} -c '{code}'" for code in ("pass", "import asyncio")]
    assert "too few rounds" in why(sanitized, *commands, rounds=3).sentences[0]


def test_a_failed_gate_on_a_slow_program_names_its_cause(sanitized):
    write(sanitized.folder, {"a/main.py": NAP * 5, "b/main.py": f"{NAP * 5}import big"})
    write(sanitized.folder, {"b/big.py": HUNGRY})
    commands = [f"{SYSTEM_PYTHON} {side}/main.py" for side in "ab"]
    lines = sanitized("check", *MEMORY, "-o", "r.json", *commands, status=1).stdout.splitlines()
    assert lines[0].startswith("Regression") and lines[1].startswith("main.py:11 imports big")
    assert "imports big" in sanitized("export", "--format", "markdown", "r.json").stdout


def test_why_and_compare_take_a_base(sanitized):
    top = repository(sanitized, {"tool/__main__.py": "import os\n"})
    write(top, {"tool/__main__.py": "import os\nimport asyncio\n"})
    arguments = ["--base", "HEAD", f"{SYSTEM_PYTHON} -m tool"]
    (comparison,) = sanitized.json("compare", "--rounds", 12, *arguments)["comparisons"]
    assert "asyncio" in [module["name"] for module in comparison["modules_added"]]
    status = subprocess.check_output(["git", "status", "--porcelain"], cwd=top, text=True)
    assert "results" not in status and (top / "results").is_dir()
    why(sanitized, *arguments).leads_with("tool/__main__.py:2 imports asyncio")
    assert "give one command" in sanitized("why", *arguments, "true", status=2).stderr


def test_a_real_start_gets_few_rounds_and_no_perf(startbench):
    write(startbench.folder, {"main.py": NAP})
    done = startbench("why", "-o", "why.json", f"{SYSTEM_PYTHON} main.py")
    (arm,) = json.loads((startbench.folder / "why.json").read_text())["arms"]
    assert len(arm["profile"]["probed_ns"]) == 12 and "functions" not in arm["profile"]
    assert "counted" not in done.stderr


def test_the_profile_opens_in_speedscope_and_tuna(sanitized):
    files = {"main.py": "import outer", "outer.py": "import inner", "inner.py": NAP}
    why_one(sanitized, files)
    whole = json.loads(sanitized("export", "--format", "speedscope", "why.json").stdout)
    (profile,) = whole["profiles"]
    assert sum(profile["weights"]) == pytest.approx(profile["endValue"])
    stored = json.loads((sanitized.folder / "why.json").read_text())["arms"][0]["profile"]
    assert profile["endValue"] == pytest.approx(sum(stored["probed_ns"]) / 5, rel=0.01)
    _, stack = max(zip(profile["weights"], profile["samples"], strict=True))
    names = [whole["shared"]["frames"][index]["name"] for index in stack]
    assert names == ["__main__", "outer", "inner", "inner.py:2", "waiting"]

    heading, *lines = sanitized("export", "--format", "importtime", "why.json").stdout.splitlines()
    real = subprocess.run([SYSTEM_PYTHON, "-X", "importtime", "-c", ""], capture_output=True)
    assert real.stderr.decode().startswith(heading)
    rows = [re.fullmatch(r"import time: +(\d+) \| +(\d+) \| (.+)", line).groups() for line in lines]
    assert [name for _, _, name in rows[-3:]] == ["    inner", "  outer", "__main__"]
    assert int(rows[-2][0]) < 90_000 < int(rows[-3][0]) < int(rows[-2][1])


def test_a_user_who_may_not_sample_the_kernel_gets_its_time_from_rusage(startbench, tmp_path):
    """A perf that leaves the kernel out stands in for that user's."""
    require_perf(tmp_path)
    perf = '#!/bin/bash\nexec /usr/bin/perf "${@/--event=cpu-clock/--event=cpu-clock:u}"\n'
    write(tmp_path, {"bin/perf": perf, "main.py": f"{HUNGRY} * 4"})
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    arguments = ["--functions", "--rounds", 4, f"{SYSTEM_PYTHON} main.py"]
    causes = Answer(startbench.json("why", *arguments, env=env)).of("function")
    times = {cause["name"]: cause["delta_ms"] for cause in causes}
    assert times["kernel"] > 10 and times["kernel"] > times["waiting, or not sampled"]


ALL_WOULD_GO = {
    "a lazy attribute": {
        "main.py": "from big import Thing",
        "big/__init__.py": "import heavy\ndef __getattr__(name):\n"
        "    if name != 'Thing': raise AttributeError\n"
        "    from .extra import Thing\n    return Thing",
        "big/extra.py": "import big\nThing = 1",
    },
    "a function that imports": {
        "main.py": "import big\nbig.go()",
        "big.py": "import heavy\ndef go():\n    import heavy",
    },
}


@pytest.mark.parametrize("case", ALL_WOULD_GO)
def test_a_package_does_not_keep_itself_loaded(sanitized, tmp_path, case):
    files = ALL_WOULD_GO[case] | {"heavy.py": NAP}
    program = {"main.py": files.pop("main.py")}
    install(make_venv(tmp_path / "v"), "big", files)
    first = why_one(sanitized, program, "v/bin/python").leads_with("main.py:1 imports big")
    assert first["would_go_ms"] > 0.9 * first["delta_ms"]


CHILD = "sys.executable, '-c', 'import heavy'"
UNANNOUNCED_WAITS = {
    "a pipe": f"import subprocess, sys\nsubprocess.Popen([{CHILD}], stdout=-1).stdout.read()",
    "asyncio": "import asyncio, sys\nasync def main():\n"
    f"    await (await asyncio.create_subprocess_exec({CHILD})).wait()\nasyncio.run(main())",
    "the import lock": "import threading\n"
    "threading.Thread(target=lambda: __import__('heavy')).start()\nimport heavy",
    "a timeout": "from concurrent.futures import ThreadPoolExecutor\n"
    "ThreadPoolExecutor().submit(lambda: __import__('heavy')).result(timeout=60)",
}


@pytest.mark.parametrize("case", UNANNOUNCED_WAITS)
def test_a_wait_goes_to_what_ends_it(sanitized, case):
    answer = why_one(sanitized, {"main.py": UNANNOUNCED_WAITS[case], "heavy.py": NAP * 2})
    assert max(c["delta_ms"] for c in answer.of("module") if c["name"].startswith("heavy")) > 100


def test_a_blocked_read_and_a_destructor_are_waiting(sanitized):
    program = "import os, time\nos.popen('sleep 0.1').read()\n"
    program += "class A:\n    def __del__(self, sleep=time.sleep): sleep(0.1)\na = A()"
    first = why_one(sanitized, {"main.py": program}).leads_with("Waiting", name="waiting")
    assert first["delta_ms"] > 150


def test_a_function_that_a_class_calls_is_no_class(sanitized):
    program = f"def slow():\n    {LOOP}class A:\n    table = slow()"
    why_one(sanitized, {"main.py": program}).leads_with("Running the line main.py:2")


def test_work_that_has_moved_comes_after_what_is_new(sanitized):
    new = {"main.py": "import helpers, time\ntime.sleep(0.05)", "helpers.py": NAP}
    answer = why_two(sanitized, {"main.py": "import util", "util.py": NAP}, new)
    answer.leads_with("main.py:2, waiting")


def test_scripts_of_different_names_are_one_file(sanitized):
    write(sanitized.folder, {"old.py": LOOP, "new.py": f"{LOOP}import nap", "nap.py": NAP})
    answer = why(sanitized, f"{SYSTEM_PYTHON} old.py", f"{SYSTEM_PYTHON} new.py")
    assert all(cause["name"] != "old.py:1" for cause in answer.of("line"))
    answer.leads_with("new.py:2 imports nap")

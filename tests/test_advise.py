"""`advise`, start to exit: what it recommends, what it drops, and the patch."""

import json
import subprocess

import jsonschema
import pytest
from projects import git, install, make_venv, repository, snapshot, write
from support import ROOT, SYSTEM_PYTHON

from scripts import client

HEAVY = "import time\ntime.sleep(0.06)\nVALUE = 7\nclass Base: pass\n"
CLI = """\
import sys

import heavy


def main():
    if "--version" in sys.argv:
        print("1.0")
        return
    print(heavy.VALUE)
"""
TOOL = {
    ".gitignore": "__pycache__\n",
    "heavy.py": HEAVY,
    "tool/__init__.py": "",
    "tool/__main__.py": "from .cli import main\n\nmain()\n",
    "tool/cli.py": CLI,
}
RUN = f"{SYSTEM_PYTHON} -m tool"
VERSION = f"{RUN} --version"


def advise(startbench, *arguments, **options):
    """No test needs the whole patch sized finely, which on a noisy host takes a minute."""
    usual = ["-o", "../r.json", "--patch", "../fast.diff", "--budget", 8]
    return startbench.json("advise", *usual, *arguments, **options)


def of_kind(answer, kind, key="advice"):
    return [each for each in answer[key] if each["kind"] == kind]


def run(top, *words):
    return subprocess.check_output(words, cwd=top, text=True)


def sources(top):
    return {path: data for path, data in snapshot(top).items() if path.suffix != ".pyc"}


def test_an_import_is_deferred_and_the_patch_applies(sanitized):
    top = repository(sanitized, TOOL)
    before = sources(top)
    answer = advise(sanitized, VERSION, RUN)
    assert sources(top) == before
    (advice,) = of_kind(answer, "defer-import")
    assert (advice["where"], advice["in_patch"]) == ("tool/cli.py:3", True)
    assert advice["low"] <= advice["saves_ms"] <= advice["high"] and advice["saves_ms"] > 30
    assert f"such as '{RUN}'" in advice["risk"]
    assert answer["together"]["ratio"] == answer["comparisons"][0]["ratio"] < 0.8
    assert answer["comparisons"][1]["base"] == RUN

    git(top, "apply", "../fast.diff")
    assert "    import heavy\n\n    print(heavy.VALUE)" in (top / "tool/cli.py").read_text()
    assert run(top, *RUN.split()) == "7\n"

    stored = json.loads((top / "../r.json").read_text())
    jsonschema.validate(stored, json.loads((ROOT / "docs/result.schema.json").read_text()))
    assert sanitized.json("show", "../r.json")["advice"] == answer["advice"]
    said = sanitized("show", "../r.json").stdout
    assert said.startswith("A patch of ") and "tool/cli.py:3: saves" in said
    assert "tool/cli.py:3" in sanitized("export", "--format", "markdown", "../r.json").stdout


def test_on_3_15_the_import_is_listed_as_lazy(startbench, python):
    top = repository(startbench, TOOL)
    executable = python("3.15").executable
    answer = advise(startbench, f"{executable} -m tool --version")
    assert of_kind(answer, "defer-import")[0]["in_patch"]
    git(top, "apply", "../fast.diff")
    assert (top / "tool/cli.py").read_text() == f'__lazy_modules__ = ["heavy"]\n\n{CLI}'


def test_a_script_under_isolation_with_windows_line_ends(startbench):
    top = repository(startbench, {"README": ""})
    install(make_venv(top / ".venv"), "heavy", {"heavy.py": HEAVY})
    text = f"\ufeff{CLI}\n\nmain()".replace("\n", "\r\n")
    (top / "my tool.py").write_bytes(text.encode())
    answer = advise(startbench, ".venv/bin/python -I 'my tool.py' --version")
    assert of_kind(answer, "defer-import")[0]["where"] == "my tool.py:3"
    git(top, "apply", "../fast.diff")
    patched = (top / "my tool.py").read_bytes()
    assert patched.startswith(b"\xef\xbb\xbf") and patched.count(b"\n") == patched.count(b"\r\n")
    assert run(top, ".venv/bin/python", "my tool.py") == "7\n"


def test_with_nothing_to_gain_there_is_no_patch(sanitized):
    top = repository(sanitized, {"tool.py": "import time\ntime.sleep(0.2)\n"})
    done = sanitized(
        "advise", "-o", "../r.json", "--patch", "../fast.diff", f"{SYSTEM_PYTHON} -S tool.py"
    )
    assert done.stdout.startswith("Nothing that was found is worth 1%")
    assert not (top / "../fast.diff").exists()


def test_a_change_of_output_is_dropped_and_never_stored(sanitized):
    heavy = "def greet():\n    print('hunter2')\nGREETED = greet()\n" + HEAVY
    top = repository(sanitized, TOOL | {"heavy.py": heavy})
    answer = advise(sanitized, VERSION)
    (dropped,) = of_kind(answer, "defer-import", "dropped")
    assert dropped["where"] == "tool/cli.py:3" and "stdout line 1 differs" in dropped["reason"]
    assert "hunter2" not in (top / "../r.json").read_text()
    assert not of_kind(answer, "defer-import")


@pytest.mark.parametrize(
    "verify",
    [
        f'{SYSTEM_PYTHON} -c \'import sys, tool.cli; sys.modules["hea" + "vy"]\'',
        "grep -q '^import heavy' tool/cli.py",
    ],
)
def test_a_change_that_fails_verification_is_dropped(sanitized, verify):
    top = repository(sanitized, TOOL)
    answer = advise(sanitized, "--verify", "touch made", "--verify", verify, VERSION)
    assert verify in of_kind(answer, "defer-import", "dropped")[0]["reason"]
    assert not (top / "made").exists()


def test_a_use_at_module_level_is_named_with_what_it_blocks(sanitized):
    repository(sanitized, TOOL | {"tool/cli.py": CLI + "\n\nclass Mine(heavy.Base):\n    pass\n"})
    (blocked,) = of_kind(advise(sanitized, VERSION), "blocked-import")
    assert (blocked["where"], blocked["in_patch"]) == ("tool/cli.py:13", False)
    assert blocked["saves_ms"] > 30


KEPT = {
    "nothing": {},
    "unused": {"tool/cli.py": CLI.replace("heavy.VALUE", "7")},
    "taken by a module": {"tool/other.py": "from .cli import heavy\n"},
    "patched by a test": {"tests/test_it.py": "import mock\nmock.patch('tool.cli.heavy')\n"},
    "it registers": {
        "registry.py": "ALL = []\n",
        "heavy.py": HEAVY + "import registry\nregistry.ALL.append(1)\n",
    },
    "it patches": {"heavy.py": HEAVY + "import os\nos.environ['X'] = '1'\n"},
    "a submodule that another file uses": {
        "big/__init__.py": "",
        "big/part.py": HEAVY,
        "tool/cli.py": CLI.replace("heavy", "big.part"),
        "tool/other.py": "import big\ndef f():\n    return big.part.VALUE\n",
    },
    "patched under a computed name": {
        "tests/test_it.py": "import mock, tool\nM = 'tool.cli'\nmock.patch(f'{M}.heavy')\n"
    },
    "a doctest": {"tool/cli.py": f'"""\n>>> heavy.VALUE\n7\n"""\n{CLI}'},
    "it registers by an assignment": {
        "registry.py": "ALL = {}\ndef define(name):\n    ALL[name] = 1\n",
        "heavy.py": HEAVY + "from registry import define\nCSV = define('csv')\n",
    },
    "it notes the folder": {"heavy.py": HEAVY + "import os\nSTART = os.getcwd()\n"},
    "a destructor needs it": {
        "tool/cli.py": CLI + "class A:\n    def __del__(self):\n        self.close()\n"
        "    def close(self):\n        heavy.VALUE\n"
    },
    "its absence is a signal": {
        "tool/cli.py": "import contextlib\nwith contextlib.suppress(ImportError):\n"
        "    import backend\ndef main():\n    pass\n",
        "backend.py": "import engine\nengine.run\n",
        "engine.py": "import heavy\ndef run():\n    heavy.VALUE\n",
    },
    "another file resolves its annotation": {
        "tool/cli.py": CLI + "def f(a: heavy.Base):\n    pass\n",
        "tool/other.py": "from typing import get_type_hints\n",
    },
    "a cycle": {
        "heavy.py": HEAVY + "import partner\nLATE = 1\n",
        "partner.py": "from heavy import VALUE\n",
    },
}


@pytest.mark.parametrize("case", KEPT)
def test_what_keeps_an_import_from_being_deferred(startbench, case):
    repository(startbench, TOOL | KEPT[case])
    answer = advise(startbench, "--rounds", 1, VERSION)
    tried = of_kind(answer, "defer-import") + of_kind(answer, "defer-import", "dropped")
    assert bool(tried) == (case == "nothing")


GARBAGE = {
    "heavy.py": "KEPT = [[] for _ in range(600_000)]\nVALUE = 7\n",
    "tool/cli.py": "import heavy\n\nVALUE = heavy.VALUE\n\n\ndef main():\n    print(VALUE)\n",
}


def test_collection_is_paused_and_comes_back(startbench):
    top = repository(startbench, TOOL | GARBAGE)
    answer = advise(startbench, VERSION)
    assert of_kind(answer, "garbage-collection")[0]["in_patch"]
    assert not any(each["in_patch"] for each in of_kind(answer, "skip-exit"))
    git(top, "apply", "../fast.diff")
    check = "import gc, tool.__main__; print(gc.isenabled(), gc.get_freeze_count() > 600_000)"
    assert run(top, SYSTEM_PYTHON, "-c", check) == "7\nTrue True\n"


def test_a_file_that_another_command_leaves_open_is_still_flushed(startbench):
    main = "try:\n    from .cli import main\n\n    main()\nexcept KeyboardInterrupt:\n    pass\n"
    cli = GARBAGE["tool/cli.py"] + "    import gc, sys\n    global OUT\n"
    cli += "    if 'report' in sys.argv:\n        OUT = open('out', 'w')\n"
    cli += "        OUT.write(str(gc.isenabled()))\n"
    top = repository(startbench, TOOL | GARBAGE | {"tool/__main__.py": main, "tool/cli.py": cli})
    assert of_kind(advise(startbench, VERSION), "garbage-collection")[0]["in_patch"]
    git(top, "apply", "../fast.diff")
    run(top, *RUN.split(), "report")
    assert (top / "out").read_text() == "True"


def test_a_name_that_a_test_takes_from_a_script_stays(startbench):
    test = "import mock\nmock.patch('script.heavy')\n"
    repository(startbench, TOOL | {"script.py": f"{CLI}main()\n", "test_it.py": test})
    answer = advise(startbench, "--rounds", 1, f"{SYSTEM_PYTHON} script.py --version")
    assert not of_kind(answer, "defer-import", "dropped")


def test_freezing_stays_out_of_the_patch_if_a_file_would_not_be_flushed(startbench):
    logging = GARBAGE["tool/cli.py"] + "\n\nLOG = open('../log', 'w')\nLOG.write('kept')\n"
    top = repository(startbench, TOOL | GARBAGE | {"tool/cli.py": logging})
    (advice,) = of_kind(advise(startbench, VERSION), "garbage-collection")
    assert not advice["in_patch"] and "open for writing" in advice["risk"]
    assert not (top / "../fast.diff").exists()


def test_missing_bytecode_comes_with_its_command(sanitized):
    big = "".join(f"def f{i}(a, b):\n    return [a + b * {i} for _ in b]\n" for i in range(2000))
    top = repository(sanitized, {"big.py": big, "tool.py": "import big\n"})
    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    (advice,) = of_kind(advise(sanitized, f"{SYSTEM_PYTHON} tool.py", env=env), "bytecode")
    assert not list(top.rglob("*.pyc"))
    subprocess.run(advice["remedy"], shell=True, check=True)
    assert not of_kind(advise(sanitized, f"{SYSTEM_PYTHON} tool.py", env=env), "bytecode")


def test_a_pth_file_and_a_shim(sanitized):
    top = repository(sanitized, {"tool.py": "import needed\n", "lib/needed.py": ""})
    shim = f'#!/bin/sh\nsleep 0.06\nexec {top}/.venv/bin/python "$@"\n'
    write(top, {"shims/python": shim})
    needed = f"import sys, time; time.sleep(0.02); sys.path.append('{top}/lib')\n"
    files = {"slow.pth": "import time; time.sleep(0.06)\n", "needed.pth": needed}
    write(make_venv(top / ".venv"), files)
    answer = advise(sanitized, "shims/python tool.py")
    (pth,), (launcher,) = of_kind(answer, "pth-file"), of_kind(answer, "launcher")
    assert pth["where"] == "slow.pth" and pth["remedy"].startswith("mv ")
    assert of_kind(answer, "pth-file", "dropped")[0]["where"] == "needed.pth"
    assert launcher["remedy"] == f"{top}/.venv/bin/python tool.py"


def test_an_installed_tool_gets_a_patch_for_site_packages(startbench, tmp_path):
    tools = client.applications()
    done = startbench("advise", "--rounds", 14, "--patch", "fast.diff", f"{tools}/http --version")
    packages = tools.parent / "lib/python3.13/site-packages"
    assert f"-d {packages}" in done.stderr
    assert "--- a/httpie/" in (tmp_path / "fast.diff").read_text()
    run(packages, "patch", "--dry-run", "-p1", "-i", tmp_path / "fast.diff")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["true"], "runs no CPython"),
        ([f"{SYSTEM_PYTHON} -c 'exit(4)'"], "exited with status 4"),
        (
            ["--verify", "false", VERSION],
            "without any change, --verify 'false' exited with status 1",
        ),
        (["--verify", "nope", VERSION], "--verify: no program nope"),
        (["--patch", "tool", VERSION], "--patch takes a file"),
    ],
)
def test_bad_input(sanitized, arguments, message):
    repository(sanitized, TOOL)
    assert message in sanitized("advise", "-o", "../r.json", *arguments, status=2).stderr


def test_lazy_is_a_strategy_of_3_15(startbench, python):
    write(startbench.folder, {"heavy.py": HEAVY, "tool.py": "import heavy\n"})
    pythons = [word for v in ("3.13", "3.15") for word in ("-p", python(v).executable)]
    old, new = startbench.result("run", *pythons, "-s", "lazy", "tool.py")["arms"]
    assert old["status"] == "skipped" and "3.15" in old["reason"]
    assert new["status"] == "ok" and "heavy" not in new["modules"]


def test_stored_advice_opens_whole(sanitized):
    path = ROOT / "tests" / "stored" / "advice-v1.json"
    answer = sanitized.json("show", path)
    assert len(answer["advice"] + answer["bounds"]) == len(json.loads(path.read_text())["advice"])
    assert [round(each["saves_ms"]) for each in answer["advice"]] == [33, 21, 5, 5]

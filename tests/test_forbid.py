"""--forbid, which has no noise."""

import pytest
from projects import install, make_venv, repository, write
from support import SYSTEM_PYTHON

TOOL = f"{SYSTEM_PYTHON} -S tool.py"


def chain_of(startbench, module, command=TOOL, status=1):
    (found,) = startbench.json("check", "--forbid", module, command, status=status)["forbidden"]
    return [(link["module"], link.get("where")) for link in found["chain"]]


def test_the_chain_of_statements_is_named(sanitized):
    files = {"tool.py": "\nimport cli", "cli.py": "def go():\n    import big.part\ngo()"}
    write(sanitized.folder, files | {"big/__init__.py": "", "big/part.py": ""})
    assert chain_of(sanitized, "big") == [("cli", "tool.py:2"), ("big.part", "cli.py:2")]
    said = " ".join(sanitized("check", "--forbid", "big", TOOL, status=1).stdout.split())
    assert "loads big. tool.py:2 imports cli, then cli.py:2 imports big.part." in said


@pytest.mark.parametrize(
    "source",
    [
        "import importlib; importlib.import_module('big')",
        "import threading; threading.Thread(target=__import__, args=['big']).start()",
        "import subprocess, sys; subprocess.run([sys.executable, '-c', 'import big'])",
        "import os\nif os.fork(): os.wait()\nelse: import big",
        "import subprocess, sys; subprocess.run([sys.executable, '-c', 'import big'], env={})",
        "import atexit; atexit.register(__import__, 'big')",
        "import big, os, sys; del sys.modules['big']; os._exit(0)",
        "from importlib import util as u\n"
        "spec = u.spec_from_file_location('big', 'big.py')\n"
        "spec.loader.exec_module(u.module_from_spec(spec))",
        "import runpy; runpy.run_module('big')",
    ],
)
def test_every_way_of_loading_counts(startbench, source):
    write(startbench.folder, {"tool.py": source, "big.py": ""})
    assert chain_of(startbench, "big")[-1][0].startswith("big")


@pytest.mark.parametrize(
    "source",
    [
        "import bigger",
        "import os; os.system('cat big.py')",
        "import os\nif os.fork(): os.wait()\nelse: import pack.big",
        "import space.big",
        "def later(): import big",
        "import importlib.util; importlib.util.find_spec('big')",
        "try: import absent\nexcept ImportError: pass",
    ],
)
def test_what_is_not_loaded_passes(startbench, source):
    write(startbench.folder, {"tool.py": source, "big.py": "", "bigger.py": ""})
    write(startbench.folder, {"pack/__init__.py": "", "pack/big.py": "", "space/big.py": ""})
    done = startbench("check", "--forbid", "big", "--forbid", "absent", TOOL)
    assert done.stdout == f"Pass: '{TOOL}' loads no forbidden module (big, absent).\n"


def test_a_slip_in_case_or_spacing_still_guards(startbench):
    write(startbench.folder, {"tool.py": "import json"})
    assert chain_of(startbench, " JSON ") == [("json", "tool.py:1")]


def test_a_lazy_import_counts_once_it_is_used(startbench, python):
    command = f"{python('3.15').executable} tool.py"
    write(startbench.folder, {"tool.py": "lazy import big", "big.py": "x = 1"})
    assert chain_of(startbench, "big", command, status=0) == []
    write(startbench.folder, {"tool.py": "lazy import big\nbig.x"})
    assert chain_of(startbench, "big", command)


def test_only_the_new_side_is_judged(sanitized):
    top = repository(sanitized, {"tool.py": "import colorsys"})
    options = ["--max", "900%", "--base", "HEAD", "--forbid", "colorsys", TOOL]
    assert "Forbidden" in sanitized("check", *options, status=1).stdout
    write(top, {"tool.py": ""})
    assert "loads no forbidden module" in sanitized("check", *options).stdout


def test_a_command_whose_imports_cannot_be_seen_is_refused(sanitized):
    assert "cannot see" in sanitized("check", "--forbid", "json", "true", status=2).stderr
    failing = f"{SYSTEM_PYTHON} -c 1/0"
    assert sanitized.json("check", "--forbid", "json", failing, status=2)["verdict"] == "error"


def test_a_fork_may_load_a_module_of_a_namespace(startbench):
    source = "import os\nif os.fork(): os.wait()\nelse: import space.big"
    write(startbench.folder, {"tool.py": source, "space/big.py": ""})
    assert chain_of(startbench, "space.big")


def test_with_a_base_the_working_tree_is_judged_and_not_its_installed_copy(startbench):
    top = repository(startbench, {"src/app.py": "", ".gitignore": ".venv"})
    install(make_venv(top / ".venv"), "app", {"app.py": ""})
    write(top, {"src/app.py": "import colorsys"})
    options = ["--max", "none", "--base", "HEAD", "--forbid", "colorsys"]
    startbench("check", *options, ".venv/bin/python -m app", status=1)

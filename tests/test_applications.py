"""Users' own interpreters and programs."""

import os
import pprint
import re
import shutil
import subprocess
import sysconfig
import zipfile
from pathlib import Path

import pytest
from support import ROOT, SYSTEM_PYTHON, arms_by

from scripts import client

EMBEDDED = ["-s", "frozen", "-s", "deepfreeze"]
FILES = {
    "package/__init__.py": "",
    "package/inner.py": "def fail():\n    raise ValueError('here')\n",
    "package/by_name.py": "VALUE = 'first'\n",
    "package/größe.py": "",
    "package/data.txt": "data",
    "package-1.5.dist-info/METADATA": "Name: package\nVersion: 1.5\n",
    "space/one.py": "",
    "../../../elsewhere/later.py": "",
    "../../../project/editable.py": "",
    "editable.pth": "../../../project\n",
}


def make_venv(executable, folder):
    subprocess.run([executable, "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    for name, text in FILES.items():
        (packages / name).parent.mkdir(parents=True, exist_ok=True)
        (packages / name).write_text(text)
    return packages


def by_hand(arm, command):
    return subprocess.run(command, env=os.environ | arm["environment"], capture_output=True).stdout


def listing(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize("version", ["3.11", "3.15"])
def test_embedded_modules_behave_as_from_disk(startbench, python, tmp_path, version):
    """The proof compares each arm's output with that of the real executable."""
    make_venv(python(version).executable, tmp_path / "venv")
    before = listing(tmp_path / "venv")
    program = ["--", ROOT / "tests" / "programs" / "as_from_disk.py", "an argument"]
    arms = arms_by(startbench.result("run", "-p", "venv", "-s", "stock", *EMBEDDED, *program))
    for name in ("package.by_name", "package.größe", "space.one", "editable", "later"):
        assert [arm["modules"][name] for arm in arms.values()] == ["pyc", "frozen", "static"]
    assert arms["frozen"]["modules"]["space"] == "namespace"
    assert listing(tmp_path / "venv") == before


@pytest.mark.parametrize(
    "arguments",
    [
        "-m pip --version",
        "black -q --check a.py",
        "flake8 a.py",
        "http --version",
        "mypy --version",
    ],
)
def test_real_tools(startbench, tmp_path, arguments):
    (tmp_path / "a.py").write_text("x = 1\n")
    options = ["-p", client.applications() / "python", *EMBEDDED, "-s", "zip"]
    env = {"XDG_CACHE_HOME": str(tmp_path / "home"), "HTTPIE_CONFIG_DIR": str(tmp_path)}
    (tmp_path / "config.json").write_text('{"disable_update_warnings": true}')
    arms = arms_by(startbench.result("run", *options, "--", *arguments.split(), rounds=1, env=env))
    for strategy, arrival in (("frozen", "frozen"), ("deepfreeze", "static"), ("zip", "zip")):
        arrivals = list(arms[strategy]["modules"].values())
        assert arrivals.count(arrival) > 80 and "extension" in arrivals
        assert "source" not in arrivals and (strategy == "zip" or "pyc" not in arrivals)


def test_an_edit_rebuilds_what_it_touches_and_nothing_else(startbench, python, tmp_path):
    packages = make_venv(python("3.13").executable, tmp_path / "venv")
    options = ["-p", "venv", *EMBEDDED, "--", "-c", "import package.by_name as m; print(m.VALUE)"]
    startbench.result("run", *options)
    file = packages / "package" / "by_name.py"
    times = file.stat()
    file.write_text("VALUE = 'other'\n")
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    result = startbench.result("run", *options)
    # Its bytecode, its object file, the image that holds that, and the two drivers.
    assert result["cache_entries_made"] == 5
    for arm in result["arms"]:
        assert by_hand(arm, arm["command"]) == b"other\n"


def test_unchecked_bytecode_and_optimization_levels(startbench, python, tmp_path):
    make_venv(python("3.13").executable, tmp_path / "venv")
    program = ["--", "-OO", "-c", "import package.inner, keyword; print(keyword.__doc__)"]
    arms = arms_by(startbench.result("run", "-p", "venv", "-s", "pyc-unchecked", *program))
    command = [arms["pyc-unchecked"]["command"][0], "-OO", "-c"]
    code = "import package.inner as m; print(open(m.__cached__, 'rb').read(8)[4])"
    assert by_hand(arms["pyc-unchecked"], [*command, code]) == b"1\n"


@pytest.mark.parametrize(("version", "reason"), [("3.10", "3.11 or later"), ("3.14t", "layout")])
def test_a_strategy_that_cannot_be_right_is_skipped(startbench, python, version, reason):
    arms = arms_by(startbench.result("run", "-p", python(version).executable, "bare"))
    assert reason in arms.pop("deepfreeze")["reason"]
    assert {arm["status"] for arm in arms.values()} == {"ok"}


def test_without_a_compiler_stock_still_runs(startbench):
    arms = arms_by(startbench.result("run", "-p", SYSTEM_PYTHON, "bare", env={"CC": "nope"}))
    assert arms.pop("stock")["status"] == "ok"
    assert all("no C compiler" in arm["reason"] for arm in arms.values())


def test_compared_drivers_share_one_linkage(startbench, python):
    pythons = ["-p", python("3.13").executable, "-p", python("3.15").executable]
    arms = startbench.result("run", *pythons, "-s", "pyc", "bare")["arms"]
    assert [arm["linkage"] for arm in arms] == ["preload", "preload"]


def test_with_one_python_to_be_had_it_is_measured(startbench, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "python3").symlink_to(SYSTEM_PYTHON)
    env = {"PATH": f"{tmp_path}/bin", "PYENV_ROOT": "/none", "UV_PYTHON_INSTALL_DIR": "/none"}
    env["STARTBENCH_CACHE"] = str(tmp_path / "cache")
    result = startbench.result("run", "-s", "stock", "bare", env=env)
    assert len(result["pythons"]) == 1
    assert any("install micromamba or uv" in note for note in result["notes"])


def make_shim(folder, executable):
    shim = folder / "shims" / "python"
    shim.parent.mkdir()
    shim.write_text(f'#!/bin/sh\nexec "{executable}" "$@"\n')
    shim.chmod(0o755)
    return shim


def test_a_shim_is_resolved_or_named(startbench, python, tmp_path):
    real = python("3.13").executable
    shim = make_shim(tmp_path, real)
    (build,) = startbench.result("run", "-p", shim, "-s", "stock", "bare")["pythons"].values()
    assert build["executable"] == str(real)
    (note,) = startbench.result("compare", f"{shim} -I -c pass")["notes"]
    assert f"name the real executable, {real}" in note


def test_cold_starts_read_from_storage(startbench, python):
    options = ["-p", python("3.12").executable, "-s", "stock", "-s", "frozen", "--cold", "cli"]
    for arm in startbench.result("run", *options, rounds=3)["arms"]:
        assert min(arm["samples"]["read_bytes"]) > 1e6
        assert arm["cold"]["files"] > 3 and "cold_files" not in arm


def test_a_start_that_cannot_be_cold_fails(startbench, python):
    executable = python("3.12").executable
    waiting = [
        executable,
        "-I",
        "-c",
        "import mmap, sys; f = open(sys.executable); "
        "m = mmap.mmap(f.fileno(), 0, prot=1); m.read(); print(flush=True); input()",
    ]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        options = ["-p", executable, "-s", "stock", "--cold", "bare"]
        (arm,) = startbench.result("run", *options, status=2)["arms"]
        other.communicate(b"\n")
    assert "stays in memory" in arm["reason"]


def test_doctor_names_each_finding_and_its_fix(sanitized, python, tmp_path):
    packages = make_venv(python("3.13").executable, tmp_path / "venv")
    (packages / "slow.pth").write_text("import package.inner, time; time.sleep(0.01)\n")
    shim = make_shim(tmp_path, tmp_path / "venv" / "bin" / "python")
    before = listing(tmp_path / "venv")
    findings = sanitized.json("doctor", "-p", shim)["findings"]
    text = "\n".join(f"{f['topic']}: {f['text']}" for f in findings if not f["ok"])
    assert {"counters", "pinning", "resolution", "watching", "compiler"} <= {
        f["topic"] for f in findings
    }
    assert "shim: " in text and "-m compileall" in text
    assert re.search(r"slow.pth imports .*package.inner", text)
    assert listing(tmp_path / "venv") == before


def test_measuring_verbs_warn_of_what_misleads(startbench, python, tmp_path):
    make_venv(python("3.13").executable, tmp_path / "a")
    shutil.rmtree(make_venv(SYSTEM_PYTHON, tmp_path / "b"))
    commands = ["a/bin/python -B -c 'import package'", "b/bin/python -c pass"]
    notes = "\n".join(startbench.result("compare", *commands)["notes"])
    assert "editable.pth" in notes and "Builds are being compared" in notes
    assert "compiles on every start: the .pyc is missing or stale for package" in notes


def test_compare_and_run_see_the_same_builds(startbench, python, tmp_path):
    """compare learns of them from the probe, and starts no Python of startbench's."""
    pythons = [python("3.14t").executable, SYSTEM_PYTHON]
    matrix = startbench.result("run", "-p", pythons[0], "-p", pythons[1], "-s", "stock", "bare")
    names = [word for name in matrix["pythons"] for word in ("-n", name)]
    commands = [f"{each} -I -S -c pass" for each in pythons]
    env = {"STARTBENCH_PYTHON": "/bin/false"}
    notes = startbench.result("compare", *names, *commands, env=env)["notes"]
    (expected,) = (note for note in matrix["notes"] if "Builds are being compared" in note)
    assert expected in [note.replace("'", "") for note in notes]
    assert next(iter(matrix["pythons"].values()))["pgo"] is True


def test_a_build_without_pgo_is_named_by_every_verb(startbench, tmp_path):
    stdlib = Path(sysconfig.get_path("stdlib"))
    copy = tmp_path / "plain" / "lib" / stdlib.name
    shutil.copytree(stdlib, copy, copy_function=os.symlink)
    for file in copy.glob("_sysconfigdata_*.py"):
        variables = sysconfig.get_config_vars() | {"Py_ENABLE_SHARED": 0}
        variables |= dict.fromkeys(["CONFIG_ARGS", "PY_CORE_CFLAGS", "PY_CORE_LDFLAGS"], "-O2")
        file.unlink()
        file.write_text(f"build_time_vars = {pprint.pformat(variables)}")
    (tmp_path / "plain" / "bin").mkdir()
    plain = shutil.copy(SYSTEM_PYTHON, tmp_path / "plain" / "bin")
    texts = [
        startbench.result("run", "-p", plain, "-s", "stock", "--", "-S", "-c", "pass")["notes"],
        startbench.result("compare", f"{plain} -SBc pass", f"{SYSTEM_PYTHON} -SBc pass")["notes"],
        [finding["text"] for finding in startbench.json("doctor", "-p", plain)["findings"]],
    ]
    for each in texts:
        assert sum("was built without PGO" in text for text in each) == 1


def run_script(startbench, text, *strategies, **files):
    for name, content in (files | {"main": text}).items():
        (startbench.folder / f"{name}.py").write_text(content)
    options = [word for name in strategies for word in ("-s", name)]
    return startbench.result("run", "-p", SYSTEM_PYTHON, *options, "main.py")


def test_a_first_run_that_fills_a_cache_is_not_the_ground_truth(startbench):
    text = "import os\nif not os.path.exists('seen'):\n    import json\n    open('seen', 'w')\n"
    (arm,) = run_script(startbench, text, "frozen")["arms"]
    assert "json" not in arm["modules"]


def test_subprocesses_are_not_timed_compiling(startbench):
    text = "import subprocess, sys\nsubprocess.run([sys.executable, '-c', 'import child'])\n"
    for arm in run_script(startbench, text, "stock", "pyc", child="")["arms"]:
        assert list(Path(arm["environment"]["PYTHONPYCACHEPREFIX"]).rglob("child.*.pyc"))
    assert not list(startbench.folder.rglob("*.pyc"))


def test_zip_leaves_on_disk_what_the_program_puts_ahead_of_it(startbench):
    (startbench.folder / "lib").mkdir()
    text = (
        "import sys\nsys.path.insert(0, sys.path[0] + '/lib')\nimport mine, json\nprint(sys.path)"
    )
    (arm,) = run_script(startbench, text, "zip", **{"lib/mine": ""})["arms"]
    assert (arm["modules"]["mine"], arm["modules"]["json"]) == ("pyc", "zip")


def test_a_zipapp_has_no_strategy_but_its_own(startbench):
    with zipfile.ZipFile(startbench.folder / "app.pyz", "w") as archive:
        archive.writestr("__main__.py", "import inside")
        archive.writestr("inside.py", "")
    arms = arms_by(startbench.result("run", "-p", SYSTEM_PYTHON, "--", "app.pyz"))
    assert arms.pop("stock")["modules"]["inside"] == "source"
    assert all("comes from the archive" in arm["reason"] for arm in arms.values())


def test_a_package_does_not_hide_the_console_script_of_its_name(startbench):
    (startbench.folder / "black").mkdir()
    options = ["-p", client.applications() / "python", "-s", "stock", "--", "black", "--version"]
    (arm,) = startbench.result("run", *options, rounds=1)["arms"]
    assert arm["command"][-2].endswith("/bin/black")

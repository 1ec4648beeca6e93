"""The wheel: what it holds, every verb from it in a bare system, and builds by pip and uv."""

import email
import json
import os
import re
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
import tomllib
from bare_root import BareRoot
from support import ROOT, SYSTEM_PYTHON, Startbench, arms_by, output_of

VERSION = re.search(r'STARTBENCH_VERSION "(.*)"', (ROOT / "bench/common.h").read_text())[1]
INFO = f"startbench-{VERSION}.dist-info"
PIP_INSTALL = ["-m", "pip", "install", "--no-index", "--no-cache-dir"]
EMPTY = "'python3 -I -S -c pass'"
HEAVIER = "'python3 -I -S -c \"import colorsys\"'"
# Compiling again would prove nothing more, so later builds are handed the first one's objects.
CACHING_COMPILER = """#!/bin/sh
for last; do :; done
case $last in build/objects/*.o) exec cp "${0%/*}/${last#build/}" "$last" ;; esac
exec cc "$@"
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Holds the wheel and the compiled objects of a clone that is gone."""
    folder = tmp_path_factory.mktemp("built")
    output_of("git", "clone", "--quiet", ROOT.as_uri(), folder / "clone")
    output_of("make", "-C", folder / "clone", "wheel")
    for path in [*folder.glob("clone/build/startbench-*.whl"), folder / "clone/build/objects"]:
        path.rename(folder / path.name)
    shutil.rmtree(folder / "clone")
    return folder


@pytest.fixture(scope="module")
def wheel(built):
    (path,) = built.glob("*.whl")
    return path


@pytest.fixture
def quick_builds(built, monkeypatch):
    compiler = built / "caching-cc"
    compiler.write_text(CACHING_COMPILER)
    compiler.chmod(0o755)
    monkeypatch.setenv("CC", str(compiler))


@pytest.fixture
def checkout(quick_builds, tmp_path):
    output_of("git", "clone", "--quiet", ROOT.as_uri(), tmp_path / "checkout")
    return tmp_path / "checkout"


@pytest.fixture(scope="module")
def bare(wheel, tmp_path_factory):
    """The wheel is in a virtual environment there, and on PATH by a link, as pipx leaves it."""
    root = BareRoot(tmp_path_factory.mktemp("bare") / "root")
    assert not list(root.folder.glob("usr/lib/*/libglib*"))
    shutil.copy(wheel, root.home)
    root(f"""python3 -m venv venv; venv/bin/python {" ".join(PIP_INSTALL)} *.whl; rm *.whl
        mkdir -p .local/bin; ln -s ~/venv/bin/startbench .local/bin""")
    yield root
    shutil.rmtree(root.folder)


@pytest.fixture(scope="module")
def uv():
    return Path(output_of(ROOT / "scripts/tool.sh", "uv", "uv").strip()) / "uv"


def mock(folder, name, body):
    """Gives an environment in which the program `name` is that script."""
    (folder / "mocks").mkdir(exist_ok=True)
    (folder / "mocks" / name).write_text(f"#!/bin/sh\n{body}\n")
    (folder / "mocks" / name).chmod(0o755)
    return os.environ | {"PATH": f"{folder}/mocks:{os.environ['PATH']}"}


def refusal(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode != 0
    return done.stdout + done.stderr


def test_the_tag_is_the_newest_glibc_that_any_file_asks_for(wheel):
    with zipfile.ZipFile(wheel) as archive:
        # The launcher asks for nothing: it is static, and only holds glibc's own strings.
        names = [name for name in archive.namelist() if not name.endswith("-launcher")]
        contents = [archive.read(name) for name in names]
    compiled = b"".join(content for content in contents if content.startswith(b"\x7fELF"))
    asked = [int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", compiled)]
    asked += [36] * (b"\0GLIBC_ABI_DT_RELR" in compiled)
    tag = f"py3-none-manylinux_2_{max(asked)}_{os.uname().machine}"
    assert wheel.name == f"startbench-{VERSION}-{tag}.whl"


def test_the_metadata_is_the_projects_and_lists_every_licence(wheel):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    metadata = email.message_from_bytes(zipfile.Path(wheel, f"{INFO}/METADATA").read_bytes())
    assert metadata["Summary"] == project["description"]
    assert metadata["Requires-Python"] == project["requires-python"]
    folder = zipfile.Path(wheel, f"{INFO}/licenses/")
    texts = {name: (folder / name).read_text() for name in metadata.get_all("License-File")}
    libraries = zipfile.Path(wheel, f"startbench-{VERSION}.data/data/lib/startbench/libraries/")
    names = [library.name for library in libraries.iterdir()]
    assert "libglib-2.0.so.0" in names
    for name in [*names, "libc.a"]:
        entry = rf"{re.escape(name)}\n +licence: (\S+)\n +source: +apt-get source \S+=\d"
        assert "copyright" in texts[re.search(entry, texts["README"])[1]].lower()
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in texts["common-licenses/LGPL-2.1"]
    lock = json.loads((ROOT / "scripts/dashboard/libraries/package-lock.json").read_text())
    for path, package in lock["packages"].items():
        if path and not package.get("dev"):
            name = path.rpartition("node_modules/")[2]
            assert f"==== {name}@{package['version']} ====" in texts["javascript.txt"]


def test_without_a_compiler_stock_is_measured_and_published(bare, browse):
    printed = bare("startbench run -p venv --rounds=2 -o run.json nosite")
    arms = arms_by(json.loads((bare.home / "run.json").read_text()))
    assert arms.pop("stock")["status"] == "ok"
    assert {arm["status"] for arm in arms.values()} == {"skipped"}
    assert "no C compiler" in printed
    assert "stock" in bare("startbench show run.json")
    assert "wall_ns" in bare("startbench export --format csv run.json")
    assert "colorsys" in bare(f"startbench why --rounds=12 --all -o why.json {HEAVIER}")
    bare("startbench dashboard -o site run.json why.json")
    shown = browse((bare.home / "site/index.html").read_text())
    assert shown.charts and shown.frames


def test_commands_are_compared_gated_and_advised_on(bare):
    assert "colorsys" in bare(f"startbench compare --rounds=12 {EMPTY} {HEAVIER}")
    assert "Pass" in bare(f"startbench check --rounds=20 --max=900% {HEAVIER} {EMPTY}")
    bare(r"""mkdir advised; cd advised
        printf 'import time\ntime.sleep(0.2)\nVALUE = 7\n' >heavy.py
        printf 'import heavy\n\ndef serve():\n    return heavy.VALUE\n' >tool.py
        startbench advise --rounds=12 --patch fast.diff 'python3 -m tool'""")
    assert "-import heavy" in (bare.home / "advised/fast.diff").read_text()
    assert "holds 0 MB" in bare("startbench cache --clear")


def test_missing_tools_are_named(bare):
    doctor = bare("startbench doctor")
    assert "no C compiler" in doctor and "valgrind" in doctor and "perf" in doctor
    assert "needs git" in bare(f"startbench check --base HEAD {EMPTY}", status=2)
    assert "needs git" in bare(f"startbench bisect HEAD~1..HEAD {EMPTY}", status=2)
    simulated = f"startbench check --gate simulated_instructions {EMPTY} {HEAVIER}"
    assert "valgrind" in bare(simulated, status=2)


def test_with_git_a_slow_commit_is_found(bare):
    # The host's is of the same release, and all of its libraries are essential ones.
    (bare.folder / "opt/git").mkdir()
    shutil.copy("/usr/bin/git", bare.folder / "opt/git")
    printed = bare(
        """PATH=$PATH:/opt/git; git init -q project; cd project
        commit() { git add .; git -c user.name=t -c user.email=t@t.invalid commit -qm "$1"; }
        echo >tool.py; commit 'Begin'
        echo 'import asyncio' >tool.py; commit 'Import much'
        echo >notes; commit 'Take notes'
        startbench bisect HEAD~2..HEAD 'python3 -S tool.py'""",
        status=1,
    )
    assert "Import much" in printed and "asyncio" in printed


def test_libraries_are_neither_displaced_nor_passed_on(bare):
    bare("""mkdir decoys; for file in venv/lib/startbench/libraries/*; do
        echo broken >decoys/${file##*/}; done
        export LD_LIBRARY_PATH=~/decoys
        startbench compare --rounds=2 true 'sh -c "env >/tmp/seen"'""")
    seen = (bare.folder / "tmp/seen").read_text()
    assert "LD_LIBRARY_PATH=/home/user/decoys\n" in seen
    assert "venv" not in seen


def asks_python_3_10(startbench, env):
    """Whether the scripts run on that version, which alone refuses to read the table."""
    (startbench.folder / "pyproject.toml").write_text("[tool.startbench]\nmistake = 1\n")
    return "needs Python 3.11" in startbench("check", env=env, status=2).stderr


def test_scripts_run_on_the_python_that_installed_for_a_user(wheel, python, tmp_path):
    installer = python("3.10").executable
    output_of("env", f"PYTHONUSERBASE={tmp_path}/user", installer, *PIP_INSTALL, "--user", wheel)
    startbench = Startbench(tmp_path / "user/bin/startbench", tmp_path)
    env = {"PATH": f"/usr/bin:{installer.parent}"}
    assert asks_python_3_10(startbench, env)
    assert not asks_python_3_10(startbench, env | {"STARTBENCH_PYTHON": SYSTEM_PYTHON})

    (tmp_path / "pyproject.toml").write_text('[dependency-groups]\ndev = ["startbench"]\n')
    refused = startbench("check", "--base=HEAD", "true", env=env, status=2).stderr
    assert "git" in refused and "TOML" not in refused


def test_pip_installs_a_git_url_and_leaves_nothing_behind(python, quick_builds, tmp_path):
    venv = tmp_path / "it's ä venv"
    output_of(python("3.10").executable, "-m", "venv", venv)
    before = set(venv.rglob("*"))
    output_of(venv / "bin/python", *PIP_INSTALL, f"git+{ROOT.as_uri()}")
    startbench = Startbench(venv / "bin/startbench", tmp_path)
    arms = arms_by(startbench.result("run", "-p", venv, "-s", "stock", "-s", "frozen", "nosite"))
    assert [arm["status"] for arm in arms.values()] == ["ok", "ok"]
    assert asks_python_3_10(startbench, {})
    output_of(venv / "bin/python", "-m", "pip", "uninstall", "--yes", "startbench")
    assert set(venv.rglob("*")) == before


def test_uv_installs_a_git_url_as_a_tool(uv, quick_builds, tmp_path):
    places = [f"UV_{name}_DIR={tmp_path}/{name.lower()}" for name in ("TOOL", "TOOL_BIN", "CACHE")]
    install = ["tool", "install", "--no-index", "--python", SYSTEM_PYTHON, f"git+{ROOT.as_uri()}"]
    output_of("env", *places, uv, *install)
    (link,) = (tmp_path / "tool_bin").iterdir()
    assert link.read_bytes().startswith(b"\x7fELF")
    result = Startbench(link, tmp_path).result("run", "-p", SYSTEM_PYTHON, "-s", "stock", "nosite")
    assert arms_by(result)["stock"]["status"] == "ok"


def test_the_source_archive_holds_all_that_make_needs(uv, tmp_path):
    output_of(uv, "build", "--no-cache", "--sdist", "-p", SYSTEM_PYTHON, "-o", tmp_path, ROOT)
    with tarfile.open(tmp_path / f"startbench-{VERSION}.tar.gz") as archive:
        archive.extractall(tmp_path)
    top = tmp_path / f"startbench-{VERSION}"
    assert f"Version: {VERSION}\n" in (top / "PKG-INFO").read_text()
    assert "-o build/wheel/startbench" in output_of("make", "-n", "-C", top, "wheel")


def test_a_build_by_pip_says_what_is_missing_and_installs_nothing(python, checkout, tmp_path):
    mock(tmp_path, "apt-get", f"touch {tmp_path}/installed")
    env = mock(tmp_path, "pkg-config", "exit 1")
    build = ["-m", "pip", "wheel", "--no-index", "--no-cache-dir", checkout]
    printed = refusal(python("3.13").executable, *build, env=env, cwd=tmp_path)
    assert "Packages are missing" in printed and "libjansson-dev" in printed
    assert not (tmp_path / "installed").exists()


def test_without_npm_make_builds_but_packs_nothing(checkout, tmp_path):
    env = mock(tmp_path, "npm", "exit 127")
    subprocess.run(["make", "install", f"PREFIX={tmp_path}/usr"], cwd=checkout, env=env, check=True)
    startbench = Startbench(tmp_path / "usr/bin/startbench", tmp_path)
    startbench.result("compare", "true", "true")
    assert "install npm" in startbench("dashboard", "-o", "site", "result.json", status=2).stderr
    chart_js = {"STARTBENCH_CHART_JS": str(ROOT / "build/startbench-chart.js")}
    startbench("dashboard", "-o", "site", "result.json", env=chart_js)
    for target in ("wheel", "deb"):
        assert "A package needs" in refusal("make", target, cwd=checkout, env=env)
    assert not [*checkout.glob("build/*.whl"), *checkout.glob("build/*.deb")]


def test_libraries_of_unknown_licence_are_not_bundled(python, checkout, tmp_path):
    env = mock(tmp_path, "dpkg-query", "exit 1")
    assert "no Debian package holds it" in refusal("make", "wheel", cwd=checkout, env=env)
    build = ["-m", "pip", "wheel", "--no-index", "--no-cache-dir", checkout]
    subprocess.run([python("3.13").executable, *build], env=env, cwd=tmp_path, check=True)
    (local,) = tmp_path.glob(f"startbench-{VERSION}-py3-none-linux_*.whl")
    with zipfile.ZipFile(local) as archive:
        assert not [name for name in archive.namelist() if "libglib" in name]

"""`check --base` where the change lies in what an installer makes: it is measured, or refused."""

import json
import os
import shlex
import subprocess

import pytest
from projects import HUNGRY, MEMORY, commit, install, make_venv, repository, snapshot, write
from support import SYSTEM_PYTHON

from scripts import client

TOOL = "python -m tool"
# Stands in for pip: it installs Some.Lib into a new venv, hungry if version 2 is asked for.
INSTALLER = f"""set -e
python3 -m venv --without-pip .venv
cd .venv/lib/*/site-packages
grep -q 2.0 ../../../../requirements.txt && echo "{HUNGRY}" >some_lib.py || : >some_lib.py
"""


class Project:
    """A repository whose venv is active, with one dependency that the tool loads and one not."""

    def __init__(self, startbench):
        self.startbench = startbench
        files = {"tool.py": "import some_lib\n", ".gitignore": ".venv\n", "install.sh": INSTALLER}
        self.top = repository(startbench, files)
        self.venv = self.top / ".venv"
        self.packages = make_venv(self.venv)
        install(self.packages, "Some_Lib", {"some_lib.py": ""})
        install(self.packages, "unused", {"unused.py": ""})

    def change(self, name, old, new):
        commit(self.top, {name: old})
        write(self.top, {name: new})

    def gate(self, command, *options, status):
        """Returns stderr, having made sure that nothing of the user's was written to."""
        env = {"PATH": f"{self.venv}/bin:{os.environ['PATH']}", "VIRTUAL_ENV": str(self.venv)}
        env["PYTHONDONTWRITEBYTECODE"] = "1"
        before = snapshot(self.top)
        arguments = ["check", *MEMORY, "--base", "HEAD", *options, command]
        done = self.startbench(*arguments, status=status, env=env)
        assert snapshot(self.top) == before
        return done.stderr


@pytest.fixture
def project(sanitized):
    return Project(sanitized)


PACKAGE = '[[package]]\nname = "{}"\nversion = "{}"\n\n'
JSON_PACKAGE = ' "{}": {{{{\n  "version": "=={}"\n }}}},\n'
POETRY_TABLE = '[tool.poetry.dependencies.{}]\nversion = "{}"\n'
MANIFESTS = [
    ("requirements.txt", "\ufeffSome.Lib == {0} \\\r\n  --hash=sha256:0\r\nunused=={1}\r\n"),
    ("deps/pins.in", "some_lib[fast]>={0}  # via unused {1}\nunused~={1}\n"),
    ("requirements.txt", "git+https://example.invalid/some-lib.git@v{0}\nunused=={1}\n"),
    ("pyproject.toml", '[project]\ndependencies = ["some-lib=={0}", "unused=={1}"]\n'),
    ("pyproject.toml", '[tool.poetry.dependencies]\nsome-lib = "^{0}"\nunused = "^{1}"\n'),
    (".config/requirements.in", "some-lib=={0}\nunused=={1}\n"),
    ("requirements.txt", "./wheels/some_lib-{0}-py3-none-any.whl\nunused=={1}\n"),
    (
        "pyproject.toml",
        POETRY_TABLE.format("some-lib", "{0}") + POETRY_TABLE.format("unused", "{1}"),
    ),
    ("setup.py", "setup(install_requires=['unused=={1}', 'some-lib=={0}'])\n"),
    ("setup.cfg", "[options]\ninstall_requires =\n    some-lib=={0}\n    unused=={1}\n"),
    ("setup.py", "V = '{0}'\nsetup(install_requires=['unused=={1}', f'some-lib=={{V}}'])\n"),
    (
        "pyproject.toml",
        '[tool.uv.sources.some-lib]\ntag = "{0}"\n[tool.uv.sources.x]\ntag = "{1}"\n',
    ),
    ("environment.yml", "dependencies:\n  - some-lib={0}\n  - unused={1}\n"),
    ("uv.lock", PACKAGE.format("some-lib", "{0}") + PACKAGE.format("unused", "{1}")),
    ("Pipfile.lock", JSON_PACKAGE.format("some-lib", "{0}") + JSON_PACKAGE.format("unused", "{1}")),
]


@pytest.mark.parametrize(("name", "text"), MANIFESTS)
def test_only_a_dependency_that_is_loaded_is_a_reason_to_refuse(project, name, text):
    project.change(name, text.format("1.0", "1.0"), text.format("1.0", "2.0"))
    project.gate(TOOL, status=0)
    write(project.top, {name: text.format("2.0", "1.0"), "tool.py": "import some_lib  # edited\n"})
    refusal = project.gate(TOOL, status=2)
    assert f"{name} changes the dependency some-lib" in refusal and "--build" in refusal


@pytest.mark.parametrize("command", [TOOL, ".venv/bin/python -m tool", "{}/bin/python -m tool"])
def test_the_venvs_that_a_build_makes_are_used(project, command):
    project.change("requirements.txt", "some-lib==1.0\n", "some-lib==2.0\n")
    project.gate(command.format(project.venv), "--build", "sh install.sh", status=1)


def test_a_build_does_not_excuse_a_dependency_that_is_still_shared(project, tmp_path):
    project.change("requirements.txt", "some-lib==1.0\n", "some-lib==2.0\n")
    assert "changes the dependency" in project.gate(TOOL, "--build", "true", status=2)
    install(make_venv(tmp_path / "other"), "some_lib", {"some_lib.py": ""})
    command = f"{tmp_path}/other/bin/python -m tool"
    refusal = project.gate(command, "--build", "sh install.sh", status=2)
    assert refusal.endswith("--build 'sh install.sh' 'python -m tool'\n")
    project.gate(TOOL, "--share", "requirements.txt", status=0)


def test_the_command_that_a_refusal_prints_works(startbench, tmp_path):
    """With the real venv and pip, and wheels from a folder."""
    for version, code in (("1.0", ""), ("2.0", HUNGRY)):
        wheel = tmp_path / "wheels" / f"some_lib-{version}-py3-none-any"
        about = {"WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"}
        about["METADATA"] = f"Metadata-Version: 2.1\nName: some-lib\nVersion: {version}\n"
        install(wheel, "some_lib", {"some_lib.py": code}, about)
        (wheel / "some_lib-1.0.dist-info").rename(wheel / f"some_lib-{version}.dist-info")
        pack = [SYSTEM_PYTHON, "-m", "zipfile", "-c", f"{wheel}.whl", *os.listdir(wheel)]
        subprocess.run(pack, cwd=wheel, check=True)
    project = Project(startbench)
    project.change("requirements.txt", "some-lib==1.0\n", "some-lib==2.0\n")
    project.change("pyproject.toml", 'needs = ["some-lib>=1"]\n', 'needs = ["some-lib>=2"]\n')
    _, verb, *arguments = shlex.split(project.gate(TOOL, status=2).splitlines()[-1])
    env = {"PATH": f"{client.applications()}:{os.environ['PATH']}"}
    env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path / "wheels")}
    assert "peak memory" in startbench(verb, *arguments, env=env, status=1).stdout


def test_a_new_dependency_that_only_the_change_loads_is_measured(project):
    install(project.packages, "fresh", {"fresh.py": HUNGRY})
    project.change("requirements.txt", "some-lib\n", "some-lib\nfresh\n")
    write(project.top, {"tool.py": "import some_lib, fresh\n"})
    project.gate(TOOL, status=1)


@pytest.mark.parametrize("installed", [True, False])
def test_a_new_dependency_that_the_base_would_load_too_is_refused(project, installed):
    if installed:
        install(project.packages, "fresh", {"fresh.py": HUNGRY})
    commit(project.top, {"tool.py": "try: import fresh\nexcept ImportError: pass\n"})
    project.change("requirements.txt", "some-lib\n", "some-lib\nfresh\n")
    assert "dependency fresh" in project.gate(TOOL, status=2)


def install_editable(project, files=None, **metadata):
    origin = {"direct_url.json": json.dumps({"url": project.top.as_uri()})}
    files = {"mine.pth": f"{project.top}\n"} | (files or {})
    install(project.packages, "mine", files, origin | metadata)


def test_a_script_that_names_another_module_is_refused(project):
    write(project.venv, {"bin/mine": f"#!{project.venv}/bin/python\nimport tool\n"})
    install_editable(project)
    scripts = '[project]\nversion = "{}"\n[project.scripts]\nmine = "{}:main"\n'
    project.change("pyproject.toml", scripts.format(1, "tool"), scripts.format(2, "tool"))
    project.gate("mine", status=0)
    write(project.top, {"pyproject.toml": scripts.format(1, "slow"), "slow.py": HUNGRY})
    assert "changes the script mine" in project.gate("mine", status=2)


def test_a_change_of_the_plugins_that_the_command_looks_up_is_refused(project):
    install_editable(project, **{"entry_points.txt": ""})
    commit(project.top, {"tool.py": "import importlib.metadata as m\nm.entry_points()\n"})
    plugins = '[project.entry-points."tool.plugins"]\n{}'
    project.change("pyproject.toml", plugins.format(""), plugins.format('slow = "slow"\n'))
    assert "changes the entry points of mine" in project.gate(TOOL, status=2)


def test_a_vendored_folder_that_is_also_installed_is_each_side_s_own(project):
    project.change("vendor/some_lib.py", "", HUNGRY)
    project.gate(TOOL, status=1)


def test_a_package_that_is_installed_under_another_name_is_refused(project):
    install_editable(project, {"renamed/__init__.py": "old = 1\n"})
    commit(project.top, {"tool.py": "import renamed\n"})
    project.change("lib/__init__.py", "", HUNGRY)
    assert "was built from the project" in project.gate(TOOL, status=2)


def test_a_data_file_that_is_read_from_its_installed_copy_is_refused(project, tmp_path):
    write(tmp_path, {"share/table.txt": "small\n"})
    commit(project.top, {"tool.py": f"open('{tmp_path}/share/table.txt').read()\n"})
    project.change("data/table.txt", "small\n", "large\n")
    assert "is an installed copy of data/table.txt" in project.gate(TOOL, status=2)


def compile_extension(path):
    name = path.name.partition(".")[0]
    source = f"""#include <Python.h>
        static PyModuleDef module = {{PyModuleDef_HEAD_INIT, "{name}"}};
        PyObject *PyInit_{name}(void) {{ return PyModule_Create(&module); }}"""
    includes = subprocess.check_output([f"{SYSTEM_PYTHON}-config", "--includes"], text=True).split()
    command = ["cc", "-shared", "-fPIC", *includes, "-xc", "-", "-o", path]
    subprocess.run(command, input=source, text=True, check=True)


def test_an_extension_that_each_side_builds_is_measured(project):
    project.change("history.c", "int old;\n", "int new;\n")
    compile_extension(project.packages / "fast.so")
    commit(project.top, {"tool.py": "import fast\n"})
    assert "unless history.c is compiled" in project.gate(TOOL, status=2)
    project.gate(TOOL, "--build", f"cp {project.packages}/fast.so .", status=0)


@pytest.mark.parametrize("owner", ["nobody", "the project", "a dependency"])
def test_an_installed_extension_is_refused_if_it_may_be_the_project_s(project, owner):
    if owner == "the project":
        install_editable(project, {"fast.so": ""})
    elif owner == "a dependency":
        install(project.packages, "fast", {"fast.so": ""})
    compile_extension(project.packages / "fast.so")
    commit(project.top, {"tool.py": "import fast\n"})
    project.change("src/module.c", "int old;\n", "int new;\n")
    for build in ([], ["--build", "true"]):
        said = project.gate(TOOL, *build, status=0 if owner == "a dependency" else 2)
        assert owner == "a dependency" or "fast.so" in said


def test_a_package_that_would_lose_its_extension_is_refused(project):
    package = {"pack/__init__.py": "try: from . import fast\nexcept ImportError: pass\n"}
    install(project.packages, "pack", package)
    compile_extension(project.packages / "pack" / "fast.so")
    commit(project.top, {"tool.py": "import pack\n"} | {f"src/{k}": v for k, v in package.items()})
    project.change("src/pack/fast.c", "int old;\n", "int new;\n")
    assert "pack/fast.so, which is compiled from the project" in project.gate(TOOL, status=2)


def test_a_build_sees_no_active_venv(project, tmp_path):
    build = f"sh -c 'echo \"[$VIRTUAL_ENV]\" $(command -v python3) >>{tmp_path}/said'"
    project.gate(TOOL, "--build", build, status=0)
    assert (tmp_path / "said").read_text() == f"[] {SYSTEM_PYTHON}\n" * 2


@pytest.mark.parametrize(
    "script",
    ["echo $PWD >{0.packages}/mine.pth", "rm -r {0.packages}/unused.py", "cp tool.py {0.venv}/bin"],
)
def test_a_build_is_stopped_before_it_changes_the_user_s_venv(project, script):
    commit(project.top, {"build.sh": script.format(project)})
    assert "was stopped before it could write" in project.gate(
        TOOL, "--build", "sh build.sh", status=2
    )


def test_builds_that_write_to_one_place_are_refused(project, tmp_path):
    commit(project.top, {"run.sh": f"exec {SYSTEM_PYTHON} {tmp_path}/out.py\n"})
    project.change("source.py", "", HUNGRY)
    build = f"cp source.py {tmp_path}/out.py"
    assert "the other side's --build wrote" in project.gate("sh run.sh", "--build", build, status=2)


def test_a_build_that_reads_the_change_from_the_working_tree_is_refused(project):
    commit(project.top, {"build.sh": f"cp {project.top}/source.txt out.py\n"})
    project.change("source.txt", "", HUNGRY)
    refusal = project.gate("python out.py", "--build", "sh build.sh", status=2)
    assert "--build read source.txt from the working tree" in refusal


def test_a_build_that_installs_other_versions_than_are_pinned_is_refused(project):
    project.change("pins.txt", "some-lib==1.0.0\n", "some-lib==2.0\n")
    copy = f"sh -c 'python3 -m venv --without-pip .venv && cp -r {project.venv}/lib .venv'"
    assert "the pinned version of some-lib" in project.gate(TOOL, "--build", copy, status=2)
    project.change("pins.txt", "some-lib>=0.1\n", "some-lib==1\n")
    project.gate(TOOL, "--build", copy, status=0)


@pytest.mark.parametrize("folder", ["testing/mocks", "scripts"])
def test_a_namesake_of_a_dependency_does_not_take_its_place(project, folder):
    install(project.packages, "gpio", {"gpio/__init__.py": HUNGRY})
    commit(project.top, {f"{folder}/gpio/__init__.py": "# a stand-in\n"})
    project.change("tool.py", "", "import gpio\n")
    project.gate(TOOL, status=1)


def test_an_optional_dependency_is_known_by_the_name_of_its_module(project):
    commit(project.top, {"tool.py": "try: import fancy\nexcept ImportError: pass\n"})
    project.change("requirements.txt", "", "sphinx==7\n")
    project.gate(TOOL, status=0)
    write(project.top, {"requirements.txt": "PyFancy==6.0\n"})
    assert "optional dependency pyfancy" in project.gate(TOOL, status=2)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("requirements.txt", "some-lib\n{}"),
        ("pyproject.toml", '[project]\nname = "t"\ndependencies = [\n  "some-lib[x]",\n  "{}",\n]'),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3"\n{} = "1"\n'),
        ("setup.cfg", "[options]\ninstall_requires =\n  {}\n"),
        ("requirements/base.in", '{} ; python_version >= "3.9"\nwin ; os_name == "nt"\n'),
        ("setup.py", "NEEDS = ['some-lib', '{}>=1']\nsetup(install_requires=NEEDS)"),
        ("Pipfile", '[packages]\n{} = "*"\n'),
    ],
)
def test_a_new_requirement_may_be_a_plugin(project, file, text):
    project.change(file, text.format("unused"), text.format("Tool_Extra"))
    project.gate(TOOL, status=0)
    commit(project.top, {"tool.py": "import importlib.metadata as m; m.entry_points()\n"})
    assert "adds tool-extra, which is not installed" in project.gate(TOOL, status=2)


def test_what_ci_installs_is_no_dependency(project):
    project.change(".github/workflows/ci.yml", "pip install some-lib==1", "pip install some-lib==2")
    project.gate(TOOL, status=0)


def test_the_way_out_installs_the_project_of_the_changed_manifest(project):
    needs = '[project]\nname = "cli"\ndependencies = ["some-lib=={}"]\n'
    project.change("cli/pyproject.toml", needs.format(1), needs.format(2))
    assert ".venv/bin/pip install ./cli'" in project.gate(TOOL, status=2)


EXTRAS = [
    (
        "pyproject.toml",
        '[project.optional-dependencies]\ndev = ["unused"]\nfancy = [\n  "Some_Lib=={}",\n]\n',
    ),
    ("setup.py", "setup(extras_require={{\n 'dev': ['unused'],\n 'fancy': ['some-lib=={}'],\n}})"),
]


@pytest.mark.parametrize(("name", "text"), EXTRAS)
def test_the_way_out_installs_the_extra_that_the_command_loads(project, name, text):
    commit(project.top, {"tool.py": "try: import some_lib\nexcept ImportError: pass\n"})
    project.change(name, text.format(1), text.format(2))
    without_it = ["--build", "python3 -m venv --without-pip .venv"]
    for build in ([], without_it):
        *_, script, _ = shlex.split(project.gate(TOOL, *build, status=2).splitlines()[-1])
        assert shlex.split(shlex.split(script)[-1])[-1] == ".[fancy]"


def test_a_command_is_stopped_before_it_installs_the_copy_into_the_user_s_venv(project):
    commit(project.top, {"run.sh": f"echo $PWD >{project.packages}/mine.pth\n"})
    assert "was stopped before it could write" in project.gate("sh run.sh", status=2)


def test_a_tool_s_own_records_are_no_product_of_the_build(project, tmp_path):
    write(tmp_path, {"store/CACHEDIR.TAG": "", "store/record": ""})
    commit(project.top, {"run.sh": f"cat {tmp_path}/store/record\n"})
    project.gate("sh run.sh", "--build", f"cp tool.py {tmp_path}/store/record", status=0)


@pytest.mark.parametrize(
    ("name", "text"),
    [(".python-version", "{}\n"), ("environment.yml", "dependencies:\n  - python={}\n")],
)
def test_a_change_of_python_needs_each_side_to_run_its_own(project, python, name, text):
    commit(project.top, {"tool.py": ""})
    project.change(name, text.format("3.12"), text.format("3.13"))
    for build in ([], ["--build", "python3 -m venv --without-pip .venv"]):
        assert "the version of Python" in project.gate(TOOL, *build, status=2)
    old, new = python("3.12").executable, python("3.13").executable
    script = f"python={old}; grep -q 3.12 {name} || python={new}\n"
    commit(project.top, {"make.sh": script + "$python -m venv --without-pip .venv\n"})
    project.gate(TOOL, "--build", "sh make.sh", status=0)


@pytest.mark.parametrize(
    ("name", "old", "new", "status"),
    [
        (".python-version", "3.13", "3.13t", 2),
        (".python-version", "3.13", "pypy3.10", 2),
        (".python-version", "", "3.9", 2),
        ("mise.toml", '[tools]\npython = "3.9"', '[tools]\npython = "3.10"', 2),
        ("setup.cfg", "[mypy]\npython_version = 3.9", "[mypy]\npython_version = 3.10", 0),
    ],
)
def test_what_counts_as_a_change_of_python(project, name, old, new, status):
    commit(project.top, {"tool.py": ""})
    project.change(name, old, new)
    assert ("the version of Python" in project.gate(TOOL, status=status)) == (status == 2)


@pytest.mark.parametrize(("requirement", "status"), [("some-lib==1.0", 2), ("some-lib~=1.0", 0)])
def test_a_bump_of_what_pins_a_loaded_dependency_is_refused(project, requirement, status):
    install(project.packages, "meta", {}, {"METADATA": f"Requires-Dist: {requirement}\n"})
    project.change("requirements.txt", "meta==0.9", "meta==1.0")
    project.gate(TOOL, status=status)


def test_a_pin_in_a_module_that_setup_imports_counts(project):
    commit(project.top, {"setup.py": "from pins import PINS\n"})
    project.change("pins.py", "PINS = ['some-lib==0.9']", "PINS = ['some-lib==1.0']")
    assert "pins.py changes the dependency some-lib" in project.gate(TOOL, status=2)


def test_a_new_wheel_of_a_loaded_dependency_is_refused(project):
    commit(project.top, {"wheels/some_lib-0.9-py3-none-any.whl": ""})
    (project.top / "wheels/some_lib-0.9-py3-none-any.whl").unlink()
    write(project.top, {"wheels/some_lib-1.0-py3-none-any.whl": ""})
    assert "changes the dependency some-lib" in project.gate(TOOL, status=2)


def test_a_wheel_for_one_more_platform_is_no_change(project):
    commit(project.top, {"wheels/some_lib-1.0-cp311-abi3-linux_x86_64.whl": ""})
    write(project.top, {"wheels/some_lib-1.0-cp311-abi3-win_amd64.whl": ""})
    project.gate(TOOL, status=0)


def test_entry_points_in_a_file_of_their_own_count(project):
    dynamic = "[tool.setuptools.dynamic]\nentry-points = {file = 'plugins.ini'}\n"
    scan = "import importlib.metadata as m; m.entry_points(group='g')"
    commit(project.top, {"pyproject.toml": f"[project]\nname = 'tool'\n{dynamic}", "tool.py": scan})
    install(project.packages, "tool", {}, {"entry_points.txt": "[g]\na = a\n"})
    project.change("plugins.ini", "[g]\na = a\n", "[g]\na = a\nb = b\n")
    assert "plugins.ini changes the entry points" in project.gate(TOOL, status=2)


def test_a_new_file_for_an_installed_folder_that_is_listed_is_refused(project):
    tool = "import glob, sys\nfor file in glob.glob(sys.prefix + '/etc/conf.d/*'): open(file)"
    commit(project.top, {"tool.py": tool, "conf.d/a": "settings"})
    write(project.venv, {"etc/conf.d/a": "settings"})
    write(project.top, {"conf.d/b": "more"})
    assert "installed copy of conf.d/a" in project.gate(TOOL, status=2)

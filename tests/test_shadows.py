"""Two commands that point at two copies of a program must not run one of them twice."""

import shutil
import subprocess

import pytest
from projects import HUNGRY, MEMORY, write
from support import SYSTEM_PYTHON

UNMEASURED = "would go unmeasured"


def install(venv, text):
    subprocess.run([SYSTEM_PYTHON, "-m", "venv", "--without-pip", venv], check=True)
    (packages,) = venv.glob("lib/*/site-packages")
    write(packages, {"tool.py": text})
    return packages


@pytest.mark.parametrize(("new", "status"), [(HUNGRY, 2), ("", 0)])
def test_the_working_folder_shadows_two_installations(sanitized, tmp_path, new, status):
    install(tmp_path / "old", "")
    install(tmp_path / "new", new)
    write(tmp_path, {"tool.py": HUNGRY})
    commands = [f"{side}/bin/python -m tool" for side in ("old", "new")]
    said = sanitized("check", *MEMORY, *commands, status=status).stderr
    assert (UNMEASURED in said) == (status == 2)


def test_an_editable_install_shadows_an_older_worktree(sanitized, tmp_path):
    for side, text in (("old", ""), ("new", HUNGRY)):
        write(tmp_path / side, {"run.py": "import app", "src/app.py": text})
    write(install(tmp_path / "venv", ""), {"app.pth": f"{tmp_path}/new/src"})
    commands = [f"venv/bin/python {side}/run.py" for side in ("old", "new")]
    assert UNMEASURED in sanitized("check", *MEMORY, *commands, status=2).stderr
    own = [f"PYTHONPATH={side}/src venv/bin/python {side}/run.py" for side in ("old", "new")]
    sanitized("check", *MEMORY, *own, status=1)


def test_two_checkouts_wrappers_load_the_working_folder_s_package(sanitized, tmp_path):
    wrapper = f"#!/bin/sh\nexec {SYSTEM_PYTHON} -m tool"
    for side, text in (("old", ""), ("new", HUNGRY)):
        write(tmp_path / side, {"run": wrapper, "tool.py": text, "pyproject.toml": ""})
    sanitized.folder = tmp_path / "new"
    assert UNMEASURED in sanitized("check", *MEMORY, "../old/run", "./run", status=2).stderr


def test_a_copied_venv_s_script_runs_the_original(sanitized, tmp_path):
    packages = install(tmp_path / "old", "")
    script = tmp_path / "old/bin/run"
    script.write_text(f"#!{tmp_path}/old/bin/python\nimport tool\n")
    script.chmod(0o755)
    shutil.copytree(tmp_path / "old", tmp_path / "new", symlinks=True)
    write(tmp_path / "new" / packages.relative_to(tmp_path / "old"), {"tool.py": HUNGRY})
    assert UNMEASURED in sanitized("compare", "old/bin/run", "new/bin/run", status=2).stderr


def test_a_typed_path_counts_only_where_it_takes_effect(sanitized, tmp_path):
    write(tmp_path, {"old/tool.py": "", "tool.py": HUNGRY})
    commands = [f"PYTHONPATH={path} {SYSTEM_PYTHON} -m tool" for path in ("old", ".")]
    assert UNMEASURED in sanitized("check", *MEMORY, *commands, status=2).stderr


def test_two_editable_installs_of_one_checkout_need_another_difference(sanitized, tmp_path):
    write(tmp_path, {"src/app.py": "import tool"})
    for side in ("old", "new"):
        packages = install(tmp_path / side, "")
        write(packages, {"app.pth": f"{tmp_path}/src"})
    commands = [f"{side}/bin/python -c 'import app'" for side in ("old", "new")]
    for env in ({"PYTHONDONTWRITEBYTECODE": "1"}, {}):
        assert "from one place" in sanitized("check", *MEMORY, *commands, env=env, status=2).stderr
    sanitized("check", *MEMORY, *(f"PYTHONPATH=src {each}" for each in commands))
    write(packages, {"tool.py": HUNGRY})
    sanitized("check", *MEMORY, *commands, status=1)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("PYTHONPATH=missing", "leads nowhere"),
        ("PYTHONPATH=old", "from one place"),
        ("env -C old", "from one place"),
    ],
)
def test_a_path_that_misses_the_package_is_refused(sanitized, tmp_path, typed, said):
    write(tmp_path, {"old/lib/app.py": "", "lib/app.py": HUNGRY})
    write(install(tmp_path / "venv", ""), {"app.pth": f"{tmp_path}/lib"})
    command = f"{tmp_path}/venv/bin/python -c 'import app'"
    assert said in sanitized("check", *MEMORY, f"{typed} {command}", command, status=2).stderr


def test_the_finders_of_two_editable_installs_are_no_difference(sanitized, tmp_path):
    write(tmp_path, {"src/app.py": ""})
    for version, side in enumerate(("old", "new")):
        finder = f"__editable___app_{version}_finder"
        text = f"import sys; sys.path.append('{tmp_path}/src/')"
        write(install(tmp_path / side, ""), {"app.pth": f"import {finder}", f"{finder}.py": text})
    commands = [f"{side}/bin/python -c 'import app'" for side in ("old", "new")]
    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    assert "from one place" in sanitized("check", *MEMORY, *commands, env=env, status=2).stderr


@pytest.mark.parametrize("script", ["bin/run.py", "src/app/cli.py"])
def test_a_script_in_a_subfolder_has_its_checkout_s_package(sanitized, tmp_path, script):
    for side, text in (("old", ""), ("new", HUNGRY)):
        write(tmp_path / side, {script: "import app", "src/app/__init__.py": text, ".git": ""})
    write(install(tmp_path / "venv", ""), {"app.pth": f"{tmp_path}/new/src"})
    commands = [f"venv/bin/python {side}/{script}" for side in ("old", "new")]
    assert UNMEASURED in sanitized("check", *MEMORY, *commands, status=2).stderr

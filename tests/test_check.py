"""The gate. Verdicts are tested on memory and instructions, which do not depend on timing."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from support import SYSTEM_PYTHON

PYTHON = f"{SYSTEM_PYTHON} -I -S"
MEMORY = ["--max", "none", "--gate", "peak_rss_bytes=50%"]
HUNGRY = "data = b'x' * 50_000_000"


def test_exit_statuses(sanitized):
    small, large = f"{PYTHON} -c pass", f'{PYTHON} -c "{HUNGRY}"'
    assert "Pass: peak memory" in sanitized("check", *MEMORY, small, small).stdout
    assert "Regression: peak memory" in sanitized("check", *MEMORY, small, large, status=1).stdout
    assert "Undecided: time" in sanitized("check", "--rounds", 3, small, large, status=3).stdout
    assert "status 1" in sanitized("check", small, "false", status=2).stdout
    assert not list(sanitized.folder.iterdir())


def test_a_saved_gate_shows_the_same_verdict(startbench):
    options = ["--max", "900%", "--gate", "minor_faults=50%", "-o", "r.json"]
    answer = startbench.json("check", *options, "true", "true")
    assert [(c["metric"], c["limit"], c["verdict"]) for c in answer["comparisons"]] == [
        ("wall_ns", 10, "pass"),
        ("minor_faults", 1.5, "pass"),
    ]
    assert startbench.json("show", "r.json") == answer


def test_simulated_instructions_are_exact(startbench):
    commands = ["sh -c :", "sh -c 'i=0; while [ $i -lt 50 ]; do i=$((i+1)); done'"]
    gate = ["--max", "none", "--gate", "simulated_instructions=1%"]
    (slower,) = startbench.json("check", *gate, *commands, status=1)["comparisons"]
    (same,) = startbench.json("check", *gate, "true", "true")["comparisons"]
    assert slower["low"] > 1.5
    assert (same["low"], same["high"], same["rounds"]) == (1, 1, 2)


def test_modules_added_and_removed_with_their_importers(sanitized, tmp_path):
    (tmp_path / "old.py").write_text("import keyword\n")
    (tmp_path / "lib.py").write_text("def later():\n    import colorsys\n")
    (tmp_path / "new.py").write_text("import lib\nlib.later()\ntry: import nope\nexcept: pass\n")
    commands = [f"{SYSTEM_PYTHON} -S {name}.py" for name in ("old", "new")]
    (comparison,) = sanitized.json("check", *MEMORY, *commands)["comparisons"]
    assert comparison["modules_added"] == [
        {"name": "lib", "importer": "__main__"},
        {"name": "colorsys", "importer": "lib"},
    ]
    assert comparison["modules_removed"] == [{"name": "keyword", "importer": "__main__"}]


def test_commands_inherit_variables_that_are_never_stored(startbench):
    env = {"SECRET": "hunter2", "PYTHONPATH": "/hunter2", "LD_PRELOAD": ""}
    command = "MINE=1 sh -c 'test ${#SECRET}$MINE = 71'"
    result = startbench.result("compare", command, f"{PYTHON} -c pass", env=env)
    assert result["arms"][0]["environment"] == {"MINE": "1"}
    assert "hunter2" not in json.dumps(result)


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def project(startbench, tmp_path):
    """A repository with a venv inside, whose working tree has grown hungry."""
    top = startbench.folder = tmp_path / "my project"
    (top / "src" / "tool").mkdir(parents=True)
    (top / "src" / "tool" / "__init__.py").write_text("from . import _version\n")
    (top / "src" / "tool" / "__main__.py").write_text("")
    (top / "src" / "tool" / "_version.py").write_text("")
    (top / ".gitignore").write_text(".venv\n_version.py\n/built\n")
    git(top, "init", "-q")
    git(top, "add", ".")
    git(top, "commit", "-qm", "first")
    subprocess.run([SYSTEM_PYTHON, "-m", "venv", "--without-pip", top / ".venv"], check=True)
    (top / "src" / "tool" / "__main__.py").write_text("from . import untracked\n")
    (top / "src" / "tool" / "untracked.py").write_text(HUNGRY)
    return top


def site_packages(project):
    return next(project.glob(".venv/lib/*/site-packages"))


@pytest.mark.parametrize(
    "how", ["variable", "absolute", "editable", "installed copy", "other checkout"]
)
def test_base_runs_each_side_s_own_code_and_changes_nothing(startbench, project, how):
    command = ".venv/bin/python -m tool"
    if how == "variable":
        command = f"PYTHONPATH=src {command}"
    elif how == "absolute":
        command = f"PYTHONPATH='{project}/src' '{project}/.venv/bin/python' -m tool"
    elif how == "editable":
        (site_packages(project) / "tool.pth").write_text(f"{project}/src\n")
    elif how == "other checkout":
        shutil.copytree(project / "src", project.parent / "other")
        (site_packages(project) / "tool.pth").write_text(f"{project.parent}/other\n")
    else:
        shutil.copytree(project / "src" / "tool", site_packages(project) / "tool")
    before = snapshot(project)
    env = {"PYTHONDONTWRITEBYTECODE": "1"} if how == "editable" else {}
    answer = startbench.json("check", *MEMORY, "--base", "HEAD", command, status=1, env=env)
    assert answer["comparisons"][0]["modules_added"] == [
        {"name": "tool.untracked", "importer": "__main__"}
    ]
    assert not any("compiles on every start" in warning for warning in answer["warnings"])
    assert snapshot(project) == before


def test_base_passes_a_change_that_the_command_does_not_read(startbench, project):
    git(project, "add", ".")
    git(project, "commit", "-qm", "second")
    (project / "README").write_text("words")
    startbench.folder = project / "src"
    done = startbench("check", *MEMORY, "--base", "HEAD", f"{SYSTEM_PYTHON} -m tool")
    assert "the command reads no changed file (README)" in done.stderr


@pytest.mark.parametrize(
    ("revision", "command", "message"),
    [
        ("HEAD", ".venv/bin/python -I -m tool", "both sides would run the same code"),
        ("HEAD", "true", "both sides would run the same code"),
        ("HEAD", ".venv/bin/python -c pass", "both sides would run the same code"),
        ("HEAD", "./built", "--build"),
        ("nope", "true", "no revision nope"),
    ],
)
def test_base_refuses_what_it_cannot_tell_apart(startbench, project, revision, command, message):
    (site_packages(project) / "tool.pth").write_text(f"{project}/src\n")
    shutil.copy("/bin/true", project / "built")
    before = snapshot(project)
    assert message in startbench("check", "--base", revision, command, status=2).stderr
    assert snapshot(project) == before


def test_base_builds_each_side(startbench, project):
    source = Path(project, "main.c")
    source.write_text("char data[1];\nint main(void) { __builtin_memset(data, 1, sizeof data); }")
    git(project, "add", "main.c")
    git(project, "commit", "-qm", "second")
    source.write_text(source.read_text().replace("[1]", "[50000000]"))
    options = ["--base", "HEAD", "--build", "cc main.c -o built", "./built"]
    assert "Regression" in startbench("check", *MEMORY, *options, status=1).stdout


def commit(project, files):
    for name, text in files.items():
        (project / name).write_text(text)
        (project / name).chmod(0o755)
        git(project, "add", name)
    git(project, "commit", "-qm", "more")


@pytest.mark.parametrize("how", ["script copy", "hard-coded path", "extension"])
def test_base_is_not_satisfied_by_some_other_file_being_read(startbench, project, how):
    script = "#!/bin/sh\ncat .gitignore\n"
    commit(project, {"cli": script, "wrapper": f"#!/bin/sh\n. '{project}/cli'\n", "ext.c": ""})
    command = "./wrapper" if how == "hard-coded path" else "./cli"
    if how == "script copy":
        command = shutil.copy(project / "cli", project / ".venv" / "bin").removeprefix(
            f"{project}/"
        )
    if how == "extension":
        (project / "ext.c").write_text("int changed;\n")
    done = startbench("check", "--base", "HEAD", command, status=2)
    assert "both sides would run the same code" in done.stderr


def test_a_build_gets_a_venv_of_its_own(startbench, project):
    before = snapshot(project)
    install = (
        f"{SYSTEM_PYTHON} -m venv --clear --without-pip .venv && cp -r src/tool .venv/lib/*/site-*"
    )
    options = ["--base", "HEAD", "--build", f"sh -c '{install}'", ".venv/bin/python -I -m tool"]
    assert "Regression" in startbench("check", *MEMORY, *options, status=1).stdout
    assert snapshot(project) == before


def test_base_follows_submodules_in_a_hook(startbench, project):
    inner = project / "src" / "inner"
    inner.mkdir()
    git(inner, "init", "-q")
    commit(inner, {"__main__.py": ""})
    git(project, "add", "--no-warn-embedded-repo", "src/inner")
    git(project, "commit", "-qm", "submodule")
    (inner / "__main__.py").write_text(HUNGRY)
    env = {"GIT_INDEX_FILE": ".git/index", "GIT_DIR": ".git"}
    startbench("check", *MEMORY, "--base", "HEAD", f"{SYSTEM_PYTHON} src/inner", env=env, status=1)

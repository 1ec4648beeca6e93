"""The docs: their commands run, their links lead somewhere, and their figures are the data's."""

import os
import re
import shutil
import subprocess

import pytest
from support import CACHE, ROOT, SYSTEM_PYTHON

from scripts import client
from scripts.selfbench import page
from scripts.study import write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
VERBS = "run compare check why advise bisect show export dashboard doctor cache".split()
# Two rounds are too few for a verdict, so a gate is undecided.
WRAPPER = """#!/bin/sh
case $1 in run|compare|check|why|advise|bisect)
    verb=$1; shift; set -- "$verb" --rounds 2 "$@"
esac
'{executable}' "$@" || case "$1 $?" in "check 3"|"bisect 3") ;; *) false;; esac
"""


def shown_commands(text):
    blocks = "\n".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", "")
    return [line for line in blocks.splitlines() if re.match(r"(startbench|make) ", line)]


@pytest.fixture(scope="module")
def run_in_project(tmp_path_factory, python):
    """A project that has everything that the examples name."""
    top = tmp_path_factory.mktemp("project")
    scripts = {"bin/startbench": WRAPPER.format(executable=ROOT / "build" / "startbench")}
    scripts |= {f"{side}/bin/tool": f"#!{SYSTEM_PYTHON} -S\n" for side in ("old", "new")}
    scripts |= {"mytool.py": "", "tool.py": ""}
    scripts["pyproject.toml"] = (
        '[tool.startbench]\ncommands = ["python -m mytool"]\nbase = "HEAD"\n'
    )
    for name, text in scripts.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)
        (top / name).chmod(0o755)
    variables = os.environ | {"STARTBENCH_CACHE": str(CACHE), "STARTBENCH_CACHE_MB": "9000"}
    variables["PATH"] = f"{top}/bin:/usr/bin:{variables['PATH']}"
    variables["CC"] = shutil.which("cc")
    variables["PYENV_ROOT"] = "/none"
    python("3.11"), python("3.13")

    def run(command):
        if command.startswith("make "):
            command = f"make -n -C '{ROOT}' {command.removeprefix('make ')}"
        elif "--clear" in command:
            command = f"STARTBENCH_CACHE=spare {command}"
        done = subprocess.run(["sh", "-c", command], cwd=top, env=variables, capture_output=True)
        assert done.returncode == 0, f"{command}\n{done.stdout.decode()}{done.stderr.decode()}"

    commit = "git -c user.name=t -c user.email=t@t.invalid commit -q --allow-empty -m more"
    run(f"git init -q && git add . && {commit} && git tag v1.0 && {commit}")
    run("git update-ref refs/remotes/origin/main HEAD")
    (top / "bin" / "python").symlink_to(SYSTEM_PYTHON)
    (top / ".venv").symlink_to(client.applications().parent)
    run("startbench compare true true && cp results/*.json result.json && cp -r results history")
    return run


@pytest.mark.parametrize(
    "path", [p for p in PAGES if shown_commands(p.read_text())], ids=lambda p: p.name
)
def test_the_commands_that_a_page_shows_run(run_in_project, path):
    for command in shown_commands(path.read_text()):
        run_in_project(command)


@pytest.mark.parametrize("verb", VERBS)
def test_the_examples_in_the_help_run(startbench, run_in_project, verb):
    examples = startbench(verb, "--help").stdout.partition("Examples:\n")[2].splitlines()
    assert examples
    for command in examples:
        run_in_project(command.strip())


@pytest.mark.parametrize(("index", "folder"), [(0, "measure/instruments"), (1, "experiment")])
def test_the_code_on_the_architecture_page_compiles(index, folder):
    blocks = re.findall(r"```c\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.DOTALL)
    flags = subprocess.check_output(["pkg-config", "--cflags", "glib-2.0"], text=True).split()
    command = ["cc", "-D_GNU_SOURCE", "-Wall", "-Werror", "-fsyntax-only", *flags, "-xc", "-"]
    subprocess.run(command, input=blocks[index], text=True, cwd=ROOT / "bench" / folder, check=True)


def test_links_lead_to_files():
    for path in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", path.read_text()):
            assert (path.parent / target).exists(), f"{path.name}: {target}"


def test_the_figures_are_those_of_the_cited_results():
    for path, text in [*write.texts().items(), *page.texts().items()]:
        assert path.read_text() == text, f"{path.name}: run make study STEPS=page"


def test_cited_results_name_no_folder_of_the_machine_that_made_them():
    files = list(client.CITED.glob("*/*.json"))
    assert files
    for file in files:
        assert not re.search(r'["= ]/(root|home|tmp|work|opt)\b', file.read_text()), file

"""`check --base`: each side runs its own code, in a copy that works as the checkout does."""

import shutil
import subprocess
from pathlib import Path

import pytest
from projects import HUNGRY, MEMORY, commit, git, repository, site_packages, snapshot, write
from support import SYSTEM_PYTHON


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


def gate(startbench, command, *options, status=1, **keywords):
    return startbench(
        "check", *MEMORY, "--base", "HEAD", *options, command, status=status, **keywords
    )


@pytest.mark.parametrize("command", [f"{SYSTEM_PYTHON} tool.py", "./tool.py"])
def test_a_script_with_a_shebang_is_the_project_s_own(sanitized, command):
    first = f"#!{SYSTEM_PYTHON}\n"
    top = repository(sanitized, {"tool.py": first + "x = 1\n"})
    write(top, {"tool.py": first + HUNGRY})
    gate(sanitized, command)


@pytest.mark.parametrize("depth", [[], ["--depth=2"]], ids=["full", "shallow"])
def test_the_copies_answer_git_s_questions_about_themselves(startbench, tmp_path, depth):
    ask = "git describe --tags --dirty; git branch --show-current; git ls-files"
    top = repository(startbench, {"ask.sh": f"{{ {ask}; }} | xargs >>{tmp_path}/said\n"})
    commit(top, {"one": ""})
    git(top, "tag", "v1")
    commit(top, {"two": ""})
    git(top, "tag", "v2")
    startbench.folder = clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", *depth, top.as_uri(), clone)
    git(clone, "checkout", "-qb", "topic")
    write(clone, {"staged": ""})
    git(clone, "add", "staged")
    before = snapshot(clone)
    startbench("check", *MEMORY, "--base", "v1", "--build", "sh ask.sh", "sh ask.sh")
    assert set((tmp_path / "said").read_text().splitlines()) == {
        "v1 topic ask.sh one",
        "v2-dirty topic ask.sh one staged two",
    }
    assert snapshot(clone) == before


@pytest.mark.parametrize("how", ["link", "relative path"])
def test_what_lies_beside_the_checkout_is_found(sanitized, tmp_path, how):
    write(tmp_path, {"sibling/helper.py": ""})
    folder = "linked" if how == "link" else "../sibling"
    tool = f"import sys\nsys.path.append({folder!r})\nimport helper\n"
    top = repository(sanitized, {"tool.py": tool})
    (top / "linked").symlink_to("../sibling")
    commit(top, {})
    write(top, {"tool.py": tool + HUNGRY})
    gate(sanitized, f"{SYSTEM_PYTHON} tool.py")


def test_an_absolute_link_into_the_checkout_leads_into_each_copy(startbench):
    top = repository(startbench, {"real.py": ""})
    (top / "tool.py").symlink_to(top / "real.py")
    commit(top, {})
    write(top, {"real.py": HUNGRY})
    gate(startbench, f"{SYSTEM_PYTHON} tool.py")


def test_a_path_from_the_home_folder_leads_into_each_copy(startbench, tmp_path):
    write(repository(startbench, {"tool.py": ""}), {"tool.py": HUNGRY})
    gate(startbench, f"{SYSTEM_PYTHON} ~/project/tool.py", env={"HOME": str(tmp_path)})


def test_an_inherited_path_into_the_checkout_is_moved_and_not_stored(startbench, tmp_path):
    top = repository(startbench, {"run.sh": f'exec {SYSTEM_PYTHON} "$TOOL"\n', "tool.py": ""})
    write(top, {"tool.py": HUNGRY})
    gate(startbench, "sh run.sh", "-o", tmp_path / "r.json", env={"TOOL": f"{top}/tool.py"})
    assert '"TOOL"' not in (tmp_path / "r.json").read_text()


def test_each_side_reads_its_own_input(startbench):
    write(repository(startbench, {"tool.py": ""}), {"tool.py": HUNGRY})
    gate(startbench, f"{SYSTEM_PYTHON} -", "--input", "tool.py")


def test_a_submodule_that_lacks_the_base_s_commit_is_named(sanitized):
    top = repository(sanitized, {"tool.py": ""})
    (top / "inner").mkdir()
    git(top / "inner", "init", "-q")
    commit(top / "inner", {"x": ""})
    git(top, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},inner")
    git(top, "commit", "-qm", "submodule")
    done = gate(sanitized, f"{SYSTEM_PYTHON} tool.py", status=2)
    assert f"git -C inner fetch origin {'1' * 40}" in done.stderr


def test_a_change_that_stops_bytecode_from_being_cached_counts(startbench):
    big = "".join(f"def f{i}(a, b):\n    return [a + b + {i} for _ in a]\n" for i in range(8000))
    top = repository(startbench, {"tool.py": "import big\n", "big.py": big})
    write(top, {"tool.py": "import sys\nsys.dont_write_bytecode = True\nimport big\n"})
    gate(startbench, f"{SYSTEM_PYTHON} tool.py", env={"PYTHONDONTWRITEBYTECODE": "1"})


GENERATE = f"{SYSTEM_PYTHON} generate.py"
GENERATOR = """import pathlib
out = pathlib.Path({!r})
out.parent.mkdir(exist_ok=True)
out.write_text(pathlib.Path('x.proto').read_text())
"""
READERS = {
    "x_pb2.py": "import x_pb2",
    "made/x.py": "import made.x",
    "optional.py": "try: import optional\nexcept ImportError: pass",
    "code.txt": "import os\nif os.path.exists('code.txt'): exec(open('code.txt').read())",
    "version.py": "import version",
    "data/x.json": "import glob\nfor name in glob.glob('d*/*.json'): exec(open(name).read())",
}


@pytest.mark.parametrize("generated", READERS)
def test_a_generated_file_is_each_side_s_own_or_refused(sanitized, generated):
    files = {"x.proto": "", "tool.py": READERS[generated], ".gitignore": generated.split("/")[0]}
    top = repository(sanitized, files | {"generate.py": GENERATOR.format(generated)})
    write(top, {"x.proto": HUNGRY, generated: HUNGRY})
    command = f"{SYSTEM_PYTHON} tool.py"
    for build in ([], ["--build", "true"]):
        refusal = gate(sanitized, command, *build, status=2).stderr
        assert f"reads {generated}, which git ignores" in refusal and "--build" in refusal
    gate(sanitized, command, "--build", GENERATE)
    gate(sanitized, command, "--share", generated, status=0)


def test_the_user_s_settings_and_the_program_s_own_cache_are_no_obstacle(sanitized):
    tool = "import os\nopen('.env').read()\nos.path.exists('seen') or open('seen', 'w')\n"
    top = repository(sanitized, {"tool.py": tool, ".gitignore": ".env\nseen\nunused.py\n"})
    write(top, {".env": "", "seen": "", "unused.py": "print()", "tool.py": tool + HUNGRY})
    gate(sanitized, f"{SYSTEM_PYTHON} tool.py")


def test_the_code_that_a_side_caches_in_the_home_folder_is_its_own(sanitized, tmp_path):
    tool = "import os\npath = os.path.expanduser('~/made')\n"
    tool += "os.path.exists(path) or open(path, 'w').write({!r})\nexec(open(path).read())\n"
    write(repository(sanitized, {"tool.py": tool.format("")}), {"tool.py": tool.format(HUNGRY)})
    (tmp_path / "home").mkdir()
    gate(sanitized, f"{SYSTEM_PYTHON} tool.py", env={"HOME": str(tmp_path / "home")})


def test_nothing_is_written_through_a_link_out_of_the_checkout(sanitized, tmp_path):
    write(tmp_path / "mine", {"__init__.py": HUNGRY, "local.toml": "kept"})
    before = snapshot(tmp_path / "mine")
    top = repository(sanitized, {"tool.py": "import dep\n", "dep/__init__.py": ""})
    shutil.rmtree(top / "dep")
    (top / "dep").symlink_to("../mine")
    command, env = f"{SYSTEM_PYTHON} tool.py", {"PYTHONDONTWRITEBYTECODE": "1"}
    gate(sanitized, command, env=env)
    assert (
        "inside the checkout" in gate(sanitized, command, "--share=dep/local.toml", status=2).stderr
    )
    assert snapshot(tmp_path / "mine") == before


def test_a_run_that_is_yet_to_be_redirected_cannot_write_in_the_checkout(startbench, project):
    (site_packages(project) / "tool.pth").write_text(f"{project}/src\n")
    commit(project, {"src/tool/__init__.py": "open(__path__[0] + '/stamp', 'w')\n"})
    before = snapshot(project)
    gate(startbench, ".venv/bin/python -m tool")
    assert snapshot(project) == before


PLUGINS = "import glob\nfor name in glob.glob('plugins/*/plugin.py'): exec(open(name).read())\n"


def test_a_sparse_checkout_s_copy_has_all_files_as_the_base_s_does(startbench):
    top = repository(startbench, {"tool.py": PLUGINS, "plugins/a/plugin.py": HUNGRY})
    git(top, "sparse-checkout", "set", "none")
    write(top, {"tool.py": PLUGINS + HUNGRY.replace("data", "more")})
    assert not (top / "plugins").exists()
    gate(startbench, f"{SYSTEM_PYTHON} tool.py")


def test_a_submodule_that_was_moved_is_found_and_one_that_is_gone_is_named(sanitized):
    top = repository(sanitized, {"tool.py": PLUGINS})
    (top / "plugins/a").mkdir(parents=True)
    git(top / "plugins/a", "init", "-q")
    commit(top / "plugins/a", {"plugin.py": HUNGRY})
    git(top, "add", "--no-warn-embedded-repo", "plugins/a")
    git(top, "commit", "-qm", "submodule")
    (top / "plugins/a").rename(top / "plugins/b")
    gate(sanitized, f"{SYSTEM_PYTHON} tool.py", status=0)
    shutil.rmtree(top / "plugins/b")
    assert "looks into plugins/a" in gate(sanitized, f"{SYSTEM_PYTHON} tool.py", status=2).stderr


def test_the_checkout_s_path_within_another_path_is_left_alone(startbench):
    top = repository(startbench, {"tool.sh": ""})
    commit(top, {"tool.sh": f'test "$OTHER" = "/home{top}"\n'})
    gate(startbench, "sh tool.sh", env={"OTHER": f"/home{top}"}, status=0)


def test_a_package_may_move_under_an_editable_install(startbench, project):
    (site_packages(project) / "tool.pth").write_text(f"{project}/lib\n")
    (project / "src").rename(project / "lib")
    (project / "src" / "tool").mkdir(parents=True)
    (project / "src" / "tool" / "_version.py").touch()
    gate(startbench, ".venv/bin/python -m tool")


def test_a_file_that_a_filter_would_give_other_bytes_is_alike_in_both_sides(startbench):
    """As with LFS in a clone that holds only pointers."""
    tool = "exec(open('table').read())\n"
    top = repository(startbench, {"tool.py": tool, "table": "", ".gitattributes": "table filter=x"})
    git(top, "config", "filter.x.smudge", f'echo "{HUNGRY}"')
    write(top, {"tool.py": tool + HUNGRY.replace("50_", "30_")})
    gate(startbench, f"{SYSTEM_PYTHON} tool.py")
    write(
        top, {"table": "version https://git-lfs.github.com/spec/v1\n", "tool.py": "open('table')"}
    )
    assert "git lfs pull" in gate(startbench, f"{SYSTEM_PYTHON} tool.py", status=2).stderr


@pytest.mark.parametrize("kind", ["unix", "tcp"])
def test_a_server_that_runs_the_working_tree_for_both_sides_is_refused(sanitized, tmp_path, kind):
    family, address = (
        ("AF_UNIX", f"{tmp_path}/s") if kind == "unix" else ("AF_INET", ("127.0.0.1", 0))
    )
    server = f"import socket\nserver = socket.create_server({address!r}, family=socket.{family})\n"
    server += "print(repr(server.getsockname()), flush=True)\nwhile True: server.accept()\n"
    top = repository(sanitized, {"server.py": server})
    for folder, status in ((top, 2), (tmp_path, 0)):
        (tmp_path / "s").unlink(missing_ok=True)
        start = [SYSTEM_PYTHON, "-c", server]
        with subprocess.Popen(start, cwd=folder, stdout=subprocess.PIPE, text=True) as running:
            try:
                client = f"import socket\nsocket.socket(socket.{family}).connect("
                commit(top, {"tool.py": f"{client}{running.stdout.readline()})  # {status}\n"})
                said = gate(sanitized, f"{SYSTEM_PYTHON} tool.py", status=status).stderr
            finally:
                running.kill()
        assert (f"talks to process {running.pid}" in said) == (status == 2)


def test_a_wrapper_that_would_do_without_the_venv_is_refused(startbench, project):
    commit(project, {"run.sh": "[ ! -d .venv ] || . .venv/bin/activate\npython3 -c pass\n"})
    assert "looks for .venv" in gate(startbench, "sh run.sh", status=2).stderr


def test_an_installed_archive_of_the_project_is_refused(sanitized, tmp_path):
    files = {"src/__main__.py": "import tool\n", "src/tool.py": "open('settings')\n"}
    top = repository(sanitized, files | {"settings": ""})
    archive = tmp_path / "tool.pyz"
    subprocess.run([SYSTEM_PYTHON, "-m", "zipapp", top / "src", "-o", archive], check=True)
    write(top, {"src/tool.py": HUNGRY})
    assert "same code" in gate(sanitized, f"{SYSTEM_PYTHON} {archive}", status=2).stderr


def test_a_launcher_in_python_that_would_do_without_the_venv_is_refused(startbench, project):
    text = "import os\npython = '.venv/bin/python'\n"
    text += "if os.path.exists(python): os.execl(python, python, '-V')\n"
    commit(project, {"run.py": text})
    assert "looks for .venv" in gate(startbench, f"{SYSTEM_PYTHON} run.py", status=2).stderr


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_is_a_change(startbench, flag):
    top = repository(startbench, {"tool.py": ""})
    git(top, "update-index", flag, "tool.py")
    write(top, {"tool.py": HUNGRY})
    gate(startbench, f"{SYSTEM_PYTHON} tool.py")

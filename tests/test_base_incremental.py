"""A side's build starts from another's, unless that could leave a product stale."""

import pytest
from projects import HUNGRY, MEMORY, commit, git, repository, write
from support import SYSTEM_PYTHON

RULES = """all: a.py b.py where.py
%.py: %.in
\tcat $< common.txt > $@
\techo $@ >> {log}
where.py:
\techo "exec(open('$(CURDIR)/a.py').read())" > $@
"""


@pytest.fixture
def gate(sanitized, tmp_path):
    """Returns what was made since the call before."""
    log = tmp_path / "log"
    files = dict.fromkeys(["a.in", "b.in", "common.txt"], "\n") | {".gitignore": "*.py"}
    repository(sanitized, files | {"Makefile": RULES.format(log=log)})

    def run(status, build="make"):
        log.write_text("")
        options = [*MEMORY, "--base", "HEAD", "--build", build, f"{SYSTEM_PYTHON} -S where.py"]
        env = {"STARTBENCH_CACHE": str(tmp_path / "cache"), "TOKEN": "hunter2"}
        sanitized("check", *options, status=status, env=env)
        return log.read_text().split()

    return run


def test_only_what_changed_is_made_and_a_product_names_its_own_folder(sanitized, gate, tmp_path):
    write(sanitized.folder, {"a.in": f"{HUNGRY}\n"})
    assert gate(1) == ["a.py", "b.py", "a.py"]
    kept = [file for file in (tmp_path / "cache").rglob("*") if file.is_file()]
    assert not any(b"hunter2" in file.read_bytes() for file in kept)


def test_a_new_base_starts_from_the_last_build(sanitized, gate):
    gate(0)
    commit(sanitized.folder, {"b.in": "# More.\n"})
    assert gate(0) == ["b.py"]


def test_a_missing_dependency_gets_a_whole_build(sanitized, gate):
    write(sanitized.folder, {"common.txt": f"{HUNGRY}\n"})
    assert gate(1) == ["a.py", "b.py"] * 2


def test_a_dependency_that_one_rule_lacks_gets_a_whole_build(sanitized, gate):
    rules = (sanitized.folder / "Makefile").read_text()
    commit(sanitized.folder, {"Makefile": f"{rules}b.py: common.txt\n"})
    write(sanitized.folder, {"common.txt": f"{HUNGRY}\n"})
    assert gate(1) == ["a.py", "b.py", "b.py", "a.py", "b.py"]


def test_the_product_of_a_deleted_source_does_not_stay(sanitized, gate):
    commit(sanitized.folder, {"a.in": f"{HUNGRY}\n"})
    git(sanitized.folder, "rm", "-q", "a.in")
    gate(2)


def test_a_build_that_cannot_run_twice_starts_from_nothing(sanitized, gate):
    write(sanitized.folder, {"a.in": f"{HUNGRY}\n"})
    assert gate(1, "sh -c 'mkdir out && touch out/made && make'") == ["a.py", "b.py"] * 2


def test_a_missing_dependency_on_a_product_gets_a_whole_build(sanitized, gate):
    rules = (sanitized.folder / "Makefile").read_text().replace("all:", "all: common.txt")
    git(sanitized.folder, "mv", "common.txt", "common.src")
    commit(sanitized.folder, {"Makefile": f"{rules}common.txt: common.src\n\tcp $< $@\n"})
    write(sanitized.folder, {"common.src": f"{HUNGRY}\n"})
    assert gate(1) == ["a.py", "b.py"] * 2

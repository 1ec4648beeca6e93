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


SIZED = "where.py: a.in\n\techo \"data = b'x' * $(SIZE)\" > $@\n"
GENERATED = "include flags.mk\nflags.mk: size\n\tsed 's/^/SIZE = /' $< > $@\n"
STEERING = {
    "a flag": ({"Makefile": f"{SIZED}SIZE = 1"}, {"Makefile": f"{SIZED}SIZE = 50000000"}),
    "a file that make asks for": ({"Makefile": f"{SIZED}SIZE := $(shell cat size)"}, {}),
    "a generated Makefile": ({"Makefile": SIZED + GENERATED}, {}),
    "a file that shadows another": (
        {"Makefile": "where.py: a.in\n\tcat local/a.in > $@ || cat a.in > $@\n", "local/b": ""},
        {"local/a.in": HUNGRY},
    ),
}


@pytest.mark.parametrize("case", STEERING)
def test_a_change_that_make_would_miss_is_built(sanitized, gate, case):
    before, after = STEERING[case]
    commit(sanitized.folder, {"size": "1", ".gitignore": "*.py\n*.mk"} | before)
    write(sanitized.folder, after or {"size": "50000000"})
    gate(1)


def test_a_link_that_leads_elsewhere_is_followed(sanitized, gate):
    link = sanitized.folder / "a.in"
    write(sanitized.folder, {"fat": f"{HUNGRY}\n", "thin": "\n"})
    link.unlink(), link.symlink_to("thin")
    commit(sanitized.folder, {})
    link.unlink(), link.symlink_to("fat")
    gate(1)

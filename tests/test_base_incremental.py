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


RUN_ALL = "where.py:\n\techo \"exec(open('a.out').read())\" > $@\n"
# For each: its rules, its other files, and a change that a whole build finds to be a regression.
LEFTOVERS = {
    "a new reader hides one that was missed": (
        "all: a.out b.txt\na.out: a.in\n\tcat conf > $@\nb.txt: b.in\n\tcat $< $$(cat $<) > $@\n",
        {"conf": "\n"},
        {"conf": HUNGRY, "b.in": "conf"},
    ),
    "an output is no longer made": (
        "all: a.out\na.out: a.in\n\tfor f in $$(cat $<); do echo > $$f; done\n"
        f"\techo \"import os\\nif not os.path.exists('fast'): {HUNGRY}\" > $@\n",
        {"a.in": "fast"},
        {"a.in": "\n"},
    ),
    "an archive keeps a member": (
        "all: a.out\na.out: lib.a\n\t(ar p $< slow; ar p $< fast) | tail -1 > $@\n"
        "lib.a: a.in\n\tar rc $@ $$(cat $<)\n",
        {"a.in": "fast", "fast": "pass\n", "slow": f"{HUNGRY}\n"},
        {"a.in": "slow"},
    ),
    "a new file is only tested for": (
        "all: a.out\na.out:\n\techo > $@; if test -f more/x; then cat more/x > $@; fi\n",
        {"more/README": ""},
        {"more/x": HUNGRY},
    ),
    "a product is a hard link": (
        "all: stamp\nstamp:\n\tln a.in a.out; touch $@\n",
        {},
        {"a.in": HUNGRY},
    ),
    "a folder is named in an encoded form": (
        "all: a.out\na.out:\n\tprintf %s $(CURDIR)/a.in | base64 -w0 > at\n"
        "\techo 'from binascii import a2b_base64' > $@\n"
        "\techo \"exec(open(a2b_base64(open('at').read())).read())\" >> $@\n",
        {},
        {"a.in": HUNGRY},
    ),
}


@pytest.mark.parametrize("case", LEFTOVERS)
def test_nothing_is_left_over_from_the_earlier_build(sanitized, gate, case):
    rules, files, change = LEFTOVERS[case]
    commit(sanitized.folder, {"Makefile": f"{rules}all: where.py\n{RUN_ALL}"} | files)
    write(sanitized.folder, change)
    gate(1)


def test_a_step_after_make_is_not_applied_again(sanitized, gate):
    commit(sanitized.folder, {"a.in": "kept = []\n", "more": "kept += [b'x' * 30_000_000]\n"})
    write(sanitized.folder, {"b.in": "# More.\n"})
    gate(0, "sh -c 'make && cat more >> a.py'")


def test_a_tracked_file_that_the_build_overwrites_is_not_taken_for_an_edit(sanitized, gate):
    rules = "where.py:\n\techo > conf; echo \"exec(open('conf').read())\" > $@\n"
    commit(sanitized.folder, {"Makefile": rules, "conf": HUNGRY})
    write(sanitized.folder, {"b.in": "# More.\n"})
    gate(0)


def test_a_search_of_the_folders_above_does_not_spoil_the_earlier_build(sanitized, gate):
    write(sanitized.folder, {"a.in": f"{HUNGRY}\n"})
    assert gate(1, "sh -c 'test -e ../../settings; make'") == ["a.py", "b.py", "a.py"]

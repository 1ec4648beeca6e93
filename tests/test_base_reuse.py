"""`check --base` keeps its copies and builds, and never lets an earlier run's leak into a later."""

import os
import subprocess

import pytest
from projects import HUNGRY, MEMORY, commit, git, repository, snapshot, write
from support import SYSTEM_PYTHON

TOOL = f"{SYSTEM_PYTHON} -S tool.py"


@pytest.fixture
def gate(sanitized, tmp_path):
    def run(*options, status, env=None):
        env = {"STARTBENCH_CACHE": str(tmp_path / "cache")} | (env or {})
        return sanitized("check", *MEMORY, "--base", "HEAD", *options, TOOL, status=status, env=env)

    return run


def test_an_edit_that_keeps_size_and_time_is_copied(sanitized, gate):
    top = repository(sanitized, {"tool.py": "#" * len(HUNGRY)})
    gate(status=0)
    before = (top / "tool.py").stat()
    write(top, {"tool.py": HUNGRY})
    os.utime(top / "tool.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    gate(status=1)


def test_files_that_are_gone_or_were_generated_do_not_stay(sanitized, gate):
    text = (
        "import os\nif not os.path.exists('made'): open('made', 'w').write(open('seed').read())\n"
    )
    text += "exec(open('made').read())\ntry: import extra.part\nexcept ImportError: pass\n"
    top = repository(sanitized, {"tool.py": text, "seed": ""})
    write(top, {"extra/part.py": HUNGRY})
    gate(status=1)
    subprocess.run(["rm", "-r", top / "extra"], check=True)
    write(top, {"extra": "now a file"})
    gate(status=0)
    write(top, {"seed": HUNGRY})
    gate(status=1)
    commit(top, {})
    gate(status=0)


def test_a_dot_file_is_not_left_in_the_cache(sanitized, gate, tmp_path):
    top = repository(sanitized, {"tool.py": "open('.env')", ".gitignore": ".env"})
    write(top, {".env": "SECRET=1"})
    gate(status=0)
    assert not list((tmp_path / "cache").rglob(".env"))


def test_no_other_ignored_file_is_left_there(sanitized, gate, tmp_path):
    text = "import os\nos.listdir()\nopen('keys/mine')"
    top = repository(sanitized, {"tool.py": text, ".gitignore": "keys\nlocal.*"})
    write(top, dict.fromkeys(["keys/mine", "local.py", "local.json"], "SECRET = 1"))
    for _ in range(2):
        gate("--share", "keys", status=0)
        assert not any(b"SECRET" in each for each in snapshot(tmp_path / "cache").values())


def test_a_dot_file_that_is_found_by_a_pattern_is_there(sanitized, gate):
    top = repository(sanitized, {"tool.py": "", ".gitignore": ".env.*"})
    write(top, {".env.local": "", "tool.py": f"import glob\nif glob.glob('.env*'): {HUNGRY}"})
    gate(status=1)


class Built:
    """A project whose build counts its runs, and adds a file from outside to what it generates."""

    def __init__(self, startbench, gate, folder):
        self.count, self.outside, self.gate = folder / "count", folder / "outside", gate
        write(folder, {"outside": ""})
        script = f"echo >>{self.count}; cat source {self.outside} >made.py"
        files = {
            "tool.py": "import made",
            "source": "",
            "build.sh": script,
            ".gitignore": "made.py",
        }
        self.top = repository(startbench, files)
        write(self.top, {"source": HUNGRY})

    def builds(self, status, **options):
        self.count.write_text("")
        self.gate("--build", "sh build.sh", status=status, **options)
        return len(self.count.read_text())


def test_no_revision_is_built_twice(sanitized, gate, tmp_path):
    project = Built(sanitized, gate, tmp_path)
    assert project.builds(status=1) == 2
    assert project.builds(status=1) == 0
    write(project.top, {"source": "# light"})
    assert project.builds(status=0) == 1
    commit(project.top, {})
    write(project.top, {"source": HUNGRY})
    assert project.builds(status=1) == 2
    git(project.top, "checkout", "source")
    assert project.builds(status=0) == 1


def test_a_build_is_redone_when_anything_that_went_into_it_changes(sanitized, gate, tmp_path):
    project = Built(sanitized, gate, tmp_path)
    project.builds(status=1)
    assert project.builds(status=1, env={"CFLAGS": "-O0"}) == 2
    for made in (tmp_path / "cache").rglob("made.py"):
        made.write_text("# damaged")
    assert project.builds(status=1) == 2
    project.outside.write_text(f"\n{HUNGRY}")
    assert project.builds(status=None) == 2


@pytest.mark.parametrize("changes_manifest", [False, True])
def test_an_older_build_with_other_dependencies_is_redone(
    sanitized, gate, tmp_path, changes_manifest
):
    project = Built(sanitized, gate, tmp_path)
    script = (project.top / "build.sh").read_text() + "; mkdir lib-$(date +%N).dist-info"
    commit(project.top, {"build.sh": script})
    project.builds(status=1)
    write(project.top, {"source": ""} | ({"requirements.txt": "lib"} if changes_manifest else {}))
    write(project.top, {"tool.py": "import made  # edited"})
    assert project.builds(status=0) == (1 if changes_manifest else 2)
    for record in (tmp_path / "cache").glob("sides/*/built"):
        record.write_bytes((1).to_bytes(8, "little") + record.read_bytes()[8:])
    write(project.top, {"tool.py": "import made  # again"})
    assert project.builds(status=0) == 2


def test_a_cache_under_the_name_of_the_program_s_folder_serves_no_later_run(
    sanitized, gate, tmp_path
):
    text = f"""import os, zlib
kept = {str(tmp_path)!r} + "/%x" % zlib.crc32(os.getcwdb())
if not os.path.exists(kept): open(kept, "w").write(open("seed").read())
exec(open(kept).read())
"""
    top = repository(sanitized, {"tool.py": text, "seed": ""})
    gate(status=0)
    write(top, {"seed": HUNGRY})
    gate(status=1)

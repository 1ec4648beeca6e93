"""The sides of a comparison are alike and apart: bytecode, caches, cores and the page cache."""

import contextlib
import mmap
import os
import shutil
import sqlite3
import subprocess
import sys

import pytest
from projects import HUNGRY, MEMORY, snapshot, write
from support import SYSTEM_PYTHON, processes_mentioning

VERBS = [["compare"], ["check", "--max=900%"], ["why", "--no-functions"]]
SIDES = [f"{SYSTEM_PYTHON} {side}/main.py" for side in "ab"]
UNWRITTEN = {"PYTHONDONTWRITEBYTECODE": "1"}


def measure(startbench, verb, commands=SIDES, rounds=4, **options):
    result = startbench.result(*verb, *commands, rounds=rounds, status=None, **options)
    assert [arm["status"] for arm in result["arms"]] == ["ok"] * len(commands)
    return result


@pytest.fixture
def uneven_bytecode(tmp_path):
    """Only b has a .pyc."""
    for side in "ab":
        write(tmp_path / side, {"main.py": "import lib, json\n", "lib.py": ""})
    subprocess.run([SYSTEM_PYTHON, "-m", "compileall", "-q", tmp_path / "b"], check=True)


@pytest.mark.parametrize("verb", VERBS, ids=lambda verb: verb[0])
@pytest.mark.parametrize("how", ["inherited", "typed", "-B"])
def test_neither_side_lacks_bytecode(sanitized, tmp_path, uneven_bytecode, verb, how):
    before = snapshot(tmp_path / "a")
    prefix = "PYTHONDONTWRITEBYTECODE=1 " * (how == "typed")
    commands = [prefix + (side.replace(" ", " -B ") if how == "-B" else side) for side in SIDES]
    result = measure(sanitized, verb, commands, env=UNWRITTEN if how == "inherited" else {})
    assert [arm["modules"]["lib"] for arm in result["arms"]] == ["pyc", "pyc"]
    assert f"-m compileall -q {tmp_path}/a" in " ".join(result["notes"])
    assert snapshot(tmp_path / "a") == before


def test_bytecode_that_cannot_be_levelled_is_refused(sanitized, tmp_path, uneven_bytecode):
    code = "import sys; sys.path.append('{}'); import lib"
    commands = [f'{SYSTEM_PYTHON} -I -B -c "{code.format(side)}"' for side in "ab"]
    assert f"compileall -q {tmp_path}/a" in sanitized("check", *commands, status=2).stderr


def test_a_comparison_that_is_about_bytecode_is_left_as_typed(sanitized, tmp_path, uneven_bytecode):
    commands = [f"PYTHONPYCACHEPREFIX={tmp_path}/none {SIDES[1]}", SIDES[1]]
    arms = measure(sanitized, ["compare"], commands, env=UNWRITTEN)["arms"]
    assert [arm["modules"]["lib"] for arm in arms] == ["source", "pyc"]


CACHING = """import os, tempfile
path = {path}
os.makedirs(os.path.dirname(path), exist_ok=True)
assert open(os.path.expanduser("~/settings")).read() == "mine"
is_stale = not os.path.exists(path) or open(path).read() != {version!r}
if is_stale:
    open(path, "w").write({version!r})
open(__file__ + ".log", "a").write("miss " if is_stale else "hit ")
"""
PLACES = {
    "home": "os.path.expanduser('~/.cache/tool/index')",
    "xdg": "os.environ['XDG_DATA_HOME'] + '/index'",
    "temporary": "tempfile.gettempdir() + '/index'",
}


def write_caching_sides(folder, path, versions="12"):
    for side, version in zip("ab", versions, strict=True):
        write(folder / side, {"main.py": CACHING.format(path=path, version=version)})
    write(folder, {"home/settings": "mine", "data/other": "", "tmp/other": ""})
    places = {"HOME": "home", "XDG_DATA_HOME": "data", "TMPDIR": "tmp"}
    return {key: str(folder / name) for key, name in places.items()}


@pytest.mark.parametrize("verb", VERBS, ids=lambda verb: verb[0])
@pytest.mark.parametrize("place", PLACES)
def test_each_side_keeps_its_own_cache(sanitized, tmp_path, verb, place):
    measure(sanitized, verb, env=write_caching_sides(tmp_path, PLACES[place]), rounds=8)
    for side in "ab":
        assert (tmp_path / side / "main.py.log").read_text().split()[-8:] == ["hit"] * 8


def test_a_side_that_no_longer_fills_its_cache_does_not_get_the_other_s(sanitized, tmp_path):
    env = write_caching_sides(tmp_path, PLACES["home"], versions="11")
    main = tmp_path / "b" / "main.py"
    main.write_text(main.read_text().replace('open(path, "w").write', "print"))
    measure(sanitized, ["compare"], env=env)
    assert (tmp_path / "b" / "main.py.log").read_text().split()[-4:] == ["miss"] * 4


def test_sides_that_cannot_be_kept_apart_are_refused(sanitized, tmp_path):
    env = write_caching_sides(tmp_path, "'./index'")
    refusal = sanitized("check", *SIDES, env=env, status=2).stderr
    assert f"each start rewrites {tmp_path}/index" in refusal and "env -C" in refusal
    apart = [f"env -C {side} {SYSTEM_PYTHON} main.py" for side in "ab"]
    measure(sanitized, ["compare"], apart, env=env)


def test_a_log_that_both_sides_append_to_is_no_obstacle(sanitized, tmp_path):
    for side in "ab":
        text = f"import os\nopen('log', 'a').write({side!r})\nos.stat('log')\n"
        write(tmp_path / side, {"main.py": text})
    measure(sanitized, ["compare"])


@pytest.mark.parametrize("verb", VERBS, ids=lambda verb: verb[0])
@pytest.mark.parametrize(
    "start", ["", "threading.Thread().start()", "os.fork() or os._exit(0)"], ids=repr
)
def test_a_program_with_threads_or_children_keeps_its_cores(startbench, tmp_path, verb, start):
    text = "import os, threading\nprint(len(os.sched_getaffinity(0)), file=open('cores', 'w'))\n"
    write(tmp_path, {"a/main.py": text + start, "b/main.py": text})
    result = measure(startbench, verb)
    assert result["sampling"]["commands"]["pinned"] == (not start)
    assert int((tmp_path / "cores").read_text()) == (len(os.sched_getaffinity(0)) if start else 1)


CLIENT = """import os, socket, time
address = __file__ + ".socket"
if socket.socket(socket.AF_UNIX).connect_ex(address):
    if os.path.exists(address):
        os.unlink(address)
    server = socket.socket(socket.AF_UNIX)
    server.bind(address)
    server.listen(99)
    if not os.fork():
        os.setsid()
        while True:
            server.accept()
"""


def test_a_client_that_starts_its_daemon_is_refused(sanitized, tmp_path):
    write(tmp_path, {"a/main.py": CLIENT, "b/main.py": CLIENT})
    commands = [f"{side} {tmp_path}" for side in SIDES]
    said = " ".join(sanitized("check", *MEMORY, *commands, status=2).stdout.split())
    assert "starts a daemon" in said and "start the daemon first" in said
    assert not processes_mentioning(tmp_path)


def test_files_that_only_one_side_reads_are_brought_back_from_storage(startbench, tmp_path):
    """An untimed run does that, and it alone takes major faults."""
    program = "import mmap, resource, sys\nfile = open(sys.argv[1])\n"
    program += "mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)[0]\n"
    program += "print(resource.getrusage(0).ru_inblock, file=open(sys.argv[1] + '.log', 'a'))\n"
    write(tmp_path, {"read.py": program, "a": "x" * mmap.PAGESIZE})
    shutil.copy(tmp_path / "a", tmp_path / "b")
    measure(startbench, ["compare"], [f"{sys.executable} read.py {side}" for side in "ab"])
    for side in "ab":
        blocks = [int(count) for count in (tmp_path / f"{side}.log").read_text().split()]
        assert blocks[-5] > 0


def test_a_module_that_changes_during_a_run_fails_its_arm(sanitized, tmp_path):
    edit = "echo >>runs; [ $(wc -l <runs) != 6 ] || echo 'x = 1' >a/lib.py"
    write(tmp_path, {"a/main.py": "import lib\n", "a/lib.py": "", "edit.sh": edit})
    result = sanitized.result("compare", SIDES[0], "sh edit.sh", rounds=9, status=2)
    assert "changed while it was being measured" in result["arms"][0]["reason"]


def test_a_host_that_forbids_ptrace_is_refused_with_the_way_out(startbench, tmp_path):
    source = """#include <errno.h>
        long ptrace(void) { errno = EPERM; return -1; }"""
    build = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "deny.so"]
    subprocess.run(build, input=source, text=True, check=True)
    done = startbench("compare", "true", env={"LD_PRELOAD": f"{tmp_path}/deny.so"}, status=2)
    assert "ptrace_scope" in done.stderr


def test_a_program_that_fails_only_while_watched_is_told_apart(startbench):
    command = "grep -q 'TracerPid:.0$' /proc/self/status"
    (arm,) = startbench.result("compare", command, status=2)["arms"]
    assert "fails while it is watched" in arm["reason"]


@pytest.mark.parametrize("place", [".cache/tool", ".tool/cache", ".tool/commandIndex"])
def test_a_cache_that_was_there_before_is_made_anew_by_each_side(sanitized, tmp_path, place):
    text = f"""import os, shutil
folder = os.path.expanduser("~/{place}")
if not os.path.exists(folder + "/made"):
    shutil.rmtree(folder + "/models", ignore_errors=True)
    os.makedirs(folder, exist_ok=True)
    open(folder + "/made", "w").write({{!r}})
exec(open(folder + "/made").read())
"""
    write(tmp_path, {"a/main.py": text.format(""), "b/main.py": text.format(HUNGRY)})
    write(tmp_path / "home" / place, {"made": "", "models/large": "kept"})
    before = snapshot(tmp_path / "home")
    env = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": ""}
    sanitized("check", *MEMORY, *SIDES, env=env, status=1)
    assert snapshot(tmp_path / "home") == before


def test_a_program_that_misses_its_cache_cannot_reset_the_user_s_settings(sanitized, tmp_path):
    text = "import os\nos.chdir(os.path.expanduser('~'))\n"
    text += "try: open('.cache/tool/stamp')\nexcept OSError: open('settings', 'w')\n"
    write(tmp_path, {"a/main.py": text, "b/main.py": text})
    write(tmp_path / "home", {".cache/tool/stamp": "", "settings": "mine"})
    measure(sanitized, ["compare"], env={"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": ""})
    assert (tmp_path / "home" / "settings").read_text() == "mine"


RESETS = """import os, sqlite3
notes = sqlite3.connect(os.path.expanduser({notes!r}))
made = os.path.expanduser("~/.cache/tool/made")
if not os.path.exists(made):
    notes.executescript("drop table if exists notes; create table notes(text)")
    open(os.path.expanduser("~/.history"), "w")
    open(os.path.expanduser("~/.log"), "a").write("rebuilt")
    os.makedirs(os.path.dirname(made), exist_ok=True)
    open(made, "w").write({work!r})
open(os.path.expanduser("~/.history"), "a")
if notes.execute("select * from notes").fetchall():
    exec(open(made).read())
"""


@pytest.mark.parametrize(("place", "status"), [("~/.notes", 1), ("elsewhere", 2)])
def test_a_cache_is_renewed_on_copies_of_the_user_s_data(sanitized, tmp_path, place, status):
    notes = tmp_path / place.replace("~", "home")
    typed = place if place.startswith("~") else str(notes)
    write(tmp_path / "home", {".cache/tool/made": "", ".history": "mine"})
    with contextlib.closing(sqlite3.connect(notes)) as database:
        database.executescript("create table notes(text); insert into notes values ('mine')")
    for side, work in (("a", ""), ("b", HUNGRY)):
        write(tmp_path, {f"{side}/main.py": RESETS.format(notes=typed, work=work)})
    before = notes.read_bytes()
    env = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": "", "TMPDIR": str(tmp_path / "a")}
    said = sanitized("check", *MEMORY, *SIDES, env=env, status=status).stderr
    assert ("Remove that cache" in said) == (status == 2)
    assert notes.read_bytes() == before
    assert (tmp_path / "home" / ".history").read_text() == "mine"


def test_a_cache_that_a_child_fills_in_the_background_is_there_for_the_samples(
    startbench, tmp_path
):
    text = "import os, time\npath = __file__ + '.cache'\n"
    text += "if os.path.exists(path): exec(open(path).read())\n"
    text += "elif not os.fork(): time.sleep(0.1); open(path, 'w').write({!r})\n"
    write(tmp_path, {"a/main.py": text.format(""), "b/main.py": text.format(HUNGRY)})
    startbench("check", *MEMORY, *SIDES, status=1)


def test_the_memory_of_workers_under_a_fork_server_counts(startbench, tmp_path):
    text = "import multiprocessing\nif __name__ == '__main__':\n"
    text += "    context = multiprocessing.get_context('forkserver')\n"
    text += "    worker = context.Process(target=exec, args=[{!r}])\n"
    text += "    worker.start()\n    worker.join()\n"
    write(tmp_path, {"a/main.py": text.format(""), "b/main.py": text.format(HUNGRY)})
    startbench("check", *MEMORY, "--rounds=14", *SIDES, status=1)


def test_what_a_program_compiles_in_its_own_way_is_its_own_work(sanitized, tmp_path):
    """As pytest does with its plugins."""
    own = "import os\nos.chdir(os.path.dirname(__file__))\n"
    own += "try: open('__pycache__/lib.own.pyc')\nexcept OSError: exec(open('lib.py').read())\n"
    write(tmp_path, {"a/main.py": own, "a/lib.py": "", "b/main.py": "import lib", "b/lib.py": ""})
    assert not measure(sanitized, ["compare"])["notes"]


@pytest.mark.parametrize("how", ["linked", "large", "temporary", "beside a download"])
def test_a_stale_cache_hides_nothing_wherever_it_lies(sanitized, tmp_path, how):
    home, temporary = tmp_path / "home", tmp_path / "tmp"
    write(home, {".cache/tool/made": "", ".cache/other/download": ""})
    write(temporary, {"tool-cache/made": ""})
    made = "$TMPDIR/tool-cache/made" if how == "temporary" else "$HOME/.cache/tool/made"
    text = f"import os, pathlib\nmade = pathlib.Path(os.path.expandvars({made!r}))\n"
    text += "made.parent.mkdir(exist_ok=True)\nif not made.exists(): made.write_text({!r})\n"
    text += "exec(made.read_text())\n"
    if how == "linked":
        (home / ".cache").rename(tmp_path / "disk")
        (home / ".cache").symlink_to(tmp_path / "disk")
    elif how == "large":
        (home / ".cache/tool/model").write_bytes(bytes(70 << 20))
    elif how == "beside a download":
        text += "open(os.path.expanduser('~/.cache/other/download'))\n"
    write(tmp_path, {"a/main.py": text.format(""), "b/main.py": text.format(HUNGRY)})
    env = {"HOME": str(home), "XDG_CACHE_HOME": "", "TMPDIR": str(temporary)}
    sanitized("check", *MEMORY, *SIDES, env=env, status=1)
    assert (home / ".cache/tool/made").read_text() == ""


@pytest.mark.parametrize("place", ["work/.tool_cache/made", "tmp/tool-cache/made"])
def test_a_shared_cache_that_no_variable_moves_is_refused(sanitized, tmp_path, place):
    text = f"open({str(tmp_path / place)!r})"
    write(tmp_path, {place: "", "work/a/main.py": text, "work/b/main.py": text, "tmp/other": ""})
    options = {"env": {"TMPDIR": str(tmp_path / "tmp")}, "cwd": tmp_path / "work"}
    assert "share the cache" in sanitized("check", *MEMORY, *SIDES, status=2, **options).stderr


def test_the_page_cache_is_levelled_anew_between_blocks_of_rounds(startbench, tmp_path):
    write(tmp_path, {f"{side}.sh": f"echo >>{side}.log" for side in "ab"})
    starts = []
    for rounds in (32, 33):
        measure(startbench, ["compare"], ["sh a.sh", "sh b.sh"], rounds)
        starts.append(len((tmp_path / "a.log").read_text()))
        for side in "ab":
            (tmp_path / f"{side}.log").unlink()
    assert starts[1] - starts[0] == 2  # the round, and a warm-up

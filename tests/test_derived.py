"""Files that a program makes for itself, under any name: caches are made anew, settings kept."""

import os
import socket

import pytest
from projects import HUNGRY, MEMORY, snapshot, write
from support import SYSTEM_PYTHON

SIDES = [f"{SYSTEM_PYTHON} {side}/main.py" for side in "ab"]
PLUGINS = """import importlib, os, pathlib
index = pathlib.Path(os.path.expanduser({place!r}))
open(os.path.expanduser("~/.needed"))
if not index.exists():
    found = sorted(path.stem for path in pathlib.Path(__file__).parent.glob("plug_*.py"))
    draft = index.with_suffix(".draft")
    draft.write_text(" ".join(found))
    draft.rename(index)
for name in index.read_text().split():
    importlib.import_module(name)
"""
SETTINGS = """import os, pathlib
settings = pathlib.Path(os.path.expanduser("~/.tool/settings"))
if not settings.exists():
    settings.write_text({default!r})
if "extra" in settings.read_text():
    import extra
"""


def check(startbench, tmp_path, status):
    before = snapshot(tmp_path / "home")
    done = startbench("check", *MEMORY, *SIDES, env={"HOME": str(tmp_path / "home")}, status=status)
    assert snapshot(tmp_path / "home") == before
    return done.stderr


def write_plugins(tmp_path, place):
    program = {"main.py": PLUGINS.format(place=place), "plug_old.py": ""}
    write(tmp_path / "a", program)
    write(tmp_path / "b", program | {"plug_new.py": HUNGRY})
    write(tmp_path, {"home/.needed": ""})


@pytest.mark.parametrize("stale", ["plug_old", ""])
@pytest.mark.parametrize(
    "place",
    [".local/share/tool/plugins.json", ".toolrc", "lib/tool/known", ".t/r.py", ".cache/t/r.pyc"],
)
def test_a_stale_list_of_plugins_is_made_anew(sanitized, tmp_path, place, stale):
    write_plugins(tmp_path, f"~/{place}")
    write(tmp_path / "home", {place: stale})
    check(sanitized, tmp_path, status=1)


def test_a_table_with_its_time_in_it_is_made_anew(sanitized, tmp_path):
    program = """import os, time
path = os.path.expanduser("~/.tool/table")
if not os.path.exists(path):
    open(path, "w").write(f"{time.time():.9f} SLOTS")
data = b"x" * int(open(path).read().split()[1])
"""
    for side, slots in (("a", "00000050"), ("b", "50000000")):
        write(tmp_path / side, {"main.py": program.replace("SLOTS", slots)})
    write(tmp_path, {"home/.tool/table": "1700000000.000000000 00000050"})
    os.utime(tmp_path / "home/.tool/table", (1.7e9, 1.7e9))
    check(sanitized, tmp_path, status=1)


@pytest.mark.parametrize("more", ["", " keep=9"])
def test_settings_with_a_time_in_them_stay_the_user_s(sanitized, tmp_path, more):
    program = """import os, time
path = os.path.expanduser("~/.tool/settings")
if not os.path.exists(path):
    open(path, "w").write(f"made={time.time()} history=offMORE")
if "history=on" in open(path).read():
    """
    write(tmp_path / "a", {"main.py": program.replace("MORE", "") + "pass"})
    write(tmp_path / "b", {"main.py": program.replace("MORE", more) + HUNGRY})
    write(tmp_path, {"home/.tool/settings": "made=1700000000.1234567 history=on"})
    check(sanitized, tmp_path, status=1)


def test_a_date_that_is_no_stamp_counts(sanitized, tmp_path):
    program = f"""import os
path = os.path.expanduser("~/.tool/since")
if not os.path.exists(path):
    open(path, "w").write("DATE")
if open(path).read() < "2000": {HUNGRY}
"""
    for side, date in (("a", "2020-01-01"), ("b", "1970-01-01")):
        write(tmp_path / side, {"main.py": program.replace("DATE", date)})
    write(tmp_path, {"home/.tool/since": "2020-01-01"})
    check(sanitized, tmp_path, status=1)


def test_one_that_no_variable_moves_is_refused(sanitized, tmp_path):
    write_plugins(tmp_path, "plugins.json")
    write(tmp_path, {"plugins.json": "plug_old"})
    assert f"share the cache {tmp_path}/plugins.json" in check(sanitized, tmp_path, status=2)
    assert (tmp_path / "plugins.json").read_text() == "plug_old"


@pytest.mark.parametrize("default", ["plain", "plain, and more"])
def test_settings_that_have_a_default_stay_the_user_s(sanitized, tmp_path, default):
    write(tmp_path / "a", {"main.py": SETTINGS.format(default="plain"), "extra.py": ""})
    write(tmp_path / "b", {"main.py": SETTINGS.format(default=default), "extra.py": HUNGRY})
    write(tmp_path, {"home/.tool/settings": "extra"})
    check(sanitized, tmp_path, status=1)


@pytest.mark.parametrize("linked", [".tool", ".tool/settings"])
def test_settings_may_be_a_link_into_a_folder_of_dot_files(sanitized, tmp_path, linked):
    for side, extra in (("a", ""), ("b", HUNGRY)):
        write(tmp_path / side, {"main.py": SETTINGS.format(default=""), "extra.py": extra})
    write(tmp_path, {"home/dotfiles/.tool/settings": "extra"})
    (tmp_path / "home" / linked).parent.mkdir(exist_ok=True)
    (tmp_path / "home" / linked).symlink_to(tmp_path / "home/dotfiles" / linked)
    check(sanitized, tmp_path, status=1)


@pytest.mark.parametrize("place", [".cache/tool/pages", ".notes/index.json"])
@pytest.mark.parametrize("default", ["None", "'[]'", "'empty'"])
def test_what_no_start_could_make_again_stays_the_user_s(sanitized, tmp_path, place, default):
    text = f"""import os, pathlib
data = pathlib.Path(os.path.expanduser("~/{place}"))
if not data.exists() and {default}:
    data.parent.mkdir(exist_ok=True)
    data.write_text({default})
if data.exists() and "entry" in data.read_text(): """
    write(tmp_path, {"a/main.py": text + "pass", "b/main.py": text + HUNGRY})
    write(tmp_path / "home", {place: "entry"})
    check(sanitized, tmp_path, status=1)


CACHE = "import os, pathlib\ncache = pathlib.Path(os.path.expanduser('~/.cache/tool'))\n"
CACHE += "cache.mkdir(parents=True, exist_ok=True)\n"


@pytest.mark.parametrize("index", ["", "much more"])
def test_input_stays_beside_what_a_start_makes(sanitized, tmp_path, index):
    text = CACHE + "if not (cache / 'index').exists(): (cache / 'index').write_text({!r})\n"
    text += "(cache / 'index').read_text()\nfor page in cache.glob('*.md'): page.read_text(); {}"
    write(tmp_path, {"a/main.py": text.format("", ""), "b/main.py": text.format(index, HUNGRY)})
    write(tmp_path / "home/.cache/tool", {"index": "", "page.md": ""})
    check(sanitized, tmp_path, status=1)


def test_a_cache_that_is_no_longer_saved(sanitized, tmp_path):
    text = CACHE + f"try: (cache / 'memo').read_text()\nexcept OSError: {HUNGRY}; "
    write(tmp_path, {"a/main.py": text + "(cache / 'memo').write_text('1')", "b/main.py": text})
    write(tmp_path, {"home/.cache/tool/memo": "grown through use"})
    check(sanitized, tmp_path, status=1)


def test_defaults_that_load_more_code_do_not_replace_the_user_s_settings(sanitized, tmp_path):
    text = SETTINGS.format(default="extra") + "if 'mine' in settings.read_text(): "
    write(tmp_path / "a", {"main.py": text + "pass", "extra.py": ""})
    write(tmp_path / "b", {"main.py": text + HUNGRY, "extra.py": ""})
    write(tmp_path, {"home/.tool/settings": "mine"})
    check(sanitized, tmp_path, status=1)


@pytest.mark.parametrize("place", [".kept", ".cache/kept"])
def test_a_cache_that_holds_for_one_environment_works(sanitized, tmp_path, place):
    text = f"""import os, pathlib
key, kept = repr(sorted(os.environ.items())), pathlib.Path(os.path.expanduser("~/{place}"))
if not kept.exists() or kept.read_text() != key:
    {HUNGRY}
    kept.write_text(key)
"""
    write(tmp_path, {"a/main.py": text, "b/main.py": HUNGRY, "home/.cache/other": ""})
    home = {"HOME": str(tmp_path / "home")}
    sanitized("check", *MEMORY, *SIDES, env=home, status=1)
    write(tmp_path, {"a/main.py": text.replace(HUNGRY, ""), "b/main.py": text})
    sanitized("check", *MEMORY, *SIDES, env=home, status=0)


def test_settings_that_may_be_a_stale_list_are_refused(sanitized, tmp_path):
    write_plugins(tmp_path, "~/.toolrc")
    write(tmp_path, {"home/.toolrc": "colorsys"})
    assert "If it holds settings" in check(sanitized, tmp_path, status=2)


@pytest.mark.parametrize(("needed", "status"), [(25, 1), (70, 2)])
def test_a_stale_list_cannot_hide_among_many_files(startbench, tmp_path, needed, status):
    write_plugins(tmp_path, "~/.tool/known")
    for main in tmp_path.glob("?/main.py"):
        opening = (
            f"import os\nfor n in range({needed}): open(os.path.expanduser(f'~/.data/{{n}}'))\n"
        )
        main.write_text(opening + main.read_text())
    write(tmp_path / "home", {f".data/{n}": "" for n in range(needed)} | {".tool/known": ""})
    assert ("too many files" in check(startbench, tmp_path, status)) == (status == 2)


def test_a_backup_is_never_made_from_a_default(sanitized, tmp_path):
    text = (
        SETTINGS.format(default="")
        + "settings.with_suffix('.bak').write_text(settings.read_text())"
    )
    write(tmp_path, {"a/main.py": text, "b/main.py": text})
    write(tmp_path / "home/.tool", {"settings": "mine", "settings.bak": "mine"})
    check(sanitized, tmp_path, status=0)


@pytest.mark.parametrize("is_stale", [False, True])
def test_a_folder_that_is_filled_only_when_it_is_made(sanitized, tmp_path, is_stale):
    text = """import os
folder = os.path.expanduser("~/.tool")
if not os.path.isdir(folder):
    os.mkdir(folder)
    open(folder + "/made", "w").write({!r})
exec(open(folder + "/made").read())
"""
    write(tmp_path, {"a/main.py": text.format(""), "b/main.py": text.format(HUNGRY)})
    write(tmp_path / "home", {".tool/made" if is_stale else "other": ""})
    sanitized("check", *MEMORY, *SIDES, env={"HOME": str(tmp_path / "home")}, status=1)


def test_a_program_without_its_settings_reaches_no_other_server(sanitized, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        text = "import os, socket\ntry: open(os.path.expanduser('~/.toolrc'))\n"
        text += f"except OSError: socket.create_connection({server.getsockname()})\n"
        write(tmp_path, {"a/main.py": text, "b/main.py": text, "home/.toolrc": ""})
        check(sanitized, tmp_path, status=0)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()

"""[tool.startbench]: several commands under one verdict, and mistakes in the file."""

import json

import jsonschema
import pytest
from projects import HUNGRY, commit, repository, write
from support import ROOT, SYSTEM_PYTHON, times, write_result

HELP, LIST = (f"{SYSTEM_PYTHON} -S tool.py {word}" for word in ("help", "list"))
TOOL = "import sys\nif 'list' in sys.argv:\n    import table\n"
GATED = f"""[project]
name = "tool"

[tool.startbench]
commands = ["{HELP}", "{LIST}"]
base = "HEAD"
max = "none"
gate = ["peak_rss_bytes=50%"]
forbid = ["colorsys"]
"""
FORBIDDING = f'[tool.startbench]\ncommands = ["{HELP}", "{LIST}"]\nforbid = ["table"]\n'


def project(startbench, settings):
    return repository(startbench, {"pyproject.toml": settings, "tool.py": TOOL, "table.py": ""})


def test_every_command_is_gated_against_its_own_base(sanitized):
    top = project(sanitized, GATED)
    assert sanitized("check").stdout.startswith("Pass: each of the 2 commands passes.")
    write(top, {"table.py": HUNGRY})
    answer = sanitized.json("check", "-o", "../r.json", status=1)
    assert answer["verdict"] == "regression"
    assert [(c["base"], c["arm"], c["verdict"]) for c in answer["comparisons"]] == [
        (f"{HELP} (base)", HELP, "pass"),
        (f"{LIST} (base)", LIST, "regression"),
    ]
    assert {cause["command"] for cause in answer["causes"]} == {LIST}
    assert [note.startswith(f"For '{HELP}': Both") for note in answer["warnings"]] == [True]
    assert sanitized.json("show", "../r.json") == answer
    assert "of 2 commands, 1 fails, 1 passes." in sanitized("show", "../r.json").stdout
    assert "table" in sanitized("export", "--format", "importtime", "../r.json").stdout
    assert json.loads(sanitized("export", "--format", "speedscope", "../r.json").stdout)["profiles"]
    schema = json.loads((ROOT / "docs/result.schema.json").read_text())
    jsonschema.validate(json.loads((top.parent / "r.json").read_text()), schema)


def test_the_commands_share_one_error_rate(startbench, tmp_path):
    """Thirteen slower rounds prove one command's regression, and not that of one among eight."""

    def verdicts(commands):
        arms = [
            {"name": f"{ms} {group}", "group": group, "samples": {"wall_ns": times(ms, 13)}}
            for group in range(commands)
            for ms in (100, 104)
        ]
        facts = {"one_sided": True, "gates": {"wall_ns": 1.02}, "gated_commands": commands}
        write_result(tmp_path / "r.json", arms, **facts)
        return {each["verdict"] for each in startbench.json("show", "r.json")["comparisons"]}

    assert verdicts(1) == {"regression"}
    assert verdicts(8) == {"inconclusive"}


def test_options_override_the_file(sanitized):
    project(sanitized, FORBIDDING)
    assert f"Forbidden: '{LIST}' loads table" in sanitized("check", status=1).stdout
    sanitized("check", "--forbid", "colorsys")
    sanitized("check", HELP)
    sanitized("check", LIST, status=1)
    sanitized("check", "--max", "900%", LIST, LIST)


def test_the_commands_run_in_the_folder_of_the_file(sanitized):
    top = project(sanitized, FORBIDDING)
    sanitized.folder = top / "docs"
    write(sanitized.folder, {"pyproject.toml": "[tool.ruff]\n"})
    sanitized("check", "-o", "r.json", status=1)
    assert (top / "docs/r.json").exists()


def test_a_command_that_fails_leaves_the_others_their_verdicts(sanitized):
    project(sanitized, FORBIDDING.replace(f'"{LIST}"', f'"no-such-program", "{LIST}"'))
    said = sanitized("check", status=2).stdout
    assert said.startswith("Error: of 3 commands, 1 could not be measured, 1 fails, 1 passes.")
    assert "no-such-program" in said


def test_a_limit_without_a_base_is_refused(sanitized):
    project(sanitized, FORBIDDING + 'max = "2%"\n')
    assert "set base" in sanitized("check", status=2).stderr
    sanitized("check", "--max", "none", status=1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('forbids = ["x"]', "has no key 'forbids': did you mean 'forbid'?"),
        ('Max = "2%"', "did you mean 'max'?"),
        ("expect_exit = 1", "did you mean 'expect-exit'?"),
        ("max = 2", "a limit is a percentage"),
        ("base = true", "base takes text"),
        ('tty = "yes"', "tty takes true or false"),
        ('forbid = ["scikit-learn"]', "as in an import statement"),
        ('budget = "soon"', "positive number of seconds"),
        ('commands = ["a | b"]', "sh -c"),
        ('commands = ["a", "a"]', "listed twice"),
        ('commands = [["a", "b"]]', "commands takes text"),
    ],
)
def test_a_mistake_is_named_with_its_line(sanitized, line, message):
    decoys = f"[tool.other]\n{line}\n[tool.startbench]\n# {line}\n"
    write(sanitized.folder, {"pyproject.toml": decoys + line})
    said = sanitized("check", status=2).stderr
    assert "pyproject.toml:5: " in said and message in said


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[project]\n", "list some under [tool.startbench]"),
        (b"[tool.startbench]\n", "has no commands"),
        (b"\n[tool.StartBench]\n", "pyproject.toml:2: [tool.StartBench] must be"),
        (b"[tool.start-bench]\n", "must be the table [tool.startbench]"),
        (b"[tools.startbench]\n", "must be the table [tool.startbench]"),
        (b"[tool.startbench]\nmax = 2%\n", "not valid TOML"),
        (FORBIDDING.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_serve_says_why(sanitized, content, message):
    (sanitized.folder / "pyproject.toml").write_bytes(content)
    assert message in sanitized("check", status=2).stderr


def test_the_way_a_file_is_saved_changes_nothing(sanitized):
    project(sanitized, "\N{BYTE ORDER MARK}" + FORBIDDING.replace("\n", "\r\n"))
    sanitized("check", status=1)


def test_one_build_serves_all_commands(startbench):
    project(startbench, GATED + 'build = "touch made"\n')
    assert startbench("check").stderr.count("building ") == 2


def test_only_a_command_that_the_change_brings_may_fail_in_the_base(sanitized):
    top = project(sanitized, GATED)
    settings = GATED.replace(f'"{LIST}"', f'"{SYSTEM_PYTHON} -S new.py"')
    write(top, {"pyproject.toml": settings, "new.py": ""})
    assert "new.py' is new and fails in the base" in sanitized("check").stdout
    write(top, {"new.py": "import colorsys"})
    sanitized("check", status=1)
    write(top, {"new.py": ""})
    commit(top, {"pyproject.toml": settings})
    sanitized("check", status=2)


def test_an_interrupted_check_does_not_pass(sanitized, tmp_path):
    arms = [{"name": "a", "forbidden": [], "samples": {"wall_ns": [1]}}]
    write_result(tmp_path / "r.json", arms, gated_commands=3, complete=False)
    said = sanitized("show", "r.json").stdout
    assert said.startswith("Undecided: of 3 commands, 1 passes, 2 did not run.")

"""How a typed command is read and started, and where its output may go."""

import json

import pytest
from projects import HUNGRY, MEMORY, write
from support import SYSTEM_PYTHON

PYTHON = f"{SYSTEM_PYTHON} -I -S"


def test_a_program_is_found_on_the_command_s_own_path(sanitized, tmp_path):
    script = f"#!{SYSTEM_PYTHON}\n"
    write(tmp_path, {"a/tool": script, "b/tool": script + HUNGRY, "outer/tool": script})
    commands = [f"PATH={side}:/usr/bin tool" for side in "ab"]
    sanitized("check", *MEMORY, *commands, env={"PATH": f"{tmp_path}/outer"}, status=1)


def test_a_typed_variable_replaces_the_inherited_one(sanitized):
    command = "PYTHONPATH=mine sh -c 'test $PYTHONPATH = mine'"
    sanitized("compare", "--rounds", 1, command, env={"PYTHONPATH": "inherited"})


@pytest.mark.parametrize(
    ("command", "way_out"),
    [
        ("cat - < in.json", "--input FILE"),
        ("true >/dev/null", "leave it out"),
        ("true | cat", "sh -c"),
        ("true && false", "sh -c"),
        ("true; false", "sh -c"),
        ("echo $HOME", "sh -c"),
        ("echo `id`", "sh -c"),
        ("cat *.json", "sh -c"),
    ],
)
def test_what_only_a_shell_can_do_is_refused(sanitized, tmp_path, command, way_out):
    write(tmp_path, {"in.json": "{}"})
    assert way_out in sanitized("compare", command, status=2).stderr


def test_quoted_signs_are_text_and_a_tilde_is_the_home_folder(sanitized):
    command = """A=~/a true '<' "a|b" \\; *.none ~/x '~/y' a~ # it's < nothing"""
    (arm,) = sanitized.result("compare", command, env={"HOME": "/my home"})["arms"]
    assert arm["command"] == ["true", "<", "a|b", ";", "*.none", "/my home/x", "~/y", "a~"]
    assert arm["environment"] == {"A": "/my home/a"}


def measure(startbench, verb, code, *options, **keywords):
    """Runs a program under any measuring verb."""
    write(startbench.folder, {"program.py": f"import os, sys\n{code}\n"})
    command = f"{PYTHON} program.py"
    arguments = {
        "run": ["-p", SYSTEM_PYTHON, "-s", "stock", "-s", "pyc", "program.py"],
        "compare": [command],
        "check": ["--max=9000%", command, command],
        "why": ["--no-functions", command],
    }
    return startbench.result(verb, *options, *arguments[verb], rounds=20, **keywords)


EACH_VERB = pytest.mark.parametrize("verb", ["run", "compare", "check", "why"])


@EACH_VERB
def test_a_status_can_be_expected(sanitized, verb):
    assert measure(sanitized, verb, "sys.exit(2)", "--expect-exit=2")["expected_exit"] == 2
    failed = measure(sanitized, verb, "pass", "--expect-exit=2", status=2)["arms"][0]
    assert "status 0, not the 2 of --expect-exit" in failed["reason"]


@EACH_VERB
@pytest.mark.parametrize("source", ["in.txt", "-"])
def test_every_start_reads_all_of_the_input(sanitized, tmp_path, verb, source):
    write(tmp_path, {"in.txt": "words"})
    code = "assert sys.stdin.read() == 'words'"
    assert measure(sanitized, verb, code, "--input", source, input="words")["input"]


@EACH_VERB
def test_a_terminal_takes_any_amount_of_output(sanitized, verb):
    code = "assert os.isatty(1) and os.isatty(2) and os.environ['TERM'] != 'dumb'\n"
    code += "assert os.get_terminal_size() == (80, 24)\nprint('x' * 200_000)"
    assert measure(sanitized, verb, code, "--tty", env={"TERM": "dumb"})["tty"]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--input=none.txt", "cannot use --input none.txt: No such file"),
        ("--input=.", "Is a directory"),
        ("--expect-exit=256", "from 0 to 255"),
    ],
)
def test_bad_conditions_are_refused(sanitized, option, message):
    assert message in sanitized("compare", option, "true", status=2).stderr


@EACH_VERB
@pytest.mark.parametrize("options", [[], ["--tty"]], ids=["files", "terminal"])
def test_a_program_s_output_reaches_the_terminal_alone(startbench, tmp_path, verb, options):
    code = "sys.exit(os.environ['TOKEN'])"
    result = measure(startbench, verb, code, *options, env={"TOKEN": "hunter2"}, status=2)
    assert "exited with status 1" in result["arms"][0]["reason"]
    assert "hunter2" not in json.dumps(result)
    done = startbench("compare", "--json", f"{PYTHON} program.py", env={"TOKEN": "x2"}, status=2)
    assert "x2" in done.stderr and "x2" not in done.stdout

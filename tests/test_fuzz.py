"""The reader of scenario files, on generated input."""

import os
import shlex
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SYSTEM_PYTHON

from scripts.prepare import scenarios
from scripts.prepare.errors import BadInput

examples = settings(max_examples=150 * int(os.environ.get("FUZZ_SCALE", 1)))
PIECES = [
    *b"#|# startbench:|# startbench: launch = command\n|# startbench: options = -X ".split(b"|"),
    *b"launch options default = module yes -S ' \" \\ \0 \xe9 \xef\xbb\xbf".split(),
    *b" |\n|\r|\f|# coding: latin-1\n|# coding: hex\n|# coding: none\n".split(b"|"),
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Gives the arguments with which a scenario file would be started."""
    file = tmp_path_factory.mktemp("scenario") / "mine.py"
    python = SimpleNamespace(executable=SYSTEM_PYTHON, environment={})

    def arguments(content):
        file.write_bytes(content)
        start = scenarios.load(file).start(python, None)
        return [word.replace(str(file), "FILE") for word in start.arguments[1:]]

    return arguments


@examples
@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=3), max_size=12).map(b"".join))
def test_any_scenario_can_be_started_or_is_refused_by_name(read, content):
    try:
        arguments = read(content)
    except BadInput as error:
        assert "mine.py" in str(error)
    else:
        assert arguments and all(b"\0" not in os.fsencode(word) for word in arguments)


@examples
@given(
    value=st.text("ab#'\"\\ =é", max_size=6),
    key=st.sampled_from(["# startbench: options = ", "\t#Startbench :OPTIONS="]),
    comment=st.sampled_from(["", " ", "  # it's needed"]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_options_arrive_as_written(read, value, key, comment, end, encoding):
    text = f"{key}-X {shlex.quote(value)} -Xa#b{comment}{end}pass{end}"
    assert read(text.encode(encoding)) == ["-X", value, "-Xa#b", "FILE"]


def test_any_setting_may_end_in_a_comment(read):
    assert read(b"# startbench: launch = module  # as users do\n") == ["-m", "mine"]


def test_a_command_is_decoded_as_python_would(read):
    text = "# coding: latin-1\n# startbench: launch = command\nprint('é')\n"
    assert read(text.encode("latin-1")) == ["-c", text]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"# startbench: launch = command\n\n'\xe9'", "cannot be decoded"),
        (b"# startbench: launch = command\n\0", "NUL"),
        (b"# startbench: launch = command\n" + b"#" * 200_000, "too long for -c"),
        (b"# startbench: options = -" + b"S" * 200_000, "line 1: it is longer than the limit"),
        (b"\n# startbench: lanch = module", "line 2: expected KEY = VALUE"),
    ],
    ids=["encoding", "NUL", "long command", "long line", "misspelt"],
)
def test_a_bad_scenario_is_explained(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)

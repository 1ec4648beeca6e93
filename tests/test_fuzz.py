"""The readers in Python, on generated input: scenario headers and probe logs."""

import os
import shlex
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SYSTEM_PYTHON

from scripts.prepare import observe, scenarios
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

    def arguments(content):
        file.write_bytes(content)
        start = scenarios.load(file).start(SimpleNamespace(executable=SYSTEM_PYTHON), None)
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


def record(process, kind, fields):
    text = b"".join(field + b"\0" for field in fields)
    return observe.RECORD.pack(0, process, 1, kind, len(text)) + text


FIELDS = st.lists(st.sampled_from([b"pth", b"a.pth", b"os", b"2", b"\xff", b""]), max_size=5)
RECORDS = st.lists(st.tuples(st.integers(1, 2), st.integers(1, 8), FIELDS), max_size=12)


def modules_in(log):
    seen = observe.Observation(None)
    observe.read_log(log, seen)
    names = [arrival.name for arrival in seen.arrivals]
    assert all(name in names for imported in seen.pth_imports.values() for name in imported)
    assert seen.optimize in (0, 1, 2)
    return names


@examples
@given(RECORDS, st.integers(0, 400), st.binary(max_size=60))
def test_damage_to_a_log_costs_no_earlier_record(records, cut, junk):
    log = b"".join(record(*each) for each in records)
    expected = [
        os.fsdecode(fields[0]) if fields else ""
        for process, kind, fields in records
        if kind == observe.MODULE and process == records[0][0]
    ]
    assert modules_in(log) == expected
    assert modules_in(log + junk)[: len(expected)] == expected
    before_cut = modules_in(log[:cut])
    assert before_cut == expected[: len(before_cut)]
    assert modules_in(log[:cut] + junk + log[cut:])[: len(before_cut)] == before_cut

"""Called by bench/cli/pyproject.c and the Action: config VERB REQUEST, a file of JSON.

Prints the answer as JSON, or {"error": message}.
"""

import json
import re
import sys

if sys.version_info < (3, 11):
    with open(sys.argv[2], "rb") as request_file:
        whole = json.load(request_file)["text"]
    # A project that only lists startbench among its dependencies has nothing for us to read.
    may_have_table = re.search(r"(?im)tool\W+startbench|^\s*\[\W*(startbench|tool\W*\])", whole)
    refusal = {"error": "reading TOML needs Python 3.11 or later: see STARTBENCH_PYTHON"}
    print(json.dumps(refusal if may_have_table else {}))
    sys.exit()

from collections.abc import Iterable

import tomllib

TABLE = ["tool", "startbench"]


class Mistake(Exception):
    """In the file, at the key that `path` leads to."""

    def __init__(self, path: list[str], message: str) -> None:
        super().__init__(message)
        self.path = path


def parsed(text: str) -> dict[str, object]:
    return tomllib.loads(text.removeprefix("\N{BYTE ORDER MARK}"))


def value_at(text: str, path: list[str]) -> object:
    value: object = parsed(text)
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def line_of(text: str, path: list[str]) -> int:
    """tomllib keeps no positions. The key is at the word whose renaming makes it vanish."""
    for word in re.finditer(rf"(?<![\w-]){re.escape(path[-1])}(?=[\"']?\s*[=.\]])", text):
        try:
            if value_at(f"{text[: word.end()]}_renamed{text[word.end() :]}", path) is None:
                return text.count("\n", 0, word.start()) + 1
        except tomllib.TOMLDecodeError:
            continue
    # The key is spelt with escapes, or is a table that several lines fill.
    return line_of(text, path[:-1]) if len(path) > 1 else 1


def nearest(word: str, choices: Iterable[str], cutoff: float) -> str | None:
    import difflib

    found = difflib.get_close_matches(word.lower(), choices, n=1, cutoff=cutoff)
    return found[0] if found else None


def refuse_misnamed_table(text: str) -> None:
    """It would otherwise be ignored, and with it the guards that it sets."""
    for outer, value in parsed(text).items():
        paths = [[outer]]
        if isinstance(value, dict) and nearest(outer, ["tool"], 0.8):
            paths += [[outer, inner] for inner in value]
        for path in paths:
            if nearest(path[-1], ["startbench"], 0.85):
                raise Mistake(path, f"[{'.'.join(path)}] must be the table [tool.startbench]")


def as_text(key: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float) or "\0" in str(value):
        raise Mistake([*TABLE, key], f"{key} takes text in quotes, not {value!r}")
    if not str(value).strip():
        raise Mistake([*TABLE, key], f"{key} holds an empty text")
    return str(value).strip()


def checked(key: str, value: object, keys: dict[str, str]) -> object:
    if key not in keys:
        meant = nearest(key, keys, 0.6)
        hint = f"did you mean '{meant}'?" if meant else f"the keys are {', '.join(keys)}"
        raise Mistake([*TABLE, key], f"[tool.startbench] has no key {key!r}: {hint}")
    if keys[key] == "list":
        return [as_text(key, each) for each in (value if isinstance(value, list) else [value])]
    if keys[key] == "text":
        return as_text(key, value)
    if not isinstance(value, bool):
        raise Mistake([*TABLE, key], f"{key} takes true or false, not {value!r}")
    return value


def read(name: str, text: str, keys: dict[str, str], skip_other_keys: bool = False) -> object:
    try:
        table = value_at(text, TABLE)
        if not isinstance(table, dict):
            refuse_misnamed_table(text)
            return {}
        if skip_other_keys:
            table = {key: value for key, value in table.items() if key in keys}
        return {"table": {key: checked(key, value, keys) for key, value in table.items()}}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        return {"error": f"{name} is not valid TOML: {error}"}
    except Mistake as mistake:
        return {"error": f"{name}:{line_of(text, mistake.path)}: {mistake}"}


def locate(text: str, key: str) -> object:
    return {"line": line_of(text, [*TABLE, key])}


def answer(verb: str, request_file: str) -> object:
    with open(request_file, "rb") as file:
        request = json.load(file)
    return read(**request) if verb == "read" else locate(**request)


print(json.dumps(answer(*sys.argv[1:])))

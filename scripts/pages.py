"""Writes figures into the docs, and stores the results that they come from."""

import json
import os
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from .client import CITED, ROOT, Json


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def paragraph(text: str) -> str:
    return textwrap.fill(" ".join(text.split()), 100, break_on_hyphens=False)


def with_block(page: str, name: str, text: str) -> str:
    """Replaces what stands between <!-- NAME --> and <!-- /NAME -->."""
    block = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    changed, count = block.subn(lambda match: f"{match[1]}{text}\n{match[2]}", page)
    if count != 1:
        raise SystemExit(f"the page has no block named {name}")
    return changed


def cite(name: str, result: Json, places: Mapping[str, object]) -> None:
    """Stores a result under results/cited, with names in place of this machine's folders."""
    home = Path.home()
    cache = os.environ.get("STARTBENCH_CACHE") or Path(
        os.environ.get("XDG_CACHE_HOME") or home / ".cache", "startbench"
    )
    pyenv = os.environ.get("PYENV_ROOT") or home / ".pyenv"
    known = {"$CACHE": cache, "$PYENV_ROOT": pyenv, "$CHECKOUT": ROOT, "$HOME": home, **places}
    text = json.dumps(result, separators=(",", ":"))
    for alias, folder in sorted(known.items(), key=lambda place: -len(str(place[1]))):
        text = text.replace(f"{folder}/", f"{alias}/")
    file = CITED / f"{name}.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text + "\n")


def describe_host(result: Json) -> str:
    host = result["host"]
    kind = "virtual machine" if host.get("virtual") else "machine"
    kernel = ".".join(host["kernel"].split(".")[:2])
    return f"a {host['cpus']}-core {kind} ({host.get('cpu', host['machine'])}, Linux {kernel})"

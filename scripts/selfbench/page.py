"""docs/performance.md's figures, from results/cited/selfbench."""

import json
from pathlib import Path

from .. import pages
from ..client import CITED, ROOT

PARTS = [
    "tools",
    "planted",
    "bias",
    "repository",
    "gate",
    "copies",
    "intervals",
    "overhead",
    "bench",
    "prepare",
    "causes",
    "why",
    "advise",
    "bisect",
    "scale",
    "verbs",
]


HEADLINE = {
    "unchanged: geometric mean": "an unchanged tool passes",
    "unchanged: verdicts, quiet and loaded": "its verdicts, on a quiet and a loaded machine",
    "unchanged: hyperfine's verdicts": "hyperfine's verdicts",
    "4% slower, with its cause: geometric mean": "a tool that is 4% slower fails, with its cause",
    "4% slower: verdicts, quiet and loaded": "its verdicts, on a quiet and a loaded machine",
    "4% slower: hyperfine's verdicts": "hyperfine's verdicts",
}


def table(rows: list[dict[str, str]]) -> str:
    return pages.table(["", "measured"], [[row["what"], row["measured"]] for row in rows])


def _headline() -> str:
    files = [CITED / "selfbench" / f"{part}.json" for part in ("tools", "planted")]
    rows = [row for file in files for row in json.loads(file.read_text())["rows"]]
    measured = {row["what"]: row["measured"] for row in rows}
    cells = [[label, measured[what]] for what, label in HEADLINE.items()]
    return pages.table(["", "[measured](docs/performance.md)"], cells)


def _hosts(parts_by_host: dict[str, list[str]]) -> str:
    if len(parts_by_host) == 1:
        return f"They were measured on {next(iter(parts_by_host))}."
    cells = [[host, ", ".join(f"`{p}`" for p in parts)] for host, parts in parts_by_host.items()]
    return "\n" + pages.table(["measured on", "parts"], cells) + "\n"


def texts() -> dict[Path, str]:
    path = ROOT / "docs" / "performance.md"
    page = path.read_text()
    parts_by_host: dict[str, list[str]] = {}
    for part in PARTS:
        file = CITED / "selfbench" / f"{part}.json"
        if file.exists():
            stored = json.loads(file.read_text())
            page = pages.with_block(page, part, table(stored["rows"]))
            parts_by_host.setdefault(stored["host"], []).append(part)
    page = pages.with_block(page, "host", _hosts(parts_by_host))
    readme = ROOT / "README.md"
    return {path: page, readme: pages.with_block(readme.read_text(), "headline", _headline())}

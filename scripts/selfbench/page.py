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
]


def table(rows: list[dict[str, str]]) -> str:
    marks = {"None": "", "True": " (met)", "False": " (**missed**)"}
    cells = [[r["what"], r["measured"], r["target"] + marks[str(r["met"])]] for r in rows]
    return pages.table(["", "measured", "target"], cells)


def _headline() -> str:
    files = [CITED / "selfbench" / f"{part}.json" for part in ("tools", "planted")]
    rows = [row for file in files for row in json.loads(file.read_text())["rows"]]
    cells = [[row["what"], row["measured"]] for row in rows]
    heading = "`check --max 2%` between two installations"
    return pages.table([heading, "[against hyperfine](docs/performance.md)"], cells)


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

"""make selfbench [PARTS=...]: run it on an otherwise idle machine with at least two cores."""

import dataclasses
import importlib
import sys
import tempfile
from pathlib import Path

from .. import client, pages
from . import counts, page


def main() -> int:
    parts = sys.argv[1:] or page.PARTS
    if unknown := set(parts) - set(page.PARTS):
        raise SystemExit(f"unknown part {min(unknown)}: choose from {' '.join(page.PARTS)}")
    host = pages.describe_host(client.measure("compare", "--rounds", 1, "true"))
    missed = 0
    for part in parts:
        rows = []
        with tempfile.TemporaryDirectory() as scratch:
            for row in importlib.import_module(f"{__package__}.{part}").measure(Path(scratch)):
                target = f"  [{'met' if row.met else 'MISSED'}: {row.target}]" if row.target else ""
                print(f"{row.what}: {row.measured}{target}", flush=True)
                rows.append(dataclasses.asdict(row))
                missed += row.met is False
        if not counts.TRIAL_SHARE:
            pages.cite(f"selfbench/{part}", {"host": host, "rows": rows}, {})
    if not counts.TRIAL_SHARE:
        for path, text in page.texts().items():
            path.write_text(text)
    print(f"{missed} targets missed")
    return 1 if missed else 0


sys.exit(main())

"""make study [STEPS=...]: measures, then writes the docs from results/cited alone."""

import sys

from ..selfbench import page
from . import measure, write


def main() -> None:
    steps = sys.argv[1:] or [*measure.STEPS, "page"]
    if unknown := set(steps) - {*measure.STEPS, "page"}:
        raise SystemExit(f"unknown step {min(unknown)}: choose from {' '.join(measure.STEPS)} page")
    measure.run([step for step in steps if step != "page"])
    if "page" in steps:
        from . import charts

        for texts in (write.texts, page.texts):
            for path, text in texts().items():
                path.write_text(text)
        charts.draw_all()


main()

"""Prints why an undecided check may not pass, or nothing: show --json RESULT | doubts.py RESULT"""

import json
import sys
from pathlib import Path

ESTIMATES = {"ratio": "median", "mean_ratio": "mean"}


def doubt_about(metric: str, comparison: dict[str, float]) -> str | None:
    # A counter that was given up has no comparison, and an infinite ratio is left out of one.
    if "ratio" not in comparison:
        return f"{metric} has no estimate"
    limit = comparison["limit"]
    for key, name in ESTIMATES.items():
        ratio = comparison.get(key)
        if ratio is not None and ratio > limit:
            return f"the {name} of {metric} is {ratio - 1:+.1%}, over its limit of {limit - 1:.1%}"
    return None


def main() -> None:
    gates = json.loads(Path(sys.argv[1]).read_bytes())["gates"]
    comparisons = {each["metric"]: each for each in json.load(sys.stdin)["comparisons"]}
    doubts = [doubt_about(metric, comparisons.get(metric, {})) for metric in gates]
    print("; ".join(doubt for doubt in doubts if doubt))


main()

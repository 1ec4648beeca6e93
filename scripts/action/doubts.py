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
    result = json.loads(Path(sys.argv[1]).read_bytes())
    summary = json.load(sys.stdin)
    comparisons = {(each["arm"], each["metric"]): each for each in summary["comparisons"]}
    # Each command is a group of arms, whose last is the new side.
    arms = [arm for arm in result["arms"] if not arm.get("new")]
    commands = {arm.get("group", 0): arm["name"] for arm in arms}.values()
    doubts = []
    for command in commands:
        for metric in result.get("gates", {}):
            if doubt := doubt_about(metric, comparisons.get((command, metric), {})):
                doubts.append(f"for '{command}' {doubt}" if len(commands) > 1 else doubt)
    print("; ".join(doubts))


main()

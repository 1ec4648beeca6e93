"""How often a part repeats. SELFBENCH_TRIAL=0.05 tries one at a twentieth, and stores nothing."""

import math
import os

TRIAL_SHARE = float(os.environ.get("SELFBENCH_TRIAL") or 0)


def scaled(count: int) -> int:
    return math.ceil(count * TRIAL_SHARE) if TRIAL_SHARE else count


def at_least(percent: int, count: int) -> int:
    return math.ceil(count * percent / 100)

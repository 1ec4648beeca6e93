"""What every request from startbench holds."""

from dataclasses import dataclass

Json = dict[str, object]


@dataclass(frozen=True)
class Places:
    cache: str
    # LD_PRELOAD cannot hold a space or a colon; these paths have none.
    cache_for_loader: str
    probe_for_loader: str

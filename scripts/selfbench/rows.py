"""What each part reports."""

from dataclasses import dataclass


@dataclass
class Row:
    what: str
    measured: str
    target: str = ""
    met: bool | None = None

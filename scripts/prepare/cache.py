"""The cache folder. An entry is named by all that went into it, appears whole, and never changes.

startbench holds a shared lock on the folder while it runs, and trims it (bench/subject/cache.c).
"""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path


def digest(*parts: object) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        hashed.update(b"%d:" % len(data) + data)
    return hashed.hexdigest()[:24]


def signature(path: Path) -> tuple[str, int, int, int]:
    """Stands for the content of a file that is too large to hash on every run.

    The time is that of the last change to the inode, which no installer can set back.
    """
    status = path.stat()
    return str(path), status.st_ino, status.st_size, status.st_ctime_ns


class Cache:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.made = 0

    def path(self, kind: str, *inputs: object) -> Path:
        return self.root / kind / digest(*inputs)

    def has(self, entry: Path) -> bool:
        """Also marks the entry as recently used."""
        try:
            os.utime(entry)
        except FileNotFoundError:
            return False
        return True

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        folder = self.root / "startbench-scratch"
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as name:
            yield Path(name)

    def publish(self, draft: Path, entry: Path) -> None:
        entry.parent.mkdir(exist_ok=True)
        try:
            draft.rename(entry)
        except OSError:
            if not entry.exists():  # otherwise another run has made the same entry
                raise
        self.made += 1

    def folder(self, entry: Path, fill: Callable[[Path], object]) -> Path:
        """Returns `entry`, first having `fill` populate a draft of it if it is missing."""
        if not self.has(entry):
            with self.scratch() as scratch:
                draft = scratch / "draft"
                draft.mkdir()
                fill(draft)
                self.publish(draft, entry)
        return entry

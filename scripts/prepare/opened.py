"""Which files in some folders a program opens or executes, whatever its language."""

import contextlib
import ctypes
import os
import struct
from collections.abc import Iterator
from pathlib import Path

IN_OPEN, IN_ISDIR = 0x20, 0x40000000
EVENT = struct.Struct("iIII")


def _checked(status: int) -> int:
    if status < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"inotify: {os.strerror(number)} (see fs.inotify.max_user_watches)")
    return status


@contextlib.contextmanager
def opened_in(folders: list[Path]) -> Iterator[set[Path]]:
    """The set is filled when the block ends."""
    libc = ctypes.CDLL(None, use_errno=True)
    with open(_checked(libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)), "rb", 0) as events:
        watched = {
            _checked(libc.inotify_add_watch(events.fileno(), bytes(folder), IN_OPEN)): folder
            for folder in folders
        }
        files: set[Path] = set()
        yield files
        data, at = events.readall() or b"", 0
        while at < len(data):
            watch, mask, _, length = EVENT.unpack_from(data, at)
            at += EVENT.size + length
            if length and not mask & IN_ISDIR:
                files.add(watched[watch] / os.fsdecode(data[at - length : at].rstrip(b"\0")))

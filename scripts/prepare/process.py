"""Runs compilers, fetchers and interpreters' own tools. The launcher ends what they leave."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Finished:
    status: int | None  # None after a timeout; negative for a signal
    stdout: bytes
    stderr: bytes
    timeout_s: float

    def failure(self) -> str:
        """Only its first line may be stored (bench/result/message.h)."""
        if self.status is None:
            ending = f"did not end within {self.timeout_s:g} s"
        elif self.status < 0:
            ending = f"was killed by signal {-self.status} ({signal.strsignal(-self.status)})"
        else:
            ending = f"exited with status {self.status}"
        lines = self.stderr[-2000:].decode(errors="replace").replace("\0", " ").strip().splitlines()
        return "\n".join([ending, "Its stderr ends:", *lines[-8:]]) if lines else ending


def progress(message: str) -> None:
    # Unbuffered: what a closed pipe left in a buffer would fail again at exit, as status 120.
    with contextlib.suppress(OSError):
        os.write(sys.stderr.fileno(), os.fsencode(message + "\n"))


def run(
    command: Sequence[str],
    *,
    timeout_s: float,
    environment: Mapping[str, str] | None = None,
    directory: Path | None = None,
) -> Finished:
    try:
        done = subprocess.run(
            command,
            env=environment,
            cwd=directory,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout_s,
        )
    except subprocess.TimeoutExpired as late:
        return Finished(None, b"", late.stderr or b"", timeout_s)
    return Finished(done.returncode, done.stdout, done.stderr, timeout_s)

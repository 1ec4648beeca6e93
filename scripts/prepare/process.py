"""Runs untimed subprocesses, so that none hangs, floods memory or outlives its run."""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

KEPT_BYTES = 16 << 20


@dataclass(frozen=True)
class Finished:
    """`stdout` and `stderr` hold at most the last KEPT_BYTES."""

    status: int | None  # None after a timeout; negative for a signal
    stdout: bytes
    stderr: bytes
    timeout_s: float

    def failure(self) -> str:
        if self.status is None:
            ending = f"did not end within {self.timeout_s:g} s (see --timeout)"
        elif self.status < 0:
            ending = f"was killed by signal {-self.status} ({signal.strsignal(-self.status)})"
        else:
            ending = f"exited with status {self.status}"
        lines = self.stderr[-2000:].decode(errors="replace").replace("\0", " ").strip().splitlines()
        return ending + ("; its stderr ends:\n" + "\n".join(lines[-8:]) if lines else "")


def progress(message: str) -> None:
    # Unbuffered: what a closed pipe left in a buffer would fail again at exit, as status 120.
    with contextlib.suppress(OSError):
        os.write(sys.stderr.fileno(), os.fsencode(message + "\n"))


def _drain(fd: int, kept: bytearray) -> bool:
    """Reads what is there; False at the end of the stream."""
    chunk = os.read(fd, 1 << 20)
    kept += chunk
    del kept[:-KEPT_BYTES]
    return bool(chunk)


def _kill_group(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)


def run(
    command: Sequence[str],
    *,
    timeout_s: float,
    environment: Mapping[str, str] | None = None,
    directory: Path | None = None,
    descriptors: Sequence[int] = (),
) -> Finished:
    """A run ends when its first process does, whatever its children still hold open."""
    deadline = time.monotonic() + timeout_s
    with subprocess.Popen(
        command,
        env=environment,
        cwd=directory,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        pass_fds=descriptors,
        start_new_session=True,
    ) as child:
        assert child.stdout and child.stderr
        kept = {child.stdout.fileno(): bytearray(), child.stderr.fileno(): bytearray()}
        streams = list(kept)
        while streams and time.monotonic() < deadline:
            ended = child.poll() is not None
            if ended:
                _kill_group(child)
            ready = select.select(streams, [], [], 0 if ended else 0.05)[0]
            if ended and not ready:
                break
            streams = [fd for fd in streams if fd not in ready or _drain(fd, kept[fd])]
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(max(deadline - time.monotonic(), 0))
        status = child.poll()
        _kill_group(child)
    stdout, stderr = map(bytes, kept.values())
    return Finished(status, stdout, stderr, timeout_s)

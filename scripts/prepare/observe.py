"""Runs a command once, untimed, under the probe, and reads how its modules arrived."""

import functools
import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import process

# The log's layout is in drivers/probe/record.h.
LOG_BYTES = 64 << 20
HEADER = struct.Struct("=QQQ")
RECORD = struct.Struct("=QIIII")
BEGIN, END, MODULE, FILE, OPTIMIZE, EXECUTABLE = range(2, 8)
REPORT_FD = 57
# Set variables that are lists go in front of an inherited value, as in bench/measure/launch.c.
LISTS = ("LD_PRELOAD", "PYTHONPATH")


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    environment: dict[str, str]
    inherits_environment: bool
    directory: Path | None = None


@dataclass(frozen=True)
class Arrival:
    name: str
    how: str  # source, pyc, zip, frozen, static, builtin, extension, namespace or other
    file: str
    plain_loader: bool
    incidental: bool


@dataclass
class Observation:
    finished: process.Finished
    arrivals: list[Arrival] = field(default_factory=list)
    child_arrivals: list[Arrival] = field(default_factory=list)
    files: set[str] = field(default_factory=set)
    pth_imports: dict[str, list[str]] = field(default_factory=dict)
    optimize: int = 0
    executable: str = ""


def records(log: bytes) -> Iterator[tuple[bool, int, list[str]]]:
    """Whether it is the first Python process's, its kind and its fields; up to a damaged one."""
    at, first = 0, None
    while at + RECORD.size <= len(log):
        _, pid, _, kind, size = RECORD.unpack_from(log, at)
        at += RECORD.size + size
        if not kind or at > len(log):
            return
        first = first or pid
        yield pid == first, kind, [*os.fsdecode(log[at - size : at]).split("\0"), "", "", "", ""]


def read_log(log: bytes, seen: Observation) -> None:
    open_spans: list[list[str]] = []
    for is_first, kind, fields in records(log):
        name, how, file, flags = fields[:4]
        if kind == MODULE and not is_first:
            seen.child_arrivals.append(Arrival(name, how, file, "p" in flags, "i" in flags))
        elif kind != FILE and not is_first:
            continue
        elif kind == MODULE:
            seen.arrivals.append(Arrival(name, how, file, "p" in flags, "i" in flags))
            if pth := next((span[1] for span in open_spans if span[0] == "pth"), None):
                seen.pth_imports[pth].append(name)
        elif kind == FILE and fields[0]:
            seen.files.add(fields[0])
        elif kind == EXECUTABLE:
            seen.executable = fields[0]
        elif kind == OPTIMIZE:
            seen.optimize = {"1": 1, "2": 2}.get(fields[0], 0)
        elif kind == BEGIN:
            open_spans.append(fields)
            if fields[0] == "pth":
                seen.pth_imports.setdefault(fields[1], [])
        elif kind == END:
            del open_spans[-1:]


def _environment(command: Command) -> dict[str, str]:
    # A fixed seed lets the output of two runs be compared where it depends on the order of a set.
    environment = {"PYTHONHASHSEED": "0"} | (
        dict(os.environ) if command.inherits_environment else {}
    )
    for key, value in command.environment.items():
        inherited = environment.get(key) if key in LISTS else None
        environment[key] = f"{value}:{inherited}" if inherited else value
    return environment


@functools.cache
def _report_descriptor() -> int:
    """Keeps a driver's report out of its stderr, as in a timed sample (drivers/phases.h)."""
    return os.dup2(os.memfd_create("report", os.MFD_ALLOW_SEALING), REPORT_FD)


def observe(command: Command, probe: str, timeout_s: float) -> Observation:
    with open(os.memfd_create("probe"), "r+b", buffering=0) as log:
        log.truncate(LOG_BYTES)
        log.write(HEADER.pack(0, 1, 0))
        environment = _environment(command)
        environment["LD_PRELOAD"] = ":".join(filter(None, [environment.get("LD_PRELOAD"), probe]))
        environment["STARTBENCH_PROBE_LOG"] = f"/proc/{os.getpid()}/fd/{log.fileno()}"
        finished = process.run(
            command.arguments,
            timeout_s=timeout_s,
            environment=environment,
            directory=command.directory,
            descriptors=[_report_descriptor()],
        )
        seen = Observation(finished)
        used, *_ = HEADER.unpack(os.pread(log.fileno(), HEADER.size, 0))
        read_log(os.pread(log.fileno(), min(used, LOG_BYTES), HEADER.size), seen)
    return seen

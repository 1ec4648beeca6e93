"""Prepares the arms of `startbench run`. The plan is a result with no samples yet."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from . import advice, disk, drivers, modules, proof, scenarios, sources, strategies
from .cache import Cache
from .errors import ArmFailed, ArmSkipped, BadInput
from .interpreters import Interpreter, inspect
from .observe import Command, Observation, observe
from .request import Json, Places
from .toolchain import Toolchain

MOST_TRIALS = 5


@dataclass(frozen=True)
class Request(Places):
    pythons: list[str]
    strategies: list[str]
    scenarios: list[str]
    arguments: list[str]
    linkage: str  # shared, preload, or "" to choose
    timeout_s: float
    max_arms: int
    cold: bool


class Cell:
    """One scenario on one interpreter, whose arms share a set of modules and a ground truth."""

    def __init__(self, start: scenarios.Start, tools: Toolchain, request: Request) -> None:
        self.start, self.tools, self.request = start, tools, request
        self.python = tools.python
        self.command = Command(
            [str(start.executable), *start.arguments], start.environment, start.inherits_environment
        )
        self.stock = self.observe(self.command)
        self.judge = proof.OutputJudge(self.stock, lambda: self.observe(self.command))
        self.notes: list[str] = []
        self.modules: list[modules.Module] = []

    def observe(self, command: Command) -> Observation:
        return observe(command, self.request.probe_for_loader, self.request.timeout_s)

    def _discover(self) -> list[modules.Module]:
        self.modules = self.modules or modules.discover(self.stock, self.python)
        return self.modules

    def prepare_stock(self) -> tuple[Command, Observation]:
        proof.check_exit(self.stock)
        compiled = advice.compiled_every_start(self.stock)
        if not compiled:
            return self.command, self.stock
        finding = advice.missing_bytecode(self.python.executable, compiled)
        if not all(map(advice.can_cache, compiled.values())):
            self.notes.append(
                f"Under stock, {self.python.label} compiles on every start: {finding}"
            )
            return self.command, self.stock
        # Only startbench's -B keeps these from being cached, so timing their compilation would
        # be wrong. Their bytecode goes where it changes nothing of the user's.
        on_disk = [module for module in self._discover() if not module.frozen_by_cpython]
        prefix = f"pycache_prefix={disk.bytecode_folder(on_disk, self.tools)}"
        executable, *arguments = self.command.arguments
        command = replace(self.command, arguments=[executable, "-X", prefix, *arguments])
        self.notes.append(
            f"Stock {self.python.label} reads bytecode from the cache, because {finding}"
        )
        seen = self.observe(command)
        proof.check_exit(seen)
        return command, seen

    def prepare_driver(self, row: strategies.Strategy, linkage: str) -> tuple[Command, Observation]:
        row.check(self.python)
        proof.check_exit(self.stock)
        if not self.stock.arrivals:
            raise ArmSkipped(f"{self.python.executable} does not export Python's C API")
        wanted = self._discover()
        unused = [name for name in row.extra if all(name != module.name for module in wanted)]
        wanted = wanted + [modules.frozen_module(name, self.python) for name in unused]
        for _ in range(MOST_TRIALS):
            driver = drivers.build(row, wanted, self.start, linkage, self.tools)
            command = self._driver_command(driver.binary, linkage)
            seen = self.observe(command)
            if not row.adapt or wanted == (wanted := row.adapt(wanted, seen, self.python)):
                break
        if left := sorted({m.name.partition(".")[0] for m in wanted if not m.zip_safe}):
            self.notes.append(
                f"{row.name} leaves on disk what fails in an archive: {', '.join(left)}."
            )
        try:
            proof.check_exit(seen)
            proof.check_arrivals(seen, driver.placement, self.stock)
        except ArmFailed:
            for folder in driver.folders:  # in case it is damaged, the next run starts afresh
                self.tools.cache.discard(folder)
            raise
        proof.check_module_set(seen, self.stock, may_add=bool(row.adapt))
        self.judge.check(seen, driver.aliases)
        return command, seen

    def _driver_command(self, binary: Path, linkage: str) -> Command:
        if linkage == "shared":
            return replace(self.command, arguments=[str(binary), *self.start.arguments])
        path = self.request.cache_for_loader / binary.relative_to(self.request.cache)
        return replace(self.command, environment=self.start.environment | {"LD_PRELOAD": str(path)})

    def _files_read(self, seen: Observation) -> list[str]:
        files = {os.path.realpath(file) for file in seen.files if os.path.isfile(file)}
        files.discard(os.path.realpath(self.request.probe_for_loader))
        return sorted(file for file in files if not file.startswith(("/proc/", "/sys/", "/dev/")))

    def arm(self, row: strategies.Strategy, linkage: str) -> Json:
        try:
            prepared = self.prepare_driver(row, linkage) if row.driver else self.prepare_stock()
        except (ArmSkipped, ArmFailed) as error:
            status = "skipped" if isinstance(error, ArmSkipped) else "failed"
            return {"status": status, "reason": str(error)}
        command, seen = prepared
        arm: Json = {
            "status": "ok",
            "command": command.arguments,
            "environment": command.environment,
            "inherits_environment": command.inherits_environment,
        }
        if row.driver:
            arm |= {"linkage": linkage, "emulation": row.modules == "static"}
        if seen.arrivals:
            arm["modules"] = {arrival.name: arrival.how for arrival in seen.arrivals}
        if self.request.cold:
            arm["cold_files"] = self._files_read(seen)
        return arm


def _unique(names: Iterable[str]) -> list[str]:
    unique: list[str] = []
    for name in names:
        taken = sum(bool(re.fullmatch(re.escape(name) + r"(#\d+)?", other)) for other in unique)
        unique.append(f"{name}#{taken + 1}" if taken else name)
    return unique


def answer(request: Request) -> Json:
    cache = Cache(Path(request.cache))
    rows = strategies.choose(request.strategies)
    programs = scenarios.choose(request.scenarios, request.arguments)
    if len(rows) * len(programs) * max(len(request.pythons), 2) > request.max_arms:
        raise BadInput(f"that is more than the limit of {request.max_arms} arms")
    notes: list[str] = []
    if request.pythons or any(program.shipped for program in programs):
        found = sources.choose(request.pythons, cache, notes)
    else:
        found = [inspect("python3", cache)]
    pythons: dict[str, Interpreter] = dict(zip(_unique(p.label for p in found), found, strict=True))
    notes += filter(None, [advice.different_builds(pythons), *map(advice.slow_build, found)])
    linkable = all(python.libpython for python in found if python.observable and python.headers)
    linkage = request.linkage or ("shared" if linkable else "preload")

    tools = {label: Toolchain(python, cache) for label, python in pythons.items()}
    named = dict(zip(_unique(program.name for program in programs), programs, strict=True))
    starts = {(n, k): s.start(p, cache) for n, s in named.items() for k, p in pythons.items()}
    series = dict(zip(pythons, _unique(python.series for python in found), strict=True))
    arms = []
    for name in named:
        cells = {label: Cell(starts[name, label], tools[label], request) for label in pythons}
        notes += filter(
            None,
            [advice.different_pth_files({k: set(c.stock.pth_imports) for k, c in cells.items()})],
        )
        for label, cell in cells.items():
            for row in rows:
                keys = {"python": label, "scenario": name, "strategy": row.name}
                names = {"name": "/".join(keys.values()), **keys, "python_series": series[label]}
                arms.append(names | cell.arm(row, linkage))
            notes += cell.notes
    return {
        "format": "startbench",
        "version": 1,
        "pythons": {label: python.build() for label, python in pythons.items()},
        "scenarios": {name: program.description for name, program in named.items()},
        "cold": request.cold,
        "base_strategy": strategies.BASE,
        "notes": list(dict.fromkeys(notes)),
        "cache_entries_made": cache.made,
        "arms": arms,
    }

"""One scenario on one interpreter: its ground truth, and each of its arms, built and proven."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from zipfile import is_zipfile

from . import advice, disk, drivers, modules, proof
from .errors import ArmFailed, ArmSkipped, name_some
from .observe import Arrival, Command, Observation, observe
from .request import Json, Places
from .scenarios import Start
from .strategies import Strategy
from .toolchain import Toolchain

MOST_TRIALS = 5


@dataclass(frozen=True)
class Conditions(Places):
    timeout_s: float
    cold: bool


class Cell:
    def __init__(self, start: Start, tools: Toolchain, conditions: Conditions) -> None:
        self.start, self.tools, self.conditions = start, tools, conditions
        self.python = tools.python
        self.notes: list[str] = []
        self.command = Command(
            [str(start.executable), *start.arguments], start.environment, start.inherits_environment
        )
        self.stock = self.observe(self.command)
        if start.inherits_environment and self.stock.finished.status == 0:
            self.stock = self.observe(self.command)  # the first run may have filled caches
            self._give_children_bytecode()
        self.judge = proof.OutputJudge(self.stock, lambda: self.observe(self.command))

    def observe(self, command: Command) -> Observation:
        return observe(command, self.conditions.probe_for_loader, self.conditions.timeout_s)

    @cached_property
    def modules(self) -> list[modules.Module]:
        return modules.discover(self.stock, self.python)

    def _remedy(self, who: str, arrivals: list[Arrival]) -> Path | None:
        """Where only startbench keeps Python from caching a module, timing its compilation would
        be wrong. Returns a folder with the bytecode, which changes nothing of the user's."""
        compiled = advice.compiled_every_start(arrivals)
        if not compiled:
            return None
        finding = advice.missing_bytecode(self.python.executable, compiled, self.stock.optimize)
        if not all(map(advice.can_cache, compiled.values())):
            self.notes.append(f"{who} compiles on every start: {finding}")
            return None
        self.notes.append(f"{who} reads bytecode from the cache, because {finding}")
        everyone = replace(self.stock, arrivals=self.stock.arrivals + self.stock.child_arrivals)
        on_disk = [m for m in modules.discover(everyone, self.python) if not m.frozen_by_cpython]
        return disk.bytecode_folder(on_disk, self.tools)

    def _give_children_bytecode(self) -> None:
        folder = self._remedy(f"A subprocess of {self.python.label}", self.stock.child_arrivals)
        if not folder:
            return
        variables = self.command.environment | {"PYTHONPYCACHEPREFIX": str(folder)}
        command = replace(self.command, environment=variables)
        seen = self.observe(command)
        if advice.compiled_every_start(seen.child_arrivals):  # another Python, or one under -I
            self.notes[-1] = self.notes[-1].replace(
                "reads bytecode from the cache", "compiles on every start"
            )
        else:
            self.command, self.stock = command, seen

    def prepare_stock(self) -> tuple[Command, Observation]:
        proof.check_exit(self.stock)
        folder = self._remedy(f"Stock {self.python.label}", self.stock.arrivals)
        if not folder:
            return self.command, self.stock
        executable, *arguments = self.command.arguments
        prefix = ["-X", f"pycache_prefix={folder}"]
        command = replace(self.command, arguments=[executable, *prefix, *arguments])
        seen = self.observe(command)
        proof.check_exit(seen)
        if compiled := advice.compiled_every_start(seen.arrivals):
            self.notes.append(f"Even so it compiles {name_some(list(compiled))} on every start.")
        return command, seen

    def _check_possible(self, row: Strategy) -> None:
        row.check(self.python)
        proof.check_exit(self.stock)
        if not self.stock.arrivals:
            raise ArmSkipped(f"{self.python.executable} does not export Python's C API")
        for arrival in self.stock.arrivals:
            if (
                arrival.how in ("source", "zip")
                and not arrival.plain_loader
                and is_zipfile(arrival.file)
            ):
                raise ArmSkipped(
                    f"{arrival.name} comes from the archive {arrival.file}, which no strategy can "
                    "change: unpack it, and measure that"
                )

    def prepare_driver(self, row: Strategy, linkage: str) -> tuple[Command, Observation]:
        self._check_possible(row)
        unused = [name for name in row.extra if all(name != module.name for module in self.modules)]
        wanted = self.modules + [modules.frozen_module(name, self.python) for name in unused]
        for _ in range(MOST_TRIALS):
            driver = drivers.build(row, wanted, self.start, linkage, self.tools)
            command = self._driver_command(driver.binary, linkage)
            seen = self.observe(command)
            if not row.adapt or wanted == (wanted := row.adapt(wanted, seen, self.python)):
                break
        if left := sorted({m.name.partition(".")[0] for m in wanted if not m.zip_safe}):
            self.notes.append(
                f"{row.name} leaves on disk what does not work from an archive: {', '.join(left)}."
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
        path = self.conditions.cache_for_loader / binary.relative_to(self.conditions.cache)
        return replace(
            self.command, environment=self.command.environment | {"LD_PRELOAD": str(path)}
        )

    def _files_read(self, seen: Observation) -> list[str]:
        files = {os.path.realpath(file) for file in seen.files if os.path.isfile(file)}
        files.discard(os.path.realpath(self.conditions.probe_for_loader))
        return sorted(file for file in files if not file.startswith(("/proc/", "/sys/", "/dev/")))

    def arm(self, row: Strategy, linkage: str) -> Json:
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
        if self.conditions.cold:
            arm["cold_files"] = self._files_read(seen)
        return arm

"""The table of strategies. A row says where each module is put, and names the driver's C file."""

from collections.abc import Callable
from dataclasses import dataclass

from . import archive
from .errors import ArmSkipped, BadInput
from .interpreters import Interpreter
from .modules import BOOTSTRAP, Module
from .observe import Observation

NEWEST_KNOWN_LAYOUT = 15
BASE = "pyc"
# Beside the import bootstrap, and without the few tiny modules that it froze for its own tests.
DEEP_FROZEN_BY_3_12 = tuple(
    "abc codecs io os site stat _collections_abc _sitebuiltins genericpath ntpath posixpath "
    "importlib.util importlib.machinery runpy".split()
)


def _always(python: Interpreter) -> None:
    """Needs nothing that the other drivers do not."""


def _known_layout(python: Interpreter) -> None:
    if python.minor < 11:
        raise ArmSkipped("static code objects need 3.11 or later")
    if python.free_threaded or python.debug or python.minor > NEWEST_KNOWN_LAYOUT:
        raise ArmSkipped(f"the object layout of {python.label} is not one that startbench knows")


def _has_both_forms(python: Interpreter) -> None:
    if python.minor != 12:
        raise ArmSkipped("only 3.12 holds its frozen modules both deep-frozen and marshalled")


@dataclass(frozen=True)
class Strategy:
    """`modules` and `bootstrap` are arrivals (source, pyc, zip, frozen or static), or native for
    what the interpreter's own tables serve."""

    name: str
    driver: str | None  # in drivers/strategies; None for the real executable
    modules: str = "pyc"
    bootstrap: str = "frozen"
    default: bool = False
    requires: Callable[[Interpreter], None] = _always
    checked_pyc: bool = True
    # Given a trial run, returns the modules to try next. Such an arm may load more than stock.
    adapt: Callable[[list[Module], Observation, Interpreter], list[Module]] | None = None
    core_only: bool = False  # leaves on disk what CPython does not freeze
    extra: tuple[str, ...] = ()  # frozen modules that are held and readied, used or not

    def check(self, python: Interpreter) -> None:
        """Raises ArmSkipped where the driver cannot be right."""
        if not python.observable:
            raise ArmSkipped(f"drivers need CPython 3.10 or later, not {python.label}")
        self.requires(python)

    def place(self, module: Module) -> str:
        if module.name in BOOTSTRAP:
            return self.bootstrap
        if self.core_only and not module.frozen_by_cpython:
            return "pyc"
        # A custom loader may transform its source, so it is left to find its own bytecode.
        return self.modules if module.plain_loader or self.modules == "source" else "pyc"


TABLE = [
    Strategy("stock", None, default=True),
    Strategy("source", "source.c", "source", default=True),
    Strategy("pyc", "pyc.c", default=True),
    Strategy("frozen", "frozen.c", "frozen", default=True),
    Strategy("deepfreeze", "deepfreeze.c", "static", "static", True, _known_layout),
    Strategy("pyc-unchecked", "pyc_unchecked.c", checked_pyc=False),
    Strategy("zip", "zip.c", "zip", adapt=archive.adapt),
    # The study's, which touch only the modules that CPython itself freezes (docs/study.md).
    Strategy("frozen-core", "frozen.c", "frozen", core_only=True),
    Strategy("deepfreeze-core", "deepfreeze.c", "static", "static", False, _known_layout, core_only=True),
    Strategy("deepfreeze-all", "deepfreeze.c", "static", "static", False, _known_layout, core_only=True, extra=DEEP_FROZEN_BY_3_12),
    Strategy("native", "native.c", "native", "native", core_only=True),
    Strategy("native-bytes", "native_bytes.c", "native bytes", "native bytes", False, _has_both_forms, core_only=True),
]


def choose(names: list[str]) -> list[Strategy]:
    known = {strategy.name: strategy for strategy in TABLE}
    chosen = dict.fromkeys(name.strip().lower() for name in names)
    if unknown := [name for name in chosen if name not in known]:
        usual = ", ".join(row.name for row in TABLE if not row.core_only)
        raise BadInput(f"unknown strategy {unknown[0]}: choose from {usual}")
    return [known[name] for name in chosen] or [row for row in TABLE if row.default]

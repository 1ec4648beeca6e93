"""The verb `build`: a batch of drivers. One that cannot be built does not stop the others."""

from typing import Any

from . import drivers
from .cache import Cache
from .errors import ArmFailed, ArmSkipped
from .interpreters import inspect
from .toolchain import Toolchain


def _build(order: drivers.Order, tools: Toolchain) -> dict[str, object]:
    try:
        return drivers.build(order, tools)
    except ArmSkipped as error:
        return {"skipped": str(error)}
    except ArmFailed as error:
        return {"failed": str(error)}


def answer(cache: Cache, orders: list[dict[str, Any]]) -> dict[str, object]:
    wanted = [drivers.Order(**order) for order in orders]
    pythons = {order.python for order in wanted}
    tools = {python: Toolchain(inspect(python, cache), cache) for python in pythons}
    return {"drivers": [_build(order, tools[order.python]) for order in wanted]}

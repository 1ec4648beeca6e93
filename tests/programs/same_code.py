"""Fails unless the code that each loaded module is served equals a fresh compile."""

import _imp
import argparse  # noqa: F401
import dataclasses  # noqa: F401
import gc
import marshal
import sys
import types

import constants

FIELDS = [name for name in dir(types.CodeType) if name.startswith("co_") and name != "co_lnotab"]


def describe(value):
    if isinstance(value, types.CodeType):
        fields = [getattr(value, name) for name in FIELDS]
        # marshal also writes the kinds of the locals, which no attribute shows.
        locals_ = [value._varname_from_oparg(i) for i in range(len(value.co_varnames))]
        return [describe(tuple(f()) if callable(f) else f) for f in fields], locals_
    if isinstance(value, tuple):
        return [describe(item) for item in value]
    if isinstance(value, frozenset):
        return sorted(map(repr, value)), all(item in value for item in value)
    return type(value), repr(value), value != value or hash(value)


def codes(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes(constant)


checked = 0
for name, module in sorted(sys.modules.items()):
    file, spec = getattr(module, "__file__", None) or "", module.__dict__.get("__spec__")
    if not spec or not file.endswith(".py") or name != spec.name:
        continue
    # The real 3.11 and 3.12, which run this first, deep-freeze a frozenset as a tuple.
    if spec.origin == "frozen" and not sys.pycache_prefix:
        continue
    served = _imp.get_frozen_object(name) if spec.origin == "frozen" else spec.loader.get_code(name)
    with open(file, "rb") as source:
        fresh = compile(source.read(), served.co_filename, "exec", dont_inherit=True)
    assert describe(served) == describe(fresh), name
    assert describe(marshal.loads(marshal.dumps(served))) == describe(fresh), name
    assert served == fresh or name == "constants", name  # a NaN is unequal to itself
    for code in codes(served):
        assert all(sys.intern(text) is text for text in code.co_names), name
        checked += 1

gc.collect()
inner, part, member, backwards = constants.größe([1, 2, 3], named=(4, "five"), extra=1)
assert (part, member, backwards, inner()[0]) == ([2], True, [3, 2, 1], None)
assert checked > (1500 if sys.pycache_prefix else 1000), checked

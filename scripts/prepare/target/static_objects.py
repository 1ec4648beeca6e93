"""Writes a module's code as C data, in the vocabulary of drivers/static_objects.h.

Runs under the target interpreter, 3.11 or later.
"""

import dis
import importlib.util
import marshal
import re
import sys
from types import CodeType

# A tuple, because 0.0, False and 0 are one key to a dict, and these are compared by identity.
SINGLETONS = ((None, "Py_None"), (True, "Py_True"), (False, "Py_False"), (..., "Py_Ellipsis"))
SMALL_INTS = range(-5, 1025 if sys.version_info >= (3, 15) else 257)
FAST_LOCAL, FAST_CELL, FAST_FREE = 0x20, 0x40, 0x80
ESCAPES = [chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in range(256)]


def runtime_identifiers(headers: str) -> frozenset[str]:
    """The strings that the interpreter already holds as static objects."""
    with open(f"{headers}/internal/pycore_global_strings.h", encoding="utf-8") as header:
        return frozenset(re.findall(r"^\s+STRUCT_FOR_ID\((\w+)\)$", header.read(), re.MULTILINE))


def literal(data: bytes) -> str:
    return '"' + data.decode("latin-1").translate(ESCAPES) + '"'


def bits(number: float) -> str:
    return hex(int.from_bytes(marshal.dumps(number)[1:], "little"))


def locals_plus(code: CodeType) -> tuple[tuple[str, ...], bytes]:
    """Python code cannot see these two fields, but they are the fourth and fifth objects that
    marshal writes, after a type byte and five ints. So the stream is reread as a 5-tuple."""
    stream = marshal.dumps(code)
    short_tuple = bytes([ord(")") | stream[0] & 0x80, 5])
    _, _, _, names, kinds = marshal.loads(short_tuple + stream[21:])
    return names, kinds


def _digest(text: str) -> str:
    """Of 128 bits. A build tree may lack the modules behind hashlib."""
    halves = (importlib.util.source_hash(f"{half}{text}".encode()) for half in range(2))
    return b"".join(map(bytes, halves)).hex()


class Writer:
    def __init__(self, symbol: str, identifiers: frozenset[str]) -> None:
        self.symbol = symbol
        self.identifiers = identifiers
        self.lines: list[str] = []
        self.defined: dict[tuple[str, str], str] = {}

    def define(self, macro: str, *arguments: object) -> str:
        """A constant is named after its content, so the linker keeps one for all modules."""
        key = macro, ",".join(map(str, arguments))
        if key not in self.defined:
            name = f"o{_digest(repr(key))}"
            self.lines.append(f"{macro}({name},{key[1]})")
            self.defined[key] = f"REF({name})"
        return self.defined[key]

    def constant(self, value: object) -> str:
        """A C expression for the object."""
        if isinstance(value, str):
            return self.string(value)
        if isinstance(value, tuple):
            items = [self.constant(item) for item in value]
            return self.define("TUPLE", len(items), *items) if items else "EMPTY_TUPLE"
        if isinstance(value, bytes):
            return self.define("BYTES", len(value), literal(value)) if value else "EMPTY_BYTES"
        if isinstance(value, CodeType):
            return self.code(value)
        for singleton, expression in SINGLETONS:
            if value is singleton:
                return expression
        if isinstance(value, int):
            return self.integer(value)
        if isinstance(value, float):
            return self.define("FLOAT", bits(value))
        if isinstance(value, complex):
            return self.define("COMPLEX", bits(value.real), bits(value.imag))
        if isinstance(value, frozenset):
            # Marshal's order, so that the set iterates as one read from a .pyc does.
            return self.define("FROZENSET", self.constant(tuple(sorted(value, key=marshal.dumps))))
        if isinstance(value, slice):
            return self.define("SLICE", *map(self.constant, (value.start, value.stop, value.step)))
        raise TypeError(f"no static layout for a constant of type {type(value).__name__}")

    def string(self, text: str) -> str:
        if not text:
            return "EMPTY_STRING"
        if text in self.identifiers:
            return f"&_Py_ID({text})"
        if text.isascii():
            if len(text) == 1:
                return f"ASCII_CHAR({ord(text)})"
            return self.define("ASCII", len(text), literal(text.encode()))
        widest = ord(max(text))
        width = 1 if widest < 0x100 else 2 if widest < 0x10000 else 4
        return self.define("UNICODE", len(text), width, *map(ord, text))

    def integer(self, value: int) -> str:
        if value in SMALL_INTS:
            return f"SMALL_INT({value})"
        size, rest = sys.int_info.bits_per_digit, abs(value)
        digits = [rest >> shift & (1 << size) - 1 for shift in range(0, rest.bit_length(), size)]
        return self.define("LONG", -1 if value < 0 else 1, len(digits), *digits)

    def code(self, code: CodeType, exported_name: str | None = None) -> str:
        names, kinds = locals_plus(code)
        instructions: bytes = code._co_code_adaptive  # type: ignore[attr-defined]
        fields: dict[str, object] = {
            f"co_{name}": self.constant(getattr(code, f"co_{name}"))
            for name in "consts names exceptiontable filename name qualname linetable".split()
        }
        for name in "flags argcount posonlyargcount kwonlyargcount firstlineno nlocals".split():
            fields[f"co_{name}"] = getattr(code, f"co_{name}")
        fields |= {
            "co_localsplusnames": self.constant(names),
            "co_localspluskinds": self.constant(kinds),
            "co_ncellvars": sum(bool(kind & FAST_CELL) for kind in kinds),
            "co_nfreevars": sum(bool(kind & FAST_FREE) for kind in kinds),
            "_co_firsttraceable": instructions[::2].index(dis.opmap["RESUME"]),
            "co_code_adaptive": literal(instructions),
        }
        plain_cells = sum(kind & (FAST_CELL | FAST_LOCAL) == FAST_CELL for kind in kinds)
        symbol = exported_name or f"{self.symbol}_{len(self.lines)}"
        head = ["" if exported_name else "static", symbol, len(instructions), len(names)]
        head += [code.co_stacksize, plain_cells, *(f".{k}={v}" for k, v in fields.items())]
        self.lines.append(f"CODE({','.join(map(str, head))})")
        return f"REF({symbol})"


def to_c(code: CodeType, symbol: str, identifiers: frozenset[str]) -> str:
    """`code` must never have run: running specializes its instructions."""
    writer = Writer(symbol, identifiers)
    writer.code(code, symbol)
    return "\n".join(writer.lines) + "\n"

"""Every kind of constant and of local variable that a code object can hold."""

NUMBERS = (0, -5, -6, 256, 257, 1024, 1025, 2**30, -(2**30) + 1, 10**40, -(10**40), True, None, ...)
FLOATS = (0.0, -0.0, 1, 1.0, 1e308, 1e999, -1e999, 1e999 - 1e999, 5e-324, 1j, -0j, 1.5 - 2j)
TEXT = ("", "a", "\0", "a\0b", '"\\??/', "\n1", "é", "éa", "ሴ", "\U0001f600", "\udc80", "__name__")
DATA = (b"", b"a", b"\0\xff7", ((), ((), (1, "nested"))))


def größe(positional, /, both=1, *rest, named, **more):
    cell, part = both, positional[1:2]

    def inner():
        return cell, positional, [cell for _ in rest], [lambda n=n: n for n in more]

    try:
        return inner, part, named in {"x", "y z", 3, (4, "five")}, positional[::-1]
    finally:
        cell = None


class Holder:
    async def method(self):
        yield super()

"""Imports modules that are built into the interpreter in the usual builds."""

for name in (
    "_ast",
    "_collections",
    "_functools",
    "_locale",
    "_operator",
    "_sre",
    "_string",
    "_symtable",
    "_tracemalloc",
    "atexit",
    "errno",
    "faulthandler",
    "gc",
    "itertools",
    "pwd",
):
    __import__(name)

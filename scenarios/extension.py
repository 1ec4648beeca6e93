"""Imports standard modules that the usual builds ship as shared libraries."""

for name in (
    "_bisect",
    "_contextvars",
    "_csv",
    "_heapq",
    "_json",
    "_queue",
    "_random",
    "_socket",
    "_struct",
    "array",
    "binascii",
    "fcntl",
    "math",
    "mmap",
    "select",
    "unicodedata",
    "zlib",
):
    __import__(name)

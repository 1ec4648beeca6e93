"""The comparison of CPython 3.10 to 3.15, and the figures that the docs cite."""

"""Imports every public module of the standard library, like pyperformance's stdlib_startup."""

import sys
import warnings

# These print, open a browser or a window, or start a program when imported.
UNSAFE = {"antigravity", "idlelib", "this", "turtledemo"}

warnings.simplefilter("ignore")
for name in sorted(sys.stdlib_module_names - UNSAFE):
    if not name.startswith("_"):
        try:
            __import__(name)
        except ImportError:
            continue  # for another platform, or left out of this build

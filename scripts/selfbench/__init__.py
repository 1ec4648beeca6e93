"""Measures startbench itself, beside hyperfine, pyperf and GNU time."""

"""Runs the tests in tests/c, which are built with sanitizers."""

import subprocess

import pytest
from support import ROOT


@pytest.mark.parametrize("name", sorted(p.stem for p in (ROOT / "tests" / "c").glob("test_*.c")))
def test_c(name):
    done = subprocess.run(
        [ROOT / "build" / "sanitized" / name], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "\nok 1 " in done.stdout

"""Setting up starts no service, and CI skips nothing for want of a tool."""

import re
import shutil
import subprocess

import pytest
from support import ROOT, missing

# Each brings a service or a timer, and one of the tests' tools comes in it or depends on it.
SERVICES = {"prometheus", "man-db", "systemd", "dbus", "dconf-service", "snapd", "cron"}


def test_no_package_brings_a_service():
    if not shutil.which("apt-cache"):
        missing("apt-cache is not on PATH")
    groups = (ROOT / "scripts/setup.sh").read_text().partition("for group in")[2]
    packages = set(re.findall(r"\b(?:program|library|file|module|header) ([a-z]\S+)", groups))
    assert {"libseccomp-dev", "mmdebstrap", "valgrind"} < packages
    weak = "recommends suggests conflicts breaks replaces enhances".split()
    options = ["--recurse", "-o", "APT::Cache::ShowOnlyFirstOr=1", *(f"--no-{w}" for w in weak)]
    tree = subprocess.check_output(["apt-cache", "depends", *options, *packages], text=True)
    needed = set(tree.splitlines())
    assert "libc6" in needed
    assert not needed & SERVICES


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail), ("", pytest.skip)])
def test_a_missing_tool_fails_in_ci_alone(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as ended:
        missing("no such tool")
    assert ended.type is outcome.Exception

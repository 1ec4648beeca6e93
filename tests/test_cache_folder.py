"""The fallback cache folder has a name that anyone can take first."""

import os

import pytest
from support import SYSTEM_PYTHON

VERBS = [
    ["cache", "--clear"],
    ["doctor"],
    ["run", "-p", SYSTEM_PYTHON, "-s", "stock", "--rounds=2", "bare"],
    ["compare", "--rounds=2", f"{SYSTEM_PYTHON} -S -c pass", f"{SYSTEM_PYTHON} -c pass"],
    ["why", "--rounds=2", f"{SYSTEM_PYTHON} -S -c pass"],
    ["check", "--rounds=2", "--gate=simulated_instructions", "true", "true"],
]


@pytest.mark.parametrize("flaw", ["another's", "open to all", "a link"])
def test_a_fallback_that_is_not_private_is_never_touched(startbench, tmp_path, flaw):
    fallback = tmp_path / f"startbench-{os.getuid()}"
    fallback.mkdir(mode=0o700)
    if flaw == "open to all":
        fallback.chmod(0o777)
    elif flaw == "a link":
        fallback.symlink_to(fallback.rename(tmp_path / "elsewhere"))
    elif os.getuid() == 0:
        os.chown(fallback, 65534, 65534)
    else:
        pytest.skip("only root can give a folder away")
    os.utime(fallback, (0, 0))
    env = {"STARTBENCH_CACHE": "", "XDG_CACHE_HOME": "/dev/null", "TMPDIR": str(tmp_path)}
    assert str(fallback) in startbench("cache", env=env, status=2).stderr
    for arguments in VERBS:
        startbench(*arguments, env=env, status=None)
        assert fallback.stat().st_mtime == 0, arguments

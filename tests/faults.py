"""Helpers for tests of faults of the host."""

import subprocess
import sys

from support import ROOT, SYSTEM_PYTHON, Startbench

RUN = ["run", "-p", SYSTEM_PYTHON, "-s", "frozen", "--rounds=2", "nosite"]
EMPTY_START = f"{SYSTEM_PYTHON} -I -S -c pass"
ODD = "a b'c\"d:é,$x"
SERIES = f"python3.{sys.version_info.minor}"


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def own_cache(folder):
    return {"STARTBENCH_CACHE": str(folder / "cache")}


def preloaded(folder, source):
    (folder / "stub.c").write_text(source)
    subprocess.run(["cc", "-shared", "-fPIC", "stub.c", "-o", "stub.so"], cwd=folder, check=True)
    return {"LD_PRELOAD": str(folder / "stub.so")}


def is_sound(result):
    return all(arm["status"] == "ok" and min(arm["samples"]["wall_ns"]) for arm in result["arms"])


def repository(folder):
    folder.mkdir()
    (folder / "tool.py").write_text("import helper\n")
    (folder / "helper.py").write_text("")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True, capture_output=True)
    return Startbench(ROOT / "build/startbench", folder)


CHECK = ["check", "--base=HEAD", "--max=900%", "--rounds=20", f"{SYSTEM_PYTHON} -S tool.py"]

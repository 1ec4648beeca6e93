"""Runs `why` on small programs, and reads its answer."""

import re

from projects import write
from support import SYSTEM_PYTHON

VERSIONS = ["3.10", "3.11", "3.12", "3.13", "3.14", "3.14t", "3.15"]
NAP = "import time\ntime.sleep(0.1)\n"
LOOP = "for _ in range(6_000_000): pass\n"


class Answer:
    def __init__(self, summary):
        self.causes, self.why = summary["causes"], summary["why"]
        self.sentences = self.why["answer"]

    def of(self, kind, name=None):
        return [c for c in self.causes if c["kind"] == kind and name in (None, c["name"])]

    def leads_with(self, pattern, **first):
        assert re.match(pattern, self.sentences[0]), self.sentences
        assert self.causes[0].items() >= first.items(), self.causes[0]
        return self.causes[0]


def why(startbench, *commands, rounds=12):
    options = ["-o", "why.json", "--no-functions", "--rounds", rounds]
    return Answer(startbench.json("why", *options, *commands))


def why_one(startbench, files, python=SYSTEM_PYTHON):
    write(startbench.folder, files)
    return why(startbench, f"{python} main.py", rounds=5)


def why_two(startbench, old, changes, python=SYSTEM_PYTHON):
    write(startbench.folder / "a", old)
    write(startbench.folder / "b", old | changes)
    return why(startbench, f"{python} a/main.py", f"{python} b/main.py")

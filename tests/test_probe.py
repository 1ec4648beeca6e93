"""A program behaves under the probe as it does without it."""

import pytest
from answers import VERSIONS, why_one
from support import output_of


def test_the_probe_leaves_signals_forks_and_errors_to_the_program(sanitized):
    program = """import os, re, signal, time
calls = []
signal.signal(signal.SIGURG, lambda *_: calls.append(1))
import json, decimal, fractions
time.sleep(0.02)
assert len(calls) <= 2, calls
assert os.stat in os.supports_dir_fd
try: re.compile("(")
except re.error: pass
else: raise SystemExit(1)
if not os.fork():
    import csv
    raise SystemExit
assert os.wait()[1] == 0
"""
    assert why_one(sanitized, {"main.py": program}).causes


@pytest.mark.parametrize("call", ["usleep(100_000)", "poll(None, 0, 100)"])
def test_a_sleep_in_c_is_not_cut_short(sanitized, call):
    program = f"import ctypes\nassert ctypes.CDLL(None).{call} == 0"
    assert why_one(sanitized, {"main.py": program}).leads_with("main.py:2")["delta_ms"] > 90


def test_a_library_may_wait_for_a_thread_as_it_loads(startbench, tmp_path):
    source = """#include <pthread.h>
        #include <unistd.h>
        void *nap(void *nothing) { usleep(1000); return nothing; }
        __attribute__((constructor)) void load(void)
        { pthread_t thread; pthread_create(&thread, 0, nap, 0); pthread_join(thread, 0); }"""
    output_of("cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "nap.so", text=source)
    assert why_one(startbench, {"main.py": "import ctypes\nctypes.CDLL('./nap.so')"}).sentences


@pytest.mark.parametrize("version", VERSIONS)
def test_watched_functions_can_be_pickled_and_inspected(startbench, python, version):
    program = """import collections, inspect, os, pickle, subprocess
for each in os.stat, open, collections.namedtuple, subprocess.Popen.wait:
    assert pickle.loads(pickle.dumps(each)) is each
assert "timeout" in inspect.signature(subprocess.Popen.wait).parameters
assert "def wait" in inspect.getsource(subprocess.Popen.wait)
assert "rename" in collections.namedtuple.__kwdefaults__
class A: stat = os.stat
A().stat(".")
"""
    assert why_one(startbench, {"main.py": program}, python(version).executable).sentences

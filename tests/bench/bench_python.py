"""Calls from Python and into it, beside plain extension functions, ctypes, cffi and pybind11."""

import ctypes
import importlib
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import cffi
import numpy
from measure import report

import tenon

PARTS = Path(os.environ["TENON_BUILD"], "bench/python-parts")
PLUGIN = str(PARTS / "plugins/timed.so")
UNROLLED = 10


class Holder:
    def __init__(self, name, value):
        setattr(self, name, value)


def times(*cases, calls=20000, rounds=25):
    """The best ns for each (statement, f). Rounds alternate, so that all meet the same noise."""
    setup = "f, x, words, few, many = given"
    data = numpy.ones((10, 10)), "a string of thirty-two letters..", [1] * 10, [1] * 10000
    timers = [timeit.Timer(";".join([statement] * UNROLLED), setup, globals={"given": (f, *data)})
              for statement, f in cases]
    runs = [[timer.timeit(calls // UNROLLED) for timer in timers] for _ in range(rounds)]
    return [min(seconds) / calls * 1e9 for seconds in zip(*runs)]


def compare(work, statement, baseline, ours, target, peers):
    base, mine, *others = times(*((statement, f) for f in (baseline, ours, *peers.values())))
    report(work, mine, base, target)
    for name, other in zip(peers, others):
        report(f"  against {name}", mine, other)


def foreign_adds():
    through_ctypes = ctypes.CDLL(PLUGIN, os.RTLD_LAZY).plain_add
    through_ctypes.argtypes, through_ctypes.restype = [ctypes.c_int64] * 2, ctypes.c_int64
    ffi = cffi.FFI()
    ffi.cdef("int64_t plain_add(int64_t, int64_t);")
    return {"cffi": ffi.dlopen(PLUGIN, ffi.RTLD_LAZY).plain_add, "ctypes": through_ctypes}


def calls():
    sys.path.insert(0, str(PARTS))
    plain, bound = map(importlib.import_module, ["plain", "bound"])
    timed, boxes = tenon.fn.timed, tenon.fn.boxes
    compare("Python call, .quick", "f(2, 3)", plain.add, timed.add, 1.4, {"pybind11": bound.add})
    report("Python call, .quick, in a plugin with a type, against none",
           *times(("f(2, 3)", boxes.add), ("f(2, 3)", timed.add)), 1.15)
    compare("Python call, releasing the GIL, against a plain one that does", "f(2, 3)",
            plain.add_released, timed.add_released, 1.15,
            {"pybind11": bound.add_released} | foreign_adds())
    compare("Python call with a NumPy array, .quick", "f(x)", plain.first, timed.first, 1.5,
            {"pybind11": bound.first})
    for work, statement, name, count in [
        ("named arguments", "f(a=2, b=3)", "add", 20000),
        ("a string in and out", "f(words)", "same_text", 20000),
        ("a list of 10 in and out", "f(few)", "same_list", 10000),
        ("a list of 10,000 in and out", "f(many)", "same_list", 20),
    ]:
        pair = times(*((statement, getattr(home, name)) for home in (timed, bound)), calls=count)
        report(f"Python, {work}, against pybind11", *pair)
    report("Python, an object result, against pybind11",
           *times(("f(1)", boxes.pack), ("f(1)", bound.pack)))
    report("Python, a method, against pybind11",
           *times(("f.get()", boxes.pack(1)), ("f.get()", bound.pack(1))))
    held, from_fn, from_tenon, from_holders = times(
        ("f(2, 3)", timed.add), ("f.timed.add(2, 3)", tenon.fn), ("f.fn.timed.add(2, 3)", tenon),
        ("f.timed.add(2, 3)", Holder("timed", Holder("add", timed.add))))
    report("Python, fn.timed.add against a held function", from_fn, held, 1.5)
    report("Python, tenon.fn.timed.add against a held function", from_tenon, held, 1.5)
    report("  two attributes of plain Python objects, likewise", from_holders, held)
    ours, theirs, least = (ns / 1000 for ns in times(
        *(("f(lambda i: i, 1000)", home.repeat) for home in (timed, bound, plain)), calls=20))
    report("C calling Python, against pybind11", ours, theirs, 0.8)
    report("  the GIL and the Python function alone, likewise", least, theirs)
    report("Python, passing a callback, against pybind11",
           *times(("f(abs, 0)", timed.repeat), ("f(abs, 0)", bound.repeat)))


def registrations():
    def each_ns(first, end):
        began = time.perf_counter_ns()
        for i in range(first, end):
            tenon.register(f"app.f{i}", lambda x: x)
        return (time.perf_counter_ns() - began) / (end - first)

    few = each_ns(0, 1000)
    report("Python: register, each of 10,000 functions / of 1,000", each_ns(1000, 11000), few)


def start_up(env):
    def run(code):
        began = time.perf_counter_ns()
        subprocess.run([sys.executable, "-c", code], env=env, check=True)
        return time.perf_counter_ns() - began

    first_call = "import tenon; tenon.fn.timed.add(2, 3)"
    bare, whole = map(min, zip(*[(run("pass"), run(first_call)) for _ in range(40)]))
    report("import tenon and the first call, against Python's start", whole - bare, bare, 0.5)


def main():
    with tempfile.TemporaryDirectory() as folder:
        ini = Path(folder, "tenon.ini")
        ini.write_text(f"[host]\nplugin_dir = {PARTS}/plugins\n")
        os.environ.update(XDG_CACHE_HOME=folder, XDG_STATE_HOME=folder, TENON_CONFIG=str(ini))
        calls()
        registrations()
        tenon.stop()
        start_up({name: value for name, value in os.environ.items()
                  if name != "PYTHONDONTWRITEBYTECODE"})


main()

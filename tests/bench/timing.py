"""Times contestants in turn, so that all of them meet the same noise."""

import ctypes
import os
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from layer import Floats, Tensors, aligned

HERE = Path(__file__).resolve().parent
TURN_SECONDS = 0.002
THREADED_TURN_SECONDS = 0.02
CORES = os.sched_getaffinity(0)  # before OpenMP binds this thread to the first


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CC", "cc"))


def build_library(source: Path, library: Path, flags: list[str]) -> ctypes.CDLL:
    subprocess.run([*compiler(), "-shared", "-fPIC", str(source), "-o", str(library), *flags], check=True)
    return ctypes.CDLL(str(library))


@contextmanager
def other_cores() -> Iterator[None]:
    """Threads that start within it stay off the core that this one is bound to."""
    own = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES - own or CORES)
    try:
        yield
    finally:
        os.sched_setaffinity(0, own)


def await_idle_threads() -> None:
    """A library's threads spin for a while after its work, on a core that the next contestant needs."""
    nap = 0.01
    for _ in range(200):
        start = time.process_time()
        time.sleep(nap)
        if time.process_time() - start < nap / 10:
            return


@dataclass
class Contestant:
    function: Any
    arguments: list[int] | None  # for a C function; a Python one takes none
    buffers: object = None  # what must outlive the calls
    result: Callable[[], Floats | None] | None = None  # if it has an output of its own; None is not to be compared


class Timer:
    def __init__(self, folder: Path) -> None:
        flags = ["-O2", "-march=native", "-ffp-contract=fast"]
        self.library = build_library(HERE / "timing.c", folder / "timing.so", flags)
        self.library.seconds_per_call.restype = ctypes.c_double
        values = aligned([16])
        self.peak = Contestant(self.library.peak, [values.ctypes.data], values)
        self.peak_multiply_adds = ctypes.c_int64.in_dll(self.library, "peak_multiply_adds").value

    def stream(self, tensors: Tensors) -> Contestant:
        arrays = (tensors.input, tensors.weights, tensors.output)
        return Contestant(
            self.library.stream, [number for array in arrays for number in (array.ctypes.data, array.size)]
        )

    def time(self, contestant: Contestant, calls: int = 1) -> float:
        function = contestant.function
        if contestant.arguments is not None:
            arguments = (ctypes.c_void_p * 8)(*contestant.arguments)
            return float(self.library.seconds_per_call(function, arguments, ctypes.c_int64(calls)))
        start = time.perf_counter()
        for _ in range(calls):
            function()
        return (time.perf_counter() - start) / calls

    def calls_per_turn(self, contestant: Contestant, seconds: float) -> int:
        calls = 1
        while self.time(contestant, calls) * calls < seconds:
            calls *= 2
        return calls

    def race(self, contestants: dict[str, Contestant], rounds: int, threads: int = 1) -> dict[str, float]:
        """Median seconds per call. An untimed call before each turn gives the contestant its caches back."""
        for contestant in contestants.values():
            self.time(contestant)
        turn = TURN_SECONDS if threads == 1 else THREADED_TURN_SECONDS
        calls = {name: self.calls_per_turn(contestant, turn) for name, contestant in contestants.items()}
        times: dict[str, list[float]] = {name: [] for name in contestants}
        for _ in range(rounds):
            for name, contestant in contestants.items():
                if threads > 1:
                    await_idle_threads()
                self.time(contestant)
                times[name].append(self.time(contestant, calls[name]))
        return {name: statistics.median(samples) for name, samples in times.items()}

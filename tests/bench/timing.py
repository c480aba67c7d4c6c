"""Times contestants in turn, so that all of them meet the same noise."""

import ctypes
import os
import shlex
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from layer import aligned

HERE = Path(__file__).resolve().parent
TURN_SECONDS = 0.002


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CC", "cc"))


def build_library(source: Path, library: Path, flags: list[str]) -> ctypes.CDLL:
    subprocess.run([*compiler(), "-shared", "-fPIC", str(source), "-o", str(library), *flags], check=True)
    return ctypes.CDLL(str(library))


@dataclass
class Contestant:
    function: Any
    arguments: list[int]
    buffers: object = None  # what the arguments point into


class Timer:
    def __init__(self, folder: Path) -> None:
        flags = ["-O2", "-march=native", "-ffp-contract=fast"]
        self.library = build_library(HERE / "timing.c", folder / "timing.so", flags)
        self.library.seconds_per_call.restype = ctypes.c_double
        values = aligned([16])
        self.peak = Contestant(self.library.peak, [values.ctypes.data], values)
        self.peak_multiply_adds = ctypes.c_int64.in_dll(self.library, "peak_multiply_adds").value

    def time(self, contestant: Contestant, calls: int = 1) -> float:
        arguments = (ctypes.c_void_p * 4)(*contestant.arguments)
        return float(self.library.seconds_per_call(contestant.function, arguments, ctypes.c_int64(calls)))

    def calls_per_turn(self, contestant: Contestant) -> int:
        calls = 1
        while self.time(contestant, calls) * calls < TURN_SECONDS:
            calls *= 2
        return calls

    def race(self, contestants: dict[str, Contestant], rounds: int) -> dict[str, float]:
        """Median seconds per call. An untimed call before each turn gives the contestant its caches back."""
        for contestant in contestants.values():
            self.time(contestant)
        calls = {name: self.calls_per_turn(contestant) for name, contestant in contestants.items()}
        times: dict[str, list[float]] = {name: [] for name in contestants}
        for _ in range(rounds):
            for name, contestant in contestants.items():
                self.time(contestant)
                times[name].append(self.time(contestant, calls[name]))
        return {name: statistics.median(samples) for name, samples in times.items()}

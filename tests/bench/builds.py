"""A model as convgen runs it: from written C, and through the library with libtcc."""

import ctypes
import json
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np

from runtimes import Call, Tensors


def aligned(shape: Any, dtype: Any = np.uint8) -> Any:
    count = int(np.prod(shape)) * np.dtype(dtype).itemsize
    room = np.zeros(count + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:count].view(dtype).reshape(shape)


def address(array: Any) -> Any:
    return array.ctypes.data_as(ctypes.c_void_p)


class Builds:
    def __init__(self, convgen: Path, words: list[str], folder: Path) -> None:
        self.convgen, self.words, self.folder = convgen, words, folder
        self.facts = json.loads(self.run("explain", "--target", "native", "--json"))

    def run(self, *words: Any) -> bytes:
        return subprocess.run([self.convgen, *words, *self.words], capture_output=True, check=True).stdout

    def tensors(self, kind: str) -> Tensors:
        return [aligned(tensor["shape"], tensor["dtype"]) for tensor in self.facts[kind]]

    def written(self, inputs: Tensors) -> Call:
        self.run(
            "-o",
            self.folder / "net.c",
            "--target",
            "native",
            "--name",
            "net",
            "--weights-file=" + str(self.folder / "net.weights"),
        )
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "net.c", "-o", "net.so"], cwd=self.folder, check=True)
        library = ctypes.CDLL(str(self.folder / "net.so"))
        stored = np.fromfile(self.folder / "net.weights", np.uint8)
        weights, outputs = aligned(stored.size), self.tensors("outputs")
        weights[:] = stored
        pointers = [address(array) for array in (*inputs, weights, *outputs, aligned(self.facts["scratch_bytes"] + 1))]

        def call() -> Tensors:
            library.net(*pointers)
            return outputs

        return call

    def in_memory(self, rounds: int) -> tuple[float, float]:
        """libtcc's speed as a share of the C compiler's, and the seconds from the model's file to a kernel.

        The race takes no options, so it gets the imported model, and reading the original is added to that.
        """
        self.run("import", "-o", self.folder / "imported")
        command = [self.convgen.parent / "tests/bench_jit", self.folder / "imported/network.json", "native", rounds]
        by_tcc, by_cc, compiling = map(float, subprocess.check_output(list(map(str, command))).split())
        start = time.perf_counter()
        self.run("--dump", "homes")
        return by_cc / by_tcc, compiling + time.perf_counter() - start

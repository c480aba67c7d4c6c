"""A layer's generated kernel as a contestant, and what it cost to make."""

import ctypes
import json
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from layer import Layer, Tensors, aligned
from timing import Contestant


@dataclass
class Build:
    source: Path
    generate_seconds: float
    generate_megabytes: float
    compile_seconds: float
    code_bytes: int


def timed(command: list[str]) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - start


def build_kernel(layer: Layer, source: Path, options: list[str], compile_command: list[str]) -> Build:
    spec, memory, objects = (source.with_suffix(suffix) for suffix in (".json", ".memory", ".o"))
    spec.write_text(json.dumps(layer.spec))
    generate = [str(layer.convgen), str(spec), "-o", str(source), "--name", "layer", *options]
    generate_seconds = timed(["time", "-f", "%M", "-o", str(memory), *generate])
    compile_seconds = timed([*compile_command, "-fPIC", "-c", str(source), "-o", str(objects)])
    timed([*compile_command, "-shared", str(objects), "-o", str(source.with_suffix(".so"))])
    sizes = subprocess.run(["size", str(objects)], capture_output=True, text=True, check=True).stdout
    code_bytes = int(sizes.splitlines()[1].split()[0])
    return Build(source, generate_seconds, int(memory.read_text()) / 1024, compile_seconds, code_bytes)


def enter_kernel(source: Path, layer: Layer, tensors: Tensors) -> Contestant:
    sizes = {name: int(size) for name, size in re.findall(r"#define LAYER_(\w+)_BYTES (\d+)", source.read_text())}
    packed, scratch = aligned([sizes["PACKED"] // 4 + 1]), aligned([sizes["SCRATCH"] // 4 + 1])
    library = ctypes.CDLL(str(source.with_suffix(".so")))
    arguments = [tensors.input, tensors.output, scratch]
    if layer.has_weights:
        library.layer_pack(*(ctypes.c_void_p(array.ctypes.data) for array in (tensors.weights, tensors.bias, packed)))
        arguments.insert(1, packed)
    return Contestant(library.layer, [array.ctypes.data for array in arguments], arguments)

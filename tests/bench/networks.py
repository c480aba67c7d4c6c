"""Checks whole networks against PyTorch, and times their C beside ONNX Runtime on one thread."""

import argparse
import ctypes
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from exports import NETWORKS, export

ROOT = Path(__file__).resolve().parents[2]
TOLERANCE = 1e-4  # of the largest output


def timed(command: list[Any]) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def aligned(count: int) -> Any:
    room = np.zeros(count + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:count]


def load(stem: Path, sample: Any, output: Any) -> Callable[[], Any]:
    library = ctypes.CDLL(str(stem.with_suffix(".so")))
    stored = np.fromfile(stem.with_suffix(".weights"), np.uint8)
    weights = aligned(stored.size)
    weights[:] = stored
    scratch = aligned(int(re.findall(r"NET_SCRATCH_BYTES (\d+)", stem.with_suffix(".h").read_text())[0]))
    pointers = [array.ctypes.data_as(ctypes.c_void_p) for array in (sample, weights, output, scratch)]
    if not library.net_check(pointers[1], ctypes.c_size_t(weights.size)):
        raise RuntimeError(f"{stem}: the weights do not belong to the code")
    return partial(library.net, *pointers)


def peer(model: Path, sample: Any) -> Callable[[], Any]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return partial(session.run, None, {session.get_inputs()[0].name: sample})


def turn(run: Callable[[], Any]) -> float:
    """The first call gives the network its caches back."""
    run()
    start = time.perf_counter()
    for _ in range(3):
        run()
    return (time.perf_counter() - start) / 3


def measure(name: str, arguments: argparse.Namespace) -> tuple[float, float]:
    stem = arguments.folder / name
    model, code = stem.with_suffix(".onnx"), stem.with_suffix(".c")
    if not model.exists():
        export(name, arguments.folder)
    options = [model, "--target", "native", "--name", "net", "--weights-file"]
    generating = timed([arguments.convgen, *options, "-o", code])
    compiling = timed(["cc", "-O2", "-shared", "-fPIC", code, "-o", stem.with_suffix(".so")])
    facts = json.loads(subprocess.check_output([arguments.convgen, "explain", *options, "--json"]))
    recorded = dict(np.load(stem.with_suffix(".npz")))
    output = np.zeros_like(recorded["output"])
    ours, theirs = load(stem, recorded["input"], output), peer(model, recorded["input"])
    times = [(turn(ours), turn(theirs)) for _ in range(arguments.rounds)]
    error = float(np.abs(output - recorded["output"]).max() / np.abs(recorded["output"]).max())
    lead = statistics.median(other / own for own, other in times)
    own, other = (1e3 * statistics.median(column) for column in zip(*times, strict=True))
    print(
        f"{name:<17}{other:>8.2f}{own:>9.2f}{lead:>7.2f}x{error:>9.1e}{generating:>10.2f}{compiling:>9.1f}"
        f"{facts['weights_bytes'] / 1e6:>9.1f}{facts['scratch_bytes'] / 1e6:>7.1f}",
        flush=True,
    )
    return lead, error


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/bench/models", description=__doc__)
    parser.add_argument("-m", "--match", default="", help="only networks whose name matches this expression")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--folder", type=Path, default=ROOT / "build/models", help="exports are kept here")
    parser.add_argument("--convgen", type=Path, default=ROOT / "build/convgen")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    print(f"ONNX Runtime {onnxruntime.__version__}; calls in ms, generating and compiling in s, sizes in MB")
    print("network               ORT  convgen    lead    error  generate  compile  weights  arena")
    results = [measure(name, arguments) for name in NETWORKS if re.search(arguments.match, name)]
    leads, errors = zip(*results, strict=True)
    print(f"geometric mean {statistics.geometric_mean(leads):.2f}x, least {min(leads):.2f}x")
    return not all(error <= TOLERANCE for error in errors)


if __name__ == "__main__":
    sys.exit(main())

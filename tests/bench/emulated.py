"""The time of libtcc's kernels over gcc's, on AArch64 under QEMU."""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from layer import Layer, load_layers, quantised

HERE = Path(__file__).parent
PROJECT = HERE.parents[1]


def time_ratio(layer: Layer, target: str, rounds: int) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as spec:
        json.dump(layer.spec, spec)
        spec.flush()
        command = ["qemu-aarch64", str(PROJECT / "build-aarch64/tests/bench_jit"), spec.name, target, str(rounds)]
        by_tcc, by_gcc, _ = map(float, subprocess.check_output(command).split())
    return by_tcc / by_gcc


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/bench/aarch64", description=__doc__)
    parser.add_argument("--int8", action="store_true")
    parser.add_argument("--target", default="native", help="neon, or native, which has dot products")
    parser.add_argument("--rounds", type=int, default=1)
    arguments = parser.parse_args()
    ratios = []
    for layer in load_layers(HERE / "layers.json", "channels_last", PROJECT / "build/convgen"):
        ratios.append(time_ratio(quantised(layer) if arguments.int8 else layer, arguments.target, arguments.rounds))
        print(f"{layer.name:<24}{ratios[-1]:6.2f}x", flush=True)
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}x, most {max(ratios):.2f}x")


if __name__ == "__main__":
    main()

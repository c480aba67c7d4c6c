"""Measures how the generator's time and memory grow with a layer's weights, and with a network's layers."""

import argparse
import json
import math
import os
import random
import struct
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
RESNET_STAGES = [3, 4, 6, 3]  # ResNet-50's bottleneck blocks
Spec = dict[str, Any]


def weights_file(folder: Path, shape: list[int]) -> str:
    """Random floats, a file for each shape. They go out in pieces, since a child's peak RSS starts at its parent's."""
    path = folder / f"{'x'.join(map(str, shape))}.npy"
    if path.exists():
        return path.name
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {tuple(shape)}}}".ljust(117) + "\n"
    dice, count, piece = random.Random(0), math.prod(shape), 4096
    with path.open("wb") as file:
        file.write(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode())
        for start in range(0, count, piece):
            values = [dice.uniform(-0.1, 0.1) for _ in range(min(piece, count - start))]
            file.write(struct.pack(f"<{len(values)}f", *values))
    return path.name


def weights_shape(spec: Spec) -> list[int]:
    return [spec["out_channels"], spec["input"][-1] // spec.get("groups", 1), *spec["kernel"]]


def largest_layer(folder: Path, times: int) -> Spec:
    """The benchmark's convolution with the most weights, with so many times its output channels."""
    families = json.loads((ROOT / "tests/bench/layers.json").read_text()).values()
    convolutions = [spec for family in families for spec in family if spec["op"] == "conv"]
    spec: Spec = max(convolutions, key=lambda spec: math.prod(weights_shape(spec)))
    spec["out_channels"] *= times
    return spec | {
        "weights": weights_file(folder, weights_shape(spec)),
        "bias": weights_file(folder, [spec["out_channels"]]),
    }


@dataclass
class Network:
    folder: Path
    channels: int
    layers: list[Spec] = field(default_factory=list)

    def add(self, op: str, **keys: Any) -> str:
        name = f"{op}{len(self.layers)}"
        self.layers.append({"name": name, "op": op, **keys})
        return name

    def conv(self, source: str, inputs: int, outputs: int, kernel: int, stride: int = 1, **keys: Any) -> str:
        weights = weights_file(self.folder, [outputs, inputs, kernel, kernel])
        bias = weights_file(self.folder, [outputs])
        self.channels = outputs
        return self.add(
            "conv", inputs=[source], weights=weights, bias=bias, strides=stride, padding=kernel // 2, **keys
        )

    def bottleneck(self, source: str, width: int, stride: int) -> str:
        inputs, outputs = self.channels, 4 * width
        shortcut = source if inputs == outputs and stride == 1 else self.conv(source, inputs, outputs, 1, stride)
        body = self.conv(source, inputs, width, 1, activation="relu")
        body = self.conv(body, width, width, 3, stride, activation="relu")
        return self.add("add", inputs=[shortcut, self.conv(body, width, outputs, 1)], activation="relu")


def resnet(width: int, folder: Path, times: int) -> Spec:
    """ResNet-50, whose own width is 64, so many times in a row. Each result is resized to be the next one's image."""
    network, last = Network(folder, 3), "input"
    for repeat in range(times):
        if repeat:
            network.conv(last, network.channels, 3, 1)
            last = network.add("resize", output_shape=224)
        network.conv(last, 3, width, 7, 2, activation="relu")
        last = network.add("max_pool", kernel=3, strides=2, padding=1)
        for stage, blocks in enumerate(RESNET_STAGES):
            for block in range(blocks):
                last = network.bottleneck(last, width << stage, 2 if stage and not block else 1)
    network.add("global_average_pool", keep_dims=False)
    network.add("dense", weights=weights_file(folder, [1000 * width // 64, network.channels]))
    return {"framework": "pytorch", "input": [1, 3, 224, 224], "layers": network.layers}


CASES: dict[str, tuple[Callable[[Path, int], Spec], list[str]]] = {
    "largest layer, baked": (largest_layer, []),
    "ResNet-50, weights file": (partial(resnet, 64), ["--weights-file"]),
    "ResNet-50 at 1/4 width, baked": (partial(resnet, 16), []),
}


def usage_of(command: list[str]) -> tuple[float, float]:
    """CPU seconds, and peak RSS in MB."""
    with tempfile.TemporaryFile("w+") as log:
        child = os.posix_spawn(command[0], command, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, log.fileno(), 2)])
        _, status, usage = os.wait4(child, 0)
        log.seek(0)
        if status:
            sys.exit(f"{' '.join(command)} failed: {log.read()}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def measure(folder: Path, spec: Spec, command: list[str], runs: int) -> tuple[float, float]:
    """The least of each, since other work on the machine can only add to them."""
    path = folder / "spec.json"
    path.write_text(json.dumps(spec))
    usages = [usage_of([*command, str(path), "-o", str(folder / "x.c")]) for _ in range(runs)]
    return min(seconds for seconds, _ in usages), min(megabytes for _, megabytes in usages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--convgen", default=str(ROOT / "build/convgen"))
    parser.add_argument("--target", default="avx2")
    parser.add_argument("--times", type=int, default=10, help="how many times larger the second size is")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print(f"| Case | CPU, s | at {options.times}x | Ratio | Peak RSS, MB | at {options.times}x | Ratio |")
    print("| --- " * 7 + "|")
    with tempfile.TemporaryDirectory(prefix="convgen-growth-") as name:
        folder = Path(name)
        for case, (make_spec, flags) in CASES.items():
            command = [options.convgen, "--target", options.target, *flags, "--name", "x"]
            (seconds, megabytes), (more_seconds, more_megabytes) = (
                measure(folder, make_spec(folder, times), command, options.runs) for times in (1, options.times)
            )
            print(
                f"| {case} | {seconds:.2f} | {more_seconds:.2f} | {more_seconds / seconds:.1f} "
                f"| {megabytes:.0f} | {more_megabytes:.0f} | {more_megabytes / megabytes:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()

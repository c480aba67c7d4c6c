"""The benchmark's layers in int8, against XNNPACK."""

import argparse
import statistics
from dataclasses import replace
from pathlib import Path

import numpy as np

from kernel import build_kernel, enter_kernel
from layer import Layer, Tensors, quantised
from peers.xnnpack import Xnnpack
from timing import Timer, compiler

FRAMEWORKS = ("onnx", "tflite")  # they differ in how the sums are scaled; XNNPACK does that as onnx does
HEADING = f"{'int8 layer; times in us':<24}{'XNNPACK':>10}" + "".join(f"{name:>10}{'lead':>8}" for name in FRAMEWORKS)


def under_rules_of(framework: str, layer: Layer) -> Layer:
    explicit = {key: layer.facts[key] for key in ("weights_layout",) if key in layer.facts}
    return replace(layer, spec={**layer.spec, **explicit, "framework": framework})


def race_layer(arguments: argparse.Namespace, layer: Layer, timer: Timer, folder: Path) -> dict[str, float]:
    tensors = Tensors(layer)
    peer = Xnnpack().enter(layer, tensors, 1)
    contestants = {"XNNPACK": peer} if peer else {}
    if peer:
        timer.time(peer)
    expected = peer.result() if peer and peer.result else None
    for framework in FRAMEWORKS:
        source = folder / f"{layer.name}-{layer.layout}-{framework}.c"
        build_kernel(under_rules_of(framework, layer), source, ["--target", arguments.target], [*compiler(), "-O2"])
        contestants[framework] = enter_kernel(source, layer, tensors)
        timer.time(contestants[framework])
        if expected is not None and np.abs(expected.ravel().astype(int) - tensors.output.ravel()).max() > 1:
            raise RuntimeError(f"{layer.name}, {layer.layout}: XNNPACK and convgen differ by more than a rounding")
    return timer.race(contestants, arguments.rounds)


def race_integers(arguments: argparse.Namespace, layers: list[Layer], timer: Timer, folder: Path) -> None:
    print(HEADING)
    leads: dict[str, dict[str, float]] = {framework: {} for framework in FRAMEWORKS}
    for layer in layers:
        times = race_layer(arguments, quantised(layer), timer, folder)
        row = f"{layer.name:<24}" + (f"{times['XNNPACK'] * 1e6:>10.2f}" if "XNNPACK" in times else f"{'-':>10}")
        for framework in FRAMEWORKS:
            if "XNNPACK" in times:
                leads[framework][layer.name] = times["XNNPACK"] / times[framework]
            lead = f"{leads[framework][layer.name]:.2f}x" if "XNNPACK" in times else "-"
            row += f"{times[framework] * 1e6:>10.2f}{lead:>8}"
        print(row, flush=True)
    for framework, values in leads.items():
        if values:
            print(
                f"{framework}: geometric mean {statistics.geometric_mean(values.values()):.2f}x, median "
                f"{statistics.median(values.values()):.2f}x, least {min(values.values()):.2f}x"
            )

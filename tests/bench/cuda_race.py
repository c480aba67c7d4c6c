"""Checks the kernels that cuda_kernels.py wrote, and races them against cuDNN. It needs nvcc, PyTorch and a GPU."""

import argparse
import ctypes
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch

from cuda_kernels import Case
from cuda_peers import Call, TorchLayer

STAND_IN = Path(__file__).parents[1] / "cuda/cc"
CALLS_PER_GRAPH, ROUNDS = 10, 15


def build(folder: Path, name: str, device: str) -> Path:
    library = folder / f"{name}.{device}.so"
    compiler = ["nvcc", "-arch=native", "-lineinfo", "-Xcompiler"] if device == "cuda" else [str(STAND_IN)]
    source = folder / f"{name}.cu"
    if not library.exists() or library.stat().st_mtime < source.stat().st_mtime:
        subprocess.run([*compiler, "-fPIC", "-shared", str(source), "-o", str(library)], check=True)
    return library


class Kernel:
    def __init__(self, case: Case, layer: TorchLayer, path: Path) -> None:
        library, name, facts, device = ctypes.CDLL(str(path.resolve())), case["name"], case["facts"], layer.input.device
        self.name, self.is_last = name, facts["layout"].endswith("C")
        self.output = torch.full(facts["output"], torch.nan, device=device)
        self.tensors = [(layer.input.movedim(1, -1) if self.is_last else layer.input).contiguous()]
        if facts["packed_bytes"]:
            given = [layer.weights.cpu(), layer.bias.cpu(), torch.empty(facts["packed_bytes"], dtype=torch.uint8)]
            library[f"{name}_pack"](*(ctypes.c_void_p(tensor.data_ptr()) for tensor in given))
            self.tensors.append(given[-1].to(device))
        self.tensors += [self.output, torch.empty(facts["scratch_bytes"], dtype=torch.uint8, device=device)]
        self.launch = library[f"{name}_launch"]

    def __call__(self) -> None:
        stream = torch.cuda.current_stream().cuda_stream if self.output.is_cuda else 0
        if error := self.launch(*map(ctypes.c_void_p, [*(tensor.data_ptr() for tensor in self.tensors), stream])):
            raise RuntimeError(f"{self.name}: the launch failed with CUDA's error {error}")

    def check(self, expected: Any) -> None:
        self()
        error = ((self.output.movedim(-1, 1) if self.is_last else self.output) - expected).abs().max()
        if not error <= 2e-4 * expected.square().mean().sqrt():
            raise RuntimeError(f"{self.name}: an output is off by {error:.3g}")


def seconds(call: Call) -> float:
    """The median of a call in a CUDA graph. The first calls let cuDNN's benchmark mode choose."""
    stream, graph, times = torch.cuda.Stream(), torch.cuda.CUDAGraph(), []
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            call()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, stream=stream):
        for _ in range(CALLS_PER_GRAPH):
            call()
    for _ in range(ROUNDS):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        graph.replay()  # so that the GPU is busy while the next is launched
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) / 1000 / CALLS_PER_GRAPH)
    return float(statistics.median(times))


def best_of_peers(layer: TorchLayer, allows_tf32: bool) -> float:
    times = []
    with torch.backends.cudnn.flags(enabled=True, benchmark=True, allow_tf32=allows_tf32):
        for call in layer.contestants():
            try:
                call()
            except RuntimeError as error:  # cuDNN has no fused call for some layers
                print(f"one way in PyTorch is left out: {str(error).splitlines()[0]}", file=sys.stderr)
                continue
            times.append(seconds(call))
    return min(times)


def measure_limits() -> tuple[float, float]:
    """Multiply-adds a second at the top clock, and the bytes that a large copy moves."""
    card = torch.cuda.get_device_properties(0)
    megahertz = subprocess.check_output(["nvidia-smi", "--query-gpu=clocks.max.sm", "--format=csv,noheader,nounits"])
    lanes = 64 if (card.major, card.minor) <= (8, 0) else 128
    source, copy = (torch.empty(1 << 29, dtype=torch.uint8, device="cuda") for _ in range(2))
    return card.multi_processor_count * lanes * int(megahertz.split()[0]) * 1e6, (1 << 30) / seconds(
        lambda: copy.copy_(source)
    )


def share_of_limit(facts: Case, time: float, limits: tuple[float, float]) -> str:
    arithmetic = facts["multiply_adds"] / limits[0] / time
    memory = (facts["input_bytes"] + facts["output_bytes"] + facts["packed_bytes"]) / limits[1] / time
    return f"{arithmetic:5.0%} of the FMA peak" if arithmetic > memory else f"{memory:5.0%} of the bandwidth"


def race(cases: list[Case], libraries: dict[str, Path]) -> None:
    """Each side takes its faster layout."""
    limits, leads = measure_limits(), defaultdict(list)
    print(f"{torch.cuda.get_device_name()}; cuDNN {torch.backends.cudnn.version()}; PyTorch {torch.__version__}")
    print(f"{'times in us':<24}{'batch':>6}{'last':>9}{'first':>9}{'cuDNN':>9}{'lead':>8}{'TF32':>9}")
    for pair in zip(cases[::2], cases[1::2], strict=True):
        case, layer = pair[0], TorchLayer(pair[0], "cuda")
        own = [seconds(Kernel(each, layer, libraries[each["name"]])) for each in pair]
        peer, with_tf32 = best_of_peers(layer, False), best_of_peers(layer, True)
        for group in (case["family"], f"batch {case['batch']}", "all"):
            leads[group].append(peer / min(own))
        times = "".join(f"{time * 1e6:9.1f}" for time in (*own, peer))
        share = share_of_limit(case["facts"], min(own), limits)
        print(
            f"{case['layer']:<24}{case['batch']:>6}{times}{peer / min(own):7.2f}x{with_tf32 * 1e6:9.1f}  {share}",
            flush=True,
        )
    for group, values in leads.items():
        print(f"{group}: geometric mean {statistics.geometric_mean(values):.2f}x, least {min(values):.2f}x")


def sanitise(arguments: argparse.Namespace) -> bool:
    """Without PyTorch's cache of memory, each tensor is an allocation whose ends the tool knows."""
    if not shutil.which("compute-sanitizer"):
        print("compute-sanitizer was skipped, since it is not on PATH")
        return True
    own = [sys.executable, __file__, str(arguments.folder), "--launch-only", "--batch", "1", "--match", arguments.match]
    environment = os.environ | {"PYTORCH_NO_CUDA_MEMORY_CACHING": "1"}
    for tool in ("memcheck", "racecheck"):
        if subprocess.call(["compute-sanitizer", "--error-exitcode=1", f"--tool={tool}", *own], env=environment):
            print(f"{tool} found a fault, or does not work here; --no-sanitizer leaves it out")
            return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/bench/cuda", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-m", "--match", default="", help="only layers whose family/name matches this expression")
    parser.add_argument("--batch", type=int, choices=(1, 16))
    parser.add_argument("--no-sanitizer", action="store_true")
    parser.add_argument("--stand-in", action="store_true", help="only check the results, on the CPU")
    parser.add_argument("--launch-only", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    device = "cpu" if arguments.stand_in else "cuda"
    if device == "cuda" and not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU")
    cases = json.loads((arguments.folder / "layers.json").read_text())
    cases = [
        case
        for case in cases
        if re.search(arguments.match, f"{case['family']}/{case['layer']}") and arguments.batch in (None, case["batch"])
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        libraries = dict(pool.map(lambda case: (case["name"], build(arguments.folder, case["name"], device)), cases))
    for case in cases:
        layer = TorchLayer(case, device)
        kernel = Kernel(case, layer, libraries[case["name"]])
        if arguments.launch_only:
            kernel()
            torch.cuda.synchronize()
        else:
            kernel.check(layer.expected())
    if arguments.launch_only:
        return 0
    print(f"{len(cases)} kernels agree with PyTorch in float64")
    if arguments.stand_in:
        return 0
    race(cases, libraries)
    return int(not (arguments.no_sanitizer or sanitise(arguments)))


if __name__ == "__main__":
    sys.exit(main())

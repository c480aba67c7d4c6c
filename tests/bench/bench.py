"""Times convgen's kernels beside oneDNN 3, in both layouts. docs/performance.md has the method."""

import argparse
import os
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from kernel import Build, build_kernel, enter_kernel
from layer import Layer, Tensors, load_layers
from onednn import OneDnn
from report import HEADING, Jit, Result, format_row, format_summary
from timing import HERE, Contestant, Timer, compiler

LAYOUTS = ["channels_last", "channels_first"]
TOLERANCE = 2e-4  # of the output's root mean square
THREADED_FROM_SECONDS = 1e-3


class Bench:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments = arguments
        self.folder = folder
        self.timer = Timer(folder)
        self.onednn = OneDnn(Path(os.environ["ONEDNN_ROOT"]), folder)

    def source(self, layer: Layer, variant: str) -> Path:
        return self.folder / f"{layer.name}-{layer.layout}-{variant}.c"

    def check_outputs(self, layer: Layer, tensors: Tensors, contestants: dict[str, Contestant]) -> None:
        outputs = {}
        for name, contestant in contestants.items():
            tensors.output.fill(np.nan)
            self.timer.time(contestant)
            outputs[name] = tensors.output.copy()
        slack = TOLERANCE * np.sqrt(np.mean(np.square(outputs["native"], dtype=np.float64)))
        for name, output in outputs.items():
            if not np.all(np.abs(output - outputs["native"]) <= slack):
                raise RuntimeError(f"{layer.name}, {layer.layout}: {name} and native give different outputs")

    def measure_scaling(self, layer: Layer, tensors: Tensors, native: Contestant) -> float:
        source = self.source(layer, "threads")
        build_kernel(layer, source, ["--target", self.arguments.target, "--threads", "2"], ["-O2", "-fopenmp"])
        contestants = {"native": native, "threads": enter_kernel(source, layer, tensors)}
        self.check_outputs(layer, tensors, contestants)
        times = self.timer.race(contestants, self.arguments.rounds)
        return times["native"] / times["threads"]

    def measure_jit(self, build: Build) -> Jit:
        program = self.arguments.convgen.parent / "tests/bench_jit"
        command = [program, build.source.with_suffix(".json"), self.arguments.target, str(self.arguments.rounds)]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
        tcc, cc, compile_seconds = map(float, done.stdout.split())
        return Jit(cc / tcc, compile_seconds)

    def measure(self, layer: Layer) -> Result:
        tensors = Tensors(layer)
        build = build_kernel(layer, self.source(layer, "native"), ["--target", self.arguments.target], ["-O2"])
        contestants = {"native": enter_kernel(build.source, layer, tensors)}
        contestants["oneDNN"] = self.onednn.enter(layer, tensors, self.timer)
        if not self.arguments.quick:
            source = self.source(layer, "portable")
            build_kernel(layer, source, ["--target", "portable"], ["-O3", "-march=native"])
            contestants["portable"] = enter_kernel(source, layer, tensors)
        self.check_outputs(layer, tensors, contestants)
        times = self.timer.race({**contestants, "peak": self.timer.peak}, self.arguments.rounds)
        ideal = layer.facts["multiply_adds"] * times["peak"] / self.timer.peak_multiply_adds
        result = Result(layer, build, times["oneDNN"], times["native"], ideal / times["native"])
        if not self.arguments.quick:
            result.jit = self.measure_jit(build)
            result.portable = times["native"] / times["portable"]
            if times["native"] > THREADED_FROM_SECONDS and (os.cpu_count() or 1) > 1:
                result.scaling = self.measure_scaling(layer, tensors, contestants["native"])
        return result


def cpu_name() -> str:
    info = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    found = [re.search(rf"^{key}\s*: (.*)", info, re.MULTILINE) for key in ("model name", "cpu family", "model")]
    values = [match[1] for match in found if match]
    return "{} (family {}, model {})".format(*values) if len(values) == len(found) else platform.machine()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("-m", "--match", default="", help="only layers whose family/name matches this expression")
    parser.add_argument("--layout", choices=LAYOUTS, help="only this layout")
    parser.add_argument("--layers", type=Path, default=HERE / "layers.json", help="channels-last specs, by family")
    parser.add_argument("--target", default="native")
    parser.add_argument("--rounds", type=int, default=31, help="turns that each contestant gets")
    parser.add_argument("--quick", action="store_true", help="leave out the portable, libtcc and two-thread kernels")
    parser.add_argument("--convgen", type=lambda path: Path(path).resolve(), default=HERE.parents[1] / "build/convgen")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="convgen-bench-") as folder:
            bench = Bench(arguments, Path(folder))
            version = subprocess.run([*compiler(), "--version"], capture_output=True, text=True, check=True).stdout
            print(f"{cpu_name()}; {version.splitlines()[0]}; oneDNN {bench.onednn.version()}")
            for layout in [arguments.layout] if arguments.layout else LAYOUTS:
                print(f"\n{layout}\n{HEADING}")
                results = []
                for layer in load_layers(arguments.layers, layout, arguments.convgen):
                    if re.search(arguments.match, f"{layer.family}/{layer.name}"):
                        results.append(bench.measure(layer))
                        print(format_row(results[-1]), flush=True)
                print(format_summary(results) if results else "no layer matches")
    except (RuntimeError, OSError, subprocess.CalledProcessError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

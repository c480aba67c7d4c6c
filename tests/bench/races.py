"""The races that one layer goes through."""

import argparse
import subprocess
from pathlib import Path

import numpy as np

from kernel import Build, build_kernel, enter_kernel, timed
from layer import Floats, Layer, Tensors
from peers import Peer
from peers.ncnn_net import Ncnn
from peers.onednn import OneDnn
from peers.ort import OnnxRuntime
from peers.xnnpack import Xnnpack
from report import RIVALS, Result, lead
from timing import CORES, Contestant, Timer, compiler

TOLERANCE = 2e-4  # of the output's root mean square
LARGE_FROM_SECONDS = 1e-3
HOPELESS = 4  # times the fastest rival's time: such a one is timed in a few turns only


class Races:
    def __init__(self, arguments: argparse.Namespace, onednn: Path, folder: Path) -> None:
        self.arguments = arguments
        self.folder = folder
        self.timer = Timer(folder)
        self.peers: dict[str, Peer] = {
            "oneDNN": OneDnn(onednn, folder, self.timer),
            "XNNPACK": Xnnpack(),
            "ORT": OnnxRuntime(),
            "ncnn": Ncnn(folder),
        }

    def build(self, layer: Layer, variant: str, options: list[str], flags: list[str]) -> Build:
        source = self.folder / f"{layer.name}-{layer.layout}-{variant}.c"
        target = "portable" if variant == "portable" else self.arguments.target
        command = ["clang"] if variant == "clang" else compiler()
        return build_kernel(layer, source, ["--target", target, *options], [*command, *flags])

    def output_of(self, contestant: Contestant, tensors: Tensors) -> Floats | None:
        tensors.output.fill(np.nan)
        self.timer.time(contestant)
        return contestant.result() if contestant.result else tensors.output

    def check_outputs(self, layer: Layer, tensors: Tensors, contestants: dict[str, Contestant]) -> None:
        expected = np.array(self.output_of(contestants["convgen"], tensors)).ravel()
        slack = TOLERANCE * np.sqrt(np.mean(np.square(expected, dtype=np.float64)))
        for name, contestant in contestants.items():
            output = self.output_of(contestant, tensors)
            if output is not None and not np.all(np.abs(output.ravel() - expected) <= slack):
                raise RuntimeError(f"{layer.name}, {layer.layout}: {name} and convgen give different outputs")

    def race(self, layer: Layer, builds: dict[str, Build], threads: int, rounds: int) -> dict[str, float]:
        tensors = Tensors(layer)
        entries = {name: peer.enter(layer, tensors, threads) for name, peer in self.peers.items()}
        peers = {name: entry for name, entry in entries.items() if entry}
        kernels = {name: enter_kernel(build.source, layer, tensors) for name, build in builds.items()}
        self.check_outputs(layer, tensors, peers | kernels)
        heat = self.timer.race(peers, 2, threads)
        fastest = min(seconds for name, seconds in heat.items() if name in RIVALS)
        finalists = {name: peer for name, peer in peers.items() if heat[name] < HOPELESS * fastest}
        limits = {"FMA": self.timer.peak, "memory": self.timer.stream(tensors)} if threads == 1 else {}
        return heat | self.timer.race(finalists | kernels | limits, rounds, threads)

    def race_libtcc(self, result: Result) -> None:
        program, spec = self.arguments.convgen.parent / "tests/bench_jit", result.build.source.with_suffix(".json")
        command = [program, spec, self.arguments.target, str(self.arguments.rounds)]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
        tcc, cc, result.jit_seconds = map(float, done.stdout.split())
        result.extras["libtcc"] = cc / tcc

    def race_scaled_up(self, result: Result) -> None:
        layer, rounds = result.layer, self.arguments.rounds // 2 | 1
        if "2 threads" in self.arguments.extras and len(CORES) > 1:
            build = self.build(layer, "threads", ["--threads", "2"], ["-O2", "-fopenmp"])
            result.extras["2 threads"] = lead(self.race(layer, {"convgen": build}, 2, rounds))
        if "batch 8" in self.arguments.extras:
            layer = layer.batched(8)
            build = self.build(layer, "batched", [], ["-O2"])
            result.extras["batch 8"] = lead(self.race(layer, {"convgen": build}, 1, rounds // 2 | 1))

    def build_variants(self, layer: Layer) -> dict[str, Build]:
        builds = {"convgen": self.build(layer, "native", [], ["-O2"])}
        if "portable" in self.arguments.extras:
            builds["portable"] = self.build(layer, "portable", [], ["-O3", "-march=native"])
        if "clang" in self.arguments.extras:
            builds["clang"] = self.build(layer, "clang", [], ["-O2"])
        if "tuned" in self.arguments.extras:
            spec, schedule = str(builds["convgen"].source.with_suffix(".json")), str(self.folder / "schedule.json")
            timed([str(layer.convgen), "tune", spec, "-o", schedule, "--target", self.arguments.target])
            builds["tuned"] = self.build(layer, "tuned", ["--schedule", schedule], ["-O2"])
        return builds

    def measure(self, layer: Layer) -> Result:
        builds = self.build_variants(layer)
        times = self.race(layer, builds, 1, self.arguments.rounds)
        times["FMA"] *= layer.facts["multiply_adds"] / self.timer.peak_multiply_adds
        result = Result(layer, builds.pop("convgen"), times)
        result.extras = {variant: times["convgen"] / times[variant] for variant in builds}
        if "libtcc" in self.arguments.extras:
            self.race_libtcc(result)
        if times["convgen"] > LARGE_FROM_SECONDS:
            self.race_scaled_up(result)
        return result

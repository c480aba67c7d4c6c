"""Times whole models beside OpenVINO, ncnn, and ONNX Runtime or LiteRT. docs/performance.md has the method."""

import argparse
import math
import re
import shlex
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import runtimes
from builds import Builds
from chart import draw_chart
from exports import NETWORKS, export
from machine import cpu_name
from runtimes import Call, Tensors

ROOT = Path(__file__).resolve().parents[2]
TOLERANCE = 1e-3  # of the largest output; integer models are not held to it, since runtimes round in their own ways
TURN_SECONDS = 0.01
PEERS = ("own", "OpenVINO", "ncnn")
HEADING = (
    "model; times in ms       own runtime  OpenVINO      ncnn   convgen    lead  libtcc    error  load: ours  OpenVINO"
)


@dataclass
class Outcome:
    name: str
    family: str
    seconds: dict[str, float]
    error: float
    in_memory: float
    load_seconds: tuple[float, float]

    @property
    def lead(self) -> float:
        return min(self.seconds.get(peer, math.inf) for peer in PEERS) / self.seconds["convgen"]

    def row(self) -> str:
        times = "".join(
            f"{1e3 * self.seconds[key]:10.2f}" if key in self.seconds else f"{'-':>10}" for key in (*PEERS, "convgen")
        )
        ours, theirs = (1e3 * seconds for seconds in self.load_seconds)
        return (
            f"{self.name:<26}{times}{self.lead:7.2f}x{self.in_memory:7.2f}x{self.error:9.0e}{ours:12.0f}{theirs:10.0f}"
        )


def fill(inputs: Tensors) -> Tensors:
    dice = np.random.default_rng(0)
    for x in inputs:
        x[...] = dice.random(x.shape) if x.dtype.kind == "f" else dice.integers(0, 128, x.shape)
    return inputs


def error_of(found: Tensors, right: Tensors) -> float:
    pairs = [(np.asarray(a, float).ravel(), np.asarray(b, float).ravel()) for a, b in zip(found, right, strict=False)]
    if len(found) != len(right) or any(a.size != b.size for a, b in pairs):
        return math.inf
    return float(max(np.abs(a - b).max() / max(np.abs(b).max(), 1e-2) for a, b in pairs))


def turn(call: Call, count: int) -> float:
    """The first call gives the model its caches back."""
    call()
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) / count


def measure(words: list[str], arguments: argparse.Namespace, folder: Path) -> Outcome:
    model, builds = Path(words[0]), Builds(arguments.convgen, words, folder)
    inputs = fill(builds.tensors("inputs"))
    calls = {
        "convgen": builds.written(inputs),
        "own": runtimes.in_own_runtime(model, inputs),
    }
    in_memory, own_load = builds.in_memory(arguments.rounds)
    right = calls["own"]()
    has_integers = b"(scale " in builds.run("--dump", "homes")
    start = time.perf_counter()
    if call := runtimes.in_openvino(model, inputs):
        calls["OpenVINO"] = call
    load_seconds = (own_load, time.perf_counter() - start if call else math.nan)
    if not has_integers and (call := runtimes.in_ncnn(model, inputs, folder)) and error_of(call(), right) < 0.02:
        calls["ncnn"] = call
    counts = {name: max(1, int(TURN_SECONDS / turn(call, 1))) for name, call in calls.items()}
    rounds = [{name: turn(call, counts[name]) for name, call in calls.items()} for _ in range(arguments.rounds)]
    seconds = {name: statistics.median(times[name] for times in rounds) for name in calls}
    error = error_of(calls["convgen"](), right)
    return Outcome(model.stem, "int8" if has_integers else "float32", seconds, error, in_memory, load_seconds)


def list_models(arguments: argparse.Namespace) -> list[list[str]]:
    if arguments.list:
        lines = [shlex.split(line) for line in arguments.list.read_text().splitlines() if line.strip()]
        return [words for words in lines if re.search(arguments.match, Path(words[0]).stem)]
    arguments.folder.mkdir(parents=True, exist_ok=True)
    names = [name for name in NETWORKS if re.search(arguments.match, name)]
    for name in names:
        if not (arguments.folder / f"{name}.onnx").exists():
            export(name, arguments.folder)
    return [[str(arguments.folder / f"{name}.onnx")] for name in names]


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/bench/models", description=__doc__)
    parser.add_argument("-m", "--match", default="", help="only models whose name matches this expression")
    parser.add_argument(
        "--list", type=Path, help="other models than the exported ones: a path and options on each line"
    )
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--chart", type=Path, help="draw the leads in this SVG file")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/models", help="exports are kept here")
    parser.add_argument("--convgen", type=Path, default=ROOT / "build/convgen")
    arguments = parser.parse_args()
    print(f"{cpu_name()}\n{HEADING}")
    runtimes.openvino_core()
    outcomes = []
    for words in list_models(arguments):
        with tempfile.TemporaryDirectory(prefix="convgen-models-") as folder:
            outcomes.append(measure(words, arguments, Path(folder)))
        print(outcomes[-1].row(), flush=True)
    leads = {
        family: [(outcome.name, outcome.lead) for outcome in outcomes if outcome.family == family]
        for family in sorted({outcome.family for outcome in outcomes})
    }
    for family, members in leads.items():
        ratios = [lead for _, lead in members]
        print(f"{family}: geometric mean {statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x")
    if arguments.chart:
        title = "Speed against the fastest of OpenVINO, ncnn, and ONNX Runtime or LiteRT"
        arguments.chart.write_text(draw_chart(leads, title, f"{cpu_name()}, one thread"))
    return not all(outcome.error <= TOLERANCE for outcome in outcomes if outcome.family == "float32")


if __name__ == "__main__":
    sys.exit(main())

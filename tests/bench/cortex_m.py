"""Counts the instructions of int8 kernels on emulated Cortex-M boards, beside the counts recorded for CMSIS-NN."""

import argparse
import json
import math
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tracing import disassemble, executions

HERE = Path(__file__).resolve().parent
BOARD = HERE.parents[1] / "examples/bare-metal/board"
HEADING = "layer                           CMSIS-NN   convgen    lead  per MAC  loads   code  weights  scratch  stack"


@dataclass
class Result:
    layer: dict[str, Any]
    instructions: int
    loads: int
    code: int
    weights: int
    scratch: int
    stack: int


def call(command: list[Any], folder: Path) -> str:
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))}: {done.stdout}{done.stderr}")
    return done.stdout


def nested(shape: list[int], dice: random.Random) -> Any:
    return [nested(shape[1:], dice) for _ in range(shape[0])] if shape else dice.randint(-127, 127)


def spec_of(layer: dict[str, Any], dice: random.Random) -> dict[str, Any]:
    """No zero point is 0 and there is no relu, since either would save instructions."""
    spec = {key: layer[key] for key in ("op", "input", "kernel", "strides", "padding")}
    codings: dict[str, Any] = {"input": {"scale": 0.05, "zero_point": -7}}
    spec |= {"framework": "tflite", "dtype": "int8", "output_shape": layer["output"], "quantization": codings}
    if layer["op"].endswith("pool"):
        return spec
    outputs, depthwise = layer["out_channels"], layer["op"] == "depthwise_conv"
    shape = [1, *layer["kernel"], outputs] if depthwise else [outputs, *layer["kernel"], layer["input"][-1]]
    codings["weights"] = {"scale": [dice.uniform(0.002, 0.01) for _ in range(outputs)]}
    codings["output"] = {"scale": 0.04 * math.sqrt(math.prod(shape) / outputs), "zero_point": 5}
    bias = [dice.randint(-5000, 5000) for _ in range(outputs)]
    return spec | {"op": layer["op"].replace("dense", "conv"), "weights": nested(shape, dice), "bias": bias}


def check_output(convgen: Path, spec: Path, layer: dict[str, Any], values: bytes, folder: Path) -> None:
    header = repr({"descr": "|i1", "fortran_order": False, "shape": tuple(layer["input"])}).encode()
    (folder / "input.npy").write_bytes(b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header + values)
    call([convgen, "run", spec, "--input", "input.npy", "-o", "output.npy"], folder)
    if not (folder / "output.npy").read_bytes().endswith((folder / "output.bin").read_bytes()):
        raise RuntimeError(f"{layer['name']}: the board and this machine give different outputs")


def build(arguments: argparse.Namespace, board: str, folder: Path) -> None:
    """clang would look for a C library's headers if it were told that there is one."""
    hosted = "-fhosted" if arguments.compiler == "gcc" else "-fbuiltin"
    call([BOARD, board, arguments.compiler, "-O2", hosted, *arguments.cflags.split(), "layer.c"], folder)
    call([BOARD, board, "cc", "-O2", "-fhosted", "-I.", HERE / "measure.c", "layer.o", "-o", "layer.elf"], folder)


def measure(arguments: argparse.Namespace, board: str, layer: dict[str, Any]) -> Result:
    dice = random.Random(0)
    with tempfile.TemporaryDirectory(prefix="convgen-count-") as name:
        folder, values = Path(name), dice.randbytes(math.prod(layer["input"]))
        (folder / "input.bin").write_bytes(values)
        spec = layer.get("model", folder / "layer.json")
        if "model" not in layer:
            spec.write_text(json.dumps(spec_of(layer, dice)))
        options = [spec, "--target", board, "--optimize", arguments.optimize]
        facts = json.loads(call([arguments.convgen, "explain", *options, "--json"], folder))
        call([arguments.convgen, *options, "-o", "layer.c"], folder)
        build(arguments, board, folder)
        stack = int(call([BOARD, board, "run", "layer.elf", "-d", "exec,nochain", "-D", "log"], folder))
        check_output(arguments.convgen, spec, layer, values, folder)
        code = disassemble(folder / "layer.elf")
        counts = executions(code, folder / "log")
        symbols = call(["arm-none-eabi-nm", "-S", "layer.elf"], folder)
    own = {at: count for at, count in counts.items() if code[at].function.startswith(("layer", "mem", "__"))}
    sizes = re.findall(r"^\w+ (\w+) \w (layer\S*)$", symbols, re.MULTILINE)
    text = sum(int(size, 16) for size, symbol in sizes if not symbol.endswith("_baked"))
    loads = sum(count * code[at].loads for at, count in own.items())
    weights = facts["weights_bytes" if "model" in layer else "baked_bytes"]
    return Result(layer, sum(own.values()), loads, text, weights, facts["scratch_bytes"], stack)


def format_row(name: str, theirs: int, result: Result) -> str:
    work = result.layer["macs"]
    rates = f"{result.instructions / work:>9.2f}{result.loads / work:>7.2f}" if work else f"{'-':>9}{'-':>7}"
    return (
        f"{name:<30}{theirs:>10}{result.instructions:>10}{theirs / result.instructions:>7.2f}x{rates}"
        f"{result.code:>7}{result.weights:>9}{result.scratch:>9}{result.stack:>7}"
    )


def format_model(model: str, core: str, results: list[Result]) -> str:
    """Its convolutions and pools. A layer that comes several times has its code and its weights each time."""
    members = [r for r in results if r.layer["name"].startswith(model) and r.layer["op"] != "dense"]
    each = [result for result in members for _ in range(result.layer["count_in_model"])]
    sums = (sum(getattr(result, key) for result in each) for key in ("instructions", "loads", "code", "weights"))
    most = (max(getattr(result, key) for result in each) for key in ("scratch", "stack"))
    whole = Result({"macs": sum(result.layer["macs"] for result in each)}, *sums, *most)
    return format_row(f"all of {model}", sum(result.layer[core] for result in each), whole)


def whole_model(convgen: Path, setting: str, recorded: dict[str, Any]) -> dict[str, Any]:
    """As one of the recorded layers. A name that CMSIS-NN has no count for gets 0."""
    name, path = setting.split("=", 1)
    facts = json.loads(call([convgen, "explain", path, "--json"], Path.cwd()))
    totals = {core: recorded["models"].get(name, {}).get(core, 0) for core in ("m4", "m55")}
    return totals | {
        "name": name,
        "model": Path(path).resolve(),
        "input": facts["input"],
        "macs": facts["multiply_adds"],
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/bench/cortex-m", description=__doc__)
    parser.add_argument("-m", "--match", default="", help="only layers whose name matches this expression")
    parser.add_argument("--models", nargs="+", metavar="NAME=FILE", help="whole int8 models: ds_cnn, resnet8 or others")
    parser.add_argument("--cores", nargs="+", choices=["m4", "m55"], default=["m4", "m55"])
    parser.add_argument("--optimize", choices=["speed", "size"], default="speed")
    parser.add_argument("--compiler", choices=["gcc", "clang"], default="gcc", help="of the kernel")
    parser.add_argument("--cflags", default="", help="for the kernel, as in --cflags=-mno-unaligned-access")
    parser.add_argument("--convgen", type=lambda path: Path(path).resolve(), default=HERE.parents[1] / "build/convgen")
    arguments = parser.parse_args()
    recorded = json.loads((HERE / "cmsis_nn.json").read_text())
    layers = [layer for layer in recorded["layers"] if re.search(arguments.match, layer["name"])]
    if arguments.models:
        layers = [whole_model(arguments.convgen, setting, recorded) for setting in arguments.models]
    for core in arguments.cores:
        print(f"\ncortex-{core}, under QEMU; loads are per MAC, and sizes in bytes\n{HEADING}", flush=True)
        with ProcessPoolExecutor() as pool:
            results = list(pool.map(partial(measure, arguments, f"cortex-{core}"), layers))
        print("\n".join(format_row(result.layer["name"], result.layer[core], result) for result in results))
        for model, facts in recorded["models"].items() if not arguments.match and not arguments.models else []:
            print(f"{format_model(model, core, results)}   CMSIS-NN's code: {facts[f'{core}_text_bytes']}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

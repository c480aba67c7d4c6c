"""Writes the seeds of the spec and .npy fuzzers: `seeds.py spec|npy FOLDER`."""

import itertools
import json
import math
import random
import struct
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "frameworks"))
from layers import random_spec

CODING = {"scale": 0.05, "zero_point": 3}
WEIGHTS = [[[1, 2, 3], [4, 5, 6]], [[0, -1, 0], [2, 0, 1]]]
LAYERS = [
    {"op": "conv", "weights": WEIGHTS, "bias": [1, 2], "padding": "causal", "name": "a"},
    {"op": "conv_transpose", "weights": WEIGHTS, "strides": 2},
    {"op": "max_pool", "kernel": 2},
    {"op": "add", "inputs": ["input", "input"], "activation": "relu"},
    {"op": "mul", "value": [[2], [3]]},
    {"op": "batch_norm", "mean": [0, 1], "variance": [1, 2], "epsilon": 0.01},
    {"op": "dense", "weights": [[1] * 8, [2] * 8]},
    {"op": "global_average_pool", "keep_dims": True},
    {"op": "softmax", "axis": -1},
    {"op": "quantize", "output_dtype": "int8", "quantization": {"output": CODING}},
    {"op": "reshape", "shape": [1, 4, -1]},
    {"op": "flatten"},
    {"op": "transpose", "order": [0, 2, 1]},
    {"op": "slice", "starts": [0, 0, 6], "ends": [1, 2, 0], "steps": [1, 1, -2]},
    {"op": "split", "outputs": ["b", "c"], "sizes": [1, 1]},
    {"op": "concat", "inputs": ["input", "input"], "axis": 2},
    {"op": "pad", "pads": [0, 0, 1, 0, 0, 2], "padding_mode": "reflect"},
    {"op": "resize", "scale": 1.5, "mode": "linear"},
    {"op": "hard_swish"},
    {"op": "pow", "value": 3},
    {"op": "less", "inputs": ["input", "input"]},
    {"op": "where", "inputs": ["input", "input", "input"]},
    {"op": "cast", "output_dtype": "int32"},
    {"op": "reduce_log_sum_exp", "axis": [1, 2], "keep_dims": True},
    {"op": "arg_max", "axis": 2, "mode": "last"},
    {"op": "top_k", "k": 3, "outputs": ["best", "places"]},
    {"op": "cumsum", "reverse": True, "mode": "exclusive"},
    {"op": "layer_norm", "scale": [1] * 8, "epsilon": 0.1},
    {"op": "group_norm", "groups": 2, "bias": [1, 2]},
    {"op": "local_response_norm", "kernel": 3},
    {"op": "matmul", "value": [[1, 2]] * 8},
    {"op": "gather", "axis": 2, "value": [[7, -1]]},
    {"op": "gather_nd", "value": [[0, 1]]},
    {"op": "tile", "repeats": [1, 2, 3]},
    {"op": "resize", "output_shape": [1, 2, 5], "mode": "cubic", "antialias": True},
    {"op": "gru", "weights": [[1] * 8] * 3, "recurrent_weights": [[1], [2], [3]], "outputs": ["all", "last"]},
    {"op": "state", "shape": [1, 2, 8], "next": "input"},
    {"op": "external", "function": "own", "shape": [4]},
]


def specs():
    dice = random.Random(1)
    for number in range(150):
        spec = random_spec(dice)
        if number % 3 == 0:
            codings = {"input": CODING} | ({} if "pool" in spec["op"] else {"weights": CODING, "output": CODING})
            spec.update(dtype=dice.choice(["int8", "uint8"]), quantization=codings, activation="relu6")
        yield json.dumps(spec).encode()
    for layer in LAYERS:
        yield json.dumps({"input": [1, 2, 8], "layers": [layer, *dice.sample(LAYERS, dice.randrange(2))]}).encode()
    yield json.dumps({"input": [1, 2, 8], "stream": True, "layers": LAYERS[:1]}).encode()
    text = "// a note\r\n" + json.dumps({**LAYERS[0], "input": [1, 2, 8], "stream": True})[:-1] + ", /* more */ }"
    for encoding in ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"]:
        yield text.encode(encoding)


def arrays():
    types = {"f2": "e", "f4": "f", "f8": "d", "i1": "b", "u1": "B", "i4": "i", "i8": "q"}
    shapes = [(3,), (2, 1, 3), (1, 2, 2, 2), (2, 1, 1, 2, 1)]
    for number, (name, order, shape) in enumerate(itertools.product(types, "<>", shapes)):
        version, count = 1 + number % 3, math.prod(shape)
        header = f"{ {'descr': order + name, 'fortran_order': number % 5 < 2, 'shape': shape} }\n".encode()
        length = struct.pack("<H" if version == 1 else "<I", len(header))
        values = struct.pack(f"{order}{count}{types[name]}", *range(count))
        yield b"\x93NUMPY" + bytes([version, 0]) + length + header + values


if __name__ == "__main__":
    for number, seed in enumerate({"spec": specs, "npy": arrays}[sys.argv[1]]()):
        (Path(sys.argv[2]) / f"seed-{number}").write_bytes(seed)

"""A benchmark layer in one layout, with its tensors."""

import json
import math
import subprocess
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def aligned(shape: list[int], dtype: str = "float32") -> NDArray[Any]:
    """Zeros that start on a cache line, as frameworks allocate their tensors."""
    count = math.prod(shape)
    room = np.zeros(count + 64, dtype)
    start = -room.ctypes.data % 64 // room.itemsize
    return room[start : start + count].reshape(shape)


@dataclass
class Layer:
    family: str
    name: str
    layout: str
    spec: dict[str, Any]
    convgen: Path

    @cached_property
    def facts(self) -> dict[str, Any]:
        command = [str(self.convgen), "explain", "-", "--json"]
        done = subprocess.run(command, input=json.dumps(self.spec), stdout=subprocess.PIPE, text=True, check=True)
        return dict(json.loads(done.stdout))

    @property
    def has_weights(self) -> bool:
        return "weights" in self.facts

    @property
    def op(self) -> str:
        return str(self.facts["op"])

    @property
    def has_relu(self) -> bool:
        activation = self.spec.get("activation", "none")
        if activation not in ("none", "relu") or self.facts["framework"] != "onnx":
            raise RuntimeError(f"{self.name}: benchmark layers follow onnx, and have relu or no activation")
        return bool(activation == "relu")

    @property
    def groups(self) -> int:
        channels = self.channels_first(self.facts["output" if self.op == "conv_transpose" else "input"])[1]
        return int(channels // self.facts["weights"][1])

    @property
    def plane_axes(self) -> list[dict[str, int]]:
        """The axes of a 1-D or 2-D layer, as those of a 2-D one."""
        single = {"input": 1, "output": 1, "kernel": 1, "stride": 1, "dilation": 1, "before": 0, "after": 0}
        return [single, *self.facts["axes"]][-2:]

    def plane_weights(self, tensors: "Tensors") -> Floats:
        return tensors.weights.reshape(*tensors.weights.shape[:2], *(axis["kernel"] for axis in self.plane_axes))

    def per_axis(self, key: str) -> list[int]:
        return [axis[key] for axis in self.facts["axes"]]

    def batched(self, batch: int) -> "Layer":
        return replace(self, spec={**self.spec, "input": [batch, *self.spec["input"][1:]]})

    def channels_first(self, shape: list[int]) -> list[int]:
        return [shape[0], shape[-1], *shape[1:-1]] if self.layout == "channels_last" else shape


class Tensors:
    def __init__(self, layer: Layer) -> None:
        random = np.random.default_rng(0)
        dtype = layer.facts["dtype"]
        self.input = aligned(layer.facts["input"], dtype)
        self.weights = aligned(layer.facts.get("weights", [1]), dtype)
        self.bias = aligned([layer.channels_first(layer.facts["output"])[1]], dtype.replace("int8", "int32"))
        self.output = aligned(layer.facts["output"], dtype)
        for tensor in (self.input, self.weights, self.bias):
            tensor[...] = random.uniform(-1, 1, tensor.shape) * (127 if dtype == "int8" else 1)


def quantised(layer: Layer) -> Layer:
    """With a scale for each channel, and outputs that spread over their range."""
    coding = {"scale": 0.05, "zero_point": -7}
    codings = {"input": coding, "output": coding}
    if layer.has_weights:
        channels = layer.channels_first(layer.facts["output"])[1]
        scale = 0.01 / math.sqrt(math.prod(layer.facts["weights"]) / channels)
        scales = {"scale": [scale * (1 + channel % 7 / 10) for channel in range(channels)]}
        codings = {"input": coding, "weights": scales, "output": {"scale": 0.05, "zero_point": -128}}  # type: ignore[dict-item]
    return replace(layer, spec={**layer.spec, "dtype": "int8", "quantization": codings})


def load_layers(path: Path, layout: str, convgen: Path) -> list[Layer]:
    """The file holds channels-last specs by family."""
    layers = []
    for family, specs in json.loads(path.read_text()).items():
        for spec in specs:
            shape = spec["input"]
            if layout == "channels_first":
                shape = [shape[0], shape[-1], *shape[1:-1]]
            name = spec.pop("name")
            layers.append(Layer(family, name, layout, {**spec, "layout": layout, "input": shape}, convgen))
    return layers

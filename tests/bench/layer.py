"""A benchmark layer in one layout, with its tensors."""

import json
import math
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def aligned(shape: list[int]) -> Floats:
    """Zeros that start on a cache line, as frameworks allocate their tensors."""
    count = math.prod(shape)
    room = np.zeros(count + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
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

    def channels_first(self, shape: list[int]) -> list[int]:
        return [shape[0], shape[-1], *shape[1:-1]] if self.layout == "channels_last" else shape


class Tensors:
    def __init__(self, layer: Layer) -> None:
        random = np.random.default_rng(0)
        self.input = aligned(layer.facts["input"])
        self.weights = aligned(layer.facts.get("weights", [1]))
        self.bias = aligned([layer.channels_first(layer.facts["output"])[1]])
        self.output = aligned(layer.facts["output"])
        for tensor in (self.input, self.weights, self.bias):
            tensor[...] = random.uniform(-1, 1, tensor.shape)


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

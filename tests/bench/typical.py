"""Prints seeded random layers like those of real networks, a spec on each line, for fitting the cost model."""

import json
import math
import random
import sys
from typing import Any

CHANNELS = [
    8,
    12,
    16,
    20,
    24,
    32,
    40,
    48,
    56,
    64,
    72,
    80,
    96,
    112,
    128,
    144,
    160,
    192,
    240,
    256,
    384,
    480,
    512,
    768,
    1024,
]
SIZES = [4, 6, 7, 8, 10, 12, 14, 16, 20, 24, 28, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 224]
KINDS = ["pointwise"] * 6 + ["dense"] * 4 + ["depthwise"] * 5 + ["pool"] * 2 + ["stem", "narrow", "transposed", "sound"]


def draw_window(dice: random.Random, kind: str) -> dict[str, Any]:
    stride, outputs = dice.choice([1, 1, 2]), dice.choice(CHANNELS)
    choices: dict[str, dict[str, Any]] = {
        "pointwise": {"op": "conv", "kernel": 1, "strides": dice.choice([1] * 7 + [2]), "out_channels": outputs},
        "dense": {"op": "conv", "kernel": dice.choice([3, 3, 3, 3, 5]), "strides": stride, "out_channels": outputs},
        "depthwise": {"op": "depthwise_conv", "kernel": dice.choice([3, 3, 3, 5, 5, 7]), "strides": stride},
        "pool": {"op": dice.choice(["max_pool", "average_pool"]), "kernel": dice.choice([2, 3]), "strides": 3 - stride},
        "stem": {"op": "conv", "kernel": dice.choice([3, 3, 5, 7]), "strides": 3 - stride, "out_channels": outputs},
        "narrow": {"op": "conv", "kernel": dice.choice([1, 3]), "out_channels": dice.choice([1, 2, 3, 4, 6, 10])},
        "transposed": {"op": "conv_transpose", "kernel": dice.choice([2, 3, 4]), "strides": 2, "out_channels": outputs},
        "sound": {"op": "conv", "kernel": dice.choice([3, 5, 9]), "strides": stride, "out_channels": outputs},
    }
    return choices[kind]


def draw_layer(dice: random.Random, kind: str) -> dict[str, Any]:
    """It draws until the layer takes between some microseconds and some milliseconds."""
    while True:
        spec, size = draw_window(dice, kind), dice.choice(SIZES)
        sizes = [size * 8] if kind == "sound" else [size, dice.choice([size, size, size * 3 // 2])]
        channels = dice.choice([1, 3, 3, 4] if kind == "stem" else CHANNELS)
        inputs = math.prod(sizes) * channels
        work = inputs * (spec["kernel"] / spec.get("strides", 1)) ** len(sizes) * spec.get("out_channels", 8)
        if 3e5 < work < 1.2e8 and inputs < 1.5e6 and math.prod(sizes) * spec.get("out_channels", 1) < 2e6:
            break
    is_last = dice.random() < 0.55
    spec["layout"] = "channels_last" if is_last else "channels_first"
    spec["input"] = [1, *sizes, channels] if is_last else [1, channels, *sizes]
    spec["padding"] = (spec["kernel"] - 1) // 2
    return spec if kind == "pool" else spec | {"bias": True, "activation": "relu"}


if __name__ == "__main__":
    shared_dice = random.Random(1)
    for number in range(int(sys.argv[1])):
        print(json.dumps(draw_layer(shared_dice, KINDS[number % len(KINDS)])))

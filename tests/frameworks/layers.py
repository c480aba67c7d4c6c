"""Random specs, in the words of any framework. convgen refuses some, and the caller draws again."""

FRAMEWORKS = ["onnx", "pytorch", "tensorflow", "keras", "tflite"]
ACTIVATIONS = [
    *["relu", "relu6", "sigmoid", "tanh", "hard_swish", "silu", "hard_sigmoid", "softplus"],
    *["softsign", "mish", "selu", "gelu", "gelu_tanh"],
    {"type": "leaky_relu", "alpha": 0.15},
    {"type": "elu", "alpha": 0.7},
    {"type": "clip", "min": -0.5, "max": 0.75},
    {"type": "clip", "max": 0.25},
]


def per_axis(dice, rank, choices):
    values = [dice.choice(choices) for _ in range(rank)]
    return values if dice.random() < 0.6 else values[:1] * rank


def add_channels(dice, spec):
    """Gives the input's channels."""
    groups = dice.choice([1, 1, 1, 2, 3])
    if spec["op"] in ("conv", "conv_transpose"):
        spec.update(groups=groups, out_channels=groups * dice.randint(1, 3))
    if spec["op"] == "depthwise_conv":
        spec["depth_multiplier"] = dice.choice([1, 1, 2, 3])
    return groups * dice.randint(1, 3)


def add_padding(dice, spec, rank):
    even = [dice.randint(0, 2) for _ in range(rank)]
    uneven = [[dice.randint(0, 3), dice.randint(0, 3)] for _ in range(rank)]
    spec["padding"] = dice.choice(["valid", "same", "same", "same_upper", "same_lower", "causal", even, even, uneven])
    if spec["op"] in ("conv", "depthwise_conv") and dice.random() < 0.25:
        spec["padding_mode"] = dice.choice(["reflect", "replicate", "circular"])
    if spec["op"].endswith("pool"):
        spec.update(ceil_mode=dice.random() < 0.4, count_include_pad=dice.random() < 0.5)


def add_output_size(dice, spec, sizes):
    axes = list(zip(sizes, spec["kernel"], spec["strides"], spec["dilations"], strict=True))
    way = dice.random()
    if way < 0.35:
        spec["output_padding"] = [dice.randrange(max(stride, dilation)) for _, _, stride, dilation in axes]
    elif way < 0.5:
        spec["output_shape"] = [size * stride - dice.randrange(stride) for size, _, stride, _ in axes]
    elif way < 0.7:
        spec["output_shape"] = [(n - 1) * s + (k - 1) * d + 1 + dice.randrange(max(s, d)) for n, k, s, d in axes]


def random_spec(dice):
    rank = dice.choice([1, 2, 2, 2, 3])
    sizes = [dice.randint(1, [24, 12, 7][rank - 1]) for _ in range(rank)]
    spec = {
        "op": dice.choice(["conv", "conv", "depthwise_conv", *["conv_transpose"] * 3, "max_pool", "average_pool"]),
        "framework": dice.choice(FRAMEWORKS),
        "layout": dice.choice(["channels_first", "channels_last"]),
        "kernel": per_axis(dice, rank, [1, 2, 3, 3, 4, 5]),
        "strides": per_axis(dice, rank, [1, 1, 2, 2, 3, 4]),
        "dilations": per_axis(dice, rank, [1, 2, 3]) if dice.random() < 0.3 else [1] * rank,
    }
    batch, channels = dice.choice([1, 1, 2]), add_channels(dice, spec)
    spec["input"] = [batch, *sizes, channels] if spec["layout"] == "channels_last" else [batch, channels, *sizes]
    add_padding(dice, spec, rank)
    if spec["op"] == "conv_transpose":
        add_output_size(dice, spec, sizes)
    if not spec["op"].endswith("pool"):
        spec["bias"] = dice.random() < 0.8
        if dice.random() < 0.15:
            spec["weights_layout"] = "".join(dice.sample("OI" + "DHW"[3 - rank :], rank + 2))
    if dice.random() < 0.3:
        spec["activation"] = dice.choice(ACTIVATIONS)
    return spec

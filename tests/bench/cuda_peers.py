"""A benchmark layer in PyTorch, in each way that may be its fastest."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.nn import functional

from cuda_kernels import Case

Call = Callable[[], Any]


class TorchLayer:
    """A 1-D layer gets a height of 1, since PyTorch has no channels-last order for it."""

    def __init__(self, case: Case, device: str) -> None:
        facts = self.facts = case["facts"]
        self.op, self.has_relu = facts["op"], case["spec"].get("activation") == "relu"
        single = {"output": 1, "kernel": 1, "stride": 1, "dilation": 1, "before": 0, "after": 0}
        self.is_line = len(facts["axes"]) == 1
        self.axes = [single, *facts["axes"]] if self.is_line else facts["axes"]
        self.groups = case["spec"].get("groups", 1)
        dice = torch.Generator().manual_seed(0)
        shapes = (
            self.channels_first(facts["input"]),
            facts.get("weights", [1]),
            [self.channels_first(facts["output"])[1]],
        )
        self.input, self.weights, self.bias = (
            (2 * torch.rand(shape, generator=dice) - 1).to(device) for shape in shapes
        )

    def channels_first(self, shape: list[int]) -> list[int]:
        return [shape[0], shape[-1], *shape[1:-1]] if self.facts["layout"].endswith("C") else shape

    def per_axis(self, key: str) -> list[int]:
        return [axis[key] for axis in self.axes]

    def expected(self) -> Any:
        """In float64."""
        result = next(self.calls(self.input.double(), self.weights.double(), self.bias.double()))()
        return result.squeeze(2) if self.is_line else result

    def contestants(self) -> Iterator[Call]:
        last = torch.channels_last if len(self.axes) == 2 else torch.channels_last_3d
        for order in (torch.contiguous_format, last):
            yield from self.calls(self.input, self.weights, self.bias, order)

    def calls(self, x: Any, w: Any, bias: Any, order: Any = torch.contiguous_format) -> Iterator[Call]:
        """Uneven padding is added beforehand, and so costs PyTorch nothing."""
        pads = self.per_axis("before")
        x = x.unsqueeze(2) if self.is_line else x
        if self.op != "conv_transpose" and pads != self.per_axis("after"):
            both = itertools.chain(*((axis["before"], axis["after"]) for axis in reversed(self.axes)))
            x, pads = functional.pad(x, list(both)), [0] * len(pads)
        x = x.contiguous(memory_format=order)
        if self.op.endswith("pool"):
            yield self.pool(x, pads)
            return
        w = (w.unsqueeze(2) if self.is_line else w).contiguous(memory_format=order)
        yield from self.transposed(x, w, bias) if self.op == "conv_transpose" else self.forward(x, w, bias, pads)

    def finish(self, y: Any) -> Any:
        return y.relu_() if self.has_relu else y

    def pool(self, x: Any, pads: list[int]) -> Call:
        window = (self.per_axis("kernel"), self.per_axis("stride"), pads)
        if self.op == "max_pool":
            return lambda: functional.max_pool2d(x, *window)
        return lambda: functional.avg_pool2d(x, *window, count_include_pad=False)

    def forward(self, x: Any, w: Any, bias: Any, pads: list[int]) -> Iterator[Call]:
        """PyTorch's own choice, which for depthwise layers need not be cuDNN; and cuDNN's fused call."""
        window = (self.per_axis("stride"), pads, self.per_axis("dilation"), self.groups)
        convolve = getattr(functional, f"conv{len(pads)}d")
        yield lambda: self.finish(convolve(x, w, bias, *window))
        if self.has_relu:
            yield lambda: torch.cudnn_convolution_relu(x, w, bias, *window)

    def transposed(self, x: Any, w: Any, bias: Any) -> Iterator[Call]:
        """What the paddings cannot crop, a view does.

        PyTorch gives the bias and the activation passes of their own, so only the first call, which is also the
        reference, has them.
        """
        pads = [max(0, min(axis["before"], axis["after"])) for axis in self.axes]
        added = [max(0, -axis["after"]) for axis in self.axes]
        kept = [
            slice(axis["before"] - pad, axis["before"] - pad + axis["output"])
            for axis, pad in zip(self.axes, pads, strict=True)
        ]
        convolve = getattr(functional, f"conv_transpose{len(pads)}d")
        window = (self.per_axis("stride"), pads, added, self.groups, self.per_axis("dilation"))
        yield lambda: self.finish(convolve(x, w, bias, *window))[(..., *kept)]
        yield lambda: convolve(x, w, None, *window)

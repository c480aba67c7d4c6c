"""The networks of the models' benchmark, as PyTorch exports them. Only ResNet-18 has trained weights."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import timm
import torch
from torch import nn

Module: Any = nn.Module


def double_conv(rank: int, inputs: int, outputs: int) -> Any:
    conv, norm = (nn.Conv2d, nn.BatchNorm2d) if rank == 2 else (nn.Conv3d, nn.BatchNorm3d)
    stages = [(conv(size, outputs, 3, padding=1, bias=False), norm(outputs), nn.ReLU()) for size in (inputs, outputs)]
    return nn.Sequential(*stages[0], *stages[1])


class UNet(Module):  # type: ignore[misc]
    def __init__(self, rank: int, inputs: int, widths: list[int]) -> None:
        super().__init__()
        up, last = (nn.ConvTranspose2d, nn.Conv2d) if rank == 2 else (nn.ConvTranspose3d, nn.Conv3d)
        self.pool = nn.MaxPool2d(2) if rank == 2 else nn.MaxPool3d(2)
        self.down = nn.ModuleList(double_conv(rank, a, b) for a, b in zip([inputs, *widths], widths, strict=False))
        self.up = nn.ModuleList(up(2 * width, width, 2, 2) for width in widths[-2::-1])
        self.merge = nn.ModuleList(double_conv(rank, 2 * width, width) for width in widths[-2::-1])
        self.last = last(widths[0], 2, 1)

    def forward(self, x: Any) -> Any:
        skips: list[Any] = []
        for stage in self.down:
            x = stage(self.pool(x) if skips else x)
            skips.append(x)
        for up, merge, skip in zip(self.up, self.merge, skips[-2::-1], strict=True):
            x = merge(torch.cat([skip, up(x)], 1))
        return self.last(x)


class TemporalBlock(Module):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int, dilation: int) -> None:
        super().__init__()
        self.reach = 2 * dilation
        self.convs = nn.ModuleList(nn.Conv1d(size, outputs, 3, dilation=dilation) for size in (inputs, outputs))
        self.skip = nn.Conv1d(inputs, outputs, 1) if inputs != outputs else nn.Identity()

    def forward(self, x: Any) -> Any:
        y = x
        for conv in self.convs:
            y = torch.relu(conv(nn.functional.pad(y, (self.reach, 0))))
        return torch.relu(y + self.skip(x))


def dcgan() -> Any:
    widths = [100, 512, 256, 128, 64]
    stages = [
        (nn.ConvTranspose2d(a, b, 4, 1 + (i > 0), int(i > 0), bias=False), nn.BatchNorm2d(b), nn.ReLU())
        for i, (a, b) in enumerate(zip(widths, widths[1:], strict=False))
    ]
    return nn.Sequential(*(part for stage in stages for part in stage), nn.ConvTranspose2d(64, 3, 4, 2, 1), nn.Tanh())


def tcn() -> Any:
    return nn.Sequential(*(TemporalBlock(64 if i else 16, 64, 2**i) for i in range(6)), nn.Conv1d(64, 10, 1))


NETWORKS: dict[str, tuple[Callable[[], Any], tuple[int, ...]]] = {
    "resnet18": (lambda: timm.create_model("resnet18.a1_in1k", pretrained=True), (1, 3, 224, 224)),
    "mobilenetv3": (lambda: timm.create_model("mobilenetv3_large_100"), (1, 3, 224, 224)),
    "efficientnet_b0": (lambda: timm.create_model("efficientnet_b0"), (1, 3, 224, 224)),
    "unet": (lambda: UNet(2, 3, [32, 64, 128, 256]), (1, 3, 128, 128)),
    "dcgan": (dcgan, (1, 100, 1, 1)),
    "tcn": (tcn, (1, 16, 1024)),
    "unet3d": (lambda: UNet(3, 1, [16, 32, 64]), (1, 1, 32, 32, 32)),
}


def settle_statistics(network: Any, shape: tuple[int, ...]) -> None:
    """Without them, random weights let the signal die out, and any output would seem right."""
    for part in network.modules():
        if hasattr(part, "running_mean"):
            part.momentum = 1.0
            nn.init.uniform_(part.weight, 0.5, 1.0)
            nn.init.normal_(part.bias, 0, 0.3)
    network.train()(torch.randn(8, *shape[1:]))


def export(name: str, folder: Path) -> None:
    """Writes NAME.onnx."""
    torch.manual_seed(0)
    make, shape = NETWORKS[name]
    network, sample = make(), torch.randn(shape)
    with torch.no_grad():
        if name != "resnet18":
            settle_statistics(network, shape)
        torch.onnx.export(network.eval(), (sample,), folder / f"{name}.onnx", dynamo=False)

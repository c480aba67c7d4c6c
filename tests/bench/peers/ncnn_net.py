"""ncnn as a contestant, for 1-D and 2-D convolutions of one image. It always gets its own layout, channels first."""

from importlib import metadata
from pathlib import Path

import ncnn
import numpy as np

from layer import Floats, Layer, Tensors
from timing import Contestant

FLOAT32_TAG = bytes(4)


def uses_winograd(layer: Layer) -> bool:
    """ncnn's rule on x86."""
    shape = (layer.per_axis("kernel"), layer.per_axis("stride"), layer.per_axis("dilation"))
    dense = layer.op == "conv" and layer.groups == 1 and max(layer.facts["weights"][:2]) > 8
    return dense and shape == ([3, 3], [1, 1], [1, 1])


def describe(layer: Layer, tensors: Tensors) -> str:
    """The keys are the numbers of ncnn's parameter files."""
    rows, columns = layer.plane_axes
    keys = {0: len(tensors.bias), 5: 1, 6: tensors.weights.size, 7: layer.groups, 9: int(layer.has_relu)}
    for key, name in ((1, "kernel"), (2, "dilation"), (3, "stride"), (4, "before")):
        keys |= {key: columns[name], key + 10: rows[name]}
    keys |= {15: max(columns["after"], 0), 16: max(rows["after"], 0)}
    kind = "Convolution"
    if layer.op == "conv_transpose":
        kind = "Deconvolution"
        keys |= {18: max(-columns["after"], 0), 19: max(-rows["after"], 0)}
    kind += "DepthWise" if layer.groups > 1 else ""
    values = " ".join(f"{key}={value}" for key, value in keys.items())
    return f"7767517\n2 2\nInput source 0 1 input\n{kind} layer 1 1 input output {values}\n"


class Ncnn:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def version(self) -> str:
        return metadata.version("ncnn")

    def load(self, layer: Layer, tensors: Tensors) -> ncnn.Net:
        weights = tensors.weights
        if layer.op == "conv_transpose":
            weights = weights.reshape(layer.groups, -1, *weights.shape[1:]).swapaxes(1, 2)
        (self.folder / "ncnn.param").write_text(describe(layer, tensors))
        (self.folder / "ncnn.bin").write_bytes(FLOAT32_TAG + weights.tobytes() + tensors.bias.tobytes())
        net = ncnn.Net()
        net.opt.num_threads = 1
        net.opt.use_vulkan_compute = net.opt.use_bf16_storage = net.opt.use_fp16_storage = False
        if net.load_param(str(self.folder / "ncnn.param")) or net.load_model(str(self.folder / "ncnn.bin")):
            raise RuntimeError(f"{layer.name}: ncnn does not load it")
        return net

    def enter(self, layer: Layer, tensors: Tensors, threads: int) -> Contestant | None:
        if not layer.has_weights or len(layer.facts["axes"]) > 2 or len(tensors.input) > 1 or threads > 1:
            return None
        net, last = self.load(layer, tensors), layer.layout == "channels_last"
        planes = np.ascontiguousarray(np.moveaxis(tensors.input[0], -1, 0) if last else tensors.input[0])
        given = ncnn.Mat(planes.reshape(-1, *(axis["input"] for axis in layer.plane_axes))).clone()

        def run() -> ncnn.Mat:
            with net.create_extractor() as extractor:
                extractor.input("input", given)
                return extractor.extract("output")[1]

        def result() -> Floats:
            matrix = run()  # it has to outlive the view
            output: Floats = np.asarray(matrix).copy()
            return np.moveaxis(output, 0, -1) if last else output

        return Contestant(run, None, net, result)

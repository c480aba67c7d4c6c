"""oneDNN 3 as a contestant, in whichever of its inner layouts is fastest for the layer."""

import ctypes
import os
from pathlib import Path

from layer import Layer, Tensors
from timing import CORES, HERE, Contestant, Timer, build_library

INNER_LAYOUTS = 5
MAX_DIMENSIONS = 12
OPS = {"conv": 0, "depthwise_conv": 0, "conv_transpose": 1, "max_pool": 2, "average_pool": 3}


def describe(layer: Layer, tensors: Tensors) -> list[int]:
    """The fields of `struct description` in onednn.c."""
    facts, axes = layer.facts, layer.facts["axes"]
    input_shape, output_shape = layer.channels_first(facts["input"]), layer.channels_first(facts["output"])
    weights = tensors.weights
    if layer.has_weights:
        weights = weights.reshape(layer.groups, -1, *weights.shape[1:])
        weights = weights.swapaxes(1, 2) if layer.op == "conv_transpose" else weights
        weights = weights if layer.groups > 1 else weights[0]
    op = OPS[facts["op"]] + (facts["op"] == "average_pool" and layer.spec.get("count_include_pad", False))
    lists = [input_shape, output_shape, list(weights.shape), [stride // weights.itemsize for stride in weights.strides]]
    lists += [[axis[key] for axis in axes] for key in ("kernel", "stride")]
    lists += [[axis["dilation"] - 1 for axis in axes]]
    lists += [[axis[key] for axis in axes] for key in ("before", "after")]
    fields = [op, len(axes), layer.layout == "channels_last", layer.has_relu, weights.ndim]
    return fields + [number for values in lists for number in values + [0] * (MAX_DIMENSIONS - len(values))]


class OneDnn:
    def __init__(self, prefix: Path, folder: Path, timer: Timer) -> None:
        self.timer = timer
        # OpenMP takes the cores that it finds as it loads, and ncnn's copy of it has bound this thread to one.
        os.sched_setaffinity(0, CORES)
        flags = ["-O2", f"-I{prefix}/include", f"-L{prefix}/lib", "-ldnnl"]
        self.library = build_library(HERE / "peers/onednn.c", folder / "onednn.so", flags)
        self.library.peer_create.restype = ctypes.c_void_p
        self.peers: list[int] = []

    def version(self) -> str:
        numbers = (ctypes.c_int * 3)()
        self.library.peer_version(numbers)
        return ".".join(map(str, numbers))

    def enter(self, layer: Layer, tensors: Tensors, threads: int) -> Contestant | None:
        self.library.omp_set_num_threads(threads)
        while self.peers:
            self.library.peer_destroy(ctypes.c_void_p(self.peers.pop()))
        fields = describe(layer, tensors)
        description = (ctypes.c_int64 * len(fields))(*fields)
        arrays = (tensors.input, tensors.weights, tensors.bias, tensors.output)
        pointers = [ctypes.c_void_p(array.ctypes.data) for array in arrays]
        created = (self.library.peer_create(description, layout, *pointers) for layout in range(INNER_LAYOUTS))
        self.peers = [peer for peer in created if peer]
        entries = {str(peer): Contestant(self.library.peer_run, [peer]) for peer in self.peers}
        times = self.timer.race(entries, rounds=1)
        contenders = {name: entries[name] for name, seconds in times.items() if seconds < 2 * min(times.values())}
        times = self.timer.race(contenders, rounds=7)
        return entries[min(times, key=times.__getitem__)]

"""ONNX Runtime as a contestant. It is called through its C API, since Python's overhead would count against it."""

import ctypes
from ctypes import byref, c_size_t, c_void_p
from importlib import metadata, util
from pathlib import Path
from typing import Any

from onnx import TensorProto, helper, numpy_helper

from layer import Floats, Layer, Tensors
from timing import Contestant, other_cores

API_VERSION = 16
LOG_ERRORS = 3
ALL_OPTIMISATIONS = 99
OPERATORS = {"conv_transpose": "ConvTranspose", "max_pool": "MaxPool", "average_pool": "AveragePool"}

# Positions in `struct OrtApi`, which only ever grows at its end.
FUNCTIONS = {
    "GetErrorMessage": 2,
    "CreateEnv": 3,
    "CreateSessionFromArray": 8,
    "Run": 9,
    "CreateSessionOptions": 10,
    "SetSessionGraphOptimizationLevel": 23,
    "SetIntraOpNumThreads": 24,
    "CreateTensorWithDataAsOrtValue": 49,
    "CreateCpuMemoryInfo": 69,
    "ReleaseSession": 95,
}


def attributes_of(layer: Layer) -> dict[str, Any]:
    attributes = {
        "kernel_shape": layer.per_axis("kernel"),
        "strides": layer.per_axis("stride"),
        "dilations": layer.per_axis("dilation"),
        "pads": layer.per_axis("before") + [max(after, 0) for after in layer.per_axis("after")],
    }
    if layer.op == "conv_transpose":
        attributes["output_padding"] = [max(-after, 0) for after in layer.per_axis("after")]
    if layer.op == "average_pool":
        return {**attributes, "count_include_pad": int(layer.spec.get("count_include_pad", False))}
    return {**attributes, "group": layer.groups} if layer.has_weights else attributes


def model_of(layer: Layer, tensors: Tensors) -> bytes:
    constants = {"weights": tensors.weights, "bias": tensors.bias} if layer.has_weights else {}
    steps = [(OPERATORS.get(layer.op, "Conv"), list(constants), attributes_of(layer))]
    if layer.has_relu:
        steps.append(("Relu", [], {}))
    if layer.layout == "channels_last":
        last = tensors.input.ndim - 1
        steps.insert(0, ("Transpose", [], {"perm": [0, last, *range(1, last)]}))
        steps.append(("Transpose", [], {"perm": [0, *range(2, last + 1), 1]}))
    names = ["input", *(f"step{i}" for i in range(1, len(steps))), "output"]
    graph = helper.make_graph(
        [helper.make_node(op, [names[i], *more], [names[i + 1]], **keys) for i, (op, more, keys) in enumerate(steps)],
        layer.name,
        [helper.make_tensor_value_info("input", TensorProto.FLOAT, tensors.input.shape)],
        [helper.make_tensor_value_info("output", TensorProto.FLOAT, tensors.output.shape)],
        [numpy_helper.from_array(values, name) for name, values in constants.items()],
    )
    return bytes(
        helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 19)]).SerializeToString()
    )


class OnnxRuntime:
    def __init__(self) -> None:
        package = util.find_spec("onnxruntime")
        if not package or not package.origin:
            raise RuntimeError("the onnxruntime package is not installed")
        library = ctypes.CDLL(str(next(Path(package.origin).parent.glob("capi/libonnxruntime.so*"))))
        table = ctypes.POINTER(c_void_p)
        library.OrtGetApiBase.restype = table
        self.api = ctypes.CFUNCTYPE(table, ctypes.c_uint32)(library.OrtGetApiBase()[0])(API_VERSION)
        self.environment = self.create("CreateEnv", LOG_ERRORS, b"bench")
        self.memory = self.create("CreateCpuMemoryInfo", 0, 0)
        self.session = c_void_p()

    def version(self) -> str:
        return metadata.version("onnxruntime")

    def function(self, name: str, result: Any = c_void_p) -> Any:
        return ctypes.CFUNCTYPE(result)(self.api[FUNCTIONS[name]])

    def call(self, name: str, *arguments: Any) -> None:
        if status := self.function(name)(*arguments):
            raise RuntimeError(self.function("GetErrorMessage", ctypes.c_char_p)(c_void_p(status)).decode())

    def create(self, name: str, *arguments: Any) -> c_void_p:
        handle = c_void_p()
        self.call(name, *arguments, byref(handle))
        return handle

    def value_of(self, tensor: Floats) -> c_void_p:
        shape = (ctypes.c_int64 * tensor.ndim)(*tensor.shape)
        layout = (c_void_p(tensor.ctypes.data), c_size_t(tensor.nbytes), shape, c_size_t(tensor.ndim))
        return self.create("CreateTensorWithDataAsOrtValue", self.memory, *layout, TensorProto.FLOAT)

    def enter(self, layer: Layer, tensors: Tensors, threads: int) -> Contestant | None:
        self.function("ReleaseSession", None)(self.session)
        options, model = self.create("CreateSessionOptions"), model_of(layer, tensors)
        self.call("SetSessionGraphOptimizationLevel", options, ALL_OPTIMISATIONS)
        self.call("SetIntraOpNumThreads", options, threads)
        with other_cores():
            self.session = self.create("CreateSessionFromArray", self.environment, model, c_size_t(len(model)), options)
        lists = [ctypes.c_char_p(b"input"), self.value_of(tensors.input)]
        lists += [ctypes.c_char_p(b"output"), self.value_of(tensors.output)]
        input_names, inputs, output_names, outputs = map(ctypes.addressof, lists)
        arguments = [self.session.value or 0, 0, input_names, inputs, 1, output_names, 1, outputs]
        return Contestant(self.function("Run"), arguments, lists)

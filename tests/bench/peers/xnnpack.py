"""XNNPACK as a contestant, through Google's LiteRT.

It has no 3-D layers and no int8 average pool, and takes a 1-D layer as a single row.
"""

import math
from importlib import metadata
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from layer import Layer, Tensors
from timing import Contestant, other_cores

Operator = schema.BuiltinOperator


def record(kind: Any, **fields: Any) -> Any:
    made = kind()
    vars(made).update(fields)
    return made


class Chain:
    """A model in which each operator takes the result of the one before it."""

    def __init__(self, shape: list[int], codings: dict[str, Any]) -> None:
        self.graph = record(schema.SubGraphT, tensors=[], operators=[], inputs=[0])
        self.model = record(schema.ModelT, version=3, subgraphs=[self.graph], operatorCodes=[])
        self.model.buffers = [schema.BufferT()]
        self.shape = shape
        self.codings = codings  # empty for floats
        self.coding = codings.get("input")  # of the next variable
        self.last = self.variable(shape)

    def tensor(self, shape: list[int], dtype: str, coding: Any, axis: int = 0, buffer: int = 0) -> int:
        tensor = record(schema.TensorT, shape=shape, type=getattr(schema.TensorType, dtype.upper()), buffer=buffer)
        if coding:
            scales = np.atleast_1d(coding["scale"]).tolist()
            zeros = [coding.get("zero_point", 0)] * len(scales)
            tensor.quantization = record(
                schema.QuantizationParametersT, scale=scales, zeroPoint=zeros, quantizedDimension=axis
            )
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def variable(self, shape: list[int]) -> int:
        return self.tensor(shape, "int8" if self.coding else "float32", self.coding)

    def constant(self, values: NDArray[Any], coding: Any = None, axis: int = 0) -> int:
        self.model.buffers.append(record(schema.BufferT, data=np.frombuffer(values.tobytes(), np.uint8)))
        return self.tensor(list(values.shape), values.dtype.name, coding, axis, len(self.model.buffers) - 1)

    def weights_and_bias(self, weights: NDArray[Any], bias: NDArray[Any], axis: int = 0) -> tuple[int, int]:
        """The next operator takes these, and so its result is coded as the layer's output."""
        own, self.coding = self.codings.get("weights"), self.codings.get("output")
        products = own and {"scale": np.float32(self.codings["input"]["scale"]) * np.array(own["scale"], np.float32)}
        return self.constant(weights, own, axis), self.constant(bias, products)

    def integers(self, values: list[Any]) -> int:
        return self.constant(np.array(values, np.int32))

    def add(self, code: int, inputs: list[int], shape: list[int], options: Any = None) -> None:
        self.shape, self.last = shape, self.variable(shape)
        operator = record(schema.OperatorT, opcodeIndex=len(self.graph.operators), inputs=inputs, outputs=[self.last])
        if options:
            operator.builtinOptions = options
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
        self.graph.operators.append(operator)
        self.model.operatorCodes.append(record(schema.OperatorCodeT, builtinCode=code, deprecatedBuiltinCode=code))

    def transpose(self, order: list[int]) -> None:
        self.add(Operator.TRANSPOSE, [self.last, self.integers(order)], [self.shape[axis] for axis in order])

    def serialise(self) -> bytes:
        self.graph.outputs = [self.last]
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def is_same_padding(layer: Layer, exactly: bool = True) -> bool:
    def holds(axis: dict[str, int]) -> bool:
        wide, narrow = (axis["input"], axis["output"])[:: -1 if layer.op == "conv_transpose" else 1]
        total = max((narrow - 1) * axis["stride"] + (axis["kernel"] - 1) * axis["dilation"] + 1 - wide, 0)
        return narrow == math.ceil(wide / axis["stride"]) and (axis["before"] == total // 2 or not exactly)

    return all(map(holds, layer.plane_axes))


def window_options(layer: Layer, kind: Any, same: bool) -> Any:
    rows, columns = layer.plane_axes
    activation = schema.ActivationFunctionType.RELU if layer.has_relu else schema.ActivationFunctionType.NONE
    options = record(kind, padding=schema.Padding.SAME if same else schema.Padding.VALID)
    vars(options).update(strideH=rows["stride"], strideW=columns["stride"], fusedActivationFunction=activation)
    vars(options).update(dilationHFactor=rows["dilation"], dilationWFactor=columns["dilation"])
    vars(options).update(filterHeight=rows["kernel"], filterWidth=columns["kernel"])
    return options


def add_convolution(chain: Chain, layer: Layer, tensors: Tensors, shape: list[int]) -> None:
    same = is_same_padding(layer)
    pads = [[0, 0], *([axis["before"], axis["after"]] for axis in layer.plane_axes), [0, 0]]
    if not same and np.any(pads):  # XNNPACK folds this operator into the convolution
        padded = [size + sum(pad) for size, pad in zip(chain.shape, pads, strict=True)]
        chain.add(Operator.PAD, [chain.last, chain.integers(pads)], padded)
    depthwise = layer.groups == chain.shape[-1] > 1
    options = window_options(layer, schema.DepthwiseConv2DOptionsT if depthwise else schema.Conv2DOptionsT, same)
    options.depthMultiplier = shape[-1] // layer.groups
    weights = layer.plane_weights(tensors).transpose((1, 2, 3, 0) if depthwise else (0, 2, 3, 1))
    inputs = [chain.last, *chain.weights_and_bias(weights, tensors.bias, 3 if depthwise else 0)]
    chain.add(Operator.DEPTHWISE_CONV_2D if depthwise else Operator.CONV_2D, inputs, shape, options)


def add_layer(chain: Chain, layer: Layer, tensors: Tensors) -> None:
    shape = [chain.shape[0], *(axis["output"] for axis in layer.plane_axes), len(tensors.bias)]
    padded = any(layer.per_axis("before")) or max(layer.per_axis("after")) > 0
    if layer.op == "conv_transpose":
        weights, bias = chain.weights_and_bias(layer.plane_weights(tensors).transpose(1, 2, 3, 0), tensors.bias)
        inputs = [chain.integers(shape), weights, chain.last, bias]
        chain.add(Operator.TRANSPOSE_CONV, inputs, shape, window_options(layer, schema.TransposeConvOptionsT, padded))
    elif layer.has_weights:
        add_convolution(chain, layer, tensors, shape)
    else:
        code = Operator.MAX_POOL_2D if layer.op == "max_pool" else Operator.AVERAGE_POOL_2D
        chain.add(code, [chain.last], shape, window_options(layer, schema.Pool2DOptionsT, padded))


def can_express(layer: Layer) -> bool:
    if len(layer.facts["axes"]) > 2:
        return False
    if layer.has_weights and layer.op != "conv_transpose":
        return True
    plain = max(layer.per_axis("dilation")) == 1 and not layer.spec.get("count_include_pad")
    unpadded = not any(layer.per_axis("before")) and max(layer.per_axis("after")) <= 0
    fits = unpadded or is_same_padding(layer, exactly=layer.has_weights)
    return plain and fits and (not layer.has_weights or layer.groups == 1)


def model_of(layer: Layer, tensors: Tensors) -> bytes:
    batch, channels = layer.channels_first(layer.facts["input"])[:2]
    sizes = [axis["input"] for axis in layer.plane_axes]
    first = layer.layout == "channels_first"
    chain = Chain([batch, channels, *sizes] if first else [batch, *sizes, channels], layer.spec.get("quantization", {}))
    if first:
        chain.transpose([0, 2, 3, 1])
    add_layer(chain, layer, tensors)
    if first:
        chain.transpose([0, 3, 1, 2])
    return chain.serialise()


class Xnnpack:
    def version(self) -> str:
        return f"of LiteRT {metadata.version('ai-edge-litert')}"

    def enter(self, layer: Layer, tensors: Tensors, threads: int) -> Contestant | None:
        if not can_express(layer):
            return None
        with other_cores():
            interpreter = Interpreter(model_content=model_of(layer, tensors), num_threads=threads)
            interpreter.allocate_tensors()
        if all(operator["op_name"] != "DELEGATE" for operator in interpreter._get_ops_details()) or (
            layer.op == "average_pool" and "dtype" in layer.spec
        ):
            return None
        given, result = interpreter.get_input_details()[0], interpreter.get_output_details()[0]
        interpreter.set_tensor(given["index"], tensors.input.reshape(given["shape"]))

        # LiteRT pads a pool in one way only. With its windows moved it does the same work, for another result.
        moved = not layer.has_weights and any(layer.per_axis("before")) and not is_same_padding(layer)
        return Contestant(
            interpreter._interpreter.Invoke,
            None,
            interpreter,
            lambda: None if moved else interpreter.get_tensor(result["index"]),
        )

"""Builds small TFLite models, and runs them on LiteRT's reference kernels."""

import flatbuffers
import numpy as np
from ai_edge_litert import interpreter
from ai_edge_litert import schema_py_generated as schema
from harness import Case
from tflite_micro.python.tflite_micro import runtime as micro

i32 = np.int32


def table(kind, **fields):
    made = getattr(schema, kind + "T")()
    for key, value in fields.items():
        assert hasattr(made, key), key
        setattr(made, key, value)
    return made


def pack(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


class Graph:
    """Tensors are indices. In an integer graph each has a scale and a zero point of its own."""

    def __init__(self, dtype, dice):
        self.dtype, self.dice = np.dtype(dtype), dice
        self.tensors, self.operators, self.codes, self.buffers, self.inputs = [], [], [], [table("Buffer")], {}

    def coding(self, scale):
        if self.dtype == np.int16:
            return table("QuantizationParameters", scale=[scale / 256 * self.dice.uniform(0.7, 1.4)], zeroPoint=[0])
        zero_point = int(self.dice.integers(-20, 20)) + 128 * (self.dtype == np.uint8)
        return table("QuantizationParameters", scale=[scale * self.dice.uniform(0.7, 1.4)], zeroPoint=[zero_point])

    def tensor(self, shape, dtype, coding=None, values=None):
        if values is not None:
            self.buffers.append(table("Buffer", data=np.frombuffer(values.tobytes(), np.uint8)))
        kind = getattr(schema.TensorType, np.dtype(dtype).name.upper())
        is_bias = values is not None and values.dtype.kind == "i"
        coding = coding if np.dtype(dtype).name in ("int8", "uint8", "int16") or is_bias else None
        self.tensors.append(
            table(
                "Tensor",
                shape=list(shape),
                type=kind,
                quantization=coding,
                buffer=0 if values is None else len(self.buffers) - 1,
            )
        )
        return len(self.tensors) - 1

    def random(self, shape):
        if self.dtype.kind == "f":
            return self.dice.standard_normal(shape).astype(np.float32)
        return self.dice.integers(np.iinfo(self.dtype).min + 1, np.iinfo(self.dtype).max, shape, self.dtype)

    def input(self, *shape):
        self.inputs[self.tensor(shape, self.dtype, self.coding(0.02))] = self.random(shape)
        return len(self.tensors) - 1

    def weights(self, x, shape, axis):
        """With a bias."""
        scales = self.dice.uniform(0.001, 0.002, shape[axis]).astype(np.float32)
        zeros = [0] * len(scales)
        coding = table("QuantizationParameters", scale=scales, zeroPoint=zeros, quantizedDimension=axis)
        is_wide = self.dtype == np.int16
        values = (self.random(shape) // 258).astype(np.int8) if is_wide else self.random(shape)
        weights, sums = self.tensor(shape, values.dtype, coding, values), np.int64 if is_wide else i32
        if self.dtype.kind == "f":
            return weights, self.tensor(scales.shape, self.dtype, None, self.random(scales.shape))
        coding = table(
            "QuantizationParameters", scale=scales * np.float32(self.tensors[x].quantization.scale[0]), zeroPoint=zeros
        )
        return weights, self.tensor(scales.shape, sums, coding, self.dice.integers(-9000, 9000, scales.shape, sums))

    def add(self, op, inputs, shape, options=None, coding=None, dtype=None, **fields):
        """`coding` is "same", a scale and a zero point, or else a new one."""
        inputs = [x if isinstance(x, int) else self.tensor(x.shape, x.dtype, None, x) for x in inputs]
        if isinstance(coding, tuple):
            coding = table("QuantizationParameters", scale=coding[:1], zeroPoint=coding[1:])
        coding = self.tensors[inputs[0]].quantization if coding == "same" else coding or self.coding(0.03)
        output, code = self.tensor(shape, dtype or self.dtype, coding), getattr(schema.BuiltinOperator, op)
        self.codes.append(table("OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127), version=1))
        self.operators.append(table("Operator", opcodeIndex=len(self.codes) - 1, inputs=inputs, outputs=[output]))
        if options:
            self.operators[-1].builtinOptionsType = getattr(schema.BuiltinOptions, options + "Options")
            self.operators[-1].builtinOptions = table(options + "Options", **fields)
        return output

    def file(self, outputs):
        graph = table(
            "SubGraph", tensors=self.tensors, inputs=list(self.inputs), outputs=outputs, operators=self.operators
        )
        return pack(table("Model", version=3, operatorCodes=self.codes, subgraphs=[graph], buffers=self.buffers))


def reference(g, outputs):
    kernels = interpreter.OpResolverType.BUILTIN_REF
    peer = interpreter.Interpreter(model_content=g.file(outputs), experimental_op_resolver_type=kernels)
    peer.allocate_tensors()
    for index, values in g.inputs.items():
        peer.set_tensor(index, values)
    peer.invoke()
    return [peer.get_tensor(index) for index in outputs]


def micro_calls(g, outputs, calls):
    """The outputs of each call, in TFLite Micro."""
    peer = micro.Interpreter.from_bytes(g.file(outputs), arena_size=1 << 22)
    for inputs in calls:
        for index, values in enumerate(inputs):
            peer.set_input(values, index)
        peer.invoke()
        yield [peer.get_output(index).copy() for index in range(len(outputs))]


class TfliteCase(Case):
    def equals_micro(self, g, *outputs):
        inputs = list(g.inputs.values())
        path = self.save("model.tflite", g.file(list(outputs)))
        self.check(path, inputs, *micro_calls(g, list(outputs), [inputs]))
        return path

    def graphs(self):
        return [Graph(dtype, self.dice) for dtype in (np.float32, np.int8)]

    def agrees(self, g, *outputs, steps=0):
        path, expected = self.save("model.tflite", g.file(list(outputs))), reference(g, list(outputs))
        self.check(path, list(g.inputs.values()), expected, steps=steps * (g.dtype.kind != "f"))

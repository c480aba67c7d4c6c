"""TFLite's operators, against LiteRT's reference kernels."""

import flatbuffers
import numpy as np
from ai_edge_litert import interpreter
from ai_edge_litert import schema_py_generated as schema
from harness import Case

i32 = np.int32


def table(kind, **fields):
    made = getattr(schema, kind + "T")()
    for key, value in fields.items():
        assert hasattr(made, key), key
        setattr(made, key, value)
    return made


class Graph:
    """Tensors are indices. In an integer graph each has a scale and a zero point of its own."""

    def __init__(self, dtype, dice):
        self.dtype, self.dice = np.dtype(dtype), dice
        self.tensors, self.operators, self.codes, self.buffers, self.inputs = [], [], [], [table("Buffer")], {}

    def coding(self, scale):
        zero_point = int(self.dice.integers(-20, 20)) + 128 * (self.dtype == np.uint8)
        return table("QuantizationParameters", scale=[scale * self.dice.uniform(0.7, 1.4)], zeroPoint=[zero_point])

    def tensor(self, shape, dtype, coding=None, values=None):
        if values is not None:
            self.buffers.append(table("Buffer", data=np.frombuffer(values.tobytes(), np.uint8)))
        kind = getattr(schema.TensorType, np.dtype(dtype).name.upper())
        coding = coding if np.dtype(dtype).itemsize == 1 or values is not None and values.dtype == i32 else None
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
        weights = self.tensor(shape, self.dtype, coding, self.random(shape))
        if self.dtype.kind == "f":
            return weights, self.tensor(scales.shape, self.dtype, None, self.random(scales.shape))
        coding = table(
            "QuantizationParameters", scale=scales * np.float32(self.tensors[x].quantization.scale[0]), zeroPoint=zeros
        )
        return weights, self.tensor(scales.shape, i32, coding, self.dice.integers(-9000, 9000, scales.shape, i32))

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
        builder = flatbuffers.Builder()
        builder.Finish(
            table("Model", version=3, operatorCodes=self.codes, subgraphs=[graph], buffers=self.buffers).Pack(builder),
            b"TFL3",
        )
        return bytes(builder.Output())


class Operators(Case):
    def graphs(self):
        return [Graph(dtype, self.dice) for dtype in (np.float32, np.int8)]

    def agrees(self, g, *outputs, steps=0):
        content = g.file(list(outputs))
        peer = interpreter.Interpreter(
            model_content=content, experimental_op_resolver_type=interpreter.OpResolverType.BUILTIN_REF
        )
        peer.allocate_tensors()
        for index, values in g.inputs.items():
            peer.set_tensor(index, values)
        peer.invoke()
        expected = [peer.get_tensor(index) for index in outputs]
        self.check(
            self.save("model.tflite", content), list(g.inputs.values()), expected, steps=steps * (g.dtype.kind != "f")
        )

    def test_kernels(self):
        for g in self.graphs():
            x, strides = g.input(1, 7, 6, 4), {"strideH": 2, "strideW": 1}
            conv = g.add(
                "CONV_2D",
                [x, *g.weights(x, (5, 3, 2, 4), 0)],
                (1, 4, 6, 5),
                "Conv2D",
                fusedActivationFunction=3,
                **strides,
            )
            grouped = g.add(
                "CONV_2D",
                [x, *g.weights(x, (6, 2, 2, 2), 0)],
                (1, 3, 4, 6),
                "Conv2D",
                padding=1,
                dilationWFactor=2,
                **strides,
            )
            deep = g.add(
                "DEPTHWISE_CONV_2D",
                [x, *g.weights(x, (1, 3, 3, 8), 3)],
                (1, 4, 6, 8),
                "DepthwiseConv2D",
                depthMultiplier=2,
                **strides,
            )
            weights, bias = g.weights(x, (3, 3, 3, 4), 0)
            up = g.add(
                "TRANSPOSE_CONV", [i32([1, 14, 6, 3]), weights, x, bias], (1, 14, 6, 3), "TransposeConv", **strides
            )
            pools = [
                g.add(op, [x], (1, 4, 6, 4), "Pool2D", "same", filterHeight=3, filterWidth=2, **strides)
                for op in ("MAX_POOL_2D", "AVERAGE_POOL_2D")
            ]
            self.agrees(g, conv, grouped, deep, up, *pools)

    def test_arithmetic_is_exact(self):
        for g in [*self.graphs(), Graph(np.uint8, self.dice)]:
            shape = (2, 9, 8, 11)
            x, others = g.input(*shape), [g.input(*shape), g.tensor((11,), g.dtype, g.coding(0.01), g.random((11,)))]
            outputs = [
                g.add(op.upper(), [x, y], shape, op, fusedActivationFunction=i)
                for op in ("Add", "Sub", "Mul")
                for i, y in enumerate(others)
            ]
            self.agrees(
                g, *outputs, g.add("RELU6", [x], shape), g.add("LEAKY_RELU", [x], shape, "LeakyRelu", alpha=0.2)
            )

    def test_conversions_are_exact(self):
        g = Graph(np.float32, self.dice)
        stored = g.add("QUANTIZE", [g.input(1, 900)], (1, 900), dtype=np.int8)
        other = g.add("QUANTIZE", [stored], (1, 900), coding=(0.011, 100), dtype=np.uint8)
        half = g.add("DEQUANTIZE", [g.random((900,)).astype(np.float16)], (900,))
        self.agrees(g, stored, other, g.add("ADD", [g.add("DEQUANTIZE", [stored], (1, 900)), half], (1, 900), "Add"))

    def test_curves_and_means_are_within_a_step(self):
        for g in self.graphs():
            shape = (1, 5, 6, 7)
            x, unit = g.input(*shape), (1 / 256, -128)
            curves = [
                g.add("LOGISTIC", [x], shape, coding=unit),
                g.add("TANH", [x], shape, coding=(1 / 128, 0)),
                g.add("HARD_SWISH", [x], shape),
                g.add("SOFTMAX", [x], shape, "Softmax", unit, beta=2.0),
                g.add("PRELU", [x, g.tensor((1, 1, 7), g.dtype, g.coding(0.005), g.random((1, 1, 7)))], shape),
            ]
            resized = g.add(
                "RESIZE_BILINEAR", [x, i32([10, 12])], (1, 10, 12, 7), "ResizeBilinear", "same", halfPixelCenters=True
            )
            dense = g.add("FULLY_CONNECTED", [x, *g.weights(x, (3, 42), 0)], (5, 3), "FullyConnected")
            self.agrees(g, *curves, resized, dense, g.add("MEAN", [x, i32([1, 2])], (1, 7), "Reducer"), steps=1)

    def test_rearranging(self):
        for g in self.graphs():
            x, pads = g.input(1, 6, 4, 8), i32([[0, 0], [1, 2], [0, 1], [0, 0]])
            sizes = g.add("SHAPE", [x], (4,), "Shape", dtype=i32, outType=schema.TensorType.INT32)
            height = g.add(
                "STRIDED_SLICE", [sizes, i32([1]), i32([2]), i32([1])], (), "StridedSlice", dtype=i32, shrinkAxisMask=1
            )
            shape = g.add("PACK", [height, np.array(-1, i32)], (2,), "Pack", dtype=i32, valuesCount=2)
            nearest = [
                g.add(
                    "RESIZE_NEAREST_NEIGHBOR",
                    [x, i32([22, 14])],
                    (1, 22, 14, 8),
                    "ResizeNearestNeighbor",
                    "same",
                    **how,
                )
                for how in ({}, {"alignCorners": True}, {"halfPixelCenters": True})
            ]
            self.agrees(
                g,
                *nearest,
                g.add("RESHAPE", [x, shape], (6, 32), coding="same"),
                g.add("PAD", [x, pads], (1, 9, 5, 8), coding="same"),
                g.add("MIRROR_PAD", [x, pads], (1, 9, 5, 8), "MirrorPad", "same"),
                g.add("CONCATENATION", [x, x], (1, 6, 8, 8), "Concatenation", "same", axis=2),
                g.add("TRANSPOSE", [x, i32([0, 3, 1, 2])], (1, 8, 6, 4), coding="same"),
                g.add("SLICE", [x, i32([0, 1, 0, 2]), i32([1, 2, -1, 3])], (1, 2, 4, 3), coding="same"),
                g.add("DEPTH_TO_SPACE", [x], (1, 12, 8, 2), "DepthToSpace", "same", blockSize=2),
                g.add("SPACE_TO_DEPTH", [x], (1, 3, 2, 32), "SpaceToDepth", "same", blockSize=2),
            )

    def test_nearest_pixels_at_every_ratio(self):
        for how in ({}, {"alignCorners": True}, {"halfPixelCenters": True}):
            g = Graph(np.int8, self.dice)
            x, sizes = g.input(1, 14, 26, 1), [(22 + 3 * i, 11 + 2 * i) for i in range(40)]
            self.agrees(
                g,
                *(
                    g.add(
                        "RESIZE_NEAREST_NEIGHBOR", [x, i32(size)], (1, *size, 1), "ResizeNearestNeighbor", "same", **how
                    )
                    for size in sizes
                ),
            )

    def test_splits(self):
        g = self.graphs()[0]
        x, axis = g.input(1, 4, 6), np.array(-1, i32)
        g.add("SPLIT", [axis, x], (1, 4, 3), "Split", numSplits=2)
        g.add("SPLIT_V", [x, i32([-1, 2]), axis], (1, 4, 4), "SplitV", numSplits=2)
        for operator, size in zip(g.operators, (3, 2), strict=True):
            operator.outputs.append(g.tensor((1, 4, size), np.float32))
        self.agrees(g, *g.operators[0].outputs, *g.operators[1].outputs)

    def test_volumes(self):
        g = self.graphs()[0]
        x, strides = g.input(1, 3, 5, 4, 2), {"strideD": 1, "strideH": 2, "strideW": 1}
        conv = g.add("CONV_3D", [x, *g.weights(x, (2, 3, 1, 2, 5), 4)], (1, 3, 3, 4, 5), "Conv3D", **strides)
        weights, bias = g.weights(x, (2, 3, 1, 5, 2), 3)
        shape = (1, 3, 10, 4, 5)
        self.agrees(g, conv, g.add("CONV_3D_TRANSPOSE", [i32(shape), weights, x, bias], shape, "Conv3D", **strides))

    def test_refusals(self):
        g = self.graphs()[0]
        content = g.file([g.add("COS", [g.add("RELU", [g.input(1, 4)], (1, 4))], (1, 4))])
        self.refused([self.save("model.tflite", content)], 'COS: "#2"', '--output "#1"')
        for length in range(0, len(content) - 8, 13):
            (self.folder / "cut.tflite").write_bytes(content[:length])
            self.refused(["cut.tflite"], "truncated" if length >= 8 else "not a TFLite model")

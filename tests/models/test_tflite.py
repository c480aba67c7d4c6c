"""TFLite's operators, against LiteRT's reference kernels."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from tflite_models import Graph, TfliteCase

i32 = np.int32


class Operators(TfliteCase):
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
        content = g.file([g.add("MATRIX_DIAG", [g.add("RELU", [g.input(1, 4)], (1, 4))], (1, 4))])
        self.refused([self.save("model.tflite", content)], 'MATRIX_DIAG: "#2"', '--output "#1"')
        for length in range(0, len(content) - 8, 13):
            (self.folder / "cut.tflite").write_bytes(content[:length])
            self.refused(["cut.tflite"], "truncated" if length >= 8 else "not a TFLite model")

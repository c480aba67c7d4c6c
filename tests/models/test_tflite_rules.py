"""The fine print of TFLite: options, scales and signatures. Each is right, or refused by name."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from tflite_models import Graph, TfliteCase, pack, table

i32 = np.int32
STRIDES = {"strideH": 1, "strideW": 1}


class Rules(TfliteCase):
    def file_of(self, g, *outputs):
        return self.save("model.tflite", g.file(list(outputs)))

    def test_no_axes_reduce_nothing(self):
        g = Graph(np.float32, self.dice)
        x = g.input(2, 3)
        self.agrees(g, *(g.add(op, [x, i32([])], (2, 3), "Reducer") for op in ("MEAN", "REDUCE_MAX")))

    def test_scalars_have_rank_0(self):
        g = Graph(np.float32, self.dice)
        mean = g.add("MEAN", [g.input(2, 3), i32([0, 1])], (), "Reducer")
        self.agrees(g, mean, g.add("RESHAPE", [g.input(1, 1)], (), "Reshape", newShape=[0]))

    def test_a_source_just_below_a_power_of_two(self):
        """Row 97 comes from 7.9999995, and that plus 1 is 9 in float32."""
        g = Graph(np.float32, self.dice)
        inputs = [g.input(1, 17, 2, 1), i32([195, 2])]
        self.agrees(g, g.add("RESIZE_BILINEAR", inputs, (1, 195, 2, 1), "ResizeBilinear", alignCorners=True))

    def test_bytes_that_are_only_moved_take_the_scale_of_the_output(self):
        g, shape = Graph(np.int8, self.dice), (1, 4, 4, 2)
        x = g.input(*shape)
        moved = [
            g.add("RESHAPE", [x, i32([8, 4])], (8, 4)),
            g.add("TRANSPOSE", [x, i32([0, 2, 1, 3])], shape),
            g.add("PAD", [x, i32([[0, 0], [1, 0], [0, 0], [0, 0]])], (1, 5, 4, 2)),
            g.add("MAX_POOL_2D", [x], shape, "Pool2D", filterHeight=2, filterWidth=2, **STRIDES),
            g.add("MAXIMUM", [x, g.tensor((), np.int8, g.coding(0.5), np.array(9, np.int8))], shape),
        ]
        self.agrees(g, *(g.add("DEQUANTIZE", [y], g.tensors[y].shape, dtype=np.float32) for y in moved))

    def test_int8_weights_with_float_activations(self):
        g = Graph(np.float32, self.dice)
        x, values = g.input(1, 4), np.int8([[1, -2, 3, 4], [5, 6, -7, 8]])
        coding = table("QuantizationParameters", scale=[0.5], zeroPoint=[0])
        weights = g.tensor(values.shape, np.int8, coding, values)
        y = g.add("FULLY_CONNECTED", [x, weights], (1, 2), "FullyConnected")
        self.check(self.file_of(g, y), [g.inputs[x]], [g.inputs[x] @ values.T / 2], targets=[])
        self.assertIn("int8 weights and float activations", self.explain("model.tflite")["warnings"][0])
        g.tensors[weights].type = schema.TensorType.UINT8
        self.refused([self.file_of(g, y)], "uint8 weights")

    def test_what_is_not_understood_is_refused(self):
        g, shape = Graph(np.float32, self.dice), (1, 4, 4, 2)
        x = g.input(*shape)
        kernel, dense = [x, *g.weights(x, (2, 1, 1, 2), 0)], [x, *g.weights(x, (2, 32), 0)]
        corners = {"alignCorners": True, "halfPixelCenters": True}
        cases = {
            'activation "tanh"': g.add("CONV_2D", kernel, shape, "Conv2D", fusedActivationFunction=4, **STRIDES),
            "weights_format 1": g.add("FULLY_CONNECTED", dense, (1, 2), "FullyConnected", weightsFormat=1),
            '"field 5"': g.add("FULLY_CONNECTED", dense, (1, 2), "FullyConnected", quantSpec=[1]),
            "half_pixel_centers": g.add("RESIZE_BILINEAR", [x, i32([4, 4])], shape, "ResizeBilinear", **corners),
            "reaches outside": g.add("SLICE", [x, i32([0, 2, 0, 0]), i32([1, 3, 4, 2])], (1, 3, 4, 2)),
            "cannot be reshaped": g.add("RESHAPE", [x, i32([0, 32])], (1, 32)),
            "its result is int32": g.add("RELU", [x], shape, dtype=i32),
        }
        for cause, output in cases.items():
            self.refused([self.file_of(g, output)], cause)

    def test_scales_that_tflite_ignores_are_refused(self):
        g = Graph(np.int8, self.dice)
        x = g.input(1, 4)
        weights, bias = g.weights(x, (2, 4), 0)
        g.tensors[weights].quantization.zeroPoint = [3, 3]
        unsigned = g.tensor((2, 4), np.uint8, g.coding(0.1), np.ones((2, 4), np.uint8))
        cases = {
            "with a zero point": g.add("FULLY_CONNECTED", [x, weights, bias], (1, 2), "FullyConnected"),
            "uint8 weights with int8": g.add("FULLY_CONNECTED", [x, unsigned], (1, 2), "FullyConnected"),
            "1/256": g.add("SOFTMAX", [x], (1, 4), "Softmax", (1 / 128, -128), beta=1.0),
            "on quantised tensors": g.add("NEG", [x], (1, 4)),
            "no zero point": g.add("PAD", [x, i32([[0, 0], [1, 0]])], (1, 5)),
        }
        g.tensors[cases["no zero point"]].quantization = None
        for cause, output in cases.items():
            self.refused([self.file_of(g, output)], cause)

    def test_a_range_counts_in_float32(self):
        g = Graph(np.float32, self.dice)
        steps = g.add("RANGE", [np.array(value, np.float32) for value in (0, 1, 0.01)], (100,))
        self.agrees(g, g.add("ADD", [g.input(1), steps], (100,), "Add"))

    def test_a_newer_version_is_warned_of(self):
        g = Graph(np.float32, self.dice)
        y = g.add("RELU", [g.input(2)], (2,))
        g.codes[0].version = 99
        self.assertIn("RELU has version 99", self.explain(self.file_of(g, y))["warnings"][0])

    def test_declared_shapes_show_the_blockers_behind_a_blocker(self):
        g = Graph(np.float32, self.dice)
        unknown = g.add("MATRIX_DIAG", [g.input(4, 4)], (4, 4))
        mirrored = g.add("MIRROR_PAD", [unknown, i32([[5, 0], [0, 0]])], (9, 4), "MirrorPad", mode=1)
        path = self.file_of(g, g.add("RELU", [mirrored], (9, 4)))
        self.refused([path], "2 operators", "MATRIX_DIAG", "wider than axis 0")


class Signatures(TfliteCase):
    def model(self, *keys):
        """The first subgraph negates, and the second is a relu."""
        g, subgraphs = Graph(np.float32, self.dice), []
        x = g.input(3)
        for op in ("NEG", "RELU"):
            y = g.add(op, [x], (3,))
            subgraphs.append(table("SubGraph", tensors=g.tensors, inputs=[x], outputs=[y], operators=g.operators[-1:]))
        signatures = [table("SignatureDef", signatureKey=key, subgraphIndex=i) for i, key in enumerate(keys)]
        fields = {"operatorCodes": g.codes, "subgraphs": subgraphs, "buffers": g.buffers, "signatureDefs": signatures}
        return self.save("model.tflite", pack(table("Model", version=3, **fields)))

    def gives(self, path, expected, *options):
        self.same(self.in_memory(path, [np.float32([-1, 0, 2])], 1, *options), [np.float32(expected)])

    def test_the_default_is_taken_unless_another_is_named(self):
        path = self.model("negate", "serving_default")
        self.gives(path, [0, 0, 2])
        self.gives(path, [1, 0, -2], "--signature", "negate")
        self.refused([path, "--signature", "train"], '"negate", "serving_default"')

    def test_without_a_default_the_choice_is_warned_of(self):
        path = self.model("negate", "rectify")
        self.gives(path, [1, 0, -2])
        self.assertIn('--signature picks one of "negate", "rectify"', self.explain(path)["warnings"][0])
        self.assertIn("--signature picks", self.convgen("explain", path, "--tensors").stderr)
        self.assertEqual(self.explain(path, "--signature", "rectify")["warnings"], [])

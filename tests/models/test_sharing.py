"""Weights that many layers use are stored once, and what a small file can ask for is bounded."""

import numpy as np
import onnx
from onnx_models import Graph, OnnxCase

f32, i8 = np.float32, np.int8


class Sharing(OnnxCase):
    def chain(self, count):
        """A convolution, a dense layer with a separate bias, and a constant, all used `count` times."""
        g, dice = Graph(), np.random.default_rng(1)
        shapes = (16, 16, 3, 3), (16,), (12, 12), (12,), (16, 12, 12)
        kernel, bias, matrix, shift, table = (g.name_of(dice.normal(0, 0.1, shape).astype(f32)) for shape in shapes)
        x = g.input(self.floats(1, 16, 12, 12))
        for _ in range(count):
            x = g.Tanh(g.Conv(g.Transpose(x, perm=[0, 1, 3, 2]), kernel, bias, pads=[1] * 4))
            x = g.Sub(g.Add(g.MatMul(x, g.Transpose(matrix)), shift), table)
        return g, x

    def test_more_uses_store_no_more(self):
        sizes = []
        for count in (3, 12):
            path = self.agrees(*self.chain(count))
            self.convgen("import", path, "-o", f"out{count}")
            files = len(list((self.folder / f"out{count}").glob("*.npy")))
            sizes.append([files, *(self.explain(spec)["weights_bytes"] for spec in (path, f"out{count}/network.json"))])
        self.assertEqual(sizes[0], sizes[1])
        g, output = self.chain(3)
        self.same(*(self.in_memory(self.file_of(g, output), [g.inputs["x0"]], 1, *more) for more in ([], ["--exact"])))

    def test_layers_that_pack_the_same_weights_differently(self):
        g = Graph()
        weights, outputs = g.name_of(self.floats(8, 8, 3, 3, size=0.1)), []
        for size in (3, 9, 24):
            x = g.input(self.floats(1, 8, size, size))
            for how in ({}, {"strides": [2, 2]}, {"dilations": [1, 2]}):
                outputs += [g.Conv(x, weights, *bias, pads=[1] * 4, **how) for bias in ([], [self.floats(8)])]
            outputs += [g.ConvTranspose(x, weights, strides=[2, 2]), g.Mul(g.Conv(x, weights), self.floats(8, 1, 1))]
        self.agrees(g, *outputs)

    def test_integer_layers_that_scale_the_same_weights_differently(self):
        g = Graph()
        x, weights = (self.dice.integers(-99, 99, shape, i8) for shape in ((1, 8, 5, 5), (8, 8, 3, 3)))
        x, weights = g.input(x), g.name_of(weights)
        codings = [(0, 0, 8), (0, 0, 8), (5, 0, 8), (0, 3, 8), (0, 0, 16)]
        outputs = [
            g.QLinearConv(x, f32(0.125), i8(zero), weights, f32(0.125), i8(shift), f32(scale), i8(0), pads=[1] * 4)
            for zero, shift, scale in codings
        ]
        self.agrees(g, *outputs)
        one, two = (self.explain(self.file_of(g, *outputs[:count]))["weights_bytes"] for count in (1, 2))
        self.assertEqual(one, two)

    def test_packing_again_has_a_limit(self):
        g = Graph()
        weights = g.ConstantOfShape([2048, 2048], value=onnx.numpy_helper.from_array(f32([0.5])))
        x = g.input(self.floats(1, 2048))
        for _ in range(40):
            x = g.Gemm(x, weights, self.floats(2048))
        self.refused(["explain", self.file_of(g, x)], "share their weights", "limit is 256 MB")

    def test_index_tables_have_a_limit(self):
        g = Graph()
        x = g.input(np.zeros(10**6, f32))
        for _ in range(100):
            x = g.Pad(x, [1, 1], mode="edge")
        self.refused(["explain", self.file_of(g, x)], "index tables", "limit of 256 MB")

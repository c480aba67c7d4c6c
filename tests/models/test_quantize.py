"""convgen quantize."""

import json

import numpy as np
from onnx_models import Graph, OnnxCase, reference


class Quantize(OnnxCase):
    def network(self):
        g, f32 = Graph(), np.float32
        x = self.conv(g, g.input(self.floats(1, 3, 12, 12)), 3, 8)
        x = g.Relu(g.BatchNormalization(x, self.floats(8), self.floats(8), self.floats(8), np.exp(self.floats(8))))
        y = self.conv(g, x, 8, 8, group=8)
        y = g.Div(g.Mul(y, g.Clip(g.Add(y, f32(3)), f32(0), f32(6))), f32(6))
        y = g.Mul(self.conv(g, y, 8, 8, kernel=1), self.floats(8, 1, 1))
        x = g.MaxPool(g.Concat(g.Relu(g.Add(x, y)), g.Sub(x, self.floats(8, 1, 1)), axis=1), kernel_shape=[2, 2])
        x = g.Gemm(g.Flatten(g.GlobalAveragePool(x)), self.floats(16, 10), self.floats(10))
        return g, g.LayerNormalization(x, np.ones(10, f32))

    def test_the_result_is_close_and_computes_in_integers(self):
        g, last = self.network()
        np.save(self.folder / "samples.npy", self.floats(32, 3, 12, 12))
        words = ["quantize", self.file_of(g, last), "--calibration", "samples.npy", "-o", "int8"]
        report = json.loads(self.convgen(*words, "--json").stdout)
        self.assertEqual(report["samples"], 32)
        self.assertTrue(all(0 < layer["error"] < 0.08 for layer in report["layers"]), report)
        self.assertEqual({layer["dtype"] for layer in report["layers"] if layer["op"] in ("conv", "dense")}, {"int8"})

        path = self.folder / "int8/network.json"
        self.assertEqual(self.ops(path)[:4], ["conv+relu", "conv", "table", "conv"])
        coding = self.explain(path)["inputs"][0]
        stored = np.clip(np.rint(g.inputs["x0"] / coding["scale"]) + coding["zero_point"], -128, 127).astype(np.int8)
        self.same(self.in_memory(path, [stored], 1), reference(g.model(last), g.inputs), steps=0.08)

    def test_a_channel_of_tiny_weights_keeps_its_bias(self):
        g = Graph()
        weights = self.floats(2, 4) * np.float32([[1], [1e-12]])
        path = self.file_of(g, g.Gemm(g.input(self.floats(1, 4)), weights, np.float32([0, 3]), transB=1))
        np.save(self.folder / "samples.npy", self.floats(50, 1, 4))
        report = self.convgen("quantize", path, "--calibration", "samples.npy", "-o", "int8", "--json").stdout
        self.assertLess(json.loads(report)["layers"][0]["error"], 0.02)

    def test_bad_samples_are_refused_and_nothing_is_written(self):
        path = self.file_of(*self.network())
        for samples, cause in (
            (self.floats(4, 12, 12, 3), "the model takes 1x3x12x12"),
            (self.floats(2, 3, 12, 12) * np.inf, "finite"),
            (self.floats(2, 3, 12, 12) * 0, "is 0 in all samples"),
        ):
            np.save(self.folder / "samples.npy", samples)
            self.refused(["quantize", path, "--calibration", "samples.npy", "-o", "int8"], cause)
        self.assertFalse((self.folder / "int8").exists())

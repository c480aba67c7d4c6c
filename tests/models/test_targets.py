"""Networks with every kind of step, in floats and in integers, on the targets that need emulation."""

import subprocess
from pathlib import Path

import numpy as np
import tflite_models
from harness import Written
from onnx import TensorProto
from onnx_classes import CLASSES, SHAPE
from onnx_models import Graph, OnnxCase, reference

ROOT = Path(__file__).resolve().parents[2]
BOARD = ROOT / "examples/bare-metal/board"
BOARDS = {
    "cortex-m4": "cortex-m4",
    "cortex-m55": "cortex-m55",
    "scalar": "cortex-m0",
    "neon": "aarch64",
    "neon-dotprod": "aarch64",
    "wasm": "wasm",
}
f32 = np.float32


class Targets(OnnxCase):
    def holds_everywhere(self, path, sample, expected, *options):
        sample.tofile(self.folder / "input.bin")
        sources = ["-I.", "layer.c", ROOT / "tests/boards/network.c"]
        for target, board in BOARDS.items():
            with self.subTest(target):
                self.convgen(path, *options, "--target", target, "-o", "layer.c")
                compiler = [BOARD, board, "cc", "-O2", "-Wall", "-Wextra", "-Werror"]
                subprocess.run([*compiler, *sources, "-o", "program"], cwd=self.folder, check=True)
                subprocess.run([BOARD, board, "run", "./program"], cwd=self.folder, check=True)
                self.same([np.fromfile(self.folder / "output.bin", expected.dtype).reshape(expected.shape)], [expected])
                (self.folder / "output.bin").unlink()
        flags = ["-include", ROOT / "tests/support/simde.h", "-w", "-Wno-psabi"]
        self.same(Written(self, path, *options, "--target", "avx512-vnni", flags=flags).run([sample]), [expected])

    def holds_as_steps_and_as_table(self, path, sample, expected, steps, tabled):
        apart = ("--skip", "fuse-tables")
        self.assertEqual([step["op"] for step in self.explain(path, *apart)["steps"]], steps)
        self.holds_everywhere(path, sample, expected, *apart)
        self.assertEqual(self.ops(path), tabled)
        self.holds_everywhere(path, sample, expected)

    def test_floats(self):
        g = Graph()
        sample = self.dice.integers(-128, 127, (1, 9, 6, 5), np.int8)
        weights, coding = self.dice.integers(-127, 127, (11, 9, 3, 3), np.int8), (f32(0.02), np.int8(3))
        stored = g.QLinearConv(g.input(sample), *coding, weights, f32(0.001), np.int8(0), *coding, pads=[1] * 4)
        x = self.conv(g, g.DequantizeLinear(stored, *coding), 11, 11)
        x = g.Elu(g.Add(x, self.conv(g, g.PRelu(x, self.floats(11, 1, 1)), 11, 11)))
        x = g.Mul(x, g.HardSigmoid(g.GlobalAveragePool(x)))
        x = g.Resize(g.Pad(x, [0, 0, 1, 0, 0, 0, 0, 2]), "", f32([1, 1, 2, 2]), mode="linear")
        last = g.Concat(g.Softmax(x, axis=1), g.Sub(f32(1), x), axis=1)
        self.holds_everywhere(self.file_of(g, last), sample, *reference(g.model(last), g.inputs))

    def test_every_class_of_operator(self):
        for add in CLASSES:
            with self.subTest(add.__name__):
                g = Graph(21)
                outputs = add(self, g, g.input(self.floats(*SHAPE)))
                parts = [g.Reshape(g.Cast(output, to=TensorProto.FLOAT), [-1]) for output in outputs]
                # Boards have little memory, so only every seventh result is kept.
                last = g.Concat(*(g.Slice(part, [0], [2**30], [0], [7]) for part in parts), axis=0)
                self.holds_everywhere(self.file_of(g, last), g.inputs["x0"], *reference(g.model(last), g.inputs))

    def test_integers_by_onnx(self):
        g = Graph()

        def coded(x, scale):
            return g.DequantizeLinear(g.QuantizeLinear(x, f32(scale), np.int8(3)), f32(scale), np.int8(3))

        x = coded(g.input(self.floats(1, 7, 11)), 0.03)
        y = coded(g.LeakyRelu(x, alpha=0.3), 0.021)
        last = coded(g.Mul(coded(g.Add(x, y), 0.05), coded(g.Sub(x, y), 0.013)), 0.04)
        path = self.file_of(g, last)
        steps, tabled = ["convert", "leaky_relu", "add", "sub", "mul", "convert"], ["convert", "table", "convert"]
        self.holds_as_steps_and_as_table(path, g.inputs["x0"], *reference(g.model(last), g.inputs), steps, tabled)

    def test_integers_by_tflite(self):
        g, shape, unit = tflite_models.Graph(np.int8, self.dice), (1, 7, 11), (1 / 256, -128)
        x = g.input(*shape)
        product = g.add("MUL", [g.add("ADD", [x, g.add("LOGISTIC", [x], shape, coding=unit)], shape, "Add"), x], shape)
        last = g.add("SOFTMAX", [product], shape, "Softmax", unit, beta=1.0)
        path = self.save("model.tflite", g.file([last]))
        here = self.in_memory(path, [g.inputs[x]], 1)
        self.same(here, tflite_models.reference(g, [last]), steps=1)
        self.holds_as_steps_and_as_table(
            path, g.inputs[x], *here, ["sigmoid", "add", "mul", "softmax"], ["table", "softmax"]
        )

"""One network with every kind of step, on the targets that need emulation."""

import subprocess
from pathlib import Path

import numpy as np
from harness import Written
from onnx_models import Graph, OnnxCase, reference

ROOT = Path(__file__).resolve().parents[2]
BOARD = ROOT / "examples/bare-metal/board"
f32 = np.float32


class Targets(OnnxCase):
    def setUp(self):
        super().setUp()
        g = Graph()
        self.sample = self.dice.integers(-128, 127, (1, 9, 6, 5), np.int8)
        weights, coding = self.dice.integers(-127, 127, (11, 9, 3, 3), np.int8), (f32(0.02), np.int8(3))
        stored = g.QLinearConv(g.input(self.sample), *coding, weights, f32(0.001), np.int8(0), *coding, pads=[1] * 4)
        x = self.conv(g, g.DequantizeLinear(stored, *coding), 11, 11)
        x = g.Elu(g.Add(x, self.conv(g, g.PRelu(x, self.floats(11, 1, 1)), 11, 11)))
        x = g.Mul(x, g.HardSigmoid(g.GlobalAveragePool(x)))
        x = g.Resize(g.Pad(x, [0, 0, 1, 0, 0, 0, 0, 2]), "", f32([1, 1, 2, 2]), mode="linear")
        last = g.Concat(g.Softmax(x, axis=1), g.Sub(f32(1), x), axis=1)
        self.path, self.expected = self.file_of(g, last), reference(g.model(last), g.inputs)

    def test_boards(self):
        self.sample.tofile(self.folder / "input.bin")
        boards = {
            "cortex-m4": "cortex-m4",
            "cortex-m55": "cortex-m55",
            "scalar": "cortex-m0",
            "neon": "aarch64",
            "neon-dotprod": "aarch64",
        }
        for target, board in boards.items():
            with self.subTest(target):
                self.convgen(self.path, "--target", target, "-o", "layer.c")
                flags = [
                    "-O2",
                    "-Wall",
                    "-Wextra",
                    "-Werror",
                    "-I.",
                    "layer.c",
                    ROOT / "tests/boards/network.c",
                    "-o",
                    "program",
                ]
                subprocess.run([BOARD, board, "cc", *flags], cwd=self.folder, check=True)
                subprocess.run([BOARD, board, "run", "./program"], cwd=self.folder, check=True)
                self.same([np.fromfile(self.folder / "output.bin", f32).reshape(self.expected[0].shape)], self.expected)
                (self.folder / "output.bin").unlink()

    def test_avx512(self):
        flags = ["-include", ROOT / "tests/support/simde.h", "-w", "-Wno-psabi"]
        self.same(Written(self, self.path, "--target", "avx512-vnni", flags=flags).run([self.sample]), self.expected)

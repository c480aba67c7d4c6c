"""ONNX's operators, against ONNX Runtime."""

import itertools
import re
from pathlib import Path

import numpy as np
import onnx
from onnx_models import Graph, OnnxCase, reference
from onnxruntime import quantization

f32 = np.float32


class Operators(OnnxCase):
    def test_arithmetic_broadcasts(self):
        g = Graph()
        x, y = g.input(self.floats(2, 11, 3, 19)), g.input(self.floats(11, 1, 19))
        inner = self.conv(g, x, 11, 11)
        outputs = [
            op(a, b) for op in (g.Add, g.Sub, g.Mul) for a, b in ((x, y), (y, inner), (inner, inner), (f32(2), x))
        ]
        slopes = [g.PRelu(inner, self.floats(*shape)) for shape in ((11, 1, 1), (19,), (1,))]
        self.agrees(g, *outputs, *slopes, g.Div(x, 3 + self.floats(3, 1, size=0.1)), g.Sum(x, y, inner), g.Neg(x))

    def test_activations(self):
        g = Graph()
        x = g.input(self.floats(1, 5, 7, 3, size=3))
        ops = [g.Relu, g.Sigmoid, g.Tanh, g.HardSwish, g.HardSigmoid, g.LeakyRelu, g.Elu, g.Softplus, g.Softmax]
        fused = [op(self.conv(g, x, 5, 9)) for op in ops]
        others = [
            g.Clip(x, f32(-1), f32(2)),
            g.Clip(x, "", f32(1)),
            g.Max(x, f32(0.5)),
            g.Elu(x, alpha=0.3),
            g.Softmax(x, axis=1),
        ]
        self.agrees(g, *(op(x) for op in ops), *fused, *others, targets=("portable", "native", "scalar"))

    def test_old_opsets(self):
        g = Graph(9)
        x = g.input(self.floats(1, 4, 5, 6))
        padded = g.Pad(x, pads=[0, 0, 1, 2, 0, 0, 0, 1], value=1.5)
        sliced = g.Slice(x, starts=[1], ends=[-1], axes=[3])
        self.agrees(
            g,
            g.Softmax(x),
            g.Clip(x, min=0.0, max=1.0),
            padded,
            sliced,
            g.Upsample(x, f32([1, 1, 2, 2]), mode="linear"),
            g.Unsqueeze(x, axes=[0]),
        )

    def test_views_and_joins(self):
        g = Graph()
        x = self.conv(g, g.input(self.floats(2, 3, 6, 4)), 3, 12)
        shuffled = g.Reshape(g.Transpose(g.Reshape(x, [0, 3, 4, 6, 4]), perm=[0, 2, 1, 3, 4]), [2, -1, 6, 4])
        a, b = g.Split(shuffled, [5, 7], axis=1, outputs=2)
        joined = self.conv(g, g.Concat(g.Relu(b), self.floats(2, 1, 6, 4), a, axis=1), 13, 2)
        blocks = [g.DepthToSpace(x, blocksize=2, mode=mode) for mode in ("CRD", "DCR")] + [
            g.SpaceToDepth(x, blocksize=2)
        ]
        backwards = g.Slice(x, [-1, 1], [-100, 100], [3, 1], [-2, 3])
        self.agrees(
            g, joined, a, x, *blocks, backwards, g.Flatten(x), g.Transpose(x), g.Gather(x, -1, axis=1), g.Identity("x0")
        )

    def test_pads(self):
        g = Graph(19)
        x = g.input(self.floats(1, 9, 5, 6))
        pads = [g.Pad(x, [0, 0, 2, 1, 0, 0, 0, 3], mode=mode) for mode in ("constant", "reflect", "edge", "wrap")]
        folded = [
            self.conv(g, g.Pad(x, [0, 0, 1, 2, 0, 0, 1, 0], mode=mode), 9, 4, pads=[0] * 4)
            for mode in ("constant", "reflect")
        ]
        self.agrees(g, *pads, *folded, g.Pad(x, [1, -1, 2, -2], f32(7), [1, 3]))
        self.assertEqual(self.ops(self.file_of(g, *folded)), ["conv", "conv"])

    def test_resizes(self):
        g = Graph()
        x = g.input(self.floats(1, 9, 5, 4))
        inner, outputs = self.conv(g, x, 9, 9), []
        for mode, how in itertools.product(
            ("nearest", "linear"), ("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric")
        ):
            words = {"mode": mode, "coordinate_transformation_mode": how}
            outputs += [
                g.Resize(x, "", f32([1, 1, 2, 2.5]), **words),
                g.Resize(inner, "", "", [1, 9, 3, 11], nearest_mode="floor", **words),
            ]
        self.agrees(g, *outputs, g.Expand(g.GlobalMaxPool(x), [1, 1, 2, 3]))

    def test_dense_and_means(self):
        g = Graph()
        x = g.input(self.floats(2, 6, 3, 5))
        rows, weights = g.ReduceMean(x, axes=[2, 3], keepdims=0), self.floats(6, 7)
        products = [
            g.Gemm(rows, weights, self.floats(1, 7), alpha=0.5, beta=2.0),
            g.Gemm(rows, weights.T, self.floats(7), transB=1),
            g.Gemm(rows, self.floats(2, 3), transA=1),
            g.Add(g.MatMul(x, self.floats(5, 4)), self.floats(4)),
        ]
        self.agrees(
            g, *products, g.GlobalAveragePool(x), g.ReduceMean(x, axes=[1]), g.ReduceMax(x, axes=[-1], keepdims=0)
        )

    def test_shape_arithmetic_is_folded(self):
        g = Graph()
        x = g.input(self.floats(2, 4, 3, 5))
        batch = g.Unsqueeze(g.Gather(g.Shape(x), g.Constant(value_int=0)), [0])
        halves = g.Cast(g.Floor(g.Div(g.Cast(g.Shape(x, start=1, end=2), to=1), f32(2))), to=7)
        shape = g.Concat(batch, halves, g.Where(g.Equal(batch, 2), [-1], g.Range(1, 2, 1)), axis=0)
        path = self.agrees(
            g, g.Add(g.Reshape(x, shape), g.ConstantOfShape([30], value=onnx.numpy_helper.from_array(f32([2]))))
        )
        self.assertEqual(self.ops(path), ["add"])

    def test_passes_leave_only_kernels(self):
        g = Graph()
        x = self.conv(g, g.input(self.floats(1, 3, 9, 9)), 3, 8)
        up = g.ConvTranspose(x, self.floats(8, 4, 3, 3, size=0.2), group=2, pads=[1] * 4)
        normal = g.BatchNormalization(up, *(self.floats(8) for _ in range(3)), 1 + self.floats(8) ** 2)
        gated = self.conv(g, g.Relu(g.Add(normal, self.conv(g, x, 8, 8))), 8, 8)
        path = self.agrees(g, g.Mul(gated, g.Sigmoid(gated)))
        self.assertEqual(self.ops(path), ["conv", "conv_transpose", "conv+add+relu", "conv+silu"])

    def test_residuals_in_every_kind_of_kernel(self):
        for trial in range(10):
            rank, channels = int(self.dice.integers(1, 4)), int(self.dice.choice([1, 3, 8, 13, 20, 36]))
            with self.subTest(trial=trial, rank=rank, channels=channels):
                g = Graph()
                sizes = self.dice.integers(1, (90, 30, 8)[rank - 1], rank)
                x = self.conv(g, g.input(self.floats(1 + trial % 2, 2, *sizes)), 2, channels, 1, rank=rank)
                for kernel, group in ((3, 1), (1, 1), (3, channels), (5, 1)):
                    inner = self.conv(g, x, channels, channels, 1, rank=rank)
                    x = g.Tanh(g.Add(x, self.conv(g, inner, channels, channels, kernel, group, rank)))
                path = self.agrees(
                    g, self.conv(g, x, channels, 2, 1, rank=rank), targets=[("portable", "native", "scalar")[trial % 3]]
                )
                self.assertEqual(self.ops(path).count("conv+add+tanh"), 4)


class Samples(quantization.CalibrationDataReader):
    def __init__(self, inputs):
        self.left = [inputs]

    def get_next(self):
        return self.left.pop() if self.left else None


class Quantised(OnnxCase):
    def test_qdq_models_compute_in_integers(self):
        g = Graph()
        x = g.Relu(self.conv(g, g.input(self.floats(1, 3, 12, 12)), 3, 8))
        x = g.MaxPool(g.Add(x, self.conv(g, x, 8, 8, group=8)), kernel_shape=[2, 2], strides=[2, 2])
        plain = self.file_of(g, g.Gemm(g.Flatten(x), self.floats(5, 288, size=0.1), self.floats(5), transB=1))
        onnx.save(onnx.shape_inference.infer_shapes(onnx.load(plain)), plain)
        for kind, per_channel in ((quantization.QuantType.QInt8, True), (quantization.QuantType.QUInt8, False)):
            with self.subTest(kind=kind):
                quantization.quantize_static(
                    plain, self.folder / "q.onnx", Samples(g.inputs), activation_type=kind, per_channel=per_channel
                )
                path = self.save("q.onnx", (self.folder / "q.onnx").read_bytes())
                expected = reference(onnx.load(path), g.inputs)
                self.check(path, list(g.inputs.values()), expected, steps=1.1 * np.ptp([0, *expected[0].flat]) / 255)
                self.assertEqual(
                    self.ops(path), ["convert", "conv", "conv", "add", "max_pool", "copy", "conv", "convert"]
                )

    def test_quantising_rounds_to_even(self):
        g = Graph()
        x = g.input(np.arange(-300, 300, dtype=f32) / 4)
        stored = g.QuantizeLinear(x, f32(0.5), np.int8(3))
        self.agrees(g, stored, g.DequantizeLinear(stored, f32(0.25), np.int8(-1)), g.Cast(stored, to=1))

    def test_an_infinite_constant_is_quantised_to_the_bounds(self):
        g = Graph()
        coded = g.QuantizeLinear(f32([np.inf, -np.inf, 1.25, 1.75]), f32(0.5), np.int8(3))
        self.agrees(g, g.Add(g.input(self.floats(4)), g.DequantizeLinear(coded, f32(0.5), np.int8(3))), targets=[])

    def test_stored_integers_are_moved_as_they_are(self):
        g = Graph()
        u8, pads = np.uint8, [0, 0, 1, 0, 0, 0, 0, 2]
        given = g.input(self.dice.integers(0, 255, (1, 2, 3, 3), u8))
        coded = g.QuantizeLinear(g.input(self.floats(1, 2, 3, 3)), f32(0.02), u8(128))
        moved = [
            y
            for x in (given, coded)
            for y in (
                g.Pad(x, pads),
                g.Pad(x, pads, u8(153)),
                g.Pad(x, pads, mode="edge"),
                g.Resize(x, "", f32([1, 1, 2, 2])),
            )
        ]
        sums = [g.ConvInteger(x, self.dice.integers(0, 255, (2, 2, 2, 2), u8), u8(9), u8(100)) for x in moved]
        self.agrees(g, *sums)
        self.agrees(g, *(g.DequantizeLinear(x, f32(0.5), u8(3)) for x in moved))
        other = g.QuantizeLinear("x1", f32(0.1), u8(1))
        for output in (g.Add(coded, coded), g.Concat(coded, other, axis=1), g.Clip(coded, u8(4))):
            self.refused([self.file_of(g, output)], "stored integers")


class TestData(OnnxCase):
    """ONNX's own cases, from Debian's libonnx-testdata."""

    def test_every_convolution_and_pool(self):
        pattern = re.compile("conv|maxpool|averagepool|avgpool", re.IGNORECASE)
        folders = [
            path.parent
            for path in Path("/usr/share/libonnx-testdata/data").glob("*/*/model.onnx")
            if pattern.search(path.parent.name)
        ]
        self.assertGreater(len(folders), 80)
        for folder in sorted(folders):
            with self.subTest(folder.name):
                self.check_folder(folder)

    def check_folder(self, folder):
        graph, data = onnx.load(folder / "model.onnx").graph, folder / "test_data_set_0"
        names = [end.name for end in graph.input if end.name not in {tensor.name for tensor in graph.initializer}]
        words = ["run", folder / "model.onnx", "--input", data / "input_0.pb"]
        words += [f"--constant={name}={data}/input_{i}.pb" for i, name in enumerate(names) if i]
        ends = range(len(graph.output))
        self.convgen(*words, *(f"-o=y{i}.npy" for i in ends))
        self.same(
            [np.load(self.folder / f"y{i}.npy") for i in ends],
            [onnx.numpy_helper.to_array(onnx.load_tensor(data / f"output_{i}.pb")) for i in ends],
        )

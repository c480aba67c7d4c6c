"""The fine print of ONNX: types, scalars, infinities and old opsets. Each is right, or refused by name."""

import itertools

import numpy as np
import onnx
from harness import Written
from onnx import TensorProto, helper
from onnx_models import Graph, OnnxCase, reference

f32, i64, i8 = np.float32, np.int64, np.int8


class Constants(OnnxCase):
    def folds(self, g, *constants):
        """Each is seen through float32, beside a computed output."""
        casts = [g.Cast(constant, to=TensorProto.FLOAT) for constant in constants]
        outputs = [g.Relu(g.input(self.floats(1))), *casts]
        got = self.in_memory(self.file_of(g, *outputs), list(g.inputs.values()), len(outputs))
        for name, own, right in zip(outputs, got, reference(g.model(*outputs), g.inputs), strict=True):
            np.testing.assert_array_equal(own, right, name, strict=True)

    def test_casts_between_all_types(self):
        names = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
        wholes = i64([0, 1, -1, 127, 200, -200, 256, 65535, 2**31, -(2**31) - 1, 2**32 + 5, 2**62 + 3])
        reals = [0.0, 0.5, 1.75, 100.9, 1 + 2**-11, 1 + 3 * 2**-11]
        kinds = [helper.np_dtype_to_tensor_dtype(np.dtype(name)) for name in [*names, "float16", "float64"]]
        for source in [wholes.astype(name) for name in names] + [np.array(reals, f"f{size}") for size in (2, 4, 8)]:
            with self.subTest(source.dtype.name):
                g = Graph()
                self.folds(g, *(g.Cast(source, to=kind) for kind in kinds))

    def test_short_floats_round_to_even(self):
        g = Graph()
        values = f32([65519.9, 65520, 2**-24, 2**-25, 1.5 * 2**-25, -(2**-14), 1 + 2**-8, 1 + 3 * 2**-8, np.inf])
        values = np.concatenate([values, self.floats(200) * 10 ** self.dice.uniform(-8, 5, 200).astype(f32)])
        self.folds(g, g.Cast(values, to=TensorProto.FLOAT16), g.Cast(values, to=TensorProto.BFLOAT16))

    def test_int64_arithmetic_is_exact(self):
        g, big = Graph(), i64([2**62 + 1, 2**53 + 1, -(2**60) - 7, 7, -7])
        small = i64([3, -3, 5, -2, 2])
        last_digits = [g.Mod(op(big, small), [1000]) for op in (g.Add, g.Sub, g.Div, g.Mul, g.Max, g.Min)]
        self.folds(
            g,
            *last_digits,
            g.Mod(big, small),
            g.Mod(i64([7, -7, 7, -7]), i64([3, 3, -3, -3]), fmod=1),
            g.Equal(big, big - 1),
            g.Less(big - 1, big),
            g.Mod(g.Where(g.Greater(small, [0]), big, small), [1000]),
            g.Mod(g.Gather(g.Concat(big, big, axis=0), [6, -8]), [1000]),
            g.Pow(i64([3, -2]), i64([20, 5])),
            g.Add(np.int32([2**31 - 1]), np.int32([1])),
            g.Constant(value_ints=[2**40, -(2**35)]),
        )

    def test_more_operands_and_axes(self):
        g, table = Graph(18), np.arange(1, 13, dtype=f32).reshape(2, 3, 2)
        self.folds(
            g,
            g.Sum(table, f32(1), table[0]),
            g.Max(f32([3]), table[:, :1], table[0]),
            g.Mod(f32([5.5, -5.5]), f32(2), fmod=1),
            g.ReduceProd(table, [0, 2], keepdims=0),
            g.ReduceProd(table, noop_with_empty_axes=1),
            g.ReduceProd(table),
            *g.Split(table, axis=1, num_outputs=2, outputs=2),
            g.Slice(table, [-9], [-99], [1], [-1]),
            g.Constant(value_floats=[-np.inf, 1.0]),
        )

    def test_a_shape_may_be_split(self):
        g = Graph()
        x = g.input(self.floats(2, 3))
        rows, columns = g.Split(g.Shape(x), outputs=2)
        self.agrees(g, g.Reshape(x, g.Concat(columns, rows, axis=0)), targets=[])

    def test_a_bound_input_keeps_its_type(self):
        g = Graph()
        x, count = g.input(f32([1])), g.input(np.array(2**53 + 1))
        np.save(self.folder / "count.npy", g.inputs[count])
        path = self.file_of(g, g.Mul(x, g.Cast(g.Mod(count, 10), to=TensorProto.FLOAT)))
        self.same(self.in_memory(path, [f32([1])], 1, "--constant", f"{count}=count.npy"), [f32([3])])

    def test_what_has_no_value_is_refused(self):
        g = Graph(19)
        x = g.input(self.floats(2))
        cases = {
            "float8e4m3fn": g.Cast(f32([0.5]), to=TensorProto.FLOAT8E4M3FN),
            "int8 cannot hold": g.Cast(f32([300]), to=TensorProto.INT8),
            "by 0": g.Div([1], [0]),
            "does not fit int32": g.Identity([2**40]),
            "NaN": g.Add(x, f32([0, np.nan])),
            "one type": g.Add(x, [1, 2]),
            "string": g.ConstantOfShape([2], value=helper.make_tensor("", TensorProto.STRING, [1], [b"a"])),
        }
        for cause, output in cases.items():
            self.refused([self.file_of(g, output)], cause)

    def test_other_types_at_the_ends_are_warned_of(self):
        g = Graph()
        halves, wholes = g.input(np.float16([1, 2])), g.input(i64([3, 4]))
        path = self.file_of(g, g.Relu(halves), g.Cast(wholes, to=TensorProto.FLOAT))
        warnings = "\n".join(self.explain(path)["warnings"])
        self.assertIn('the input "x1" is int64 in the model, and int32 here', warnings)
        self.assertIn("computes in float16", warnings)
        onnx.save_tensor(onnx.numpy_helper.from_array(i64([1, 2**40])), self.folder / "wide.pb")
        np.save(self.folder / "x.npy", f32([1, 2]))
        self.refused(["run", path, "--input=x.npy", "--input=wide.pb", "-o=a.npy", "-o=b.npy"], "does not fit int32")


class Forms(OnnxCase):
    def survives_import(self, g, *outputs):
        path = self.agrees(g, *outputs)
        self.convgen("import", path, "-o", "out")
        self.check("out/network.json", list(g.inputs.values()), reference(g.model(*outputs), g.inputs), targets=[])
        return path

    def test_scalars_have_rank_0(self):
        g = Graph()
        x, s = g.input(self.floats(3)), g.input(np.array(1.5, f32))
        mean = g.ReduceMean(x, keepdims=0)
        joined = g.Concat(g.Unsqueeze(mean, [0]), g.Unsqueeze(g.Gather(x, 1), [0]), axis=0)
        coded = g.DequantizeLinear(g.QuantizeLinear(s, f32(0.5), i8(1)), f32(0.5), i8(1))
        sums = [g.Tanh(g.Add(mean, s)), g.Mul(s, f32(2)), g.Mul(s, f32([2])), g.Sub(f32(2), s), g.Add(x, s)]
        path = self.survives_import(g, s, joined, coded, *sums, g.Constant(value_float=3.0), g.Transpose(s))
        facts = self.explain(path)
        self.assertEqual([facts["inputs"][1]["shape"], facts["outputs"][0]["shape"]], [[], []])
        self.convgen(path, "-o", "net.c")
        self.assertIn("#define NET_OUTPUT0_SHAPE {1}\n", (self.folder / "net.h").read_text())

    def test_infinities_stay_infinite(self):
        g = Graph()
        x, mask = g.input(self.floats(1, 2, 19)), np.where(np.arange(19) % 3, 0, -np.inf).astype(f32)
        padded = g.Pad(x, [0, 0, 1, 0, 0, 2], f32(-np.inf))
        masked = [g.Add(x, mask), g.Softmax(g.Add(self.conv(g, x, 2, 2, rank=1), mask)), g.Sub(x, f32(-np.inf))]
        self.survives_import(g, padded, g.MaxPool(padded, kernel_shape=[3]), *masked, g.Min(x, f32(np.inf)))

    def test_the_largest_float_is_a_bound(self):
        g, most = Graph(), np.finfo(f32).max
        masked = g.Add(g.input(self.floats(2, 3)), f32([[-np.inf] * 3, [0, np.inf, 0]]))
        finite = g.Clip(masked, -most, most)
        self.survives_import(g, g.Mul(finite, f32(0)), g.Softmax(g.Min(g.Max(masked, -most), f32(9))))

    def test_gemm_scales_each_term_alone(self):
        g = Graph()
        self.agrees(g, g.Gemm(g.input(f32([[1e4]])), f32([[1e4]]), f32([2]), beta=1e-35), targets=[])

    def test_scales_that_change_no_size_are_warned_of(self):
        g = Graph()
        path = self.file_of(g, g.Resize(g.input(self.floats(4)), "", f32([1.2])))
        self.assertIn("ONNX Runtime copies", self.explain(path)["warnings"][0])

    def test_a_bound_may_stand_anywhere(self):
        g = Graph()
        x = g.input(self.floats(5))
        self.agrees(g, g.Max(f32(0.25), x), g.Min(f32(1), x, f32([[0.5]])), g.Max(x), g.Clip(x, f32(1), f32(-1)))

    def test_space_to_depth_has_two_modes(self):
        g, x = Graph(28), self.floats(1, 3, 4, 6)
        outputs = [g.SpaceToDepth(g.input(x), blocksize=2, mode=mode) for mode in ("DCR", "CRD")]
        blocks = x.reshape(1, 3, 2, 2, 3, 2)
        expected = [blocks.transpose(order).reshape(1, 12, 2, 3) for order in ((0, 3, 5, 1, 2, 4), (0, 1, 3, 5, 2, 4))]
        self.check(self.file_of(g, *outputs), [x, x], expected, targets=[])

    def test_gemm_takes_any_rank(self):
        g, x, weights, bias = Graph(29), self.floats(2, 3, 4), self.floats(3, 5), self.floats(4, 1)
        path = self.file_of(g, g.Gemm(g.input(x), weights, bias, transA=1))
        self.check(path, [x], [x.swapaxes(1, 2) @ weights + bias], targets=[])

    def test_opset_10_resizes_round_by_direction(self):
        g = Graph(10)
        x = g.input(self.floats(1, 1, 8, 7))
        scales = itertools.product((0.3, 0.6, 1, 1.7), repeat=2)
        self.agrees(g, *(g.Resize(x, f32([1, 1, *pair])) for pair in scales), targets=[])

    def test_opset_6_broadcasts_from_an_axis(self):
        g, x, table, column = Graph(6), self.floats(2, 2), f32([[1, 2], [3, 4]]), f32([10, 20])
        outputs = [g.Add(first, column, broadcast=1, axis=0) for first in (g.input(x), table)]
        self.check(self.file_of(g, *outputs), [x], [x + column[:, None], table + column[:, None]], targets=[])

    def test_training_is_refused(self):
        ones = [np.ones(2, f32)] * 4
        for opset, build in [
            (17, lambda g, x: g.Dropout(x, f32(0.5), np.array(True))),
            (17, lambda g, x: g.Dropout(x, "", np.array(True))),
            (6, lambda g, x: g.Dropout(x)),
            (17, lambda g, x: g.BatchNormalization(x, *ones, training_mode=1)),
            (9, lambda g, x: g.BatchNormalization(x, *ones, outputs=5)[0]),
            (6, lambda g, x: g.BatchNormalization(x, *ones)),
        ]:
            g = Graph(opset)
            self.refused([self.file_of(g, build(g, g.input(self.floats(3, 2))))], "training mode")
        g = Graph()
        x = g.input(self.floats(3))
        self.agrees(g, g.Dropout(x, f32(0), np.array(True)), g.Dropout(x, f32(0.5), np.array(False)), targets=[])

    def test_malformed_nodes_are_refused(self):
        g = Graph(18)
        x = g.input(self.floats(1, 2, 4, 4))
        cases = {
            "each axis once": g.Transpose(g.Reshape(x, [8, 4]), perm=[1]),
            "differ in length": g.Slice(x, [0, 1], [2]),
            "there twice": g.Slice(x, [0, 1], [2, 3], [3, -1]),
            "each of 4 axes": g.Resize(x, "", f32([2, 2])),
            "either scales or sizes": g.Resize(x, "", f32([1, 1, 2, 2]), [1, 2, 4, 4]),
            'mode "mirror"': g.Pad(x, [0] * 8, mode="mirror"),
            'mode "RCD"': g.DepthToSpace(x, blocksize=1, mode="RCD"),
            "slice is empty": g.Pad(x, [0, 0, 0, 3, 0, 0, 0, -5]),
            "single number": g.Pad(x, [1] * 8, f32([1, 2])),
            "do not add up": g.Split(x, axis=3, outputs=3)[0],
            '"axes" is not supported': g.ReduceMean(x, axes=[1]),
            '"alpha" is not of the kind float': g.LeakyRelu(x, alpha="small"),
            '"axis" is missing': g.Concat(x, x),
            "input 1 is not supported": g.Relu(x, x),
            "does not broadcast": g.Gemm(g.Flatten(x), self.floats(32, 3), self.floats(2, 3)),
        }
        for cause, output in cases.items():
            self.refused([self.file_of(g, output)], cause)

    def test_a_newer_opset_is_warned_of(self):
        for opset, count in ((29, 0), (30, 1)):
            g = Graph(opset)
            warnings = self.explain(self.file_of(g, g.Relu(g.input(self.floats(2)))))["warnings"]
            self.assertEqual(sum(f"opset {opset} is newer" in warning for warning in warnings), count)


class Codings(OnnxCase):
    def setUp(self):
        super().setUp()
        self.g = Graph(21)
        self.x = self.coded(self.g.input(self.floats(2, 3)), 0.25)

    def coded(self, x, scale):
        return self.g.DequantizeLinear(self.g.QuantizeLinear(x, f32(scale), i8(3)), f32(scale), i8(3))

    def test_each_reader_of_a_constant_has_its_own_scale(self):
        g = self.g
        stored = g.name_of(i8([[4, -8, 12]]))
        a, b = (g.DequantizeLinear(stored, f32(scale)) for scale in (0.25, 0.75))
        joins = [g.Concat(a, b, axis=0), g.Concat(self.x, a, b, axis=0), g.Add(self.x, b), g.Add(a, b)]
        self.agrees(g, *(self.coded(y, 0.25) for y in joins), stored)

    def test_nodes_that_change_nothing_still_rescale(self):
        self.agrees(self.g, self.coded(self.g.ReduceMean(self.x, noop_with_empty_axes=1), 0.75))

    def test_a_bias_may_broadcast(self):
        g = self.g
        weights = g.DequantizeLinear(i8([[-2, -1], [0, 1], [2, 3]]), f32(0.5))
        self.agrees(g, self.coded(g.Gemm(self.x, weights, g.DequantizeLinear(np.int32([40]), f32(0.125))), 0.125))

    def test_sums_round_alike_where_the_compiler_fuses_multiply_adds(self):
        g, every_pair = Graph(), np.meshgrid(*[np.arange(-128, 128, dtype=f32)] * 2)
        self.g, scales = g, (0.1, 0.3)
        addends = [self.coded(g.input(x * f32(scale)), scale) for x, scale in zip(every_pair, scales, strict=True)]
        output = g.QuantizeLinear(g.Add(*addends), f32(0.2), i8(0))
        written = Written(self, self.file_of(g, output), flags=["-O2", "-march=native", "-ffp-contract=fast"])
        self.same(written.run(list(g.inputs.values())), reference(g.model(output), g.inputs))

    def test_output_dtype(self):
        g = self.g
        self.agrees(g, *(g.QuantizeLinear("x0", f32(0.1), output_dtype=kind) for kind in (0, TensorProto.INT8)))
        self.refused([self.file_of(g, g.QuantizeLinear("x0", f32(0.1), output_dtype=TensorProto.INT4))], "int4")

    def test_fusing_hides_no_attribute(self):
        g = self.g
        last = g.QuantizeLinear(g.Add(self.x, self.x), f32(0.5), i8(0), rounding="up")
        self.refused([self.file_of(g, last)], "QuantizeLinear", '"rounding"')

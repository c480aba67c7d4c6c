"""ONNX's operators that have no window, its control flow, and what ONNX Runtime's tools leave in files."""

import numpy as np
import onnx
import onnxruntime
from harness import Written
from onnx import TensorProto, helper
from onnx_classes import CLASSES, SHAPE
from onnx_models import Graph, OnnxCase, reference
from onnxruntime import quantization

f32 = np.float32


class Classes(OnnxCase):
    def test_every_class(self):
        for add in CLASSES:
            with self.subTest(add.__name__):
                g = Graph(21)
                self.agrees(g, *add(self, g, g.input(self.floats(*SHAPE))))

    def test_weights_may_be_computed_from_constants(self):
        g, raw = Graph(), self.floats(24, 16, 3, 3)
        centred = g.Sub(raw, g.ReduceMean(raw, axes=[1, 2, 3]))
        weights = g.Div(centred, g.Sqrt(g.ReduceSumSquare(centred, axes=[1, 2, 3])))
        self.assertEqual(self.ops(self.agrees(g, g.Conv(g.input(self.floats(1, 16, 3, 3)), weights))), ["conv"])

    def test_an_index_out_of_range_stays_inside(self):
        g = Graph()
        x, indices = g.input(self.floats(4, 3)), g.input(np.int32([2**31 - 1, -(2**31), 4, -1]))
        scattered = g.ScatterND(x, g.Reshape(g.Cast(indices, to=TensorProto.INT64), [4, 1]), np.ones((4, 3), f32))
        values = g.inputs[x]
        expected = [values[[3, 0, 3, 3]], np.vstack([values[:3], np.ones((1, 3), f32)])]
        self.check(self.file_of(g, g.Gather(x, indices), scattered), list(g.inputs.values()), expected)

    def test_sizes_that_depend_on_the_data_are_refused(self):
        g = Graph()
        x = g.input(self.floats(4))
        for output in (g.NonZero(x), g.Unique(x), g.Compress(x, g.Less(x, f32(0)))):
            self.refused([self.file_of(g, output)], "depends on the data")


class ControlFlow(OnnxCase):
    def branch(self, op, *inputs):
        node = helper.make_node(op, inputs, [op])
        return helper.make_graph([node], op, [], [helper.make_tensor_value_info(op, TensorProto.FLOAT, None)])

    def test_a_constant_condition_picks_a_branch(self):
        g = Graph()
        x = g.input(self.floats(2, 3))
        branches = {"then_branch": self.branch("Exp", x), "else_branch": self.branch("Add", x, g.Relu(x))}
        self.agrees(g, *(g.If(g.Equal(g.Size(x), size), **branches) for size in (6, 7)))
        self.refused([self.file_of(g, g.If(g.Less(g.ReduceMax(x), f32(0)), **branches))], "depends on the data")

    def test_local_functions_nest_and_pass_on_attributes(self):
        g = Graph()
        leaky = helper.make_node("LeakyRelu", ["a"], ["b"])
        leaky.attribute.append(helper.make_attribute_ref("alpha", onnx.AttributeProto.FLOAT))
        twice = [helper.make_node("Leaky", [a], [b], domain="own", alpha=0.5) for a, b in ("ab", "bc")]
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("own", 1)]
        g.functions += [
            helper.make_function("own", "Leaky", ["a"], ["b"], [leaky], opsets, ["alpha"]),
            helper.make_function("own", "Twice", ["a"], ["c"], twice, opsets),
        ]
        x = g.input(self.floats(9))
        self.agrees(g, g.Leaky(g.Twice(x, domain="own"), domain="own", alpha=3.0))

    def test_a_function_that_calls_itself_is_refused(self):
        g = Graph()
        call = helper.make_node("Self", ["a"], ["b"], domain="own")
        g.functions.append(helper.make_function("own", "Self", ["a"], ["b"], [call], [helper.make_opsetid("own", 1)]))
        self.refused([self.file_of(g, g.Self(g.input(self.floats(2)), domain="own"))], "nodes")


class Leftovers(OnnxCase):
    def setUp(self):
        super().setUp()
        g = self.g = Graph()
        x = g.LeakyRelu(self.conv(g, g.input(self.floats(1, 4, 6, 6)), 4, 8))
        x = g.Concat(g.Add(x, g.Mul(x, g.Sigmoid(self.conv(g, x, 8, 8)))), x, axis=1)
        x = g.Flatten(g.GlobalAveragePool(g.AveragePool(x, kernel_shape=[2, 2])))
        last = g.MatMul(g.Gemm(x, self.floats(16, 9), self.floats(9)), self.floats(9, 5))
        model = g.model(last)
        model.graph.output[0].CopyFrom(helper.make_tensor_value_info(last, TensorProto.FLOAT, [1, 5]))
        self.source, self.made = self.save("model.onnx", model.SerializeToString()), self.folder / "made.onnx"

    def holds(self, ops, share=0.0):
        """Quantised results may differ by a share of the largest, where a tie was rounded the other way."""
        model = onnx.load(self.made)
        self.assertLessEqual(set(ops.split()), {node.op_type for node in model.graph.node})
        expected = reference(model, self.g.inputs)
        self.check(self.made, list(self.g.inputs.values()), expected, steps=share * np.abs(expected[0]).max())

    def test_fused_convolutions(self):
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(self.made)
        onnxruntime.InferenceSession(self.source, options)
        self.holds("FusedConv")

    def test_fused_products(self):
        g, own = Graph(), {"domain": "com.microsoft"}
        x, weights, bias = g.input(self.floats(3, 4)), self.floats(5, 4), self.floats(5)
        self.agrees(
            g,
            g.FusedGemm(x, weights, bias, transB=1, activation="LeakyRelu", activation_alpha=0.3, **own),
            g.FusedMatMul(x, x, transA=1, alpha=0.5, **own),
            g.FusedMatMul(x, weights, transB=1, alpha=0.5, **own),
            g.BiasGelu(x, bias[:4], **own),
            g.FastGelu(x, **own),
        )

    def test_quantised_operators(self):
        class Samples(quantization.CalibrationDataReader):
            left = iter([self.g.inputs])

            def get_next(self):
                return next(self.left, None)

        unsigned = quantization.QuantType.QUInt8
        quantization.quantize_static(
            self.source,
            self.made,
            Samples(),
            quantization.QuantFormat.QOperator,
            activation_type=unsigned,
            weight_type=unsigned,
        )
        self.holds("QLinearAdd QLinearMul QLinearSigmoid QLinearConcat QLinearAveragePool QGemm QLinearMatMul", 0.02)

    def test_dynamic_quantisation(self):
        quantization.quantize_dynamic(self.source, self.made, weight_type=quantization.QuantType.QUInt8)
        self.holds("DynamicQuantizeLinear ConvInteger MatMulInteger", 0.02)


class QuantisedLstm(OnnxCase):
    def test_it_is_computed_in_floats(self):
        for per_channel in (False, True):
            g, made = Graph(), self.folder / "made.onnx"
            weights = [self.floats(2, 28, size, size=0.3) for size in (5, 7)]
            last = g.LSTM(g.input(self.floats(4, 1, 5)), *weights, hidden_size=7, direction="bidirectional")
            model = g.model(last)
            model.graph.output[0].CopyFrom(helper.make_tensor_value_info(last, TensorProto.FLOAT, [4, 2, 1, 7]))
            # With weights of all 8 bits, ONNX Runtime's sums saturate on a CPU without VNNI.
            quantization.quantize_dynamic(model, made, per_channel=per_channel, reduce_range=True)
            self.assertIn("quantised LSTM", self.explain(made)["warnings"][0])
            self.check(made, list(g.inputs.values()), reference(onnx.load(made), g.inputs), steps=0.02)


class WaysRound(OnnxCase):
    def setUp(self):
        super().setUp()
        g = self.g = Graph()
        self.sample = self.floats(3, 2, 2)
        self.inner = g.Det(g.Relu(g.input(self.sample)))
        self.model = g.model(g.Tanh(self.inner))
        self.expected = reference(self.model, g.inputs)

    def test_it_starts_at_an_inner_tensor(self):
        path = self.save("model.onnx", onnx.shape_inference.infer_shapes(self.model).SerializeToString())
        self.check(path, [np.linalg.det(np.maximum(self.sample, 0))], self.expected, "--start", self.inner)
        self.refused([path, "--start", "nothing"], '"nothing"')

    def test_a_start_needs_a_shape(self):
        path, start = self.save("model.onnx", self.model.SerializeToString()), ["--start", self.inner]
        self.refused([path, *start], "--input-shape")
        self.assertEqual(self.explain(path, *start, "--input-shape", f"{self.inner}=3")["output"], [3])

    def test_the_user_supplies_an_operator(self):
        path = self.save("model.onnx", self.model.SerializeToString())
        self.refused([path], "Det", "--operator")
        self.refused([path, "--operator", "Det=determinants"], "does not give its shape")
        self.refused([path, "--operator", "Det=a;b:3"], "function")
        self.refused([path, "--operator", "Dot=determinants:3"], "no such operator")
        code = self.folder / "own.c"
        code.write_text(
            "void determinants(const float *a, float *y) {\n"
            "    for (int i = 0; i < 3; i++, a += 4) y[i] = a[0] * a[3] - a[1] * a[2];\n}\n"
        )
        option = ["--operator", "Det=determinants:3"]
        written = Written(self, path, *option, flags=[code])
        self.same(written.run([self.sample]), self.expected)
        self.same(written.run([self.sample], parts=3), self.expected)
        self.refused(["bench", path, *option], "determinants")

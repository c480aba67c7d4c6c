"""What a refusal of a model says, and whether its advice works."""

import json
import re
import subprocess

import numpy as np
from harness import CONVGEN
from onnx_models import Graph, OnnxCase, reference

f32 = np.float32


class Refusals(OnnxCase):
    def setUp(self):
        super().setUp()
        self.g = Graph()
        self.x = self.g.input(self.floats(1, 2, 4, 4))

    def cut_outputs(self, path):
        """The suggestion goes through a shell, as when it is pasted."""
        words = self.refused([path], "--output").split("add ")[-1]
        done = subprocess.run(f"{CONVGEN} explain {path} --json {words}", shell=True, capture_output=True, check=True)
        return [output["name"] for output in json.loads(done.stdout)["outputs"]]

    def test_every_operator_refuses_an_unknown_attribute(self):
        listed = self.convgen("--operators").stdout.split("\n\n")[0]
        ops = {op for op in re.findall(r"[\w.]+", listed)[1:] if "." not in op}
        self.assertGreater(len(ops), 150)
        self.g.opset = 24
        outputs = [getattr(self.g, op)(self.x, made_up=1) for op in ops]
        message = self.refused([self.file_of(self.g, self.g.Sum(*outputs))], f"{len(ops)} operators")
        self.assertEqual(set(re.findall(r'^  (\w+): .*"made_up" is not supported', message, re.MULTILINE)), ops)

    def test_blockers_behind_a_blocker_have_their_own_reasons(self):
        g = self.g
        lost = g.Det(self.x)
        behind = [
            g.NonZero(lost),
            g.Conv(lost, lost),
            g.Resize(lost, "", f32([1, 1, 2, 2]), mode="quintic"),
            g.Resize(lost, "", f32([1, 1, 2, 2]), nearest_mode="up"),
            g.GridSample(lost, lost, padding_mode="reflection"),
        ]
        innocent = g.Reshape(g.Relu(lost), g.Abs(g.Shape(lost)))
        reasons = ["depends on the data", "input 1 is computed", '"quintic"', '"up"', '"reflection"']
        path = self.file_of(g, *behind, innocent)
        message = self.refused([path], "5 operators", *reasons)
        self.assertNotRegex(message, "Relu|Reshape|Abs")

    def test_open_sizes_hide_no_blocker(self):
        model = self.g.model(self.g.Det(self.x))
        model.graph.input[0].type.tensor_type.shape.dim[2].dim_param = "height"
        self.refused([self.save("model.onnx", model.SerializeToString())], "open sizes", "Det")

    def test_an_output_with_too_many_axes_is_listed_too(self):
        g = self.g
        self.refused([self.file_of(g, g.Det(self.x), g.Reshape(self.x, [1, 2, 2, 2, 2, 2]))], "than 5 axes", "Det")

    def test_the_cut_keeps_every_branch(self):
        g = self.g
        left, right, fine = g.Relu(self.x), g.Tanh(self.x), g.Sigmoid(self.x)
        before_many_axes = g.Neg(self.x)
        many_axes = g.RandomUniformLike(g.Reshape(before_many_axes, [1, 2, 2, 2, 2, 2]))
        path = self.file_of(
            g, g.Add(g.RandomUniformLike(left), right), fine, many_axes, g.RandomUniformLike(g.Relu(self.floats(2, 2)))
        )
        names = self.cut_outputs(path)
        self.assertCountEqual(names, [left, right, fine, before_many_axes])
        options = [f"--output={name}" for name in names]
        self.check(path, list(g.inputs.values()), reference(g.model(*names), g.inputs), *options, targets=[])

    def test_a_name_in_the_cut_stays_text(self):
        name = "it's $HOME `pwd` \"\\"
        model = self.g.model(self.g.Det(self.g.Relu(self.x)))
        model.graph.node[0].output[0] = model.graph.node[1].input[0] = name
        self.assertEqual(self.cut_outputs(self.save("model.onnx", model.SerializeToString())), [name])

    def test_the_shape_is_blamed_only_if_it_is_the_cause(self):
        g, other = self.g, ["--input-shape", "1,2,5,5"]
        flat = g.Flatten(self.x)
        for output in (
            g.MaxPool(self.x, kernel_shape=[6, 6]),
            g.MatMul(flat, self.floats(32, 3)),
            g.Reshape(self.x, [32]),
            g.Add(self.x, self.floats(4)),
        ):
            self.refused([self.file_of(g, output), *other], "another --input-shape")
        wide_pads, constant = g.MaxPool(self.x, kernel_shape=[2, 2], pads=[3] * 4), g.Reshape(self.floats(3), [2])
        for output in (
            wide_pads,
            g.Add(self.x, constant),
            g.Det(self.x),
            g.Add(self.x, f32(np.nan)),
        ):
            self.assertNotIn("--input-shape", self.refused([self.file_of(g, output), *other]))

    def test_the_tensors_of_a_refused_model_are_listed(self):
        g = self.g
        path = self.file_of(g, g.Tanh(g.Det(g.Reshape(self.x, g.Neg([-8, -4])))))
        listed = [tuple(tensor.values()) for tensor in self.explain(path, "--tensors")["tensors"]]
        expected = [
            ("x0", "float32", [1, 2, 4, 4], None, "input"),
            ("neg0.0", "int64", [2], "Neg", "constant"),
            ("reshape1.0", "float32", [8, 4], "Reshape", "computed"),
            ("det2.0", None, None, "Det", "refused"),
            ("tanh3.0", None, None, "Tanh", "blocked"),
        ]
        self.assertEqual(listed, expected)
        self.assertRegex(
            self.convgen("explain", path, "--tensors").stdout, r'computed +float32 +8x4 +Reshape +"reshape1.0"'
        )
        self.refused(["explain", self.save("bad.onnx", b"\xff"), "--tensors"], "not an ONNX model")

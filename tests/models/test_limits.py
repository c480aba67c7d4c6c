"""Networks near the limit on their size, and past it."""

import json

import numpy as np
import onnx
import tflite_models
from onnx_models import Graph, OnnxCase, reference

LIMIT = 65536
OVER = LIMIT + 1


def chain(step, x, count):
    for _ in range(count):
        x = step(x)
    return x


class Limits(OnnxCase):
    def setUp(self):
        super().setUp()
        self.graph = Graph()
        self.x = self.graph.input(self.floats(1, 4))

    def spec(self, layers):
        return self.save("net.json", json.dumps({"input": [1, 4], "layers": layers}).encode())

    def too_large(self, path, layers):
        self.refused(["explain", path], f"has {layers} layers", f"the limit is {LIMIT}")

    def steps(self, path, *options):
        return len(self.explain(path, *options)["steps"])

    def test_a_spec_is_counted_before_it_is_read(self):
        self.too_large(self.spec([{"op": "conv", "weights": "missing.npy"}] * OVER), OVER)

    def test_a_spec_may_reach_the_limit(self):
        idle = [{"op": "reshape", "shape": [1, 4]}, {"op": "flatten"}, {"op": "none"}, {"op": "dequantize"}]
        self.assertEqual(self.steps(self.spec([{"op": "transpose", "order": [1, 0]}] * LIMIT + idle)), 1)

    def test_some_layers_count_as_several(self):
        layers = [{"op": "batch_norm", "mean": [0] * 4, "variance": [1] * 4}] * (LIMIT // 2 + 1)
        self.too_large(self.spec(layers), len(layers))

    def test_an_onnx_model_is_counted_before_it_is_decoded(self):
        g = self.graph
        model = g.model(chain(g.Relu, g.Add(self.x, self.floats(4)), LIMIT))
        model.graph.initializer[0].raw_data = b"short"
        self.too_large(self.save("model.onnx", model.SerializeToString()), OVER)

    def test_a_tflite_model_is_counted_before_it_is_decoded(self):
        g = tflite_models.Graph(np.float32, self.dice)
        last = chain(lambda x: g.add("RELU", [x], (1, 4)), g.input(1, 4), OVER)
        g.tensors[last].shape = [1] * 9
        self.too_large(self.save("model.tflite", g.file([last])), OVER)

    def test_a_model_that_fills_the_network_is_refused_alike(self):
        total = self.graph.Sum(*[self.x] * OVER)
        self.too_large(self.file_of(self.graph, self.graph.Relu(total)), 2)

    def test_folded_and_unused_nodes_do_not_count(self):
        g = self.graph
        chain(g.Relu, self.x, OVER)
        shape = chain(g.Neg, g.Shape(self.x), OVER + 1)
        self.assertEqual(self.steps(self.file_of(g, g.Reshape(g.Relu(self.x), shape))), 1)

    def test_a_model_may_be_cut_to_size(self):
        first = self.graph.Relu(self.x)
        self.assertEqual(
            self.steps(self.file_of(self.graph, chain(self.graph.Relu, first, OVER)), "--output", first), 1
        )

    def test_a_crowded_arena_keeps_its_tensors_apart(self):
        """So many are alive at once that most are placed without a search for gaps."""
        g, count = self.graph, 3000
        pieces = [g.Pad(self.x, [0, 0, 0, 16 * (i * 7 % 5)], np.float32(i)) for i in range(count)]
        output = g.Concat(*pieces, axis=1)
        path = self.file_of(g, output)
        self.same(self.in_memory(path, list(g.inputs.values()), 1), reference(g.model(output), g.inputs))
        facts = self.explain(path)
        self.assertLessEqual(facts["scratch_bytes"], facts["live_bytes"] + 64 * (count + 1))

    def test_each_tensor_may_have_a_file(self):
        g = self.graph
        output = chain(lambda x: g.Add(x, self.floats(4)), self.x, 50)
        model = g.model(output)
        expected = reference(model, g.inputs)
        path = self.folder / "model.onnx"
        onnx.save(model, path, save_as_external_data=True, all_tensors_to_one_file=False, size_threshold=0)
        self.same(self.in_memory(path, list(g.inputs.values()), 1), expected)

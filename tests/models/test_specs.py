"""Networks written as JSON."""

import json
import re
from pathlib import Path

import numpy as np
from harness import Case, Written
from onnx_models import Graph, reference


class Specs(Case):
    def spec(self, layers, **keys):
        return self.save("net.json", json.dumps(keys | {"layers": layers}, default=np.ndarray.tolist).encode())

    def test_the_example_in_the_manual(self):
        manual = (Path(__file__).parents[2] / "docs/networks.md").read_text()
        path = self.save("net.json", re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1].encode())
        shapes = {"stem": (8, 3, 3, 3), "body": (8, 8, 3, 3), "head": (10, 8), "head_bias": (10,)}
        given, x = {name: self.floats(*shape, size=0.2) for name, shape in shapes.items()}, self.floats(1, 3, 32, 32)
        for name, values in given.items():
            np.save(self.folder / name, values)
        g = Graph()
        stem = g.Relu(g.Conv(g.input(x), given["stem"], pads=[1] * 4))
        body = g.Relu(g.Add(stem, g.Conv(stem, given["body"], pads=[1] * 4)))
        last = g.Softmax(g.Gemm(g.Flatten(g.GlobalAveragePool(body)), given["head"], given["head_bias"], transB=1))
        self.check(path, [x], reference(g.model(last), g.inputs))

    def test_a_stream_equals_the_whole_signal(self):
        layers = [
            {
                "name": "a",
                "op": "conv",
                "weights": self.floats(6, 2, 3),
                "padding": "causal",
                "strides": 2,
                "activation": "tanh",
            },
            {"op": "conv", "weights": self.floats(6, 6, 3), "padding": "causal", "dilations": 4, "name": "b"},
            {"op": "add", "inputs": ["a", "b"]},
            {"op": "conv_transpose", "weights": self.floats(6, 3, 4), "padding": "causal", "strides": 2},
        ]
        for layout, axis in (("channels_first", 2), ("channels_last", 1)):
            signal = np.moveaxis(self.floats(1, 2, 48), 2, axis).copy()
            whole = self.in_memory(self.spec(layers, input=signal.shape, layout=layout), [signal], 1)[0]
            blocks = np.split(signal, 6, axis)
            path = self.spec(layers, input=blocks[0].shape, layout=layout, stream=True)
            self.same(self.in_memory(path, blocks[:1], 1), np.split(whole, 6, axis)[:1])
            written = Written(self, path, "--target", "native")
            state = np.full(written.facts["state_bytes"], 0x7F, np.uint8)
            written.call("net_reset", state)
            self.same(
                [np.concatenate([written.run([block], [state], i % 3)[0] for i, block in enumerate(blocks)], axis)],
                [whole],
            )

            written.call("net_reset", state)
            late, scratch = np.ones_like(whole), np.zeros(written.facts["scratch_bytes"], np.uint8)
            self.assertEqual(written.call("net_push", signal, late, state, scratch, 48), 48)
            self.same([late.take(range(7, 48), axis)], [whole.take(range(41), axis)])

    def test_mistakes_name_the_layer_and_the_cause(self):
        cases = [
            ({"op": "linear", "weights": [[1]]}, 'did you mean "dense"'),
            ({"op": "sofmax"}, 'did you mean "softmax"'),
            ({"op": "relu", "inputs": ["nothing"]}, '"nothing"'),
            ({"op": "conv", "kernel": 1, "out_channels": 2}, "weights: missing"),
            ({"op": "add", "value": [1, 2, 3]}, "do not broadcast"),
            ({"op": "reshape", "shape": [7, -1]}, "cannot hold"),
            ({"op": "relu", "kernel": 3}, "kernel: does not apply"),
            ({"op": "dense", "weights": [[1, 2]]}, "does not fit"),
        ]
        for layer, part in cases:
            self.refused([self.spec([{"op": "relu"}, layer], input=[1, 2, 4])], "net.json: layer 2: ", part)
        self.refused([self.spec([{"op": "global_max_pool"}], input=[1, 2, 4], stream=True)], "stream")
        self.refused([self.spec([], input=[1, 2, 4], format_version=2)], "format_version")

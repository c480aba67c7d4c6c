"""--stream on imported models."""

import numpy as np
import tflite_models
from harness import Written
from onnx_models import Graph, OnnxCase, reference


class Streams(OnnxCase):
    def stream(self, path, signal, axis, *options):
        """Gives each call's output."""
        written = Written(self, path, "--stream", "--target", "native", *options)
        state = np.full(written.facts["state_bytes"], 0x7F, np.uint8)
        written.call("net_reset", state)
        blocks = np.split(signal, signal.shape[axis] // written.facts["input"][axis], axis)
        return [written.run([block], [state], i % 3)[0] for i, block in enumerate(blocks)]

    def test_a_causal_layer_as_keras_writes_it(self):
        g = tflite_models.Graph(np.int8, self.dice)
        x = signal = g.input(1, 24, 4)
        coding = (0.05, 3)
        x = g.add("QUANTIZE", [x], (1, 24, 4), coding=coding)
        for dilation in (1, 4):
            pads = g.tensor((3, 2), np.int32, values=np.int32([[0, 0], [2 * dilation, 0], [0, 0]]))
            x = g.add("PAD", [x, pads], (1, 24 + 2 * dilation, 4), coding=coding)
            x = self.reshaped(g, x, (1, 1, 24 + 2 * dilation, 4), coding)
            keys = {"padding": 1, "strideW": 1, "strideH": 1, "dilationWFactor": dilation, "dilationHFactor": 1}
            x = g.add("CONV_2D", [x, *g.weights(x, (4, 1, 3, 4), 0)], (1, 1, 24, 4), "Conv2D", coding, **keys)
            x = self.reshaped(g, x, (1, 24, 4), coding)
        path = self.save("model.tflite", g.file([x]))
        self.assertNotIn("fill", self.ops(path))
        for options in ((), ("--block", 1), ("--block", 3), ("--block", 12, "--optimize", "ram")):
            outputs = self.stream(path, g.inputs[signal], 1, *options)
            self.same([np.concatenate(outputs, 1)], tflite_models.reference(g, [x]))

    def reshaped(self, g, x, shape, coding):
        return g.add("RESHAPE", [x, g.tensor((len(shape),), np.int32, values=np.int32(shape))], shape, coding=coding)

    def test_a_causal_layer_as_pytorch_writes_it(self):
        g = Graph()
        x = g.Conv(g.input(self.floats(1, 3, 32)), self.floats(5, 3, 3), pads=[2, 0], strides=[2])
        both_ends = g.Conv(x, self.floats(5, 5, 3), pads=[6, 6], dilations=[3])
        x = g.Add(x, g.Relu(g.Slice(both_ends, [0], [-6], [2])))
        x = g.ConvTranspose(x, self.floats(5, 2, 4), strides=[2], pads=[0, 2])
        last = g.Softmax(g.MatMul(g.Transpose(x, perm=[0, 2, 1]), self.floats(2, 3)), axis=2)
        path = self.file_of(g, last)
        for block in (2, 8, 32):
            outputs = self.stream(path, g.inputs["x0"], 2, "--block", block)
            self.same([np.concatenate(outputs, 1)], reference(g.model(last), g.inputs))
        self.refused([path, "--stream", "--block", 3], "--block: 3", "stride, 2")

    def test_a_sliding_window_gives_each_windows_result(self):
        g, signal = Graph(), self.floats(1, 1, 40, 6)
        x = g.Relu(g.Conv(g.input(signal[:, :, :20]), self.floats(4, 1, 3, 3), pads=[0, 1, 0, 1]))
        x = g.Add(g.Slice(x, [1], [-1], [2]), g.Conv(x, self.floats(4, 4, 3, 1)))
        x = g.MaxPool(x, kernel_shape=[3, 2], strides=[2, 2])
        last = g.MatMul(g.Flatten(x), self.floats(4 * 7 * 3, 5))
        path = self.file_of(g, last)
        outputs = self.stream(path, signal, 2)
        self.assertEqual(len(outputs), 20)
        for call in range(9, 20):
            window = signal[:, :, 2 * call - 18 : 2 * call + 2]
            self.same([outputs[call]], reference(g.model(last), {"x0": window}))
        self.assertLess(5 * self.explain(path, "--stream")["multiply_adds"], self.explain(path)["multiply_adds"])

        written = Written(self, path, "--stream")
        state, scratch = (np.zeros(written.facts[key], np.uint8) for key in ("state_bytes", "scratch_bytes"))
        pushed = np.zeros((20, 1, 5), np.float32)
        written.call("net_reset", state)
        self.assertEqual(written.call("net_push", signal, pushed, state, scratch, 40), 20)
        self.same([pushed], [np.stack(outputs)])

    def test_what_looks_ahead_is_refused(self):
        g = Graph()
        path = self.file_of(g, g.Conv(g.input(self.floats(1, 2, 16)), self.floats(2, 2, 3), pads=[1, 1]))
        self.refused([path, "--stream"], "along axis 2", "needs later frames")
        self.assertIn("needs --stream", self.convgen(path, "--block", 4, status=2).stderr)

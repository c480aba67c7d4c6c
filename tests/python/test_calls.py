"""Compiling models in Python, and calling them."""

import copy
import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from signal import alarm

import convgen
import numpy as np
import tflite_models
from onnx_models import Graph, reference
from package import PackageCase

FIR = {"op": "conv", "input": [1, 2, 8], "strides": 2, "padding": "causal"}


class Calls(PackageCase):
    def test_a_model_comes_from_a_path_from_bytes_or_from_onnx(self):
        (model, _), x = self.small_net(), self.floats(1, 3, 8, 8)
        content = model.SerializeToString()
        path = self.save("model.onnx", content)
        for given in (path, str(path), content, bytearray(content), model):
            net = convgen.compile(given)
            self.is_right(net(x), model, x)
        self.assertEqual((net.compiler, net.inputs), ("tcc", (convgen.Tensor("x0", (1, 3, 8, 8), "float32"),)))
        self.is_right(convgen.compile(model, compiler="cc", target="portable")(x), model, x)

    def test_one_model_compiles_for_many_shapes(self):
        model, _ = self.small_net(is_open=True)
        path = self.save("model.onnx", model.SerializeToString())
        loaded = convgen.load(path)
        path.unlink()
        net = loaded.compile()
        self.assertEqual(net.inputs[0].shape, (1, 3, None, None))
        for width in (5, 9, 5, *range(10, 30)):
            x = self.floats(1, 3, 4, width)
            self.is_right(net(x), model, x)
            self.assertEqual(net.outputs[0].shape, (1, 2, 4, width))
        self.is_right(loaded.compile(input_shapes={"x0": x.shape})(x), model, x)
        self.is_right(loaded.compile(input_shapes=x.shape)(x), model, x)
        self.assertRaisesRegex(ValueError, r"\(1, 3, None, None\).*\(1, 4, 4, 4\)", net, self.floats(1, 4, 4, 4))
        self.assertRaisesRegex(convgen.Error, "input_shapes y=.*no such input", loaded.compile, input_shapes={"y": [1]})

    def test_constants_cuts_and_starts(self):
        g = Graph()
        x, factor = g.input(self.floats(2, 3)), g.input(np.int64([3]))
        scaled = g.Mul(x, g.Cast(factor, to=1))
        model, x = g.model(g.Neg(scaled)), g.inputs["x0"]
        loaded = convgen.load(model)
        for number in (2, 5):
            self.same([loaded.compile(constants={"x1": [number]})(x)], [-x * number])
        self.same([loaded.compile(constants={"x1": [2]}, outputs=[scaled])(x)], [x * 2])
        with self.assertWarnsRegex(convgen.ConvgenWarning, "no type"):
            self.same([loaded.compile(starts=[scaled], input_shapes={scaled: (2, 3)})(x)], [-x])
        with self.assertWarnsRegex(convgen.ConvgenWarning, "int64"):
            net = loaded.compile()
        for output in (net(x, np.int64([4])), net(x, x1=[4]), net({"x1": [4], "x0": x})):
            self.same([output], [-x * 4])
        self.assertRaisesRegex(ValueError, "do not fit", net, x, np.int64([1 << 40]))
        self.assertRaisesRegex(TypeError, r"takes \['x0', 'x1'\]", net, x)
        self.assertRaisesRegex(TypeError, "'x1' is int64", loaded.compile, constants={"x1": [0.5]})

    def test_arrays_are_converted_only_where_that_is_plain(self):
        (model, _), x = self.small_net(), self.floats(1, 3, 8, 8)
        net = convgen.compile(model)
        misaligned = np.frombuffer(b"\0" + x.tobytes(), np.float32, offset=1).reshape(x.shape)
        for given in (
            x.astype(float),
            np.asfortranarray(x),
            x.repeat(2, 3)[..., ::2],
            x.tolist(),
            x.astype(">f4"),
            misaligned,
        ):
            self.is_right(net(given), model, x)
        self.assertRaisesRegex(TypeError, "'x0' is float32, but was given uint8", net, x.astype(np.uint8))
        self.assertRaisesRegex(ValueError, r"\(1, 3, 8, 8\), but was given \(3, 8, 8\)", net, x[0])
        self.assertRaisesRegex(TypeError, "did you mean 'threads'", convgen.compile, model, thread=2)
        self.assertRaisesRegex(convgen.Error, "unknown target", convgen.compile, model, target="avx3")
        self.assertRaises(FileNotFoundError, convgen.compile, self.folder / "absent.onnx")
        for content in (b"", model.SerializeToString()[:99]):
            self.assertRaises(convgen.Error, convgen.compile, content)

    def test_outputs_go_into_the_callers_arrays(self):
        net, x = convgen.compile({"input": [4], "layers": [{"op": "relu"}]}), self.floats(4)
        y = np.empty_like(x)
        self.assertIs(net(x, out=y), y)
        self.same([y], [np.maximum(x, 0)])
        self.assertRaisesRegex(ValueError, "overlaps", net, x, out=x)
        self.assertRaisesRegex(ValueError, "writable", net, x, out=np.empty(8, np.float32)[::2])
        self.assertRaisesRegex(TypeError, "float32", net, x, out=np.empty(4))

    def test_a_quantised_model_tells_its_scales(self):
        g = tflite_models.Graph(np.int8, self.dice)
        y = g.add("QUANTIZE", [g.input(1, 6)], (1, 6), coding=(0.25, 3))
        net, (x,) = convgen.compile(g.file([y])), g.inputs.values()
        self.same([net(x)], tflite_models.reference(g, [y]))
        self.assertEqual((net.outputs[0].scale, net.outputs[0].zero_point), (0.25, 3))
        self.assertRaisesRegex(TypeError, "quantise it as round", net, x.astype(np.float32))
        self.assertRaisesRegex(TypeError, "other sign", net, x.view(np.uint8) // 2)

    def test_a_layer_takes_weights(self):
        x, weights = self.floats(1, 2, 5), self.floats(3, 2, 1)
        expected = [np.einsum("oi,nix->nox", weights[..., 0], x)]
        self.same([convgen.compile({"op": "conv", "input": x.shape, "weights": weights})(x)], expected)
        net = convgen.compile({"op": "conv", "input": x.shape, "kernel": 1, "out_channels": 3})
        self.assertRaisesRegex(convgen.Error, "set_weights", net, x)
        self.assertRaisesRegex(ValueError, r"\(3, 2, 1\)", net.set_weights, weights[:2])
        net.set_weights(weights, [1, 1, 1])
        self.same([net(x) - 1], expected)

    def test_a_picture_as_bytes(self):
        model, _ = self.small_net()
        pixels = self.dice.integers(0, 256, (1, 8, 8, 3), np.uint8)
        net = convgen.compile(model, image=True, mean=[1, 2, 3], scale=0.01)
        self.is_right(net(pixels), model, ((pixels - np.float32([1, 2, 3])) / 100).transpose(0, 3, 1, 2))

    def test_streams_by_blocks_and_by_pushes(self):
        spec, signal = FIR | {"weights": self.floats(3, 2, 4)}, self.floats(1, 2, 40)
        whole = convgen.compile(spec | {"input": signal.shape})(signal)
        net = convgen.compile(spec | {"stream": True})
        other = net.new_stream()
        for _ in range(2):
            self.same([np.concatenate([net(block) for block in np.split(signal, 5, 2)], 2)], [whole])
            net.reset()
        pushed = np.concatenate([other.push(piece) for piece in np.split(signal, [1, 4, 4, 23], 2)], 2)
        self.same([pushed[..., other.latency :]], [whole[..., : -other.latency]])
        self.assertRaisesRegex(ValueError, "has had pushes", other, signal[..., :8])

    def test_a_copy_has_its_own_state(self):
        net, signal = convgen.compile(FIR | {"weights": self.floats(3, 2, 4), "stream": True}), self.floats(1, 2, 30)
        self.assertRaises(ValueError, net, signal)
        net.push(signal[..., :9])
        other = copy.copy(net)
        for piece in np.split(signal[..., 9:], [1, 2], 2):
            self.same([other.push(piece)], [net.push(piece)])
        self.assertRaisesRegex(TypeError, "each process", pickle.dumps, net)

    def test_open_sizes_do_not_put_off_the_options(self):
        g = Graph()
        doubled = g.Add(g.input(self.floats(2)), "x0")
        model = g.model(g.Mul(doubled, g.input(self.floats(2))))
        model.graph.input[1].name = model.graph.node[1].input[1] = "x0=y"
        for declared in model.graph.input:
            declared.type.tensor_type.shape.dim[0].dim_param = "open"
        factor, nets = np.zeros(1, np.float32), []
        for factor[0] in (1, 2):
            nets.append(convgen.compile(model, constants={"x0=y": factor}, threads=None))
        self.assertEqual([net([1, 2]).tolist() for net in nets], [[2, 4], [4, 8]])
        self.assertEqual(convgen.compile(model)([1, 2, 3], [1, 1, 0]).tolist(), [2, 4, 0])
        self.assertEqual(convgen.compile(model, outputs=[doubled])([3]).tolist(), [6])
        for options in ({"target": "avx"}, {"threads": -1}, {"outputs": ["absent"]}, {"constants": {"absent": 1}}):
            self.assertRaises(convgen.Error, convgen.compile, model, **options)
        self.assertRaisesRegex(TypeError, "exact takes True or False", convgen.compile, model, exact="false")

    def test_a_child_compiles_though_its_parent_was_compiling(self):
        net, stops = convgen.compile(self.small_net(is_open=True)[0]), threading.Event()

        def compile_often():
            while not stops.is_set():
                net(self.floats(1, 3, 40, self.dice.integers(30, 300)))

        with ThreadPoolExecutor(1) as pool:
            busy, statuses = pool.submit(compile_often), []
            for _ in range(20):
                child = os.fork()
                if child == 0:
                    alarm(60)
                    os._exit(net(np.ones((1, 3, 2, 2), np.float32)).shape != (1, 2, 2, 2))
                statuses.append(os.waitpid(child, 0)[1])
            stops.set()
        busy.result()
        self.assertFalse(any(statuses))

    def test_a_model_becomes_a_stream(self):
        g = Graph()
        y = g.Relu(g.Conv(g.input(self.floats(1, 3, 32)), self.floats(5, 3, 3), pads=[2, 0]))
        net = convgen.compile(g.model(y), stream=True, block=8, threads=2)
        blocks = [net(block) for block in np.split(g.inputs["x0"], 4, 2)]
        self.same([np.concatenate(blocks, 2)], reference(g.model(y), g.inputs))

    def test_eight_threads_share_one_network(self):
        model, _ = self.small_net(is_open=True)
        samples = [self.floats(1, 3, 24, 24 + i % 3) for i in range(8)]
        expected = [reference(model, {"x0": x}) for x in samples]
        for threads in (1, 2):
            net = convgen.compile(model, threads=threads)
            with ThreadPoolExecutor(8) as pool:
                results = list(pool.map(lambda x, net=net: [net(x) for _ in range(200)], samples))
            for outputs, right in zip(results, expected, strict=True):
                self.same(outputs, right * 200)

    def test_a_call_releases_the_gil(self):
        """Python never takes it from the caller here, so the other thread can only run during a call."""
        net = convgen.compile({"op": "max_pool", "input": [1, 1, 4000], "kernel": 300})
        x, y = self.floats(1, 1, 4000), np.empty((1, 1, 3701), np.float32)
        net(x, out=y)
        go, ran = threading.Event(), []
        other = threading.Thread(target=lambda: ran.append(go.wait()))
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        other.start()
        go.set()
        self.assertTrue(any(net(x, out=y) is y and ran for _ in range(200000)))
        other.join()

"""--target auto, --portable-weights, --image, and large weights in the C."""

import json
import re
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tflite_models
from harness import STRICT, Written
from onnx import TensorProto
from onnx_models import Graph, OnnxCase, reference
from test_targets import BOARD, ROOT

AUTO = ("--target", "auto")
f32 = np.float32


def macro(written, name):
    return int(re.search(rf"#define NET_{name} (\d+)", (written.folder / "net.h").read_text())[1])


class Networks(OnnxCase):
    def float_network(self, side=12, seed=0):
        self.dice = np.random.default_rng(seed)
        g = Graph()
        x = g.input(np.random.default_rng(side).standard_normal((1, 3, side, side), f32))
        x = self.conv(g, g.Relu(self.conv(g, x, 3, 16)), 16, 16)
        x = g.PRelu(x, self.floats(16, 1, 1))
        x = g.Resize(x, "", f32([1, 1, 2, 2]), mode="cubic")
        last = g.Sigmoid(self.conv(g, g.Add(x, g.ReduceMean(x, axes=[2, 3])), 16, 5, kernel=1))
        return self.file_of(g, last), g.inputs["x0"], reference(g.model(last), g.inputs)

    def integer_network(self):
        g = tflite_models.Graph(np.int8, self.dice)
        x, shape = g.input(1, 9, 10, 3), (1, 9, 10, 20)
        same = {"padding": 0, "strideW": 1, "strideH": 1, "dilationWFactor": 1, "dilationHFactor": 1}
        y = g.add("CONV_2D", [x, *g.weights(x, (20, 3, 3, 3), 0)], shape, "Conv2D", **same)
        z = g.add("CONV_2D", [y, *g.weights(y, (20, 1, 1, 20), 0)], shape, "Conv2D", **same)
        last = g.add("LOGISTIC", [g.add("ADD", [y, z], shape, "Add")], shape, coding=(1 / 256, -128))
        return self.save("model.tflite", g.file([last])), g.inputs[x], tflite_models.reference(g, [last])


class Auto(Networks):
    def test_each_cpu_takes_its_best_path(self):
        """The host names the path, by its place among those that were compiled."""
        host = """#include "layer.c"
            #include <stdio.h>
            static _Alignas(16) char x[LAYER_INPUT_BYTES], y[LAYER_OUTPUT_BYTES], scratch[LAYER_SCRATCH_BYTES + 1];
            int main(void) {
                if (!fread(x, sizeof x, 1, stdin)) return 99;
                layer((void *)x, (void *)y, scratch);
                return fwrite(y, sizeof y, 1, stdout) ? (int)(layer_path() - layer_paths) : 99;
            }"""
        (self.folder / "host.c").write_text(host)
        for path, sample, (expected,) in (self.float_network(), self.integer_network()):
            self.convgen(path, *AUTO, "-o", "layer.c")
            arm = {"max": 0, "cortex-a53": int(expected.dtype == np.int8)}
            for machine, cpus in (("x86_64", {"Haswell": 1, "Nehalem": 2}), ("aarch64", arm)):
                compiler = [f"{machine}-linux-gnu-gcc", "-static", "-O1", "-Wall", "-Wextra", "-Werror"]
                subprocess.run([*compiler, "host.c", "-o", "host"], cwd=self.folder, check=True)
                for cpu, place in cpus.items():
                    command = [f"qemu-{machine}", "-cpu", cpu, self.folder / "host"]
                    done = subprocess.run(command, input=sample.tobytes(), capture_output=True, check=False)
                    self.assertEqual(done.returncode, place, cpu)
                    self.same([np.frombuffer(done.stdout, expected.dtype).reshape(expected.shape)], [expected])

    def test_it_runs_on_a_core_without_atomics_or_vectors(self):
        path, sample, (expected,) = self.integer_network()
        sample.tofile(self.folder / "input.bin")
        self.convgen(path, *AUTO, "-o", "layer.c")
        sources = ["-O1", "-I.", "layer.c", ROOT / "tests/boards/network.c", "-o", "program"]
        subprocess.run([BOARD, "cortex-m0", "cc", *sources], cwd=self.folder, check=True)
        subprocess.run([BOARD, "cortex-m0", "run", "./program"], cwd=self.folder, check=True)
        self.assertEqual((self.folder / "output.bin").read_bytes(), expected.tobytes())

    def test_threads_may_make_the_first_call_together(self):
        path, sample, expected = self.float_network()
        written = Written(self, path, *AUTO, "--weights-file")
        self.assertEqual(macro(written, "SCRATCH_BYTES"), written.facts["scratch_bytes"])
        self.assertEqual(written.call("net_check", written.packed[0], written.packed[0].size), 1)
        self.assertEqual(written.call("net_check", written.packed[0][::-1].copy(), written.packed[0].size), 0)
        for outputs in ThreadPoolExecutor(4).map(written.run, [[sample]] * 4):
            self.same(outputs, expected)

    def test_a_baked_stream_has_its_weights_once(self):
        spec = {
            "op": "conv",
            "input": [1, 1, 8],
            "weights": [[[0.125, 0.5, 0.375]]],
            "padding": "causal",
            "stream": True,
        }
        folder = self.save("fir.json", json.dumps(spec).encode()).parent
        self.convgen("fir.json", *AUTO, "--self-test", "-o", "layer.c")
        self.assertEqual((folder / "layer.c").read_text().count("0.125f, 0.5f, 0.375f"), 1)
        host = """#include "layer.h"
            float x[8], y[8], s[2][4096];
            int main(void) { return !layer_self_test(x, y, s[0], s[1]); }\n"""
        (folder / "host.c").write_text(host)
        subprocess.run(["cc", *STRICT, "host.c", "layer.c", "-o", "host"], cwd=folder, check=True)
        subprocess.run([folder / "host"], check=True)

    def test_what_needs_one_target_is_refused(self):
        self.refused([self.float_network()[0], *AUTO, "--share-io"], "--share-io", "auto")


class PortableWeights(Networks):
    def build(self, path, *options):
        written = Written(self, path, "--portable-weights", "net.portable", *options)
        return written, np.fromfile(self.folder / "net.portable", np.uint8)

    def file_for(self, path):
        self.convgen(path, "--portable-weights", "net.portable", "-o", "/dev/null")
        return np.fromfile(self.folder / "net.portable", np.uint8)

    def pack(self, written, file):
        """The file lies at an odd address."""
        memory = np.full(macro(written, "PACKED_BYTES") + 16, 0xFF, np.uint8)
        result = written.call("net_pack", np.append(np.uint8(0), file)[1:], file.size, memory)
        self.assertTrue((memory[-16 * result :] == 0xFF).all())
        written.packed = [memory]
        return result

    def test_one_file_serves_every_target_and_size(self):
        file = self.file_for(self.float_network()[0])
        for side, target in ((12, "scalar"), (7, "auto"), (20, "native")):
            path, sample, expected = self.float_network(side)
            written, own = self.build(path, "--target", target)
            self.assertEqual(own.tobytes(), file.tobytes())
            self.assertEqual(self.pack(written, file), 1)
            self.same(written.run([sample]), expected)

    def test_integers_stay_exact(self):
        path, sample, expected = self.integer_network()
        for target in ("portable", "native"):
            written, file = self.build(path, "--target", target)
            self.assertEqual(self.pack(written, file), 1)
            self.same(written.run([sample]), expected)
        self.assertLess(file.size, path.stat().st_size)
        self.assertEqual(self.pack(written, self.file_for(self.integer_network()[0])), 0, "its scales are others")

    def test_retrained_weights_need_no_new_code(self):
        written, _ = self.build(self.float_network()[0])
        path, sample, expected = self.float_network(seed=1)
        self.assertEqual(self.pack(written, self.file_for(path)), 1)
        self.same(written.run([sample]), expected)

    def test_halves_and_scaled_bytes_keep_their_size(self):
        steps, halves = self.dice.integers(-100, 100, (64, 32), np.int8), self.floats(64, 32).astype(np.float16)
        halves[0, :3] = [6e-8, -65504, -0.0]
        scales = np.abs(self.floats(32))
        for size, weights_in in (
            (1, lambda g: g.DequantizeLinear(steps, scales, axis=1)),
            (2, lambda g: g.Cast(halves, to=TensorProto.FLOAT)),
        ):
            g = Graph()
            last = g.MatMul(g.input(np.eye(64, dtype=f32)), weights_in(g))
            written, file = self.build(self.file_of(g, last))
            self.assertLess(file.size, size * steps.size + 200)
            self.assertEqual(self.pack(written, file), 1)
            np.testing.assert_array_equal(written.run([g.inputs["x0"]])[0], reference(g.model(last), g.inputs)[0])

    def test_a_wrong_file_gives_zero(self):
        written, file = self.build(self.float_network()[0])
        for at in [*range(60), file.size // 2, file.size - 1]:
            damaged = file.copy()
            damaged[at] ^= 0x10
            self.assertEqual(self.pack(written, damaged), 0, at)
        for wrong in (
            file[:0],
            file[:27],
            file[:-4],
            np.append(file, file[:4]),
            self.file_for(self.integer_network()[0]),
        ):
            self.assertEqual(self.pack(written, wrong), 0)

    def test_version_1_is_as_the_manual_has_it(self):
        g = Graph()
        file = self.file_for(self.file_of(g, g.MatMul(g.input(self.floats(1, 2)), f32([[0.1], [0.3]])))).tobytes()
        body = struct.pack("<4I2f", 44, 0, 0, 0, 0.1, 0.3)
        total = 2166136261
        for (word,) in struct.iter_unpack("<I", body):
            total = (total ^ word) * 16777619 % 2**32
            total ^= total >> 15
        self.assertEqual(file, b"convgen\1" + struct.pack("<5I", 1, 0x016D0E47, 1, 52, total) + body)


class Images(Networks):
    def test_pixels_go_in_as_bytes(self):
        pixels = self.dice.integers(0, 256, (1, 7, 9, 3), np.uint8)
        for mean, scale in (([120, 110, 100], [0.02, 0.03, 0.04]), ([127.5], [0.01]), ([], [0.5]), ([], [])):
            g = Graph()
            real = (pixels - f32(mean or 0)) * f32(scale or 1)
            last = self.conv(g, g.input(real.transpose(0, 3, 1, 2)), 3, 8)
            options = [
                "--image",
                *(f"--{k}={','.join(map(str, v))}" for k, v in (("mean", mean), ("scale", scale)) if v),
            ]
            path, expected = self.file_of(g, last), reference(g.model(last), g.inputs)
            self.same(self.in_memory(path, [pixels], 1, *options), expected)
            written = Written(self, path, *options)
            self.same(written.run([pixels]), expected)
            self.assertEqual(len(written.facts["steps"]), 2)

    def test_a_quantised_input_is_rounded_to_its_own_scale(self):
        path = self.integer_network()[0]
        coding, pixels = self.explain(path)["inputs"][0], self.dice.integers(0, 256, (1, 9, 10, 3), np.uint8)
        real = (pixels - f32([100, 128, 140])) * f32(0.0123)
        stored = np.clip(np.rint(real / f32(coding["scale"])) + coding["zero_point"], -128, 127).astype(np.int8)
        outputs = self.in_memory(path, [pixels], 1, "--image", "--mean=100,128,140", "--scale=0.0123")
        self.same(outputs, self.in_memory(path, [stored], 1))

    def test_what_is_unclear_is_refused(self):
        self.refused([self.float_network()[0], "--image", "--mean", "1,2"], "2 numbers", "3 channels")
        self.refused([self.float_network(side=4)[0], "--image"], "one input that is a picture")


class LargeWeights(OnnxCase):
    def test_strings_hold_every_kind_of_byte(self):
        """Among them are trigraphs, digits after escapes, and long stretches with only zeros and with none."""
        weights = self.floats(160, 128)
        weights[:20], weights[20:40] = 0, 0.1
        weights[40, :3] = np.frombuffer(b'??/?\0017">\\\n1?', f32)
        g = Graph()
        last = g.MatMul(g.input(np.eye(160, dtype=f32)), weights)
        for options in ((), AUTO):
            written = Written(self, self.file_of(g, last), *options)
            np.testing.assert_array_equal(written.run([g.inputs["x0"]])[0], weights)
            self.assertIn("as strings of their bytes", (written.folder / "net.c").read_text())
        self.assertNotIn("as strings", self.convgen("model.onnx", "--target", "scalar").stdout)

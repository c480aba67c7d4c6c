"""What the command does with a model's files, and with bad ones."""

import json

import numpy as np
import onnx
from harness import Written
from onnx_models import Graph, OnnxCase, reference


class Files(OnnxCase):
    def setUp(self):
        super().setUp()
        g = self.graph = Graph()
        self.inputs = [self.floats(1, 3, 14, 14)]
        x = self.stem = g.Relu(self.conv(g, g.input(self.inputs[0]), 3, 16))
        for _ in range(3):
            x = g.Relu(self.conv(g, x, 16, 16))
        self.last = g.Mul(g.GlobalAveragePool(x), self.floats(16, 1, 1))
        self.model, self.path = g.model(self.last), self.file_of(g, self.last)
        self.expected = reference(self.model, g.inputs)

    def rewrite(self):
        self.save("model.onnx", self.model.SerializeToString())

    def test_an_import_gives_the_same_code(self):
        self.convgen("import", self.path, "-o", "out")
        self.assertEqual(
            self.convgen("out/network.json", "--name", "n").stdout, self.convgen(self.path, "--name", "n").stdout
        )
        self.convgen("import", self.path, "-o", "out")
        (self.folder / "out/network.json").write_text("edited")
        self.refused(["import", self.path, "-o", "out"], "network.json", "other contents")
        self.assertEqual((self.folder / "out/network.json").read_text(), "edited")

    def test_a_tensor_that_numpy_saved_is_not_lost(self):
        for count, values in enumerate([np.float32(1), np.ones(3, np.float32), np.ones((2, 3), np.float32)], 1):
            np.save(self.folder / "y0.npy", values)
            self.same(self.in_memory(self.path, self.inputs, 1), self.expected)
            self.same([np.load(self.folder / f"y0.npy.~{count}~")], [np.asarray(values)])

    def test_equal_layers_share_their_code(self):
        self.assertEqual(self.convgen(self.path, "--name", "n").stdout.count("_part(const"), 3)

    def test_the_arena_is_close_to_what_is_alive(self):
        facts = self.explain(self.path, "--target", "scalar")
        self.assertEqual(facts["live_bytes"], 2 * 16 * 14 * 14 * 4)
        self.assertLessEqual(
            facts["scratch_bytes"], 1.1 * facts["live_bytes"] + max(step["scratch_bytes"] for step in facts["steps"])
        )
        self.assertLessEqual(self.explain(self.path, "--max-scratch", "26000")["scratch_bytes"], 26000)
        self.refused([self.path, "--max-scratch", "100"], "too little")

    def test_a_weights_file_is_checked(self):
        written = Written(self, self.path, "--weights-file")
        self.same(written.run(self.inputs), self.expected)
        packed = written.packed[0]
        self.assertEqual(packed[:12].tobytes(), b"convgen\0\1\0\0\0")
        self.assertEqual(written.call("net_check", packed, packed.size), 1)
        self.assertEqual(written.call("net_check", packed, packed.size - 4), 0)
        for at in (0, 8, 40, 64, packed.size - 1):
            spoilt = packed.copy()
            spoilt[at] ^= 0x80
            self.assertEqual(written.call("net_check", spoilt, spoilt.size), 0)

    def test_threads(self):
        self.same(
            Written(self, self.path, "--threads", 3, "--target", "native", flags=["-fopenmp"]).run(self.inputs),
            self.expected,
        )
        self.check(self.path, self.inputs, self.expected, "--threads", 2, targets=["native"])

    def test_a_tuned_schedule_is_followed(self):
        self.convgen("tune", self.path, "--budget", 0.5, "-o", "tuned.json")
        self.same(self.in_memory(self.path, self.inputs, 1, "--schedule", "tuned.json"), self.expected)
        tuned = json.loads((self.folder / "tuned.json").read_text())
        self.assertEqual(len(tuned["kernels"]), 5)
        for size in (2, 4):
            patches = {"patch": [size] * 2, "piece": [3, 3], "channel_vectors": 1, "bundle": 4, "chunk": 1}
            for kernel in tuned["kernels"][1:4]:
                kernel["schedule"] = {"algorithm": "patches"} | patches
            self.save("edited.json", json.dumps(tuned).encode())
            for step in self.explain(self.path, "--schedule", "edited.json")["steps"][1:4]:
                self.assertIn(f"F({size}x{size}, 3x3)", step["algorithm"])
            self.same(self.in_memory(self.path, self.inputs, 1, "--schedule", "edited.json"), self.expected)
        self.refused([self.path, "--schedule", "tuned.json", "--output", self.stem], "schedule is for")
        self.assertGreater(json.loads(self.convgen("bench", self.path, "--json").stdout)["multiply_adds"], 10**6)

    def test_a_residual_kernel_is_tuned_as_it_runs(self):
        g = self.graph
        last = self.conv(g, g.Relu(g.Add(self.stem, self.conv(g, self.conv(g, self.stem, 16, 16), 16, 16))), 16, 2)
        path = self.file_of(g, last)
        self.assertIn("conv+add+relu", self.ops(path))
        self.assertNotIn("wrong output", self.convgen("tune", path, "--budget", 1, "-o", "tuned.json").stderr)
        self.same(self.in_memory(path, self.inputs, 1, "--schedule", "tuned.json"), reference(g.model(last), g.inputs))

    def test_open_sizes(self):
        sizes = self.model.graph.input[0].type.tensor_type.shape.dim
        sizes[0].dim_param = "batch"
        self.rewrite()
        self.assertIn("warning", self.convgen("explain", self.path).stderr)
        sizes[2].dim_param = "height"
        self.rewrite()
        self.refused([self.path], '"x0"', "--input-shape")
        self.assertEqual(self.explain(self.path, "--input-shape", "x0=2x3x5x14")["output"], [2, 16, 1, 1])

    def test_all_unsupported_operators_are_listed_with_a_cut(self):
        g = self.graph
        odd = g.Resize(self.stem, "", np.float32([1, 1, 2, 2]), mode="odd")
        path = self.file_of(g, g.Relu(g.BitShift(g.NonZero(g.NonZero(odd)), [1], direction="LEFT")))
        message = self.refused(
            [path, "-o", "k.c"], "3 operators", 'NonZero: "nonzero11", "nonzero12"', "BitShift", "odd"
        )
        del g.nodes[10:]
        self.assertFalse((self.folder / "k.c").exists())
        self.refused([path, "--output", "nothing"], 'named "nothing"')
        cut = json.loads(message.split("--output ")[1])
        self.check(path, self.inputs, reference(g.model(self.stem), g.inputs), "--output", cut, targets=[])

    def test_a_cycle_and_every_truncation_are_refused(self):
        whole = self.path.read_bytes()
        for length in [*range(0, len(whole), 997), len(whole) - 1]:
            (self.folder / "cut.onnx").write_bytes(whole[:length])
            self.refused(["cut.onnx"], "cut.onnx: ")
        self.model.graph.node[0].input[0] = self.last
        self.rewrite()
        self.refused([self.path], "cycle")

    def test_external_data_stays_in_the_folder(self):
        inner = self.folder / "inner"
        inner.mkdir()
        onnx.save(self.model, inner / "m.onnx", save_as_external_data=True, location="data", size_threshold=0)
        self.check(inner / "m.onnx", self.inputs, self.expected, targets=[])
        (inner / "data").rename(self.folder / "data")
        self.refused([inner / "m.onnx"], "external data", "No such file")
        (inner / "link").symlink_to("../data")
        for location in ("../data", str(self.folder / "data"), "link"):
            for tensor in self.model.graph.initializer:
                tensor.external_data[0].value = location
            (inner / "m.onnx").write_bytes(self.model.SerializeToString())
            self.refused([inner / "m.onnx"], "outside the model's folder")

    def test_names_stay_text(self):
        name = '*/\n#error "é??/\\'
        self.model.graph.node[-1].output[0] = self.model.graph.output[0].name = name
        self.rewrite()
        self.same(Written(self, self.path).run(self.inputs), self.expected)
        self.assertEqual(self.explain(self.path)["outputs"][0]["name"], name)

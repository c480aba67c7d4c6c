"""--share-io, --optimize ram, --max-scratch and --self-test."""

import re
import subprocess
import xml.dom.minidom

import numpy as np
import tflite_models
from harness import Written
from onnx_models import Graph, OnnxCase, reference
from test_targets import BOARD, BOARDS, ROOT

LEAST = ("--share-io", "--optimize", "ram")


class Memory(OnnxCase):
    def residual_network(self):
        g = Graph()
        x = g.Relu(self.conv(g, g.input(self.floats(1, 1, 40, 12)), 1, 8))
        for _ in range(2):
            x = g.Add(x, self.conv(g, g.Relu(self.conv(g, x, 8, 8, group=8)), 8, 8, kernel=1))
        last = g.GlobalAveragePool(x)
        return self.file_of(g, last), g.inputs["x0"], reference(g.model(last), g.inputs)

    def integer_network(self):
        g = tflite_models.Graph(np.int8, self.dice)
        x, same = g.input(1, 24, 10, 1), {"padding": 0, "strideW": 1, "strideH": 1, "dilationWFactor": 1}
        same["dilationHFactor"], shape = 1, (1, 24, 10, 8)
        y = g.add("CONV_2D", [x, *g.weights(x, (8, 5, 3, 1), 0)], shape, "Conv2D", **same)
        z = g.add(
            "DEPTHWISE_CONV_2D",
            [y, *g.weights(y, (1, 3, 3, 8), 3)],
            shape,
            "DepthwiseConv2D",
            **same,
            depthMultiplier=1,
        )
        z = g.add("CONV_2D", [z, *g.weights(z, (8, 1, 1, 8), 0)], shape, "Conv2D", **same)
        z = g.add("LOGISTIC", [g.add("ADD", [y, z], shape, "Add")], shape, coding=(1 / 256, -128))
        pool = {"padding": 1, "strideW": 1, "strideH": 1, "filterHeight": 24, "filterWidth": 10}
        last = g.add("AVERAGE_POOL_2D", [z], (1, 1, 1, 8), "Pool2D", (1 / 256, -128), **pool)
        return self.save("model.tflite", g.file([last])), g.inputs[x], tflite_models.reference(g, [last])

    def run_within_scratch(self, path, sample, *options):
        written = Written(self, path, *options)
        header, output = (written.folder / "net.h").read_text(), written.facts["outputs"][0]
        starts = [int(re.search(rf"#define NET_{end}_OFFSET (\d+) ", header)[1]) for end in ("INPUT", "OUTPUT")]
        memory = np.full(written.facts["scratch_bytes"] + 16, 0x55, np.uint8)
        memory[starts[0] :][: sample.nbytes] = sample.ravel().view(np.uint8)
        written.call("net", memory[starts[0] :], memory[starts[1] :], memory)
        self.assertTrue((memory[-16:] == 0x55).all())
        count = np.prod(output["shape"]) * np.dtype(output["dtype"]).itemsize
        return [memory[starts[1] :][:count].view(output["dtype"]).reshape(output["shape"])]

    def test_rows_flow_through_residual_blocks_into_a_pool(self):
        for path, sample, expected in (self.residual_network(), self.integer_network()):
            for target in ("scalar", "native"):
                self.same(self.run_within_scratch(path, sample, *LEAST, "--target", target), expected)
            plain, least = (self.explain(path, "--target", "scalar", *more) for more in ((), LEAST))
            self.assertLess(2 * least["ram_bytes"], plain["ram_bytes"])
            self.assertEqual(least["ram_bytes"], least["scratch_bytes"])
            self.same(Written(self, path, *LEAST, "--target", "scalar").run([sample], parts=3), expected)

    def test_an_output_overlaps_its_input(self):
        g = Graph()
        last = self.conv(g, g.input(self.floats(1, 1, 64, 64)), 1, 1)
        path, sample = self.file_of(g, last), g.inputs["x0"]
        self.same(self.run_within_scratch(path, sample, *LEAST), reference(g.model(last), g.inputs))
        self.assertLess(self.explain(path, *LEAST, "--target", "scalar")["ram_bytes"], 1.3 * sample.nbytes)

    def test_branches_run_in_the_order_with_the_lowest_peak(self):
        g = Graph()
        x = g.input(self.floats(1, 16))
        wide = [g.MatMul(x, self.floats(16, 512)) for _ in range(4)]
        last = g.Concat(*(g.MatMul(each, self.floats(512, 2)) for each in wide), axis=1)
        path = self.file_of(g, last)
        self.same(self.run_within_scratch(path, g.inputs["x0"], *LEAST), reference(g.model(last), g.inputs))
        self.assertLess(self.explain(path, *LEAST)["ram_bytes"], 2 * 2048)

    def test_a_limit_is_kept_or_the_least_is_named(self):
        path, sample, expected = self.integer_network()
        message = self.refused([path, "--target", "scalar", "--max-scratch", "16"], "needs at least")
        least = int(re.search(r"at least (\d+)", message)[1])
        for limit in (least, least + 300, 2 * least, 4 * least):
            written = Written(self, path, "--target", "scalar", "--max-scratch", limit)
            self.assertLessEqual(written.facts["scratch_bytes"], limit)
            self.same(written.run([sample]), expected)

    def test_explain_shows_the_totals_and_the_arena(self):
        path = self.integer_network()[0]
        facts = self.explain(path)
        self.assertEqual(facts["ram_bytes"], facts["scratch_bytes"] + 240 + 8)
        self.assertIn(f"the peak is at step {facts['peak_step']}", self.convgen("explain", path).stdout)
        picture = xml.dom.minidom.parseString(self.convgen("explain", path, "--svg").stdout)
        self.assertIn(
            "1920 bytes at", " ".join(title.firstChild.data for title in picture.getElementsByTagName("title"))
        )

    def passes_self_test(self, board):
        sources = ["-I.", "layer.c", ROOT / "tests/boards/self_test.c"]
        flags = ["-O2", "-Wall", "-Wextra", "-Wcast-align" if board == "wasm" else "-Wcast-align=strict", "-Werror"]
        subprocess.run([BOARD, board, "cc", *flags, *sources, "-o", "program"], cwd=self.folder, check=True)
        return subprocess.run([BOARD, board, "run", "./program"], cwd=self.folder, check=False).returncode == 0

    def test_the_self_test_passes_on_boards_and_finds_a_wrong_kernel(self):
        for path in (self.residual_network()[0], self.integer_network()[0]):
            for target, board in [*BOARDS.items(), ("scalar", "rv32")]:
                with self.subTest(f"{path.name} on {board}"):
                    self.convgen(path, *LEAST, "--self-test", "--target", target, "-o", "layer.c")
                    self.assertTrue(self.passes_self_test(board))
            code = (self.folder / "layer.c").read_text()
            (self.folder / "layer.c").write_text(re.sub(r"(acc\d+) \+= (.*\*)", r"\1 -= \2", code))
            self.assertFalse(self.passes_self_test("rv32"))

    def test_the_self_test_sees_every_channel_and_warns_if_it_is_blind(self):
        layers = '{"input": [1, 12, 12, 3], "layers": [{"op": "clip", "min": %d, "max": 3}]}'
        for least, is_blind in ((-3, False), (2, True)):
            (self.folder / "net.json").write_text(layers % least)
            done = self.convgen("net.json", "--self-test")
            self.assertIn("output[i * 5]", done.stdout)
            self.assertEqual("all give the same outputs" in done.stderr, is_blind)

    def test_strips_can_be_skipped(self):
        path = self.residual_network()[0]
        for skips, has_groups in (((), True), (("--skip", "strips"), False)):
            steps = self.explain(path, *LEAST, "--target", "scalar", *skips)["steps"]
            self.assertEqual(any("runs_in_step" in step for step in steps), has_groups)

"""The package's C, its reports and its command."""

import json
import subprocess
from pathlib import Path

import convgen
import numpy as np
import tflite_models
from onnx_models import Graph
from package import PackageCase


class Files(PackageCase):
    def test_the_files_are_the_commands(self):
        path = self.save("model.onnx", self.small_net(is_open=True)[0].SerializeToString())
        model, shape = convgen.load(path), (1, 3, 6, 7)
        (self.folder / "own").mkdir()
        for options, flags in (
            ({}, []),
            (
                {"target": "cortex-m4", "share_io": True, "self_test": True},
                ["--target=cortex-m4", "--share-io", "--self-test"],
            ),
            ({"target": "auto", "weights": "portable"}, ["--target=auto", "--portable-weights=my-net.weights"]),
            ({"weights": "file", "optimize": "ram"}, ["--weights-file", "--optimize=ram"]),
        ):
            self.command(path, "-o", "my-net.c", "--input-shape=1,3,6,7", *flags)
            written = model.generate(self.folder / "own/my-net.c", input_shapes=shape, **options)
            self.assertEqual(len(written), 2 + ("weights" in options))
            for file in written:
                self.assertEqual(file.read_bytes(), (self.folder / file.name).read_bytes(), (options, file.name))
        subprocess.run(["cc", "-c", "own/my-net.c"], cwd=self.folder, check=True)

    def test_a_users_file_is_not_replaced(self):
        own = self.save("net.h", b"int mine;\n")
        self.assertRaises(FileExistsError, convgen.generate, self.small_net()[0], self.folder / "net.c")
        self.assertEqual((list(self.folder.iterdir()), own.read_bytes()), ([own], b"int mine;\n"))

    def test_an_explanation_has_three_forms(self):
        spec = {"op": "conv", "input": [1, 3, 8, 8], "kernel": 3, "out_channels": 4}
        explanation, path = convgen.explain(spec), self.save("spec.json", json.dumps(spec).encode())
        self.assertEqual(f"{explanation}\n", self.command("explain", path).stdout)
        self.assertEqual(explanation.json, json.loads(self.command("explain", path, "--json").stdout))
        self.assertEqual(explanation._repr_svg_(), self.command("explain", path, "--svg").stdout)

    def test_a_refused_model_lists_its_tensors(self):
        g = Graph()
        inner = g.Relu(g.input(self.floats(4)))
        model = convgen.load(g.model(g.Unheard(inner)))
        self.assertRaisesRegex(convgen.Error, "Unheard", model.compile)
        self.assertEqual([tensor["status"] for tensor in model.tensors()], ["input", "computed", "refused"])
        self.assertEqual(model.compile(outputs=[inner]).outputs[0].name, inner)

    def test_a_model_in_memory_reads_no_file(self):
        import onnx

        path = self.folder / "model.onnx"
        onnx.save(self.small_net()[0], path, save_as_external_data=True, size_threshold=0)
        self.assertEqual(convgen.compile(path).outputs[0].shape, (1, 2, 8, 8))
        self.assertRaisesRegex(convgen.Error, "external data", convgen.load, path.read_bytes())

    def test_it_needs_only_the_c_library(self):
        package = Path(convgen.__file__).parent
        for program in (package / "convgen", *package.glob("*.so")):
            lines = subprocess.check_output(["readelf", "-d", program], text=True).splitlines()
            for needed in (line.split("[")[1] for line in lines if "(NEEDED)" in line):
                self.assertRegex(needed, r"^(libc|libm|libdl|libpthread|ld-linux.*)\.so")

    def test_verify_names_the_first_tensor_that_differs(self):
        g = Graph()
        rounded = self.conv(g, g.Neg(g.Relu(g.input(self.floats(1, 32, 8, 8)))), 32, 8)
        path = self.file_of(g, g.Tanh(rounded))
        self.assertIn("agrees with ONNX Runtime", self.command("verify", path).stdout)
        np.save(self.folder / "x.npy", g.inputs["x0"])
        found = self.command("verify", path, "--input", "x0=x.npy", "--tolerance", 0, status=1).stdout
        self.assertIn(f"first tensor that differs is {rounded!r}, from Conv", found)
        self.assertIn("no such input", self.command("verify", path, "--input", "y=x.npy", status=1).stderr)

    def test_verify_takes_tflite(self):
        g = tflite_models.Graph(np.int8, self.dice)
        y = g.add("QUANTIZE", [g.input(1, 6)], (1, 6), coding=(0.25, 3))
        self.assertIn("agrees with LiteRT", self.command("verify", self.save("model.tflite", g.file([y]))).stdout)

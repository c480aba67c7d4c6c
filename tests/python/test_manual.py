"""The Python in the README and the manual."""

import contextlib
import io
import os
import re
from pathlib import Path

import numpy as np
import tflite_models
from package import PackageCase

PROJECT = Path(__file__).parents[2]


class Manual(PackageCase):
    def test_the_examples_run(self):
        model, _ = self.small_net(is_open=True)
        model.graph.input[0].name = model.graph.node[0].input[0] = "x"
        self.save("model.onnx", model.SerializeToString())
        graph = tflite_models.Graph(np.float32, self.dice)
        self.save("model.tflite", graph.file([graph.add("RELU", [graph.input(1, 4)], [1, 4])]))
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        for page in ("README.md", "docs/python.md"):
            examples = re.findall(r"^```python\n(.*?)^```$", (PROJECT / page).read_text(), re.M | re.S)
            names = {"x": self.floats(1, 3, 320, 320)}
            with contextlib.redirect_stdout(io.StringIO()):
                exec("".join(examples), names)
            self.assertEqual(names["y"].shape[:2], (1, 2))
        self.assertIn("cortex-m4", Path("model.c").read_text())

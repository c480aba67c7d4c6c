"""What the tests of the installed package share."""

import subprocess
import sys
import warnings
from pathlib import Path

import convgen
from onnx_models import Graph, OnnxCase, reference


class PackageCase(OnnxCase):
    def setUp(self):
        super().setUp()
        catcher = warnings.catch_warnings()
        catcher.__enter__()
        self.addCleanup(catcher.__exit__)
        warnings.simplefilter("error", convgen.ConvgenWarning)

    def small_net(self, is_open=False):
        """Gives the model and its inner tensor's name. Its input is 1x3x8x8, or has its last two sizes open."""
        g = Graph()
        inner = g.Relu(self.conv(g, g.input(self.floats(1, 3, 8, 8)), 3, 6))
        model = g.model(self.conv(g, inner, 6, 2, kernel=1))
        for size in model.graph.input[0].type.tensor_type.shape.dim[2:] if is_open else ():
            size.dim_param = "open"
        return model, inner

    def is_right(self, output, model, x):
        self.same([output], reference(model, {"x0": x}))

    def command(self, *words, status=0):
        """The one that came with the package."""
        program = Path(sys.executable).with_name("convgen")
        done = subprocess.run([program, *map(str, words)], cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

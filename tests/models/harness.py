"""Runs a model through convgen: in memory, and as written C."""

import ctypes
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

CONVGEN = Path(os.environ.get("CONVGEN", Path(__file__).parents[2] / "build/convgen")).resolve()
STRICT = ["-std=c99", "-O1", "-Wall", "-Wextra", "-Wpedantic", "-Wcast-align=strict", "-Werror"]


class Written:
    """A network's written C, compiled and loaded."""

    def __init__(self, case, model, *options, flags=()):
        folder = Path(tempfile.mkdtemp(dir=case.folder))
        case.convgen(model, *options, "--name", "net", "-o", folder / "net.c")
        self.facts = case.explain(model, *options)
        subprocess.run(["cc", *STRICT, *flags, "-shared", "-fPIC", "net.c", "-o", "net.so"], cwd=folder, check=True)
        self.library, self.folder = ctypes.CDLL(folder / "net.so"), folder
        self.packed = [np.fromfile(path, np.uint8) for path in folder.glob("*.weights")]

    def call(self, name, *arguments):
        def passed(value):
            return ctypes.c_void_p(value.ctypes.data) if isinstance(value, np.ndarray) else ctypes.c_ssize_t(value)

        return getattr(self.library, name)(*map(passed, arguments))

    def run(self, inputs, state=(), parts=0):
        """With `parts`, step by step, and each step's parts backwards."""
        outputs = [np.full(end["shape"], 77, end["dtype"]) for end in self.facts["outputs"]]
        scratch = np.full(self.facts["scratch_bytes"] + 80, 0xFF, np.uint8)
        arguments = [*(np.ascontiguousarray(x) for x in inputs), *self.packed, *outputs, *state, scratch[16:]]
        for step in range(len(self.facts["steps"]) if parts else 0):
            for part in reversed(range(parts)):
                self.call("net_step", *arguments, step, part, parts)
        if not parts:
            self.call("net", *arguments)
        assert (scratch[:16] == 0xFF).all() and (scratch[-64:] == 0xFF).all(), "it wrote outside its scratch"
        return outputs


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="convgen-models-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.dice = np.random.default_rng(0)

    def floats(self, *shape, size=1.0):
        return (size * self.dice.standard_normal(shape)).astype(np.float32)

    def save(self, name, content):
        """Models also go to $SEEDS, for the fuzzer."""
        (self.folder / name).write_bytes(content)
        if "SEEDS" in os.environ and len(content) < 20000 and not name.endswith(".json"):
            (Path(os.environ["SEEDS"]) / hashlib.sha1(content).hexdigest()).write_bytes(content)
        return self.folder / name

    def convgen(self, *words, status=0):
        done = subprocess.run([CONVGEN, *map(str, words)], cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def explain(self, model, *options):
        return json.loads(self.convgen("explain", model, *options, "--json").stdout)

    def ops(self, model):
        return [step["op"] for step in self.explain(model)["steps"]]

    def refused(self, words, *parts):
        message = self.convgen(*words, status=1).stderr
        for part in parts:
            self.assertIn(part, message)
        return message

    def in_memory(self, model, inputs, count, *options):
        for i, values in enumerate(inputs):
            np.save(self.folder / f"x{i}.npy", values)
        files = [f"--input=x{i}.npy" for i in range(len(inputs))] + [f"-o=y{i}.npy" for i in range(count)]
        self.convgen("run", model, *files, *options)
        return [np.load(self.folder / f"y{i}.npy") for i in range(count)]

    def same(self, outputs, expected, steps=0):
        """Integers may differ by `steps`."""
        for output, right in zip(outputs, expected, strict=True):
            dtype = {"int64": "int32", "bool": "uint8"}.get(right.dtype.name, right.dtype.name)
            self.assertEqual((output.shape, output.dtype.name), (right.shape, dtype))
            bound = (
                1e-4 * np.abs(right[np.isfinite(right)]).max(initial=1)
                if right.dtype.kind == "f" and not steps
                else steps
            )
            np.testing.assert_allclose(output.astype(float), right.astype(float), rtol=0, atol=bound)

    def check(self, model, inputs, expected, *options, steps=0, targets=("portable", "native")):
        self.same(self.in_memory(model, inputs, len(expected), *options), expected, steps)
        if Path(model).suffix != ".json" and "--threads" not in options:
            folder = Path(tempfile.mkdtemp(dir=self.folder))
            self.convgen("import", model, *options, "-o", folder)
            self.same(self.in_memory(folder / "network.json", inputs, len(expected)), expected, steps)
        for target in targets:
            written = Written(self, model, "--target", target, *options)
            self.same(written.run(inputs), expected, steps)
            self.same(written.run(inputs, parts=3), expected, steps)

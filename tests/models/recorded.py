"""Checks each NAME.tflite in a folder against NAME.input.npy and NAME.output.npy: `recorded.py FOLDER`."""

import sys
import unittest
from pathlib import Path

import numpy as np
from ai_edge_litert import interpreter
from harness import Case

FOLDER = Path(sys.argv.pop()).resolve()
MIXED_DIFFERENCE = 0.01  # TFLite quantises the activations of a float model with int8 weights


class Recorded(Case):
    def test_outputs(self):
        models = sorted(FOLDER.glob("*.tflite"))
        self.assertTrue(models)
        for model in models:
            with self.subTest(model.name):
                self.check_model(model, *(np.load(model.with_suffix(f".{end}.npy")) for end in ("input", "output")))

    def check_model(self, model, sample, expected):
        kernels = interpreter.OpResolverType.BUILTIN_REF
        peer = interpreter.Interpreter(
            str(model), experimental_op_resolver_type=kernels, experimental_preserve_all_tensors=True
        )
        tensors = peer.get_tensor_details()
        is_mixed = any(tensor["dtype"] == np.int8 for tensor in tensors)
        self.check(model, [sample], [expected], steps=1 if sample.dtype == np.int8 else MIXED_DIFFERENCE * is_mixed)
        facts = self.explain(model, "--target", "cortex-m4")
        self.assertLessEqual(
            facts["scratch_bytes"], 1.1 * facts["live_bytes"] + max(step["scratch_bytes"] for step in facts["steps"])
        )
        if sample.dtype != np.int8:
            return
        peer.allocate_tensors()
        peer.set_tensor(peer.get_input_details()[0]["index"], sample)
        peer.invoke()
        # LiteRT's last dense layer rounds once, where the recorded TFLite 2.19 rounds twice.
        features = facts["steps"][-3]["layer"]
        index = next(tensor["index"] for tensor in tensors if tensor["name"] == features)
        self.check(model, [sample], [peer.get_tensor(index)], "--output", features)


if __name__ == "__main__":
    unittest.main()

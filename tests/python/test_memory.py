"""Ten thousand rounds of loading, compiling, running and freeing."""

import os
import subprocess
from pathlib import Path

import convgen
import numpy as np
from harness import CONVGEN
from package import PackageCase

ROUNDS = 10000
FLAT = 256 << 10  # a leak of one allocation in each round would be more


def memory():
    return [int(pages) * os.sysconf("SC_PAGESIZE") for pages in Path("/proc/self/statm").read_text().split()[:2]]


class Memory(PackageCase):
    def is_flat(self, before, after):
        for early, late in zip(before, after, strict=True):
            self.assertLess(late - early, FLAT)

    def test_from_c(self):
        path = self.save("model.onnx", self.small_net(is_open=True)[0].SerializeToString())
        sizes = list(map(int, subprocess.check_output([CONVGEN.parent / "tests/rounds", path, str(ROUNDS)]).split()))
        self.assertEqual(len(sizes), 4)
        self.is_flat(sizes[:2], sizes[2:])

    def test_from_python(self):
        content = self.small_net(is_open=True)[0].SerializeToString()
        for done in range(ROUNDS):
            if done == ROUNDS // 10:
                before = memory()
            convgen.load(content).compile()(np.ones((1, 3, 2, 1 + done % 7), np.float32))
        self.is_flat(before, memory())

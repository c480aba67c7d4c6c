"""The `convgen` command of the package. It stands outside that, so that only `verify` waits for NumPy to load."""

import os
import sys
from pathlib import Path


def main() -> int:
    if sys.argv[1:2] == ["verify"]:
        from convgen import _verify

        return _verify.main(sys.argv[2:])
    os.execv(Path(__file__).parent / "convgen/convgen", ["convgen", *sys.argv[1:]])

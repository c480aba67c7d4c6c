"""What a call from Python costs beyond one from C. Run it with a Python that has the package."""

import json
import subprocess
import sys
import timeit

import convgen
import numpy as np

SPEC = {"input": [1, 8, 8, 8], "layers": [{"op": "relu"}, {"op": "max_pool", "kernel": 2}]}
CALLS = 100000


def main() -> None:
    command = [sys.executable, "-m", "convgen", "bench", "-", "--json"]
    report = json.loads(subprocess.check_output(command, input=json.dumps(SPEC).encode()))
    net, x = convgen.compile(SPEC), np.ones((1, 8, 8, 8), np.float32)
    seconds = min(timeit.repeat(lambda: net(x), number=CALLS, repeat=5)) / CALLS
    print(f"from C {report['seconds_per_call'] * 1e6:.2f} us, from Python {seconds * 1e6:.2f} us")


if __name__ == "__main__":
    main()

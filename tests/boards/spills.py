"""Compiles the benchmark's layers for NEON, and fails if an inner loop that multiplies touches the stack."""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LAYERS = Path(__file__).resolve().parents[1] / "bench/layers.json"
CODING = {"scale": 0.05, "zero_point": -7}
INT8 = {"dtype": "int8", "quantization": {"input": CODING, "weights": {"scale": 0.001}, "output": CODING}}
MULTIPLY = re.compile(r"(fmla|smlal2?|sdot)\s")


def disassembly(spec: dict[str, object], target: str) -> dict[int, str]:
    with tempfile.TemporaryDirectory() as folder:
        for command in (
            [os.environ["CONVGEN"], "-", "--target", target, "-o", "layer.c"],
            ["aarch64-linux-gnu-gcc", "-O2", "-c", "layer.c"],
            ["aarch64-linux-gnu-objdump", "-d", "--no-show-raw-insn", "layer.o"],
        ):
            done = subprocess.run(
                command, input=json.dumps(spec), cwd=folder, capture_output=True, text=True, check=True
            )
    tiles = "".join(part for part in done.stdout.split("\n\n") if re.match(r"\w+ <\w+_tile\d", part))
    return {int(at, 16): text for at, text in re.findall(r"^ +([0-9a-f]+):\t(.*)$", tiles, re.MULTILINE)}


def inner_loops(code: dict[int, str]) -> list[list[str]]:
    branches = ((re.match(r"(b\.\w+|[ct]bn?z)\s.*?([0-9a-f]+) <", text), at) for at, text in code.items())
    spans = [(int(branch[2], 16), at) for branch, at in branches if branch and int(branch[2], 16) <= at]
    inner = [a for a in spans if not any(b != a and a[0] <= b[0] and b[1] <= a[1] for b in spans)]
    loops = [[code[at] for at in range(start, end + 4, 4)] for start, end in inner]
    return [loop for loop in loops if any(map(MULTIPLY.match, loop)) and "ret" not in loop]


def check(case: tuple[dict[str, object], str]) -> tuple[int, int]:
    loops = inner_loops(disassembly(*case))
    spills = sum("[sp" in text for loop in loops for text in loop)
    if spills:
        print(f"{case[0]['name']}, {case[0].get('dtype', 'float32')}, {case[1]}: {spills} uses of the stack")
    return len(loops), spills


def main() -> int:
    specs = [spec for family, specs in json.loads(LAYERS.read_text()).items() if family != "pool" for spec in specs]
    cases = [
        (spec | types, target)
        for types, target in (({}, "neon"), (INT8, "neon"), (INT8, "neon-dotprod"))
        for spec in specs
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        loops, spills = map(sum, zip(*pool.map(check, cases), strict=True))
    print(f"{len(cases)} kernels, {loops} inner loops, {spills} uses of the stack in them")
    return int(spills > 0 or loops < len(cases))


if __name__ == "__main__":
    sys.exit(main())

"""Has llvm-mca model the inner loops of the benchmark's NEON kernels, and fails if they fall far below the peak."""

import json
import os
import re
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from spills import LAYERS, MULTIPLY, disassembly, inner_loops

LLVM_MCA = os.environ.get("LLVM_MCA", "llvm-mca-19")  # older ones model a Neoverse N1 as a Cortex-A57
LEAST_MEANS = {"cortex-a55": 0.4, "neoverse-n1": 0.95}
PEAK = [f"fmla v{i}.4s, v30.4s, v31.4s" for i in range(24)]
TRIPS = 50


def cycles_per_multiply(loop: list[str], cpu: str) -> float:
    command = [LLVM_MCA, "-mtriple=aarch64", f"-mcpu={cpu}", f"-iterations={TRIPS}"]
    body = "\n".join(re.sub(r"[0-9a-f]+ <.*", ".", text) for text in loop)
    report = subprocess.run(command, input=body, capture_output=True, text=True, check=True).stdout
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / TRIPS / count_multiplies(loop)


def count_multiplies(loop: list[str]) -> int:
    return sum(bool(MULTIPLY.match(text)) for text in loop)


def main_loop(spec: dict[str, object]) -> list[str]:
    """The tiles at the edges have fewer terms. A small kernel may have no loop at all."""
    return max(inner_loops(disassembly(spec, "neon")), key=count_multiplies, default=[])


def main() -> int:
    specs = [spec for family, specs in json.loads(LAYERS.read_text()).items() if family != "pool" for spec in specs]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        loops = {spec["name"]: loop for spec, loop in zip(specs, pool.map(main_loop, specs), strict=True) if loop}
    status = 0
    for cpu, floor in LEAST_MEANS.items():
        peak = cycles_per_multiply(PEAK, cpu)
        shares = {name: peak / cycles_per_multiply(loop, cpu) for name, loop in loops.items()}
        mean, least = statistics.geometric_mean(shares.values()), min(shares, key=shares.__getitem__)
        print(f"{cpu}: {len(shares)} loops reach {mean:.0%} of the peak, and at least {shares[least]:.0%} ({least})")
        status |= mean < floor
    return status


if __name__ == "__main__":
    sys.exit(main())

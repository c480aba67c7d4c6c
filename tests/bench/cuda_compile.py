"""Compiles the benchmark's layers with nvcc, and fails on a warning or a spill. It needs no GPU.

With nvdisasm, it also gives each kernel's occupancy, and the loads for each multiply-add in its main loop.
"""

import argparse
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cuda_kernels import GPUS, Case, list_cases, write_case

# A multiprocessor's warps, blocks and shared memory in KB, and what a block takes of that besides its own.
LIMITS = {
    "sm_75": (32, 16, 64, 0),
    "sm_80": (64, 32, 164, 1),
    "sm_86": (48, 16, 100, 1),
    "sm_89": (48, 24, 100, 1),
    "sm_90": (64, 32, 228, 1),
}
ARITHMETIC = ("FFMA", "FADD", "FMNMX")


def occupancy(gpu: str, threads: int, registers: int, shared_bytes: int) -> float:
    """Each quarter of a multiprocessor has 16384 registers, which threads get in eights."""
    most_warps, most_blocks, shared, reserved = LIMITS[gpu]
    warps, fitting_warps = threads // 32, 4 * (16384 // (32 * 8 * math.ceil(registers / 8)))
    by_memory = shared * 1024 // max(1, shared_bytes + 1024 * reserved)
    return min(min(most_warps, fitting_warps) // warps, most_blocks, by_memory) * warps / most_warps


def main_loop(listing: str) -> list[str]:
    """The mnemonics of the shortest loop that has the most arithmetic, or else of all the kernel."""
    mnemonics: list[str] = []
    labels, loops = {}, []
    for line in listing.splitlines():
        if label := re.match(r"(\.L\w+):", line):
            labels[label[1]] = len(mnemonics)
        if instruction := re.match(r"\s+/\*\w+\*/\s+(?:@\S+ )?([A-Z0-9]+)", line):
            mnemonics.append(instruction[1])
        if (jump := re.search(r"BRA.*`\((\.L\w+)\)", line)) and jump[1] in labels:
            loops.append(mnemonics[labels[jump[1]] :])
    loops = [loop for loop in loops if "LDG" in loop and set(loop) & set(ARITHMETIC)]
    return max(loops or [mnemonics], key=lambda loop: (sum(map(loop.count, ARITHMETIC)), -len(loop)))


def describe_loads(cubin: Path, name: str) -> str:
    if not shutil.which("nvdisasm"):
        return ""
    sections = subprocess.check_output(["nvdisasm", "--print-code", cubin], text=True).split("\t.section\t.text.")
    loop = main_loop(next(section for section in sections if f"{name}_kernel" in section.partition("\n")[0]))
    terms = max(map(loop.count, ARITHMETIC))
    return f"{loop.count('LDG') / terms:8.2f}{loop.count('LDS') / terms:8.2f}"


def compile_case(case: Case, gpu: str) -> tuple[bool, str]:
    with tempfile.TemporaryDirectory() as folder:
        schedule, name = write_case(case, Path(folder), gpu)["facts"]["schedule"], case["name"]
        command = ["nvcc", f"-arch={gpu}", "-Werror=all-warnings", "--resource-usage", "-cubin", f"{name}.cu"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode or "warning" in done.stderr or re.search(r"\b[1-9]\d* bytes (spill|stack)", done.stderr):
            return False, f"{name}, {gpu}:\n{done.stderr}"
        registers = int(re.findall(rf"{name}_kernel.*?Used (\d+) registers", done.stderr, re.S)[0])
        share = occupancy(gpu, schedule["threads"], registers, schedule["shared_bytes"])
        loads = describe_loads(Path(folder, f"{name}.cubin"), name)
    return True, f"{name:<36}{gpu:>6}{schedule['algorithm']:>9}{registers:>10}{share:>10.0%}{loads}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", choices=GPUS, action="append", help="the default is all")
    parser.add_argument("--batch", type=int, action="append", help="the default is 1 and 16")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth kernel")
    arguments = parser.parse_args()
    work = [(case, gpu) for case in list_cases(tuple(arguments.batch or (1, 16))) for gpu in arguments.cpu or GPUS]
    print(f"{'':<51}{'registers':>10}{'occupancy':>10}{'global':>8}{'shared':>8}")
    failures = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for is_clean, line in pool.map(lambda each: compile_case(*each), work[:: arguments.every]):
            print(line, flush=True)
            failures += not is_clean
    print(f"{failures} of {len(work[:: arguments.every])} have a warning or a spill")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())

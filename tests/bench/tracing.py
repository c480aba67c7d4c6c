"""Counts the instructions that a Cortex-M program executes, from QEMU's log of the blocks that it enters."""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

PAGE_BYTES = 1024
BRANCH = re.compile(r"(b|bl|bx|blx)(eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?(\.[nw])?$|cbn?z|tb[bh]|le$|letp|wls")


@dataclass
class Instruction:
    function: str
    mnemonic: str
    operands: str
    following: int = 0

    @property
    def branches(self) -> bool:
        pops = self.mnemonic.startswith(("pop", "ldm")) and "pc}" in self.operands
        return pops or self.operands.startswith("pc,") or bool(BRANCH.match(self.mnemonic))

    @property
    def loads(self) -> int:
        """One for each register that it fills from memory."""
        if self.mnemonic.startswith(("pop", "ldm", "vpop", "vldm")):
            ranges = re.findall(r"[a-z](\d+)-[a-z](\d+)", self.operands)
            return self.operands.partition("{")[2].count(",") + 1 + sum(int(b) - int(a) for a, b in ranges)
        return self.mnemonic.startswith(("ldr", "vld")) + self.mnemonic.startswith("ldrd")


def disassemble(program: Path) -> dict[int, Instruction]:
    command = ["arm-none-eabi-objdump", "-d", "--no-show-raw-insn", "-marmv8.1-m.main", str(program)]
    code, function = {}, ""
    for line in subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines():
        if heading := re.fullmatch(r"[0-9a-f]+ <(.*)>:", line):
            function = heading[1]
        elif parts := re.match(r"\s*([0-9a-f]+):\t(\S+)\s*(.*)", line):
            code[int(parts[1], 16)] = Instruction(function, parts[2], parts[3])
    for address, following in pairwise(code):
        code[address].following = following
    return code


def block_of(code: dict[int, Instruction], start: int, next_start: int) -> list[int]:
    """It runs up to a branch. QEMU cuts it short at the end of a page, and after some Helium instructions."""
    block = [start]
    while not code[block[-1]].branches and code[block[-1]].following in code:
        block.append(code[block[-1]].following)
    loops_back = re.search(rf"\b{next_start:x} <", code[block[-1]].operands) and next_start % PAGE_BYTES > 2
    return block[: block.index(next_start, 1)] if next_start in block[1:] and not loops_back else block


def executions(code: dict[int, Instruction], log: Path) -> Counter[int]:
    with log.open() as lines:
        pairs = Counter(pairwise(line.split("/")[1] for line in lines if line.startswith("Trace")))
    counts: Counter[int] = Counter()
    for (first, second), times in pairs.items():
        for address in block_of(code, int(first, 16), int(second, 16)):
            counts[address] += times
    return counts

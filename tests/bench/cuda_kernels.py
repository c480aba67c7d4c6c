"""Writes the benchmark's layers as CUDA C, at two batch sizes and in both layouts, with a list of them."""

import argparse
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
CONVGEN = HERE.parents[1] / "build/convgen"
GPUS = ("sm_75", "sm_80", "sm_86", "sm_89", "sm_90")
LAYOUTS = ("channels_last", "channels_first")

Case = dict[str, Any]


def list_cases(batches: tuple[int, ...] = (1, 16)) -> Iterator[Case]:
    for family, specs in json.loads((HERE / "layers.json").read_text()).items():
        for spec in specs:
            _, *sizes, channels = spec["input"]
            for batch in batches:
                for layout, shape in zip(LAYOUTS, ([batch, *sizes, channels], [batch, channels, *sizes]), strict=True):
                    name = f"{spec['name']}_{batch}_{layout.removeprefix('channels_')}"
                    own = {**spec, "name": name, "layout": layout, "input": shape}
                    yield {"family": family, "layer": spec["name"], "batch": batch, "name": name, "spec": own}


def write_case(case: Case, folder: Path, gpu: str) -> Case:
    """Gives it with what `explain` says."""

    def convgen(*words: str) -> bytes:
        command = [str(CONVGEN), *words, "-", "--target", "cuda", "--cpu", gpu]
        return subprocess.run(command, input=json.dumps(case["spec"]).encode(), capture_output=True, check=True).stdout

    convgen("-o", str(folder / f"{case['name']}.cu"))
    return {**case, "facts": json.loads(convgen("explain", "--json"))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cpu", choices=GPUS, default="sm_90", help="the generation to plan for")
    arguments = parser.parse_args()
    subprocess.run([HERE.parents[1] / "scripts/build"], check=True)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    cases = [write_case(case, arguments.folder, arguments.cpu) for case in list_cases()]
    (arguments.folder / "layers.json").write_text(json.dumps(cases))


if __name__ == "__main__":
    main()

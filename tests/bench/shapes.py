"""Prints the distinct float convolutions and pools of some models, as a list for `run --layers`.

Each line of standard input is a model's path, and any options that it needs.
"""

import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

CONVGEN = Path(__file__).resolve().parents[2] / "build/convgen"


def explain(*words: str) -> dict[str, Any]:
    return dict(
        json.loads(subprocess.run([CONVGEN, "explain", *words, "--json"], capture_output=True, check=True).stdout)
    )


def spec_of(facts: dict[str, Any]) -> dict[str, Any]:
    def channels(shape: list[int]) -> int:
        return shape[1] if facts["layout"].startswith("NC") else shape[-1]

    axes, inputs = facts["axes"], channels(facts["input"])
    spec = {
        "op": facts["op"].replace("depthwise_", ""),
        "input": [facts["input"][0], *(a["input"] for a in axes), inputs],
    }
    spec |= {key: [axis[own] for axis in axes] for key, own in (("kernel", "kernel"), ("strides", "stride"))}
    spec["padding"] = [[axis["before"], max(axis["after"], 0)] for axis in axes]
    if any(axis["after"] < 0 for axis in axes):
        spec["output_padding"] = [max(-axis["after"], 0) for axis in axes]
    if any(axis["dilation"] > 1 for axis in axes):
        spec["dilations"] = [axis["dilation"] for axis in axes]
    if "weights" not in facts:
        return spec
    outputs, per_channel = channels(facts["output"]), 1
    for size in facts["weights"]:
        per_channel *= size
    for size in spec["kernel"]:
        per_channel //= size
    return spec | {
        "out_channels": outputs,
        "groups": inputs * outputs // per_channel,
        "bias": True,
        "activation": "relu",
    }


def family_of(spec: dict[str, Any]) -> str:
    if spec["op"] != "conv":
        return "pool" if "pool" in spec["op"] else "transposed"
    if spec["groups"] > 1:
        return "depthwise"
    return "pointwise" if max(spec["kernel"]) == 1 else "stem" if spec["input"][-1] <= 4 else "dense"


def layers_of(line: str) -> list[dict[str, Any]]:
    words = shlex.split(line)
    steps = {
        json.dumps([step[key] for key in ("op", "output", "axes", "multiply_adds")]): number
        for number, step in enumerate(explain(*words)["steps"])
        if "axes" in step and step["op"] != "dense"
    }
    found = [explain(*words, "--step", str(number)) for number in steps.values()]
    return [spec_of(facts) for facts in found if facts["dtype"] == "float32"]


def main() -> None:
    with ThreadPoolExecutor() as pool:
        distinct = {json.dumps(spec): spec for specs in pool.map(layers_of, sys.stdin) for spec in specs}
    families: dict[str, list[str]] = {}
    for spec in distinct.values():
        members = families.setdefault(family_of(spec), [])
        members.append(json.dumps({"name": f"{family_of(spec)}_{len(members)}", **spec}, separators=(",", ":")))
    print(
        "{\n" + ",\n".join(f'"{family}": [\n' + ",\n".join(lines) + "\n]" for family, lines in families.items()) + "\n}"
    )


if __name__ == "__main__":
    main()

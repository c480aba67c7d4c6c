"""Draws random layers, and compares convgen's kernel with what `explain --as` prints, run in each real framework."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from layers import FRAMEWORKS, random_spec
from runners import RUNNERS

CONVGEN = Path(os.environ.get("CONVGEN", Path(__file__).parents[2] / "build/convgen")).resolve()
TOLERANCE = 1e-4


def convgen(spec, *words):
    """None if the spec is refused."""
    done = subprocess.run([CONVGEN, *words, "-"], input=json.dumps(spec), capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"{spec}: status {done.returncode}\n{done.stderr}")
    return None if done.returncode else done.stdout


def draw(dice):
    while not (facts := convgen(spec := random_spec(dice), "explain", "--json")):
        continue
    facts, values = json.loads(facts), np.random.default_rng(dice.getrandbits(32))
    shapes = {"x": facts["input"], "w": facts.get("weights")}
    if spec.get("bias"):
        shapes["b"] = [facts["output"][facts["layout"].index("C")]]
    return spec, {name: values.uniform(-1, 1, shape).astype(np.float32) for name, shape in shapes.items() if shape}


def run_kernel(spec, tensors):
    flags = {"x": "--input", "w": "--weights", "b": "--bias"}
    for name, values in tensors.items():
        np.save(f"{name}.npy", values)
    if convgen(spec, "run", "-o", "y.npy", *(f"{flags[name]}={name}.npy" for name in tensors)) is None:
        raise ValueError(f"convgen refuses {json.dumps(spec)}")
    return np.load("y.npy")


def require_same(subject, found, right):
    if found.shape != right.shape:
        raise ValueError(f"{subject} gives shape {found.shape}, not {right.shape}")
    if not np.abs(found - right).max() <= TOLERANCE * max(1, np.abs(right).max()):
        raise ValueError(f"{subject} differs by {np.abs(found - right).max():.3g}")


def check_translation(framework, translation, tensors, output):
    right = output.transpose(translation["tensor_permutation"])
    orders = {"x": translation["tensor_permutation"], "w": translation.get("weights_permutation"), "b": [0]}
    moved = {name: values.transpose(orders[name]) for name, values in tensors.items()}
    require_same("the spec", run_kernel(translation["spec"], moved), right)
    require_same("the Python", RUNNERS[framework](translation["python"], tensors), right)


def check_layer(spec, tensors, tallies):
    output = run_kernel(spec, tensors)
    for framework, tally in tallies.items():
        translation = {}
        try:
            translation = json.loads(convgen(spec, "explain", "--json", "--as", framework))["as"]
            tally["with an extra pad or crop" if translation.keys() & {"extra_pad", "extra_crop"} else "without"] += 1
            check_translation(framework, translation, tensors, output)
        except Exception as fault:  # each framework has exceptions of its own
            tally["wrong"] += 1
            print(f"{framework}: {json.dumps(spec)}\n{translation.get('python')}  {str(fault)[:400]}\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layers", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--frameworks", nargs="+", choices=FRAMEWORKS, default=FRAMEWORKS[:4])
    arguments = parser.parse_args()
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    dice, tallies = random.Random(arguments.seed), {framework: Counter() for framework in arguments.frameworks}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for _ in range(arguments.layers):
            check_layer(*draw(dice), tallies)
    for framework, tally in tallies.items():
        extras = tally["with an extra pad or crop"]
        print(f"{framework}: {tally['wrong']} wrong of {arguments.layers}; {extras} needed an extra pad or crop")
    return any(tally["wrong"] for tally in tallies.values())


if __name__ == "__main__":
    sys.exit(main())

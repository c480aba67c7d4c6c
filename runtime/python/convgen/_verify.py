"""`convgen verify`: runs a model in its own runtime and in convgen, and names the first tensor that differs."""

from __future__ import annotations

import argparse
import re
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ._model import Model
from ._native import Error
from ._references import LiteRt, OnnxRuntime
from ._tensors import Array, Tensor, converted

TENSORS_AT_ONCE = 32
SMALLEST_SIZE = 1e-3  # the runtimes' sigmoids are right only to about 1e-7, however small they are


@dataclass
class Comparison:
    name: str
    agrees: bool
    finding: str


def compare(name: str, ours: Array, theirs: Array, tolerance: float, steps: int) -> Comparison:
    """Integers may differ by so many steps, and floats by a share of the largest. NaNs must be in the same places."""
    if ours.shape != theirs.shape:
        return Comparison(name, False, f"has the shape {ours.shape}, and not {theirs.shape}")
    a, b = ours.astype(np.float64), theirs.astype(np.float64)
    allowed = tolerance * np.abs(b[np.isfinite(b)]).max(initial=SMALLEST_SIZE) if theirs.dtype.kind == "f" else steps
    with np.errstate(invalid="ignore"):
        errors = np.where((a == b) | (np.isnan(a) & np.isnan(b)), 0, np.nan_to_num(np.abs(a - b), nan=np.inf))
    if errors.max(initial=0) <= allowed:
        return Comparison(name, True, f"agrees; the largest difference is {errors.max(initial=0):.3g}")
    worst = np.unravel_index(errors.argmax(), errors.shape)
    count = f"{np.count_nonzero(errors > allowed)} of {errors.size} values differ by more than {allowed:.3g}"
    return Comparison(name, False, f"{count}; at {list(map(int, worst))} it is {a[worst]:.7g}, and not {b[worst]:.7g}")


@dataclass
class Trial:
    model: Model
    reference: OnnxRuntime | LiteRt
    inputs: Mapping[str, Array]
    options: dict[str, Any]
    tolerance: float
    steps: int

    def compare(self, names: Sequence[str] = ()) -> list[Comparison]:
        """Of these tensors, or else of the model's outputs."""
        network = self.model.compile(**self.options, outputs=names)
        results = network({tensor.name: self.inputs[tensor.name] for tensor in network.inputs})
        ours = dict(
            zip((end.name for end in network.outputs), results if len(network.outputs) > 1 else [results], strict=True)
        )
        theirs = self.reference.tensors(list(ours))
        return [compare(name, ours[name], values, self.tolerance, self.steps) for name, values in theirs.items()]

    def differences(self, names: list[str], at_once: int) -> Iterator[Comparison]:
        for first in range(0, len(names), at_once):
            try:
                yield from (each for each in self.compare(names[first : first + at_once]) if not each.agrees)
            except Error:  # not every tensor can be an output
                if at_once > 1:
                    yield from self.differences(names[first : first + at_once], 1)

    def first_difference(self) -> str | None:
        """A tensor that becomes an output is no longer fused, which may hide the fault. So each is then tried alone."""
        tensors = self.model.tensors(input_shapes=self.options["input_shapes"], constants=self.options["constants"])
        ops = {tensor["name"]: tensor["op"] for tensor in tensors if tensor["status"] == "computed" and tensor["op"]}
        for at_once in (TENSORS_AT_ONCE, 1):
            for found in self.differences(list(ops), at_once):
                return f"The first tensor that differs is {found.name!r}, from {ops[found.name]}: {found.finding}"
        return None


def settings(words: list[str], tensors: Sequence[Tensor]) -> dict[str, str]:
    """Each word is NAME=VALUE, or the value for the next input."""
    names, values = [tensor.name for tensor in tensors], {}
    for index, word in enumerate(words):
        name = max((name for name in names if word.startswith(f"{name}=")), key=len, default=None)
        if name is None and (("=" in word and not Path(word).exists()) or index >= len(names)):
            raise Error(f"{word}: the model has no such input; it has {', '.join(names)}")
        values[name or names[index]] = word.removeprefix(f"{name}=")
    return values


def sample(tensor: Tensor, sizes: str | None, dice: np.random.Generator) -> Array:
    """Plain integers may be indices or flags, so they are 0."""
    if sizes and not re.fullmatch(r"[1-9]\d*([,x][1-9]\d*)*", sizes):
        raise Error(f"--input-shape {sizes}: give sizes from 1 up, as 1,3,224,224")
    shape: Any = [int(size) for size in sizes.replace("x", ",").split(",")] if sizes else tensor.shape
    if shape is None or None in shape[1:]:
        raise Error(f"the input {tensor.name!r} has open sizes, {shape}; give them with --input-shape, or give --input")
    shape, dtype = [size or 1 for size in shape], np.dtype(tensor.dtype)
    if dtype.kind == "f":
        return np.asarray(dice.uniform(-1, 1, shape), dtype)
    if dtype.kind == "b" or dtype.itemsize > 2:
        return np.zeros(shape, dtype)
    return np.asarray(dice.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, endpoint=True), dtype)


def read_input(tensor: Tensor, path: str) -> Array:
    """In the model's own type, which the reference insists on."""
    try:
        with open(path, "rb") as file:
            return converted(tensor, np.lib.format.read_array(file))
    except (TypeError, ValueError) as error:
        raise Error(f"{path}: {error}") from None


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("convgen verify", description=(__doc__ or "").partition(": ")[2].capitalize())
    parser.add_argument("model", type=Path, help="a .onnx or .tflite file")
    add = parser.add_argument
    add("--input", action="append", default=[], metavar="[NAME=]FILE", help="a .npy; the default is random values")
    add("--input-shape", action="append", default=[], metavar="[NAME=]SHAPE", help="of those, as 1,3,224,224")
    add("--constant", action="append", default=[], metavar="NAME=FILE", help="an input that convgen binds")
    add("--tolerance", type=float, default=1e-3, help="for floats, as a share of the largest; the default is 1e-3")
    add("--steps", type=int, default=0, help="by which integers may differ; the default is 0")
    add("--seed", type=int, default=0, help="of the random values")
    add("--target", default="native")
    add("--compiler", choices=["tcc", "cc"])
    add("--exact", action="store_true", help="no Winograd")
    given = parser.parse_args(words)
    if not (given.tolerance >= 0 and given.steps >= 0 and given.seed >= 0):
        parser.error("--tolerance, --steps and --seed cannot be negative")
    return given


def set_up(given: argparse.Namespace) -> Trial:
    if given.model.suffix.lower() not in (".onnx", ".tflite"):
        raise Error(f"{given.model}: verify takes a .onnx or .tflite model")
    model, dice = Model(given.model), np.random.default_rng(given.seed)
    bound = settings(given.constant, model.inputs)
    constants = {x.name: read_input(x, bound[x.name]) for x in model.inputs if x.name in bound}
    free = [tensor for tensor in model.inputs if tensor.name not in constants]
    files, shapes = settings(given.input, free), settings(given.input_shape, free)
    inputs = {
        x.name: read_input(x, files[x.name]) if x.name in files else sample(x, shapes.get(x.name), dice) for x in free
    }
    options = {"input_shapes": {name: x.shape for name, x in inputs.items() if x.ndim}, "constants": constants}
    options |= {key: vars(given)[key] for key in ("target", "compiler", "exact") if vars(given)[key]}
    runtime = LiteRt if given.model.suffix.lower() == ".tflite" else OnnxRuntime
    return Trial(model, runtime(given.model, inputs | constants), inputs, options, given.tolerance, given.steps)


def main(words: Sequence[str]) -> int:
    given = parse(words)
    warnings.showwarning = lambda message, *_, **__: print(f"{given.model}: warning: {message}", file=sys.stderr)
    try:
        trial = set_up(given)
        outputs = trial.compare()
        for output in outputs:
            print(f"{output.name}: {output.finding}")
        if outputs and all(output.agrees for output in outputs):
            print(f"convgen agrees with {trial.reference.name}.")
            return 0
        warnings.simplefilter("ignore")
        print(trial.first_difference() or f"{trial.reference.name} shows no inner tensor that differs.")
    except ImportError as error:
        print(f"convgen verify needs {error.name}; pip install onnx onnxruntime, or ai-edge-litert", file=sys.stderr)
    except (Error, OSError) as error:
        print(getattr(error, "with_flags", error), file=sys.stderr)
    except Exception as error:  # the runtimes have exceptions of their own
        print(f"{given.model}: the reference could not be run: {error}", file=sys.stderr)
    return 1

"""The keywords that stand for the command's flags, and how they reach the library."""

from __future__ import annotations

import copy
import difflib
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ._native import Error

PathLike = str | os.PathLike[str]
Result = TypeVar("Result")


class Changes(TypedDict, total=False):
    """What is done to a model before it is planned."""

    input_shapes: Mapping[str, Sequence[int]] | Sequence[int]
    constants: Mapping[str, ArrayLike]
    outputs: Sequence[str]
    starts: Sequence[str]
    operators: Sequence[str]
    stream: bool
    block: int
    time_axis: int
    image: bool
    mean: ArrayLike
    scale: ArrayLike


class Options(Changes, total=False):
    """Each is as the command's flag of the same name."""

    target: str
    cpu: str
    compiler: Literal["tcc", "cc"]
    threads: int
    exact: bool
    max_scratch: int
    schedule: PathLike
    optimize: Literal["speed", "size", "ram"]
    unroll: Literal["auto", "full"]
    name: str
    share_io: bool
    self_test: bool
    weights: Literal["code", "file", "portable"]


_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "a string": ((str,), "target cpu compiler optimize unroll name weights"),
    "a whole number": ((int, np.integer), "threads max_scratch block time_axis"),
    "True or False": ((int, np.bool_), "exact share_io self_test stream image"),
    "a path": ((str, os.PathLike), "schedule"),
    "a dict": ((Mapping,), "constants"),
    "a dict or a shape": ((Mapping, Sequence, np.ndarray), "input_shapes"),
    "a list of strings": ((Sequence,), "outputs starts operators"),
}


def checked(given: Mapping[str, Any], known: frozenset[str] = Options.__optional_keys__) -> dict[str, Any]:
    """A copy, since a network with open sizes uses them later. None is the same as leaving one out."""
    for key in given.keys() - known:
        near = difflib.get_close_matches(key, known, 1)
        raise TypeError(f"unknown option {key!r}" + (f"; did you mean {near[0]!r}?" if near else ""))
    options = {
        key: dict(value) if isinstance(value, Mapping) else value for key, value in given.items() if value is not None
    }
    for kind, (types, keys) in _KINDS.items():
        for key in options.keys() & keys.split():
            if not isinstance(options[key], types):
                raise TypeError(f"{key} takes {kind}, and not {type(options[key]).__name__}")
    return copy.deepcopy(options)


def _choice(key: str, word: str, words: Mapping[str, int]) -> int:
    if word not in words:
        raise Error(f"{key}: {word!r} is not {' or '.join(words)}")
    return words[word]


def _sizes(shape: Sequence[int]) -> bytes:
    sizes = np.asarray(shape)
    if sizes.ndim != 1 or (sizes.size and sizes.dtype.kind not in "iu"):
        raise TypeError(f"input_shapes: {shape!r} is no list of whole numbers")
    return sizes.astype(np.int64).tobytes()


def _inputs(given: Mapping[str, Any]) -> tuple[Any, ...]:
    shapes = given.get("input_shapes", {})
    named = shapes.items() if isinstance(shapes, Mapping) else [(None, shapes)]
    inputs: list[Any] = [(name, _sizes(shape), None, None) for name, shape in named]
    for name, values in given.get("constants", {}).items():
        array = np.asarray(values)
        inputs.append(
            (name, _sizes(array.shape), array.dtype.name, array.astype(array.dtype.newbyteorder("=")).tobytes())
        )
    return tuple(inputs)


def native_changes(given: Mapping[str, Any]) -> dict[str, Any]:
    changes = {key: given[key] for key in ("stream", "block", "time_axis", "image") if key in given}
    for key in given.keys() & {"outputs", "starts", "operators"}:
        changes[key] = (given[key],) if isinstance(given[key], str) else tuple(given[key])
    for key in given.keys() & {"mean", "scale"}:
        changes[key] = np.asarray(given[key], np.float32).tobytes()
    return changes | {"inputs": _inputs(given)}


def native_options(given: Mapping[str, Any], default_target: str) -> dict[str, Any]:
    options = {key: value for key, value in given.items() if key not in Changes.__optional_keys__}
    options["full_unroll"] = _choice("unroll", options.pop("unroll", "auto"), {"auto": 0, "full": 1})
    if "compiler" in options:
        options["compiler"] = _choice("compiler", options["compiler"], {"tcc": 1, "cc": 2})
    if options.get("max_scratch", 0) < 0:
        raise Error("max_scratch: is negative")
    if "schedule" in options:
        return options | {"schedule": os.fsencode(options["schedule"])}
    return {"target": default_target} | options


_KEYWORDS = {
    "`convgen explain MODEL --tensors`": "Model.tensors()",
    "--start begins": "The option starts begins",
    "--operator has": "the option operators has",
    "--input-shape NAME=SIZE,SIZE,...": "input_shapes={NAME: SHAPE}",
    "--input-shape": "input_shapes",
    "--constant": "constants",
    "--output": "outputs",
    "--start": "starts",
    "--operator": "operators",
    "--weights-file": 'weights="file"',
    "--portable-weights": 'weights="portable"',
    "explain --tensors": "Model.tensors()",
} | {f"--{key.replace('_', '-')}": key for key in sorted(Options.__optional_keys__) + ["signature"]}
_FLAGS = re.compile("(?:" + "|".join(map(re.escape, _KEYWORDS)) + r")(?![\w-])")


def in_keywords(message: str) -> str:
    """The library's messages name the command's flags."""
    return _FLAGS.sub(lambda flag: _KEYWORDS[flag.group()], message)


def call_library(function: Callable[..., Result], *arguments: Any, **keywords: Any) -> Result:
    try:
        return function(*arguments, **keywords)
    except Error as error:
        reworded = Error(in_keywords(str(error)))
        vars(reworded)["with_flags"] = str(error)
        raise reworded from None

"""What a network takes and gives, and the arrays that may stand for that."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from ._native import Description

Array = NDArray[Any]
INPUT, OUTPUT, WEIGHTS, BIAS = range(4)


@dataclass(frozen=True)
class Tensor:
    """An input or an output. A quantised integer stands for `(integer - zero_point) * scale`."""

    name: str
    shape: tuple[int | None, ...] | None
    """None for a size that is open, or for the whole if not even the rank is known."""
    dtype: str
    scale: float | None = None
    zero_point: int = 0

    @property
    def is_open(self) -> bool:
        return self.shape is None or None in self.shape

    def check_shape(self, shape: tuple[int, ...]) -> None:
        if self.shape is None:
            return
        if len(shape) != len(self.shape) or any(
            own not in (None, size) for own, size in zip(self.shape, shape, strict=True)
        ):
            raise ValueError(f"{self.name!r} has the shape {self.shape}, but was given {shape}")


def list_tensors(describe: Callable[[int], Description | None]) -> tuple[Tensor, ...]:
    tensors = []
    for index in itertools.count():
        description = describe(index)
        if description is None:
            break
        name, dtype, rank, sizes, scale, zero_point = description
        shape = tuple(None if size < 0 else size for size in sizes[:rank]) if rank >= 0 else None
        tensors.append(Tensor(name, shape, dtype, scale or None, zero_point))
    return tuple(tensors)


def converted(tensor: Tensor, given: ArrayLike) -> Array:
    """In the tensor's type and in C order, where no meaning can be lost on the way."""
    values, dtype = np.asarray(given), np.dtype(tensor.dtype)
    if values.dtype != dtype:
        _check_type(tensor, values, is_literal=isinstance(given, list | tuple | int))
    return np.require(values, dtype, ["C", "A"])


def _check_type(tensor: Tensor, values: Array, is_literal: bool) -> None:
    problem = f"{tensor.name!r} is {tensor.dtype}, but was given {values.dtype}"
    if np.dtype(tensor.dtype).kind == "f":
        if values.dtype.kind != "f" and not (is_literal and values.dtype.kind in "iu"):
            raise TypeError(f"{problem}; scale the values as the model expects, and convert them with astype")
    elif values.dtype.kind not in "iub":
        advice = f"; quantise it as round(x / {tensor.scale}) + {tensor.zero_point}" if tensor.scale else ""
        raise TypeError(problem + advice)
    elif tensor.scale and values.dtype.itemsize == 1:
        raise TypeError(f"{problem}; bytes of the other sign have another zero point than its {tensor.zero_point}")
    elif not np.array_equal(values.astype(tensor.dtype), values):
        raise ValueError(f"{problem} with values that do not fit")

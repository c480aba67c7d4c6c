"""Machine code for one set of shapes."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._options import call_library
from ._tensors import BIAS, INPUT, OUTPUT, WEIGHTS, Array, Tensor, converted, list_tensors

CACHE_LINE = 64


def aligned_bytes(count: int) -> Array:
    room = np.empty(count + CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % CACHE_LINE :][:count]


def fitted(tensor: Tensor, given: ArrayLike) -> Array:
    values = converted(tensor, given)
    tensor.check_shape(values.shape)
    return values


def tensors_of(layer: object, kind: int) -> tuple[Tensor, ...]:
    return list_tensors(lambda index: _native.layer_tensor(layer, kind, index))


class Kernel:
    """It checks every buffer before the library gets it. Threads may share it."""

    def __init__(self, layer: object, options: dict[str, Any]) -> None:
        self.handle = call_library(_native.compile, layer, **options)
        facts = _native.facts(self.handle)
        self.target, self.compiler, self.scratch_bytes, self.state_bytes, self.latency, self.lacks_weights = facts[:6]
        self.input_axis, self.output_axis, frames_in, _ = facts[6]
        self.can_push = frames_in > 0
        self.inputs, self.outputs = tensors_of(layer, INPUT), tensors_of(layer, OUTPUT)
        self.weights, self.bias = tensors_of(layer, WEIGHTS), tensors_of(layer, BIAS)
        self._taken: list[tuple[Any, np.dtype[Any]]] = [(end.shape, np.dtype(end.dtype)) for end in self.inputs]
        self._given: list[tuple[Any, np.dtype[Any]]] = [(end.shape, np.dtype(end.dtype)) for end in self.outputs]
        self._idle_scratch: list[Array] = []

    def run(self, given: Sequence[Any], out: Sequence[Array] | None, state: Array | None) -> Sequence[Array]:
        inputs = list(given)
        for index, (shape, dtype) in enumerate(self._taken):
            x = inputs[index]
            is_ready = type(x) is np.ndarray and x.dtype is dtype and x.shape == shape
            if not (is_ready and (flags := x.flags).c_contiguous and flags.aligned):
                inputs[index] = fitted(self.inputs[index], x)
        if out is None:
            out = [np.empty(shape, dtype) for shape, dtype in self._given]
        else:
            self._check_outputs(out, inputs)
        scratch = self._take_scratch()
        _native.run(self.handle, len(inputs), state, scratch, *inputs, *out)
        self._idle_scratch.append(scratch)
        return out

    def push(self, given: ArrayLike, state: Array) -> Array:
        if not self.can_push:
            raise TypeError("push needs a stream with one input and one output")
        block: list[int | None] = list(self._taken[0][0])
        block[self.input_axis] = None
        x = fitted(dataclasses.replace(self.inputs[0], shape=tuple(block)), given)
        frames = x.shape[self.input_axis]
        count = _native.pushed_frames(self.handle, frames, state)
        shape, dtype = self._given[0]
        axis = self.output_axis
        y = np.empty((count, *shape) if axis < 0 else (*shape[:axis], count, *shape[axis + 1 :]), dtype)
        scratch = self._take_scratch()
        _native.push(self.handle, frames, state, scratch, x, y)
        self._idle_scratch.append(scratch)
        return y

    def set_weights(self, weights: ArrayLike, bias: ArrayLike | None) -> None:
        if not self.weights or (bias is not None and not self.bias):
            raise TypeError("this layer has no bias" if self.weights else "only a single convolution takes weights")
        bias_bytes = None if bias is None else fitted(self.bias[0], bias).tobytes()
        _native.set_weights(self.handle, fitted(self.weights[0], weights).tobytes(), bias_bytes)
        self.lacks_weights = False

    def _take_scratch(self) -> Array:
        if self.lacks_weights:
            raise _native.Error("the spec has no weights; give them with set_weights")
        try:
            return self._idle_scratch.pop()
        except IndexError:
            return aligned_bytes(self.scratch_bytes)

    def _check_outputs(self, out: Sequence[Array], inputs: list[Array]) -> None:
        if len(out) != len(self.outputs):
            raise TypeError(f"out has {len(out)} arrays, but the network has {len(self.outputs)} outputs")
        for index, (y, (shape, dtype)) in enumerate(zip(out, self._given, strict=True)):
            if not isinstance(y, np.ndarray) or y.dtype != dtype:
                raise TypeError(f"out: {self.outputs[index].name!r} needs a NumPy array of {dtype}")
            if y.shape != shape or not y.flags.carray:
                raise ValueError(f"out: {self.outputs[index].name!r} needs a writable array of {shape} in C order")
            if any(np.may_share_memory(y, other) for other in (*inputs, *out[:index])):
                raise ValueError(f"out: {self.outputs[index].name!r} overlaps another tensor")

"""A compiled model, which is called with arrays."""

from __future__ import annotations

import copy
import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._kernel import Kernel, aligned_bytes
from ._tensors import Array, Tensor

Shapes = tuple[tuple[str, tuple[int, ...]], ...]

KEPT_SHAPES = 16  # each has its own packed weights


class Network:
    """Call it with an array for each input, in order or by name. It gives an array, or a tuple of several.

    Threads may call it at once. If it has a state, each call goes on from the last, and calls take turns.
    """

    _owner: Kernel  # of the state

    def __init__(self, compile_for: Callable[[Shapes], Kernel], open_inputs: tuple[Tensor, ...] | None) -> None:
        self._compile_for = functools.lru_cache(KEPT_SHAPES)(compile_for) if open_inputs else None
        self._latest = None if open_inputs else compile_for(())
        self.inputs: tuple[Tensor, ...] = open_inputs or self._kernel.inputs
        self._turn = threading.Lock()
        self.reset()

    def __call__(
        self,
        /,
        *inputs: ArrayLike | Mapping[str, ArrayLike],
        out: Array | Sequence[Array] | None = None,
        **named: ArrayLike,
    ) -> Any:
        given: Sequence[Any] = inputs
        if (
            named
            or len(inputs) != len(self.inputs)
            or (type(inputs[0]) is not np.ndarray and isinstance(inputs[0], Mapping))
        ):
            given = self._in_order(inputs, named)
        kernel = self._kernel_for(given) if self._compile_for else self._kernel
        buffers = [out] if isinstance(out, np.ndarray) else out
        if kernel.state_bytes:
            with self._turn:
                outputs = kernel.run(given, buffers, self._state_for(kernel, "calls"))
                self._use = "calls"
        else:
            outputs = kernel.run(given, buffers, None)
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def push(self, frames: ArrayLike) -> Array:
        """Gives a stream any number of frames in place of a block. The output lags by `latency` frames."""
        with self._turn:
            output = self._kernel.push(frames, self._state_for(self._kernel, "pushes"))
            self._use = "pushes"
        return output

    def reset(self) -> None:
        """Starts the state anew."""
        with self._turn:
            self._state: Array | None = None
            self._use = ""

    def new_stream(self) -> Network:
        """The same code and weights, with a fresh state of its own."""
        other = copy.copy(self)
        other.reset()
        return other

    def __copy__(self) -> Network:
        """It goes on from the same state, on its own."""
        other = object.__new__(Network)
        vars(other).update(vars(self), _turn=threading.Lock())
        with self._turn:
            other._state = copy.copy(self._state)
        return other

    def __deepcopy__(self, _: object) -> Network:
        return self.__copy__()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Network holds machine code, and cannot be pickled; compile the model in each process")

    def set_weights(self, weights: ArrayLike, bias: ArrayLike | None = None) -> None:
        """For a single convolution. No call may be running."""
        self._kernel.set_weights(weights, bias)

    @property
    def outputs(self) -> tuple[Tensor, ...]:
        """With open sizes, those of the last call."""
        return self._kernel.outputs

    @property
    def target(self) -> str:
        return self._kernel.target

    @property
    def compiler(self) -> str:
        """ "tcc" or "cc"."""
        return self._kernel.compiler

    @property
    def latency(self) -> int:
        return self._kernel.latency

    def __repr__(self) -> str:
        def listed(tensors: tuple[Tensor, ...]) -> str:
            return ", ".join(f"{tensor.name}: {tensor.dtype}{list(tensor.shape or ())}" for tensor in tensors)

        result = f"{listed(self.outputs)}; {self.target}" if self._latest else "compiled on the first call"
        return f"<convgen.Network {listed(self.inputs)} -> {result}>"

    @property
    def _kernel(self) -> Kernel:
        if self._latest is None:
            raise _native.Error("the model has open sizes, and has not been called yet; input_shapes fixes them")
        return self._latest

    def _state_for(self, kernel: Kernel, use: str) -> Array:
        if self._state is None or (not self._use and self._owner is not kernel):
            state = aligned_bytes(kernel.state_bytes)
            _native.reset(kernel.handle, state)
            self._owner, self._state = kernel, state
        if self._owner is not kernel:
            raise ValueError("the state is that of other input shapes; reset it first")
        if self._use not in ("", use):
            raise ValueError(f"this stream has had {self._use}, and cannot go on with {use}; reset it first")
        return self._state

    def _in_order(self, inputs: tuple[Any, ...], named: Mapping[str, Any]) -> list[Any]:
        if len(inputs) == 1 and isinstance(inputs[0], Mapping):
            return self._in_order((), {**inputs[0], **named})
        names = [tensor.name for tensor in self.inputs]
        if len(inputs) > len(names) or set(named) != set(names[len(inputs) :]):
            by_name = f" and {list(named)} by name" if named else ""
            raise TypeError(f"the network takes {names}, but was given {len(inputs)} in order{by_name}")
        return [*inputs, *(named[name] for name in names[len(inputs) :])]

    def _kernel_for(self, given: Sequence[Any]) -> Kernel:
        assert self._compile_for
        shapes = tuple(
            (tensor.name, np.shape(x)) for tensor, x in zip(self.inputs, given, strict=True) if tensor.is_open
        )
        self._latest = kernel = self._compile_for(shapes)
        return kernel

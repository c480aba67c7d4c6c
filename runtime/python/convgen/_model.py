"""A model that has been read, and all that can be made of it."""

from __future__ import annotations

import dataclasses
import json
import os
import re
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

import numpy as np

from . import _native
from ._explanation import Explanation
from ._files import Source
from ._kernel import Kernel
from ._network import Network, Shapes
from ._options import (
    Changes,
    Options,
    PathLike,
    call_library,
    checked,
    in_keywords,
    native_changes,
    native_options,
)
from ._tensors import Tensor, converted, list_tensors

if TYPE_CHECKING:
    from typing_extensions import Unpack


class OnnxProto(Protocol):
    def SerializeToString(self) -> bytes: ...


ModelLike = PathLike | bytes | bytearray | memoryview | Mapping[str, Any] | OnnxProto

ANY_NETWORK = {"input": [1], "layers": [{"op": "relu"}]}


class ConvgenWarning(UserWarning):
    """Something was assumed, or some runtime would give another result."""


def _warn(message: str) -> None:
    """The warning points at the first caller outside the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(in_keywords(message), ConvgenWarning, stacklevel=level)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a spec cannot hold a {type(value).__name__}")


def _content_and_name(model: ModelLike) -> tuple[bytes | memoryview | None, bytes | None]:
    if isinstance(model, str | os.PathLike):
        os.stat(model)  # for Python's own exceptions
        return None, os.fsencode(model)
    if isinstance(model, Mapping):
        return json.dumps(dict(model), default=_plain).encode(), b"spec"
    if isinstance(model, bytes | bytearray | memoryview):
        return memoryview(model), None
    if hasattr(model, "SerializeToString"):
        return model.SerializeToString(), None
    raise TypeError(f"a model is a path, bytes, an onnx.ModelProto or a spec as a dict, and not {type(model).__name__}")


class Model:
    """An ONNX or TFLite model, or a spec. It is parsed once, however often it is compiled."""

    def __init__(self, model: ModelLike, *, signature: str | None = None) -> None:
        handle = self._handle = call_library(_native.read_model, *_content_and_name(model), signature)
        self.inputs = list_tensors(lambda index: _native.model_input(handle, index))
        """As the file declares them. A spec has none here."""

    def compile(self, **options: Unpack[Options]) -> Network:
        """Compiles it in memory for this machine. Sizes that stay open are taken from each call."""
        own = checked(options, Options.__optional_keys__ - {"weights", "share_io", "self_test"})
        compiling = native_options(own, "native")
        if not _native.has_libtcc and "compiler" not in own:
            _warn("this build has no libtcc, so it compiles with cc, which is slower to start")
        inputs = self._inputs_after(own)
        open_inputs = [tensor for tensor in inputs if tensor.is_open]
        if open_inputs and "schedule" not in own:  # bad options are refused now, and not at the first call
            call_library(_native.explain, Model(ANY_NETWORK)._layer({}), **compiling)

        def compile_for(shapes: Shapes) -> Kernel:
            for tensor, (_, shape) in zip(open_inputs, shapes, strict=True):
                tensor.check_shape(shape)
            more = {"input_shapes": self._fixed_shapes(own) | dict(shapes)} if shapes else {}
            return Kernel(self._layer(own | more), compiling)

        return Network(compile_for, inputs if open_inputs else None)

    def explain(self, **options: Unpack[Options]) -> Explanation:
        """Why it has its shapes, and what it costs."""
        own = checked(options)
        return Explanation(self._layer(own), native_options(own, "portable"))

    def source(self, **options: Unpack[Options]) -> Source:
        """The generated files, in memory."""
        return self._source(options, None)

    def generate(self, path: PathLike, **options: Unpack[Options]) -> list[Path]:
        """Writes the C, and beside it the header and any weights file. Gives their paths."""
        stem = re.sub(r"\W", "_", Path(path).stem, flags=re.ASCII)
        return self._source(options, stem if stem[:1].isalpha() else f"layer_{stem}").write(path)

    def tensors(self, **changes: Unpack[Changes]) -> list[dict[str, Any]]:
        """Each tensor's name, dtype, shape, op and status, also of a model that is refused."""
        return self._tensors(checked(changes, Changes.__optional_keys__))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Model cannot be pickled; pass its path or its bytes")

    def _changes(self, options: Mapping[str, Any]) -> dict[str, Any]:
        declared = {tensor.name: tensor for tensor in self.inputs}
        constants = {
            name: converted(declared[name], values) if name in declared else values
            for name, values in options.get("constants", {}).items()
        }
        return native_changes({**options, "constants": constants})

    def _tensors(self, options: Mapping[str, Any]) -> list[dict[str, Any]]:
        return list(json.loads(call_library(_native.tensors, self._handle, **self._changes(options)))["tensors"])

    def _layer(self, options: Mapping[str, Any]) -> object:
        layer = call_library(_native.resolve, self._handle, **self._changes(options))
        for warning in _native.layer_words(layer)[1]:
            _warn(warning)
        return layer

    def _source(self, options: Mapping[str, Any], default_name: str | None) -> Source:
        options = checked(options)
        layer = self._layer(options)
        named = {"name": _native.layer_words(layer)[0] or default_name, **options}
        return Source(*call_library(_native.generate, layer, **native_options(named, "portable")))

    def _unbound_inputs(self, options: Mapping[str, Any]) -> list[Tensor]:
        return [tensor for tensor in self.inputs if tensor.name not in options.get("constants", {})]

    def _fixed_shapes(self, options: Mapping[str, Any]) -> dict[str, tuple[int, ...]]:
        shapes = options.get("input_shapes", {})
        if isinstance(shapes, Mapping):
            return {name: tuple(shape) for name, shape in shapes.items()}
        return {tensor.name: tuple(shapes) for tensor in self._unbound_inputs(options)[:1]}

    def _inputs_after(self, options: Mapping[str, Any]) -> tuple[Tensor, ...]:
        """Empty where the options give the network other inputs than the model's, so that a call cannot size them."""
        if options.get("starts") or options.get("image") or options.get("stream"):
            return ()
        fixed = self._fixed_shapes(options)
        inputs = [dataclasses.replace(x, shape=fixed.get(x.name, x.shape)) for x in self._unbound_inputs(options)]
        if any(tensor.is_open for tensor in inputs) and options.keys() & {"outputs", "constants", "input_shapes"}:
            needed = {tensor["name"] for tensor in self._tensors(options)}  # which also checks their names
            inputs = [tensor for tensor in inputs if tensor.name in needed]
        return tuple(inputs)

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
from typing import TYPE_CHECKING, Any, Protocol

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
    check_keywords,
    in_keywords,
    native_changes,
    native_options,
)
from ._tensors import Tensor, list_tensors

if TYPE_CHECKING:
    from typing_extensions import Unpack


class OnnxProto(Protocol):
    def SerializeToString(self) -> bytes: ...


ModelLike = PathLike | bytes | bytearray | memoryview | Mapping[str, Any] | OnnxProto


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
        check_keywords(options)
        compiling = native_options(options, "native")
        if not _native.has_libtcc and "compiler" not in options:
            _warn("this build has no libtcc, so it compiles with cc, which is slower to start")
        inputs = self._inputs_after(options)
        is_open = any(tensor.is_open for tensor in inputs)

        def compile_for(shapes: Shapes) -> Kernel:
            for tensor, (_, shape) in zip((each for each in inputs if each.is_open), shapes, strict=True):
                tensor.check_shape(shape)
            more = {"input_shapes": self._fixed_shapes(options) | dict(shapes)} if shapes else {}
            return Kernel(self._layer({**options, **more}), compiling)

        return Network(compile_for, inputs if is_open else None)

    def explain(self, **options: Unpack[Options]) -> Explanation:
        """Why it has its shapes, and what it costs."""
        check_keywords(options)
        return Explanation(self._layer(options), native_options(options, "portable"))

    def source(self, **options: Unpack[Options]) -> Source:
        """The generated files, in memory."""
        return self._source(options, None)

    def generate(self, path: PathLike, **options: Unpack[Options]) -> list[Path]:
        """Writes the C, and beside it the header and any weights file. Gives their paths."""
        stem = re.sub(r"\W", "_", Path(path).stem, flags=re.ASCII)
        return self._source(options, stem if stem[:1].isalpha() else f"layer_{stem}").write(path)

    def tensors(self, **changes: Unpack[Changes]) -> list[dict[str, Any]]:
        """Each tensor's name, dtype, shape, op and status, also of a model that is refused."""
        check_keywords(changes, Changes.__optional_keys__)
        return list(json.loads(call_library(_native.tensors, self._handle, **native_changes(changes)))["tensors"])

    def _layer(self, options: Mapping[str, Any]) -> object:
        layer = call_library(_native.resolve, self._handle, **native_changes(options))
        for warning in _native.layer_words(layer)[1]:
            _warn(warning)
        return layer

    def _source(self, options: Mapping[str, Any], default_name: str | None) -> Source:
        check_keywords(options)
        layer = self._layer(options)
        named = {"name": _native.layer_words(layer)[0] or default_name, **options}
        return Source(*call_library(_native.generate, layer, **native_options(named, "portable")))

    def _unbound_inputs(self, options: Options) -> list[Tensor]:
        return [tensor for tensor in self.inputs if tensor.name not in options.get("constants", {})]

    def _fixed_shapes(self, options: Options) -> dict[str, tuple[int, ...]]:
        shapes = options.get("input_shapes", {})
        if isinstance(shapes, Mapping):
            return {name: tuple(shape) for name, shape in shapes.items()}
        return {tensor.name: tuple(shapes) for tensor in self._unbound_inputs(options)[:1]}

    def _inputs_after(self, options: Options) -> tuple[Tensor, ...]:
        """None where the options give the network other inputs than the model's, so that a call cannot size them."""
        if options.get("starts") or options.get("image") or options.get("stream"):
            return ()
        fixed = self._fixed_shapes(options)
        if fixed.keys() - {tensor.name for tensor in self.inputs}:
            return ()  # for the library to refuse at once
        inputs = self._unbound_inputs(options)
        return tuple(dataclasses.replace(tensor, shape=fixed.get(tensor.name, tensor.shape)) for tensor in inputs)

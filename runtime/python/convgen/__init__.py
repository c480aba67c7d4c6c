"""convgen turns ONNX and TFLite models into C, or into machine code in memory.

net = convgen.compile("model.onnx", input_shapes={"x": (1, 3, 320, 320)})
y = net(x)
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from . import _native
from ._explanation import Explanation
from ._files import Source
from ._model import ConvgenWarning, Model, ModelLike
from ._native import Error
from ._network import Network
from ._options import Changes, Options, PathLike
from ._tensors import Tensor

if TYPE_CHECKING:
    from typing_extensions import Unpack

__version__ = _native.version
__all__ = [
    "Changes",
    "ConvgenWarning",
    "Error",
    "Explanation",
    "Model",
    "Network",
    "Options",
    "Source",
    "Tensor",
    "compile",
    "explain",
    "generate",
    "has_libtcc",
    "load",
]

has_libtcc = bool(_native.has_libtcc)
"""Without it, `compile` needs the system's C compiler."""


def load(model: ModelLike, *, signature: str | None = None) -> Model:
    """Reads a model once, from a path, from bytes or from an `onnx.ModelProto`; or a spec, from a path or a dict."""
    return Model(model, signature=signature)


def compile(model: ModelLike, *, signature: str | None = None, **options: Unpack[Options]) -> Network:
    """Compiles a model or a spec in memory, for this machine. Sizes that stay open are taken from each call."""
    return load(model, signature=signature).compile(**options)


def generate(
    model: ModelLike, path: PathLike, *, signature: str | None = None, **options: Unpack[Options]
) -> list[Path]:
    """Writes the C, and beside it the header and any weights file. Gives their paths."""
    return load(model, signature=signature).generate(path, **options)


def explain(model: ModelLike, *, signature: str | None = None, **options: Unpack[Options]) -> Explanation:
    """Why a layer or a model has its shapes, and what it costs."""
    return load(model, signature=signature).explain(**options)

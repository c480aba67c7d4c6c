"""What `convgen explain` says, in its three forms."""

from __future__ import annotations

import json
from typing import Any

from . import _native
from ._options import call_library

TEXT, JSON, SVG = range(3)


class Explanation:
    """It prints as text, and a notebook shows its picture."""

    def __init__(self, layer: object, options: dict[str, Any]) -> None:
        self._layer, self._options = layer, options
        self.text = self._report(TEXT)

    @property
    def json(self) -> dict[str, Any]:
        return dict(json.loads(self._report(JSON)))

    @property
    def svg(self) -> str:
        return self._report(SVG)

    def __repr__(self) -> str:
        return self.text.rstrip("\n")

    def _repr_svg_(self) -> str:
        return self.svg

    def _report(self, form: int) -> str:
        return call_library(_native.explain, self._layer, format=form, **self._options)

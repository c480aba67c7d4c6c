"""The libraries that convgen races. Each enters a layer as a contestant, or gives None if it cannot run it."""

from typing import Protocol

from layer import Layer, Tensors
from timing import Contestant


class Peer(Protocol):
    def version(self) -> str: ...

    def enter(self, layer: Layer, tensors: Tensors, threads: int) -> Contestant | None:
        """The contestant lasts until the next one is entered."""

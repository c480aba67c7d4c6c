"""A model's tensors as its own runtime computes them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._tensors import Array


class OnnxRuntime:
    name = "ONNX Runtime"

    def __init__(self, path: Path, inputs: Mapping[str, Array]) -> None:
        import onnx
        import onnxruntime

        self.onnx, self.runtime, self.model, self.inputs = onnx, onnxruntime, onnx.load(path), inputs

    def tensors(self, names: Sequence[str]) -> dict[str, Array]:
        """With its optimisations off, it computes each operator as the file has it."""
        del self.model.graph.output[:]
        self.model.graph.output.extend(self.onnx.ValueInfoProto(name=name) for name in names)
        for declared in self.model.graph.input:
            if declared.name in self.inputs:
                declared.type.tensor_type.ClearField("shape")
        del self.model.graph.value_info[:]
        options = self.runtime.SessionOptions()
        options.graph_optimization_level = self.runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        session = self.runtime.InferenceSession(self.model.SerializeToString(), options, ["CPUExecutionProvider"])
        return dict(zip(names, session.run(names, dict(self.inputs)), strict=True))


class LiteRt:
    name = "LiteRT"

    def __init__(self, path: Path, inputs: Mapping[str, Array]) -> None:
        from ai_edge_litert import interpreter

        self.runtime: Any = interpreter.Interpreter(
            str(path),
            experimental_op_resolver_type=interpreter.OpResolverType.BUILTIN_REF,
            experimental_preserve_all_tensors=True,
        )
        self.places: dict[str, int] = {}
        for detail in self.runtime.get_tensor_details():
            name, index = detail["name"], detail["index"]
            self.places[name if name and name not in self.places else f"{name}#{index}"] = index  # as convgen does
        for name, values in inputs.items():
            self.runtime.resize_tensor_input(self.places[name], np.array(values.shape, np.int32))
        self.runtime.allocate_tensors()
        for name, values in inputs.items():
            self.runtime.set_tensor(self.places[name], values)
        self.runtime.invoke()

    def tensors(self, names: Sequence[str]) -> dict[str, Array]:
        """Those of a subgraph are left out."""
        return {name: self.runtime.get_tensor(self.places[name]) for name in names if name in self.places}

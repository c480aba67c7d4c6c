"""Builds small ONNX models, and runs them in ONNX Runtime."""

import numpy as np
import onnx
import onnxruntime
from harness import Case
from onnx import helper, numpy_helper

onnxruntime.set_default_logger_severity(4)


class Graph:
    """`graph.Conv(x, weights, pads=...)` adds a node, and gives its output. Arrays and lists become constants."""

    def __init__(self, opset=17):
        self.opset, self.nodes, self.constants, self.inputs, self.functions = opset, [], [], {}, []

    def input(self, values):
        self.inputs[f"x{len(self.inputs)}"] = values
        return list(self.inputs)[-1]

    def name_of(self, operand):
        if isinstance(operand, str):
            return operand
        self.constants.append(numpy_helper.from_array(np.asarray(operand), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def __getattr__(self, op):
        def add(*operands, outputs=1, **attributes):
            name = f"{op.lower()}{len(self.nodes)}"
            names = [f"{name}.{i}" for i in range(outputs)]
            self.nodes.append(helper.make_node(op, map(self.name_of, operands), names, name, **attributes))
            return names if outputs > 1 else names[0]

        return add

    def model(self, *outputs):
        kinds = helper.np_dtype_to_tensor_dtype
        inputs = [helper.make_tensor_value_info(name, kinds(x.dtype), x.shape) for name, x in self.inputs.items()]
        ends = [onnx.ValueInfoProto(name=name) for name in outputs]
        graph = helper.make_graph(self.nodes, "test", inputs, ends, self.constants)
        opsets = [helper.make_opsetid("", self.opset)]
        opsets += [helper.make_opsetid(domain, 1) for domain in {node.domain for node in self.nodes} - {""}]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9, functions=self.functions)


def reference(model, inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs)


class OnnxCase(Case):
    def conv(self, graph, x, inputs, outputs, kernel=3, group=1, rank=2, **more):
        weights = self.floats(outputs, inputs // group, *[kernel] * rank, size=(group / inputs / kernel**rank) ** 0.5)
        return graph.Conv(x, weights, self.floats(outputs), group=group, **{"pads": [kernel // 2] * 2 * rank} | more)

    def file_of(self, graph, *outputs):
        return self.save("model.onnx", graph.model(*outputs).SerializeToString())

    def agrees(self, graph, *outputs, **options):
        path = self.file_of(graph, *outputs)
        self.check(path, list(graph.inputs.values()), reference(graph.model(*outputs), graph.inputs), **options)
        return path

"""Runs the Python that `explain --as` prints. Each framework is imported only by that Python itself."""

import numpy as np


def run_python(python, tensors):
    names = dict(tensors)
    exec(python, names)
    return names


def run_eagerly(python, tensors):
    return np.asarray(run_python(python, tensors)["y"])


def run_onnx(python, tensors):
    import onnxruntime
    from onnx import TensorProto, checker, helper

    names = run_python(python, tensors)
    feeds = {name: np.ascontiguousarray(names[name]) for name in tensors}
    inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, value.shape) for name, value in feeds.items()]
    output = helper.make_tensor_value_info("y", TensorProto.FLOAT, [None] * feeds["x"].ndim)
    graph = helper.make_graph(names["nodes"], "layer", inputs, [output])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 22)], ir_version=10)
    checker.check_model(model)
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)[0]


def run_tflite(python, tensors):
    """Through TensorFlow's converter, with none but TFLite's built-in ops."""
    import tensorflow as tf
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    lines = python.splitlines()
    moves = [line for line in lines if line.startswith("x = x.transpose")]
    x = np.ascontiguousarray(run_python("\n".join(moves), tensors)["x"])
    rest = "\n".join(line for line in lines if line not in moves)
    layer = tf.function(lambda given: run_python(rest, {**tensors, "x": given})["y"], autograph=False)
    concrete = layer.get_concrete_function(tf.TensorSpec(x.shape))
    model = tf.lite.TFLiteConverter.from_concrete_functions([concrete], layer).convert()
    interpreter = Interpreter(model_content=model, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], x)
    interpreter.invoke()
    return interpreter.get_tensor(interpreter.get_output_details()[0]["index"])


RUNNERS = {
    "onnx": run_onnx,
    "pytorch": run_eagerly,
    "tensorflow": run_eagerly,
    "keras": run_eagerly,
    "tflite": run_tflite,
}

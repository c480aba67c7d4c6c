"""The runtimes that whole models race against, on one thread. Each gives a call that returns the outputs."""

import functools
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ncnn
import numpy as np
import onnxruntime
import openvino
from ai_edge_litert.interpreter import Interpreter

Tensors = list[Any]
Call = Callable[[], Tensors]


def in_onnx_runtime(model: Path, inputs: Tensors) -> Call:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    feed = {given.name: x for given, x in zip(session.get_inputs(), inputs, strict=True)}
    return lambda: list(session.run(None, feed))


def in_litert(model: Path, inputs: Tensors) -> Call:
    interpreter = Interpreter(str(model), num_threads=1)
    interpreter.allocate_tensors()
    for given, x in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(given["index"], x)
    interpreter.invoke()
    outputs = [interpreter.get_tensor(output["index"]) for output in interpreter.get_output_details()]

    def call() -> Tensors:
        interpreter.invoke()
        return outputs  # they stay the same, and copying them is no part of the work

    return call


def in_own_runtime(model: Path, inputs: Tensors) -> Call:
    return (in_litert if model.suffix == ".tflite" else in_onnx_runtime)(model, inputs)


@functools.cache
def openvino_core() -> Any:
    """Loading its plugin is no part of a model's load time."""
    core = openvino.Core()
    core.get_versions("CPU")
    return core


def in_openvino(model: Path, inputs: Tensors) -> Call | None:
    core = openvino_core()
    settings = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
    try:
        graph = core.read_model(model)
        graph.reshape({index: list(x.shape) for index, x in enumerate(inputs)})
        request = core.compile_model(graph, "CPU", settings).create_infer_request()
    except RuntimeError:
        return None
    for index, x in enumerate(inputs):
        request.set_input_tensor(index, openvino.Tensor(x, shared_memory=True))
    return lambda: list(request.infer(share_outputs=True).values())


def convert_for_ncnn(model: Path, inputs: Tensors, folder: Path) -> Path | None:
    """Gives the parameter file. pnnx writes beside the model, so it gets a copy."""
    shutil.copy(model, folder / "peer.onnx")
    for weights in model.parent.glob(f"{model.name}.data"):
        shutil.copy(weights, folder)
    shapes = ",".join(str(list(x.shape)).replace(" ", "") for x in inputs)
    command = [str(Path(sys.executable).with_name("pnnx")), "peer.onnx", f"inputshape={shapes}", "fp16=0"]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    return folder / "peer.ncnn.param" if (folder / "peer.ncnn.param").exists() else None


def load_in_ncnn(parameters: Path, inputs: Tensors) -> Call | None:
    net = ncnn.Net()
    net.opt.num_threads = 1
    net.opt.use_vulkan_compute = net.opt.use_bf16_storage = net.opt.use_fp16_storage = False
    if net.load_param(str(parameters)) or net.load_model(str(parameters.with_suffix(".bin"))):
        return None
    given = [ncnn.Mat(np.ascontiguousarray(x[0])).clone() for x in inputs]
    count = len(set(re.findall(r"\bout\d+\b", parameters.read_text())))

    def call() -> Tensors:
        with net.create_extractor() as extractor:
            for index, x in enumerate(given):
                extractor.input(f"in{index}", x)
            return [extractor.extract(f"out{index}")[1] for index in range(count)]

    return call


def in_ncnn(model: Path, inputs: Tensors, folder: Path) -> Call | None:
    """A model that pnnx converts wrongly can crash ncnn, so its first run has a process of its own."""
    parameters = convert_for_ncnn(model, inputs, folder) if model.suffix == ".onnx" else None
    if not parameters:
        return None
    np.savez(folder / "inputs.npz", *inputs)
    trial = subprocess.run([sys.executable, __file__, parameters], capture_output=True, check=False)
    return load_in_ncnn(parameters, inputs) if trial.returncode == 0 else None


if __name__ == "__main__":
    file = Path(sys.argv[1])
    first_run = load_in_ncnn(file, list(np.load(file.with_name("inputs.npz")).values()))
    sys.exit(not (first_run and all(np.asarray(output).size for output in first_run())))

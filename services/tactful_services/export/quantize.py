"""int8 matrix products with one scale per token.

ONNX Runtime's own recipe has one scale per batch, so a text's result depends on its neighbours,
and BERT's few huge channels drown the rest. Here those channels are first evened out into the
weights (as in SmoothQuant), and then each token is scaled by its own largest value.
"""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from tactful_services.export import saving
from tactful_services.export.parity import PROBE_WIDTH
from tactful_services.runtime.session import Feeds

# Small products, such as a classifier's head, cost nothing and decide the result: they stay in fp32.
_MIN_WEIGHTS = 32_768
_FLOOR = 1e-5


def quantize(model: onnx.ModelProto, calibration: Sequence[Feeds]) -> None:
    graph = model.graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    products: dict[str, list[onnx.NodeProto]] = defaultdict(list)  # by the activation that they read
    for node in graph.node:
        weight = tensors.get(node.input[1]) if node.op_type == "MatMul" else None
        if weight is not None and len(weight.dims) == 2 and np.prod(weight.dims) >= _MIN_WEIGHTS:
            products[node.input[0]].append(node)
    if not products:
        return
    peaks = _channel_peaks(model, list(products), calibration)

    nodes = []
    replaced = {node.output[0] for readers in products.values() for node in readers}
    for node in graph.node:
        if node.output[0] not in replaced:
            nodes.append(node)
        elif readers := products.pop(node.input[0], None):
            weights = {item.output[0]: numpy_helper.to_array(tensors[item.input[1]]) for item in readers}
            nodes += _int8_products(graph, node.input[0], peaks[node.input[0]], weights)
    del graph.node[:]
    graph.node.extend(nodes)
    used = {name for node in nodes for name in node.input}
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name not in used:
            del graph.initializer[index]
    if all(opset.domain != "com.microsoft" for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _channel_peaks(
    model: onnx.ModelProto, names: list[str], batches: Sequence[Feeds]
) -> dict[str, np.ndarray]:
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "calibration.onnx")
        if saving.is_large(model):
            saving.save(model, file)
        graph = file if file.exists() else model.SerializeToString()
        session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    del graph, model.graph.output[-len(names) :]
    peaks: dict[str, np.ndarray] = {}
    for feeds in batches:
        for name, values in zip(names, session.run(names, dict(feeds)), strict=True):
            peak = np.abs(values).reshape(-1, values.shape[-1]).max(axis=0)
            peaks[name] = np.maximum(peaks.get(name, _FLOOR), peak)
    return peaks


def _int8_products(
    graph: onnx.GraphProto, activation: str, peaks: np.ndarray, weights: dict[str, np.ndarray]
) -> list[onnx.NodeProto]:
    """Nodes that quantise one activation and multiply it by each weight, keyed by the output's name."""
    nodes: list[onnx.NodeProto] = []

    def constant(value: Any, dtype: type = np.float32) -> str:
        name = f"int8/{len(graph.initializer)}"
        graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def add(operator: str, *inputs: str, output: str | None = None, **attributes: Any) -> str:
        output = output or f"{activation}/int8/{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    weight_peaks = np.max([np.abs(weight).max(axis=1) for weight in weights.values()], axis=0)
    smoothing = np.sqrt(peaks / np.maximum(weight_peaks, _FLOOR))
    smooth = add("Mul", activation, constant(1 / smoothing))
    token_peak = add("ReduceMax", add("Abs", smooth), constant([-1], np.int64))
    token_peak = add("Max", token_peak, constant(_FLOOR))
    step, zero = constant(1 / 127), constant(128, np.uint8)
    codes = add("QuantizeLinear", add("Mul", smooth, add("Reciprocal", token_peak)), step, zero)
    for output, weight in weights.items():
        weight = weight * smoothing[:, None]
        scales = np.maximum(np.abs(weight).max(axis=0), _FLOOR) / 127
        inputs = codes, constant(np.rint(weight / scales), np.int8), step, constant(scales), zero
        add("Mul", add("MatMulIntegerToFloat", *inputs, domain="com.microsoft"), token_peak, output=output)
    return nodes


def saturation_probe(like: onnx.ModelProto) -> onnx.ModelProto:
    """One product with the largest weights, for `parity.int8_saturates`."""
    weights = numpy_helper.from_array(np.full((PROBE_WIDTH, PROBE_WIDTH), 127, np.int8), "weights")
    codes = helper.make_tensor_value_info("codes", onnx.TensorProto.UINT8, None)
    sums = helper.make_tensor_value_info("sums", onnx.TensorProto.INT32, None)
    product = helper.make_node("MatMulInteger", ["codes", "weights"], ["sums"])
    graph = helper.make_graph([product], "saturation", [codes], [sums], [weights])
    return helper.make_model(graph, ir_version=like.ir_version, opset_imports=like.opset_import)

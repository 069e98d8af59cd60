"""One-operator graphs that are stored beside a model, because serving cannot build graphs."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from tactful_services.export.parity import PROBE_WIDTH


def saturation_probe(like: onnx.ModelProto) -> onnx.ModelProto:
    """One product with the largest weights, for `parity.int8_saturates`."""
    weights = numpy_helper.from_array(np.full((PROBE_WIDTH, PROBE_WIDTH), 127, np.int8), "weights")
    product = helper.make_node("MatMulInteger", ["codes", "weights"], ["output"])
    return _model(like, product, {"codes": TensorProto.UINT8}, TensorProto.INT32, weights)


def row_picker(like: onnx.ModelProto) -> onnx.ModelProto:
    """Reorders a decoder's cache on the device that holds it."""
    pick = helper.make_node("Gather", ["tensor", "rows"], ["output"])
    return _model(like, pick, {"tensor": TensorProto.FLOAT, "rows": TensorProto.INT64}, TensorProto.FLOAT)


def _model(
    like: onnx.ModelProto, node: onnx.NodeProto, inputs: dict[str, int], output: int, *weights: TensorProto
) -> onnx.ModelProto:
    given = [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()]
    graph = helper.make_graph(
        [node], node.op_type, given, [helper.make_tensor_value_info("output", output, None)], weights
    )
    return helper.make_model(graph, ir_version=like.ir_version, opset_imports=like.opset_import)

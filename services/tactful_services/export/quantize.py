"""int8 matrix products whose results do not depend on a text's neighbours.

ONNX Runtime's own recipe has one scale per batch, and BERT's few huge channels drown the rest. Here those
channels are first evened out into the weights (as in SmoothQuant). Each activation is then scaled in the
cheapest way that keeps it accurate: see the three `_Coder` methods.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tactful_services.export import ranges
from tactful_services.export.ranges import Range
from tactful_services.runtime.session import Feeds

# Small products, such as a classifier's head, cost nothing and decide the result: they stay in fp32.
_MIN_WEIGHTS = 32_768
_FLOOR = 1e-5
# A fixed scale needs this many sample tokens, and leaves this much room above their largest value.
_LEAST_TOKENS, _HEADROOM = 500, 1.25
_GELU_LOWEST, _GELU_ZERO = 0.17, 24
_ONLY_MOVE_VALUES = {"Gather", "Reshape", "Flatten", "Squeeze", "Unsqueeze"}


class _Product(NamedTuple):
    weight: str
    bias: str | None
    output: str


class _Codes(NamedTuple):
    """The activation is about `(name - zero) / (255 - zero) * peak * smoothing + shift`."""

    name: str
    zero: int
    peak: float | str  # a name where each token has its own
    smoothing: np.ndarray
    shift: np.ndarray


def quantize(model: onnx.ModelProto, calibration: Sequence[Feeds], is_bert: bool, scratch: Path) -> None:
    graph = model.graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    products, replaced = _find_products(graph, tensors)
    if not products:
        return
    seen = ranges.measure(model, list(products), calibration, scratch)
    makers = {output: node for node in graph.node for output in node.output}

    nodes = []
    for node in graph.node:
        if node.output[0] not in replaced:
            nodes.append(node)
        elif node.op_type == "MatMul" and (readers := products.pop(activation := node.input[0], None)):
            coder = _Coder(graph, tensors, activation, seen[activation], readers)
            origin = _origin(activation, makers) if is_bert else ""
            if origin == "Gelu":
                codes = coder.after_gelu()
            elif origin in ("LayerNormalization", "MatMul") and seen[activation].tokens >= _LEAST_TOKENS:
                codes = coder.with_a_fixed_scale(centred=origin == "LayerNormalization")
            else:
                codes = coder.by_token()
            nodes += coder.multiply(codes)
    del graph.node[:]
    graph.node.extend(nodes)
    used = {name for node in nodes for name in node.input}
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name not in used:
            del graph.initializer[index]
    if all(opset.domain != "com.microsoft" for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _find_products(
    graph: onnx.GraphProto, tensors: dict[str, onnx.TensorProto]
) -> tuple[dict[str, list[_Product]], set[str]]:
    """The large products, by the activation that they read, and the outputs of their present nodes."""
    readers = defaultdict(list)
    for node in graph.node:
        for name in node.input:
            readers[name].append(node)
    products: dict[str, list[_Product]] = defaultdict(list)
    replaced = set()
    for node in graph.node:
        weight = tensors.get(node.input[1]) if node.op_type == "MatMul" else None
        if weight is not None and len(weight.dims) == 2 and np.prod(weight.dims) >= _MIN_WEIGHTS:
            after = readers[node.output[0]]
            added = after[0].input if [item.op_type for item in after] == ["Add"] else []
            bias = next((x for x in added if x in tensors and tensors[x].dims == weight.dims[1:]), None)
            output = after[0].output[0] if bias else node.output[0]
            products[node.input[0]].append(_Product(weight.name, bias, output))
            replaced |= {node.output[0], output}
    return products, replaced


def _origin(name: str, makers: dict[str, onnx.NodeProto]) -> str:
    """The operator that computed these values."""
    while name in makers and makers[name].op_type in _ONLY_MOVE_VALUES:
        name = makers[name].input[0]
    return makers[name].op_type if name in makers else ""


class _Coder:
    """Writes the nodes that quantise one activation and multiply it by each of its weights."""

    def __init__(
        self, graph: onnx.GraphProto, tensors: dict[str, onnx.TensorProto], activation: str, seen: Range,
        products: list[_Product],
    ) -> None:  # fmt: skip
        self._graph, self._tensors = graph, tensors
        self._activation, self._seen, self._products = activation, seen, products
        self._weights = [numpy_helper.to_array(tensors[item.weight]) for item in products]
        self._no_shift = np.zeros_like(seen.low)
        self._nodes: list[onnx.NodeProto] = []

    def with_a_fixed_scale(self, centred: bool) -> _Codes:
        """Layer normalisation and attention keep values in bounds. The product then takes its bias too."""
        shift = (self._seen.low + self._seen.high) / 2 if centred else self._no_shift
        peaks, smoothing = self._smoothing(shift, 0.65 if centred else 0.5)
        smooth = self._add("Mul", self._activation, self._constant(1 / smoothing))
        if centred:
            smooth = self._add("Add", smooth, self._constant(-shift / smoothing))
        peak = _HEADROOM * float((peaks / smoothing).max())
        codes = self._add("QuantizeLinear", smooth, self._constant(peak / 127), self._constant(128, np.uint8))
        return _Codes(codes, 128, peak, smoothing, shift)

    def after_gelu(self) -> _Codes:
        """GELU has a long tail upwards and none downwards, so nearly all the codes go to positive values."""
        peak = self._add(
            "Max",
            self._token_peak(self._activation),
            self._constant(_GELU_LOWEST * (255 - _GELU_ZERO) / _GELU_ZERO),
        )
        # Packed tokens are the rows of a matrix, which one operator can scale and round.
        steps = self._add(
            "Mul",
            self._add("Reshape", peak, self._constant([-1], np.int64)),
            self._constant(1 / (255 - _GELU_ZERO)),
        )
        zeros = self._add("Expand", self._constant(_GELU_ZERO, np.uint8), self._add("Shape", steps))
        codes = self._add("QuantizeLinear", self._activation, steps, zeros, axis=0)
        return _Codes(codes, _GELU_ZERO, peak, np.ones_like(self._no_shift), self._no_shift)

    def by_token(self) -> _Codes:
        """Safe for any values: each token is scaled by its own largest."""
        _, smoothing = self._smoothing(self._no_shift, 0.5)
        smooth = self._add("Mul", self._activation, self._constant(1 / smoothing))
        # A token of zeros gets arbitrary codes, which its peak of zero then cancels.
        peak = self._token_peak(self._add("Abs", smooth))
        scaled = self._add("Div", smooth, peak)
        codes = self._add("QuantizeLinear", scaled, self._constant(1 / 127), self._constant(128, np.uint8))
        return _Codes(codes, 128, peak, smoothing, self._no_shift)

    def multiply(self, codes: _Codes) -> list[onnx.NodeProto]:
        zero = self._constant(codes.zero, np.uint8)
        for product, weight in zip(self._products, self._weights, strict=True):
            smooth = weight * codes.smoothing[:, None]
            scales = np.maximum(np.abs(smooth).max(axis=0), _FLOOR) / 127
            rounded = np.rint(smooth / scales)
            bias = codes.shift @ weight
            if product.bias:
                # It also takes up what rounding the weights does to the mean activation.
                error = (self._seen.mean - codes.shift) / codes.smoothing @ (smooth - rounded * scales)
                bias += numpy_helper.to_array(self._tensors[product.bias]) + error
            step = (codes.peak if isinstance(codes.peak, float) else 1) / (255 - codes.zero)
            inputs = [
                codes.name,
                self._constant(rounded, np.int8),
                *map(self._constant, (step, scales)),
                zero,
            ]
            if isinstance(codes.peak, float):
                self._add("MatMulIntegerToFloat", *inputs, "", self._constant(bias), domain="com.microsoft")
            else:
                found = self._add(
                    "Mul", self._add("MatMulIntegerToFloat", *inputs, domain="com.microsoft"), codes.peak
                )
                if product.bias:
                    self._add("Add", found, self._constant(bias))
            self._nodes[-1].output[0] = product.output
        return self._nodes

    def _smoothing(self, shift: np.ndarray, strength: float) -> tuple[np.ndarray, np.ndarray]:
        peaks = np.maximum(np.maximum(self._seen.high - shift, shift - self._seen.low), _FLOOR)
        weight_peaks = np.max([np.abs(weight).max(axis=1) for weight in self._weights], axis=0)
        return peaks, peaks**strength / np.maximum(weight_peaks, _FLOOR) ** (1 - strength)

    def _token_peak(self, values: str) -> str:
        return self._add("ReduceMax", values, self._constant([-1], np.int64))

    def _constant(self, value: Any, dtype: type = np.float32) -> str:
        name = f"int8/{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def _add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{self._activation}/int8/{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

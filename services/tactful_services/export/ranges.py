"""Runs a graph on sample texts, to see what values its activations take."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import onnxruntime

from tactful_services.export import saving
from tactful_services.runtime.session import Feeds


class Range(NamedTuple):
    """Of each channel."""

    low: np.ndarray
    high: np.ndarray
    total: np.ndarray
    tokens: int

    @classmethod
    def of(cls, values: np.ndarray) -> "Range":
        rows = values.reshape(-1, values.shape[-1])
        return cls(rows.min(axis=0), rows.max(axis=0), rows.sum(axis=0), len(rows))

    def joined(self, other: "Range") -> "Range":
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        return Range(low, high, self.total + other.total, self.tokens + other.tokens)

    @property
    def mean(self) -> np.ndarray:
        return self.total / self.tokens


def measure(
    model: onnx.ModelProto, names: list[str], batches: Sequence[Feeds], scratch: Path
) -> dict[str, Range]:
    """`scratch` is a graph file that it may overwrite."""
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    saving.save(model, scratch)
    session = onnxruntime.InferenceSession(scratch, options, ["CPUExecutionProvider"])
    del model.graph.output[-len(names) :]
    ranges: dict[str, Range] = {}
    for feeds in batches:
        for name, values in zip(names, session.run(names, dict(feeds)), strict=True):
            ranges[name] = ranges[name].joined(Range.of(values)) if name in ranges else Range.of(values)
    return ranges

"""Traces a torch module into ONNX through optimum."""

from pathlib import Path
from typing import Any

import onnx
import torch
from optimum.exporters.onnx import OnnxConfig, export
from optimum.utils import NormalizedConfig
from transformers import PretrainedConfig

from tactful_services.runtime.session import Feeds

_OPSET = 18


class _FeedsConfig(OnnxConfig):
    """Describes a graph by an example of its inputs. Batch and length are always free."""

    NORMALIZED_CONFIG_CLASS = NormalizedConfig

    def __init__(self, example: Feeds) -> None:
        super().__init__(PretrainedConfig(), task="feature-extraction")
        self._example = example

    @property
    def inputs(self) -> dict[str, dict[int, str]]:
        return {name: {0: "batch", 1: "length"} for name in self._example}

    @property
    def outputs(self) -> dict[str, dict[int, str]]:
        return {"output": {0: "batch"}}

    def generate_dummy_inputs(self, *_: Any, **__: Any) -> dict[str, torch.Tensor]:
        return {name: torch.from_numpy(value) for name, value in self._example.items()}


def trace(module: Any, example: Feeds, scratch: Path) -> onnx.ModelProto:
    module.config = PretrainedConfig()  # optimum expects one on any model
    export(module, _FeedsConfig(example), scratch, opset=_OPSET, disable_dynamic_axes_fix=True)
    model = onnx.load(scratch)
    for file in scratch.parent.glob(scratch.name + "*"):
        file.unlink()
    model.graph.output[0].type.tensor_type.ClearField("shape")  # the example's length is no promise
    del model.graph.value_info[:]
    return model

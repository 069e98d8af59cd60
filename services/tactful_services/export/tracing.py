"""Traces a torch module into ONNX through optimum."""

from pathlib import Path
from typing import Any

import onnx
import torch
from optimum.exporters.onnx import OnnxConfig, export
from optimum.utils import NormalizedConfig
from transformers import PretrainedConfig

from tactful_services.runtime.session import Feeds, numbered

_OPSET = 18


class _FeedsConfig(OnnxConfig):
    """Describes a graph by an example of its inputs. Batch and length are always free."""

    NORMALIZED_CONFIG_CLASS = NormalizedConfig

    def __init__(self, example: Feeds, outputs: int) -> None:
        super().__init__(PretrainedConfig(), task="feature-extraction")
        self._example = example
        self._outputs = ["output", *numbered("cache", range(outputs - 1))]

    @property
    def inputs(self) -> dict[str, dict[int, str]]:
        # ONNX Runtime takes axes of one name to be equal. "NAME.N" is a cache, whose heads come first.
        alike = len({value.shape[1] for value in self._example.values()}) == 1
        return {
            name: {0: "batch", 2 if "." in name else 1: "length" if alike else f"{name.split('.')[0]}_length"}
            for name in self._example
        }

    @property
    def outputs(self) -> dict[str, dict[int, str]]:
        return {name: {0: "batch"} for name in self._outputs}

    def generate_dummy_inputs(self, *_: Any, **__: Any) -> dict[str, Any]:
        inputs: dict[str, Any] = {}
        for name, value in self._example.items():
            if "." in name:
                inputs.setdefault(name.split(".")[0], []).append(torch.from_numpy(value))
            else:
                inputs[name] = torch.from_numpy(value)
        return inputs


def trace(module: Any, example: Feeds, scratch: Path, outputs: int = 1) -> onnx.ModelProto:
    module.config = PretrainedConfig()  # optimum expects one on any model
    export(module, _FeedsConfig(example, outputs), scratch, opset=_OPSET, disable_dynamic_axes_fix=True)
    model = onnx.load(scratch)
    for file in scratch.parent.glob(scratch.name + "*"):
        file.unlink()
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")  # the example's length is no promise
    del model.graph.value_info[:]
    return model

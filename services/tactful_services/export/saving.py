"""Writes a graph. One protobuf message holds 2 GB, so a larger graph's weights go in a file beside it."""

from pathlib import Path

import onnx

_MAX_INLINE_BYTES = 1_900_000_000


def is_large(model: onnx.ModelProto) -> bool:
    return sum(len(tensor.raw_data) for tensor in model.graph.initializer) > _MAX_INLINE_BYTES


def save(model: onnx.ModelProto, path: Path) -> None:
    weights = path.with_suffix(".data")
    weights.unlink(missing_ok=True)  # onnx would append to it
    onnx.save(model, path, save_as_external_data=is_large(model), location=weights.name)
    if weights.exists():
        weights.chmod(path.stat().st_mode)  # onnx hides it from other users
        onnx.load_external_data_for_model(model, str(path.parent))  # saving took them out of the model

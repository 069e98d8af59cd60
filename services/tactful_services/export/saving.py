"""Writes a graph with its weights in a file beside it, which ONNX Runtime maps instead of copying."""

from pathlib import Path

import onnx


def save(model: onnx.ModelProto, path: Path) -> None:
    weights = path.with_suffix(".data")
    weights.unlink(missing_ok=True)  # onnx would append to it
    onnx.save(model, path, save_as_external_data=True, location=weights.name)
    if weights.exists():
        weights.chmod(path.stat().st_mode)  # onnx hides it from other users
        onnx.load_external_data_for_model(model, str(path.parent))  # saving took them out of the model

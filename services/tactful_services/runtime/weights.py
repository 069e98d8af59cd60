"""The file that `tactful train` writes: small task weights on top of a base model."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tactful.errors import SetupError

FORMAT_VERSION = 1
SUFFIX = ".safetensors"


@dataclass(frozen=True)
class TaskWeights:
    service: str
    architecture: str
    base: str
    base_revision: str | None
    labels: list[str]
    settings: dict[str, Any]
    tensors: dict[str, np.ndarray]

    def save(self, path: Path) -> None:
        header = {name: value for name, value in vars(self).items() if name != "tensors"}
        metadata = {"tactful": json.dumps({"format": FORMAT_VERSION, **header}, ensure_ascii=False)}
        partial = path.with_name(path.name + ".partial")
        partial.write_bytes(save(self.tensors, metadata))  # `save_file` would hide it from other users
        partial.replace(path)

    @classmethod
    def load(cls, path: Path) -> "TaskWeights":
        try:
            with safe_open(path, framework="numpy") as file:
                header = json.loads((file.metadata() or {})["tactful"])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except (OSError, SafetensorError) as error:
            raise SetupError(f"cannot read the model file {path}: {error}") from error
        except KeyError:
            raise SetupError(
                f"{path} was not written by `tactful train`; for a transformers checkpoint, name its folder"
            ) from None
        if (version := header.pop("format")) > FORMAT_VERSION:
            raise SetupError(f"{path} has format {version}, which needs a newer Tactful")
        return cls(**header, tensors=tensors)


def pack_json(content: Any) -> np.ndarray:
    """Tables of words, as a tensor."""
    text = json.dumps(content, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return np.frombuffer(zlib.compress(text.encode(), 9), np.uint8)


def unpack_json(tensor: np.ndarray) -> Any:
    return json.loads(zlib.decompress(tensor.tobytes()))

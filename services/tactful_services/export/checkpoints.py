"""Fetches and opens transformers checkpoints: safetensors only, and no remote code."""

import gc
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
import torch
import transformers
from transformers import AutoModel, AutoTokenizer

from tactful.errors import SetupError
from tactful_services.export import cache
from tactful_services.export.spec import local_revision
from tactful_services.runtime.tokens import SCALES_FILE, TABLE_FILE, TOKENIZER_FILE

# Its report of unused layers is noise here, and missing ones are checked below.
transformers.logging.set_verbosity_error()

_ROWS_AT_ONCE = 16_384
SAFE_LOADING = {"use_safetensors": True, "attn_implementation": "eager", "dtype": torch.float32}


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    revision: str

    @classmethod
    def fetch(cls, location: str, revision: str | None) -> "Checkpoint":
        if local := local_revision(location):
            checkpoint = cls(Path(location), local)
        else:
            try:
                folder = huggingface_hub.snapshot_download(
                    location,
                    revision=revision,
                    allow_patterns=["*.json", "*.safetensors", "*.txt", "*.model"],
                    ignore_patterns=["onnx/*", "openvino/*"],
                )
            except (OSError, ValueError) as error:
                raise SetupError(f"{location} is no folder, and the hub did not give it: {error}") from error
            checkpoint = cls(Path(folder), Path(folder).name)
        if not any(checkpoint.folder.glob("*.safetensors")):
            raise SetupError(
                f"{location} has no safetensors weights; pickled ones can run code and are refused"
            )
        return checkpoint

    def tokenizer(self) -> Any:
        return AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)

    def model(self, auto_class: Any = AutoModel, **changes: Any) -> Any:
        model, report = auto_class.from_pretrained(
            self.folder, trust_remote_code=False, output_loading_info=True, **SAFE_LOADING, **changes
        )
        # transformers fills missing weights with noise, which would then be served as scores.
        if missing := [name for name in report["missing_keys"] if not name.startswith("pooler.")]:
            raise SetupError(f"it is not a {type(model).__name__}: it has no weights for {missing[0]}")
        return model.eval()

    def tokens_entry(self, cache_dir: Path, exact: bool = False, model: Any = None) -> Path:
        """The cache entry with the tokenizer and the token vectors, in int8 unless `exact`."""

        def build(folder: Path) -> None:
            self.tokenizer().backend_tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
            table = (model or self.model()).get_input_embeddings().weight.detach().numpy()
            _write_table(table, folder, exact)

        return cache.ensure(cache_dir / cache.entry_name("tokens", self.revision, exact), build)


def _write_table(table: np.ndarray, folder: Path, exact: bool) -> None:
    scales = np.ones(len(table), np.float32)
    if not exact:
        codes = np.empty(table.shape, np.int8)
        for start in range(0, len(table), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            scales[rows] = np.maximum(np.abs(table[rows]).max(axis=1), 1e-12) / 127
            codes[rows] = np.rint(table[rows] / scales[rows, None])
        table = codes
    np.save(folder / TABLE_FILE, table)
    np.save(folder / SCALES_FILE, scales)


def drop_table(model: Any) -> None:
    """Frees the token vectors, four fifths of LaBSE. From here on the model takes `inputs_embeds`."""
    model.set_input_embeddings(torch.nn.Embedding(1, model.get_input_embeddings().embedding_dim))
    gc.collect()

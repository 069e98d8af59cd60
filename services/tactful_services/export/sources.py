"""Opens each kind of source as a torch module that is ready to be traced."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForSequenceClassification

from tactful.errors import SetupError
from tactful_services.export.adapters import AdaptedEncoder, load_trained_tensors
from tactful_services.export.checkpoints import SAFE_LOADING, Checkpoint, drop_table
from tactful_services.export.packed import pack_layers
from tactful_services.export.spec import Manifest, Source, local_revision
from tactful_services.runtime.session import Feeds
from tactful_services.runtime.tokens import Tokens

_MAX_WINDOW = 512


@dataclass(frozen=True)
class Exportable:
    module: nn.Module  # its `forward` takes the feeds by name
    feeds: Callable[[Sequence[str]], Feeds]  # made the way that serving makes them
    expected: np.ndarray  # the untouched source model's outputs for the check texts
    manifest: Manifest
    outputs: int = 1  # the first is the one that is checked


@dataclass(frozen=True)
class Request:
    source: Source
    cache_dir: Path
    exact: bool
    check_texts: Sequence[str]


class _Graph(nn.Module):
    def __init__(self, model: nn.Module, outputs: Callable[[dict[str, Tensor]], Tensor]) -> None:
        super().__init__()
        self.model = model
        self.outputs = outputs

    def forward(self, inputs_embeds: Tensor, attention_mask: Tensor) -> Tensor:
        return self.outputs({"inputs_embeds": inputs_embeds, "attention_mask": attention_mask})


def open_embedder(request: Request) -> Exportable:
    from sentence_transformers import SentenceTransformer

    checkpoint = Checkpoint.fetch(request.source.location, request.source.revision)
    pipeline = SentenceTransformer(
        str(checkpoint.folder), device="cpu", model_kwargs=dict(SAFE_LOADING)
    ).eval()
    expected = pipeline.encode(list(request.check_texts), normalize_embeddings=True, show_progress_bar=False)
    transformer, *later_modules = pipeline
    model = transformer.auto_model

    def outputs(inputs: dict[str, Tensor]) -> Tensor:
        features = {
            "token_embeddings": model(**inputs).last_hidden_state,
            "attention_mask": inputs["attention_mask"],
        }
        for module in later_modules:
            features = module(features)
        return nn.functional.normalize(features["sentence_embedding"])

    first_token_only = later_modules[0].get_config_dict().get("pooling_mode") == "cls"
    tokens = _lighten(model, checkpoint, request, first_token_only)
    manifest = Manifest(checkpoint.revision, tokens.name, min(pipeline.max_seq_length, _MAX_WINDOW), [])
    return Exportable(_Graph(pipeline, outputs), _encoder_feeds(tokens, manifest), expected, manifest)


def open_classifier(request: Request) -> Exportable:
    checkpoint = Checkpoint.fetch(request.source.location, request.source.revision)
    model = checkpoint.model(AutoModelForSequenceClassification)
    config, tokenizer = model.config, checkpoint.tokenizer()
    independent = config.problem_type == "multi_label_classification" or config.num_labels == 1

    def outputs(inputs: dict[str, Tensor]) -> Tensor:
        logits = model(**inputs).logits
        return logits.sigmoid() if independent else logits.softmax(-1)

    window = _window(config, tokenizer)
    expected = outputs(_tokenized(tokenizer, request.check_texts, window)).numpy()
    tokens = _lighten(model, checkpoint, request, first_token_only=True)
    labels = [config.id2label[index] for index in range(config.num_labels)]
    manifest = Manifest(checkpoint.revision, tokens.name, window, labels)
    return Exportable(_Graph(model, outputs), _encoder_feeds(tokens, manifest), expected, manifest)


def open_adapted(request: Request) -> Exportable:
    trained = request.source.trained_weights()
    settings = trained.settings
    checkpoint = Checkpoint.fetch(trained.base, trained.base_revision)
    base = checkpoint.model(num_hidden_layers=settings["layers"])
    model = AdaptedEncoder(base, settings["head"], len(trained.labels), settings["rank"]).eval()
    load_trained_tensors(model, trained.tensors)

    def outputs(inputs: dict[str, Tensor]) -> Tensor:
        probabilities = model(**inputs).softmax(-1)
        return (
            probabilities * inputs["attention_mask"].unsqueeze(-1) if model.kind == "token" else probabilities
        )

    expected = outputs(_tokenized(checkpoint.tokenizer(), request.check_texts, settings["window"])).numpy()
    model.merge()
    tokens = _lighten(base, checkpoint, request, first_token_only=False)
    manifest = Manifest(
        local_revision(request.source.location) or "", tokens.name, settings["window"], trained.labels
    )
    return Exportable(_Graph(model, outputs), _encoder_feeds(tokens, manifest), expected, manifest)


def open_contextual(request: Request) -> Exportable:
    """Each token's unit vector after some of an encoder's layers."""
    checkpoint, layers = (
        Checkpoint.fetch(request.source.location, request.source.revision),
        request.source.layers,
    )
    config = AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)
    if (layers or 0) > (depth := config.num_hidden_layers):
        raise SetupError(f"it has {depth} layers: lower embedding.bertscore_layer")
    config.num_hidden_layers = layers
    model, tokenizer = checkpoint.model(config=config), checkpoint.tokenizer()
    window = _window(config, tokenizer)

    def outputs(inputs: dict[str, Tensor]) -> Tensor:
        vectors = nn.functional.normalize(model(**inputs).last_hidden_state, dim=-1)
        return vectors * inputs["attention_mask"].unsqueeze(-1)

    class Graph(_Graph):
        def forward(self, inputs_embeds: Tensor, attention_mask: Tensor) -> Any:
            """The mean comes first, for the parity check: single tokens vary more than a score does."""
            vectors = super().forward(inputs_embeds, attention_mask)
            return [nn.functional.normalize(vectors.sum(1)), vectors]

    expected = nn.functional.normalize(outputs(_tokenized(tokenizer, request.check_texts, window)).sum(1))
    tokens = _lighten(model, checkpoint, request, first_token_only=False)
    manifest = Manifest(checkpoint.revision, tokens.name, window, [])
    return Exportable(Graph(model, outputs), _encoder_feeds(tokens, manifest), expected.numpy(), manifest, 2)


def _window(config: Any, tokenizer: Any) -> int:
    # RoBERTa's positions start after its padding index.
    positions = getattr(config, "max_position_embeddings", _MAX_WINDOW) - 2
    return min(tokenizer.model_max_length, positions, _MAX_WINDOW)


def _tokenized(tokenizer: Any, texts: Sequence[str], window: int) -> dict[str, torch.Tensor]:
    return dict(tokenizer(list(texts), padding=True, truncation=True, max_length=window, return_tensors="pt"))


def _lighten(model: Any, checkpoint: Checkpoint, request: Request, first_token_only: bool) -> Path:
    """Moves the token vectors out of the model and into the cache entry that it returns."""
    tokens = checkpoint.tokens_entry(request.cache_dir, request.exact, model)
    drop_table(model)
    pack_layers(model, first_token_only)
    return tokens


def _encoder_feeds(folder: Path, manifest: Manifest) -> Callable[[Sequence[str]], Feeds]:
    tokens = Tokens(folder)
    return lambda texts: tokens.feeds(
        [tokens.windows(tokens.encode(t).ids, manifest.window)[0].ids for t in texts]
    )

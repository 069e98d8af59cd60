"""Trains low-rank adapters and a head on the first layers of a base model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tactful.errors import InvalidInputError
from tactful_services.export.adapters import AdaptedEncoder, Head, trained_tensors
from tactful_services.export.checkpoints import Checkpoint, drop_table
from tactful_services.export.packed import pack_layers
from tactful_services.runtime.config import ServiceName
from tactful_services.runtime.tokens import Tokens, shared_tokens
from tactful_services.runtime.weights import TaskWeights
from tactful_services.training.data import shuffled_batches
from tactful_services.training.loop import fit
from tactful_services.training.options import Options

_RANK = 16
_BATCH_TOKENS = 768
_LEARNING_RATE = 1e-3


class Example(NamedTuple):
    ids: list[int]
    target: int | list[int]  # a label, or one for each token; negative ones are the recipe's to define


@dataclass(frozen=True)
class Recipe:
    service: ServiceName
    head: Head
    layers: int
    window: int
    epochs: int


def base_tokens(options: Options) -> Tokens:
    return shared_tokens(
        Checkpoint.fetch(options.base, options.base_revision).tokens_entry(options.cache_dir)
    )


def class_loss(logits: Tensor, targets: list[int]) -> Tensor:
    return nn.functional.cross_entropy(logits, torch.tensor(targets))


@torch.no_grad()
def _start_from_label_shares(head: nn.Linear, examples: Sequence[Example]) -> None:
    """Or the adapters learn the shares first, by mapping all tokens to one vector, and never recover."""
    targets = np.hstack([example.target for example in examples])
    counts = 1 + np.bincount(targets[targets >= 0], minlength=head.out_features)
    head.bias.copy_(torch.from_numpy(np.log(counts / counts.sum())))
    head.weight.zero_()


def train_adapters(
    recipe: Recipe,
    examples: Sequence[Example],
    labels: list[str],
    options: Options,
    loss: Callable[[Tensor, list[Any]], Tensor] = class_loss,
) -> None:
    if not examples:
        raise InvalidInputError("the files hold nothing to train on")
    torch.manual_seed(options.seed)
    tokens = base_tokens(options)
    settings = {
        "head": recipe.head,
        "layers": options.layers or recipe.layers,
        "rank": _RANK,
        "window": recipe.window,
    }
    # Dropout costs a fifth of a CPU step, and runs this short do not overfit.
    base = Checkpoint.fetch(options.base, options.base_revision).model(
        num_hidden_layers=settings["layers"], hidden_dropout_prob=0.0
    )
    drop_table(base)
    pack_layers(base, first_token_only=False)
    model = AdaptedEncoder(base, recipe.head, len(labels), _RANK)
    _start_from_label_shares(model.head, examples)

    def batch_loss(batch: list[int]) -> Tensor:
        feeds = tokens.feeds([examples[index].ids for index in batch])
        logits = model(**{name: torch.from_numpy(value) for name, value in feeds.items()})
        return loss(logits.float(), [examples[index].target for index in batch])

    lengths = [len(example.ids) for example in examples]
    batches = shuffled_batches(lengths, _BATCH_TOKENS, options.epochs or recipe.epochs, options.seed)
    fit(
        model,
        batches,
        batch_loss,
        _LEARNING_RATE,
        options.checkpoint,
        repr((options.base, settings, examples)),
    )
    tensors = trained_tensors(model)
    TaskWeights(
        recipe.service, "adapted", options.base, options.base_revision, labels, settings, tensors
    ).save(options.output)

"""Tunes any language model on the one training loop. The recipes differ only in their examples."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tactful.errors import InvalidInputError
from tactful_services.export.adapters import trained_tensors
from tactful_services.export.checkpoints import Checkpoint
from tactful_services.export.packed import pack_layers
from tactful_services.export.tuning import Architecture, Tuned, Tuning
from tactful_services.runtime.weights import TaskWeights
from tactful_services.training.data import shuffled_batches
from tactful_services.training.loop import fit
from tactful_services.training.options import Options

NO_TARGET = -1
_MAX_TOKENS = 256
_BATCH_TOKENS = 512
_LEARNING_RATES = {"adapters": 1.5e-3, "all": 1e-4, "none": 3e-2}

logger = logging.getLogger(__name__)


class Example(NamedTuple):
    ids: list[int]
    targets: list[int]  # for each of the ids; with an encoder, for each of the decoder's steps
    style: int = 0


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    tuning: Tuning
    vectors: int = 0  # styles, which a masked model adds to every token, or a causal model's prompt
    prefix: str | None = None
    reads_source: bool = False


def _padded(rows: Sequence[list[int]]) -> Tensor:
    return nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, NO_TARGET)


def tune(recipe: Recipe, given: Sequence[Example], options: Options) -> None:
    examples = [item for item in given if max(len(item.ids), len(item.targets)) <= _MAX_TOKENS]
    if len(examples) < len(given):
        logger.warning("Leaving out %d examples of over %d tokens", len(given) - len(examples), _MAX_TOKENS)
    if not examples:
        raise InvalidInputError("the files hold nothing to train on")
    torch.manual_seed(options.seed)
    checkpoint = Checkpoint.fetch(options.base, options.base_revision)
    model = Tuned(checkpoint, recipe.architecture, recipe.tuning, recipe.vectors)
    base, table = model.base, model.base.get_input_embeddings()
    pack_layers(base, first_token_only=False)
    if recipe.architecture == "causal":  # A prompt learns faster from real tokens than from noise.
        seen = torch.tensor(
            [token for example in examples[: recipe.vectors] for token in example.ids], dtype=torch.long
        )
        model.vectors.data = table(seen[torch.arange(recipe.vectors) % max(len(seen), 1)])
    wanted = torch.empty(0)
    model.predict_only(lambda hidden: hidden[wanted])

    def loss(batch: list[int]) -> Tensor:
        nonlocal wanted
        ids, targets, styles = zip(*(examples[index] for index in batch), strict=True)
        padded, labels, inputs = _padded(ids), _padded(targets), {}
        vectors, mask = table(padded.clamp(min=0)), (padded != NO_TARGET).long()
        if recipe.architecture == "seq2seq":
            start = base.generation_config.decoder_start_token_id
            inputs["decoder_input_ids"] = nn.functional.pad(labels[:, :-1].clamp(min=0), (1, 0), value=start)
        elif recipe.architecture == "causal":
            vectors = torch.cat([model.vectors.expand(len(batch), -1, -1), vectors], 1)
            mask = nn.functional.pad(mask, (recipe.vectors, 0), value=1)
            labels = nn.functional.pad(labels, (recipe.vectors, 0), value=NO_TARGET)
        elif recipe.vectors:
            vectors = vectors + model.vectors[list(styles), None]
        wanted = labels != NO_TARGET
        logits = base(inputs_embeds=vectors, attention_mask=mask, **inputs).logits
        return nn.functional.cross_entropy(logits.float(), labels[wanted])

    lengths = [len(example.ids) for example in examples]
    batches = shuffled_batches(lengths, _BATCH_TOKENS, options.epochs or 1, options.seed)
    identity = repr((options.base, recipe, examples))
    fit(model, batches, loss, _LEARNING_RATES[recipe.tuning], options.checkpoint, identity)
    settings = {"tuning": recipe.tuning, "prefix": recipe.prefix, "reads_source": recipe.reads_source}
    TaskWeights(
        "detox",
        recipe.architecture,
        options.base,
        options.base_revision,
        [],
        settings,
        trained_tensors(model),
    ).save(options.output)

"""Trains the default rewriter on toxic sentences and their civil rewrites."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from tactful.errors import InvalidInputError
from tactful_services.detox.choosing import Pairs, add_chooser
from tactful_services.detox.tags import DELETE, FIXED_LABELS, KEEP, tokenize
from tactful_services.runtime.config import Config
from tactful_services.text.alignment import changes
from tactful_services.text.spans import Span
from tactful_services.training.adapting import Example, Recipe, base_tokens, train_adapters
from tactful_services.training.data import is_held_out
from tactful_services.training.options import Options

_RECIPE = Recipe("detox", "token", layers=6, window=128, epochs=3)
_HELD_OUT_PERCENT = 8
_LEAST_FOR_THE_RANKER = 8
_MIN_COUNT = 3
_MAX_REPLACEMENTS = 1000
_MAX_REPLACEMENT_WORDS = 3
_NO_TARGET = -1
_ANY_EDIT = -2  # the word went, but for something that is not in the vocabulary


def train(pairs: Pairs, options: Options, config: Config) -> None:
    """`pairs` holds each source with its rewrites."""
    seen, unseen = split(pairs)
    tagger = replace(options, output=options.output.with_suffix(".tagger.safetensors"))
    train_tagger(seen, tagger)
    add_chooser(tagger.output, seen, unseen, config, options.seed).save(options.output)
    tagger.output.unlink()


def split(pairs: Pairs) -> tuple[Pairs, Pairs]:
    """For the tagger, and for the ranker."""
    usable = [pair for pair in pairs if pair[1]]
    unseen = [pair for pair in usable if is_held_out(pair[0], _HELD_OUT_PERCENT)]
    if len(unseen) < _LEAST_FOR_THE_RANKER:
        raise InvalidInputError("there are too few pairs to train a rewriter; give at least a few hundred")
    return [pair for pair in usable if not is_held_out(pair[0], _HELD_OUT_PERCENT)], unseen


def train_tagger(pairs: Pairs, options: Options) -> None:
    edited = [(source, _edits(source, rewrites)) for source, rewrites in pairs]
    counts = Counter(new for _, edits in edited for new in edits.values() if new)
    common = [new for new, count in counts.most_common(_MAX_REPLACEMENTS) if count >= _MIN_COUNT]
    tag_of: dict[str | None, int] = {"": DELETE}
    tag_of |= {new: tag for tag, new in enumerate(common, start=len(FIXED_LABELS))}

    tokens = base_tokens(options)
    examples = []
    for source, edits in edited:
        words, ids, owners = tokenize(source, tokens)
        tags = [tag_of.get(edits[word], _ANY_EDIT) if word in edits else KEEP for word in words]
        for window in tokens.windows(ids, _RECIPE.window) if ids else []:
            inside = owners[window.start :][: len(window.ids) - len(tokens.prefix) - len(tokens.suffix)]
            examples.append(
                Example(window.ids, [_NO_TARGET] * len(tokens.prefix) + [tags[i] for i in inside])
            )
    train_adapters(_RECIPE, examples, FIXED_LABELS + common, options, _loss)


def _edits(source: str, rewrites: Sequence[str]) -> dict[Span, str | None]:
    """What each changed word became: "" for nothing, None where that cannot be told."""
    edits: dict[Span, str | None] = {}
    for words, into in changes(source, rewrites):
        if not into:
            edits |= dict.fromkeys(words, "")
        elif len(words) == len(into):
            edits |= dict(zip(words, into, strict=True))
        elif max(len(words), len(into)) <= _MAX_REPLACEMENT_WORDS:
            edits |= dict.fromkeys(words, "") | {words[0]: " ".join(into)}
        else:
            edits |= dict.fromkeys(words, None)
    return edits


def _loss(logits: Tensor, targets: list[list[int]]) -> Tensor:
    tags = torch.tensor([row + [_NO_TARGET] * (logits.shape[1] - len(row)) for row in targets])
    scores, tags = logits[tags != _NO_TARGET].log_softmax(-1), tags[tags != _NO_TARGET]
    exact = scores.gather(1, tags.clamp(min=0)[:, None])[:, 0]
    return -torch.where(tags == _ANY_EDIT, scores[:, DELETE:].logsumexp(-1), exact).mean()

"""Trains the detector on passages, so that it cannot learn a document's length."""

import random
from collections.abc import Sequence

from tactful.errors import InvalidInputError
from tactful_services.detector.reading import HUMAN, read_passages
from tactful_services.training.adapting import Example, Recipe, base_tokens, train_adapters
from tactful_services.training.options import Options

_RECIPE = Recipe("detector", "text", layers=4, window=128, epochs=1)
_PASSAGES_PER_TEXT = 4
_TEXTS_PER_FILE = 5000


def train(files: Sequence[Sequence[tuple[str, str]]], options: Options) -> None:
    """`files` holds each file's texts, each with its author: "human" or a generator's name."""
    rng = random.Random(options.seed)
    rows = [row for file in files for row in rng.sample(file, min(len(file), _TEXTS_PER_FILE))]
    authors = {author for _, author in rows}
    if HUMAN not in authors or len(authors) < 2:
        raise InvalidInputError("training a detector needs both human and machine texts")
    labels = [HUMAN, *sorted(authors - {HUMAN})]
    tokens = base_tokens(options)
    examples = []
    for text, author in rows:
        passages = read_passages(text)
        for passage in rng.sample(passages, min(len(passages), _PASSAGES_PER_TEXT)):
            window = rng.choice(tokens.windows(tokens.encode(passage).ids, _RECIPE.window))
            examples.append(Example(window.ids, labels.index(author)))
    train_adapters(_RECIPE, examples, labels, options)

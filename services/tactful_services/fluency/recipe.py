"""Trains the fluency model: real sentences against their corruptions."""

import random
from collections.abc import Sequence

from tactful_services.fluency.corruption import MIN_WORDS, corrupt
from tactful_services.fluency.reading import read
from tactful_services.text.sentences import split_sentences
from tactful_services.training.adapting import Example, Recipe, base_tokens, train_adapters
from tactful_services.training.options import Options

_RECIPE = Recipe("fluency", "text", layers=6, window=128, epochs=1)
_MAX_WORDS = 24
_SENTENCES_PER_FILE = 7000


def train(files: Sequence[Sequence[str]], options: Options) -> None:
    """`files` holds each file's texts. Replacements come from the same file, to match its language."""
    rng = random.Random(options.seed)
    tokens = base_tokens(options)
    examples = []
    for texts in files:
        found = dict.fromkeys(read(span.of(text)) for text in texts for span in split_sentences(text))
        sentences = [sentence for sentence in found if MIN_WORDS <= len(sentence.split()) <= _MAX_WORDS]
        words = [word for sentence in sentences for word in sentence.split() if word.isalpha()]
        for sentence in rng.sample(sentences, min(len(sentences), _SENTENCES_PER_FILE)) if words else []:
            if (broken := corrupt(sentence, words, rng)) != sentence:
                for label, text in enumerate((broken, sentence)):
                    examples.append(
                        Example(tokens.windows(tokens.encode(text).ids, _RECIPE.window)[0].ids, label)
                    )
    train_adapters(_RECIPE, examples, ["corrupted", "fluent"], options)

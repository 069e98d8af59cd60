"""Makes the word weights that Delete and condBERT read."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from tactful.errors import InvalidInputError
from tactful_services.detox.methods.words import editable_words, lemma, listed_weights
from tactful_services.runtime.weights import TaskWeights

_MIN_WEIGHT = 0.1
_INVERSE_PENALTY = 10


def learn_words(toxic: Sequence[str], civil: Sequence[str], output: Path) -> None:
    """A word's weight is its coefficient in a logistic regression on bags of lemmas, squashed into 0 to 1."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression

    bags = [[lemma(word.of(text)) for word in editable_words(text)] for text in [*toxic, *civil]]
    if not (toxic and civil and any(bags)):
        raise InvalidInputError("the files must hold both toxic and civil texts")
    counter = CountVectorizer(analyzer=list, binary=True)
    labels = [True] * len(toxic) + [False] * len(civil)
    regression = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
    weights = np.tanh(regression.fit(counter.fit_transform(bags), labels).coef_[0] / 4)
    learned = zip(counter.get_feature_names_out(), weights, strict=True)
    _save({word: weight for word, weight in learned if weight >= _MIN_WEIGHT}, output)


def list_words(words: list[str], output: Path) -> None:
    """Lemmatises a list once, so that a long one loads at once."""
    _save(listed_weights(words), output)


def _save(weights: Mapping[str, float], output: Path) -> None:
    if not weights:
        raise InvalidInputError("the files give no toxic words")
    tensors = {"weights": np.array(list(weights.values()), np.float16)}
    TaskWeights("detox", "words", "", None, list(weights), {}, tensors).save(output)

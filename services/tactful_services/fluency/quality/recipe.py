"""Trains the quality judge: people's habits from parallel pairs, then their verdicts from ratings."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from tactful.errors import InvalidInputError
from tactful.v1.fluency_pb2 import Evidence
from tactful_services.fluency.quality import habits
from tactful_services.fluency.quality.features import features
from tactful_services.fluency.quality.habits import Habits, words_of
from tactful_services.fluency.quality.model import (
    ALONE,
    ARCHITECTURE,
    CRITERIA,
    WITH_REFERENCE,
    acceptance,
    vector_of,
)
from tactful_services.runtime.weights import TaskWeights

Pairs = Sequence[tuple[str, Sequence[str]]]
Triple = tuple[str, str, str]
_DECOY_SHARE = 0.05
_FOLDS = 5
_LONGEST_REPLACEMENT = 4  # in words
_STRENGTH = 0.01
_VECTOR_SCALE = 6  # its length, where each feature has a spread of 1


def with_decoys(triples: Sequence[Triple], verdicts: np.ndarray) -> tuple[list[Triple], np.ndarray]:
    """Adds sources with another source's output. Rated systems never wrote those, but a gamer would."""
    rng = random.Random(0)
    drawn = (rng.sample(triples, 2) for _ in range(int(_DECOY_SHARE * len(triples))))
    decoys = [(own[0], other[1], own[2]) for own, other in drawn if own[0] != other[0]]
    return [*triples, *decoys], np.vstack([verdicts, *[[np.nan, 0, np.nan]] * len(decoys)])


def train(pairs: Pairs, rewrites: Sequence[Evidence], verdicts: np.ndarray, output: Path) -> dict[str, float]:
    """`verdicts` has a column for each criterion, NaN where unknown. Gives Spearman, validated by source."""
    sources = np.array([item.source for item in rewrites], object)
    referenced = np.array([bool(item.reference) for item in rewrites])
    if len(set(sources[referenced])) < _FOLDS:
        raise InvalidInputError(f"the ratings need {_FOLDS} sources or more with a reference")
    rated = set(sources)  # Habits learned from a rated source would look better than they are.
    tensors = learn_habits([pair for pair in pairs if pair[0] not in rated])
    learned = Habits(tensors["drops"], tensors["seen"])
    found = [features(item, learned) for item in rewrites]
    names = list(found[referenced.argmax()])
    rows = np.array([[item.get(name, 0) for name in names] for item in found], float)
    vectors = np.array(list(map(vector_of, rewrites)))
    tensors["mean_vector"] = vectors.mean(axis=0)
    variants: dict[str, tuple[Any, int]] = {
        ALONE: (slice(None), len(features(Evidence(), learned))),
        WITH_REFERENCE: (referenced, len(names)),
    }
    validated = {}
    for name, (chosen, width) in variants.items():
        own, truth = np.hstack([rows[chosen, :width], vectors[chosen]]), verdicts[chosen]
        tensors[name], held_out = _fit_heads(own, truth, width), np.zeros(len(own))
        for fitted, tested in GroupKFold(_FOLDS).split(own, groups=sources[chosen]):
            held_out[tested] = acceptance(own[tested], _fit_heads(own[fitted], truth[fitted], width))
        validated[name] = round(
            float(spearmanr(held_out, truth.prod(axis=1), nan_policy="omit").statistic), 4
        )
    settings = {"features": names, "vector_model": rewrites[0].vector_model, "validated_spearman": validated}
    TaskWeights("fluency", ARCHITECTURE, "", None, CRITERIA, settings, tensors).save(output)
    return validated


def _fit_heads(rows: np.ndarray, verdicts: np.ndarray, width: int) -> np.ndarray:
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-3
    spread[width:] = 1 / _VECTOR_SCALE
    # Each row counts as a yes and as a no, in the shares of its rating.
    twice, answers = np.tile((rows - mean) / spread, (2, 1)), np.repeat([1, 0], len(rows))
    heads = []
    for verdict in verdicts.T:
        model = LogisticRegression(C=_STRENGTH, max_iter=300).fit(
            twice, answers, np.nan_to_num(np.r_[verdict, 1 - verdict]) + 1e-6
        )
        weights = model.coef_[0] / spread
        heads.append([*weights, model.intercept_[0] - weights @ mean])
    return np.array(heads)


def learn_habits(pairs: Pairs) -> dict[str, np.ndarray]:
    outcomes: Counter[tuple[str, bool]] = Counter()
    seen = np.zeros(habits.SEEN_BITS, bool)
    for text, rewrites in pairs:
        source = words_of(text)
        for words in map(words_of, rewrites):
            lost, added = habits.absent(source, words), habits.absent(words, source)
            outcomes.update((word, word in lost) for word in source)
            keys = [*words, *(key for joint in habits.joints(words) for key in habits.joint_keys(*joint))]
            if max(len(lost), len(added)) <= _LONGEST_REPLACEMENT:
                keys += [habits.replacement_key(old, new) for old in lost for new in added]
            seen[list(map(habits.bit_of, keys))] = True
    if len({dropped for _, dropped in outcomes}) < 2:
        raise InvalidInputError(
            "the pairs must keep some words and drop others, and differ from the rated sources"
        )
    slots = [habits.ngram_slots(word) for word, _ in outcomes]
    columns, starts = np.concatenate(slots), np.cumsum([0, *map(len, slots)])
    rows = sparse.csr_matrix((np.ones(len(columns)), columns, starts), (len(slots), habits.WEIGHT_SLOTS))
    model = LogisticRegression(C=0.1, fit_intercept=False, max_iter=300)
    model.fit(rows, [dropped for _, dropped in outcomes], list(outcomes.values()))
    return {"drops": model.coef_[0].astype(np.float16), "seen": np.packbits(seen, bitorder="little")}

"""Fits the linear model, as a support vector machine on TF-IDF."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from tactful_services.toxicity.encoding import Encoded
from tactful_services.toxicity.features import ngram_hashes
from tactful_services.toxicity.linear import BUCKETS, Linear, buckets_of

_SHARE = 2.0  # what a unit of its margin counts for, beside the network's logit
_STRICTNESS_SCALE = 0.3


def fit_linear(examples: Sequence[Encoded], words: Sequence[str], seed: int) -> Linear:
    texts = _ones([np.unique(example.words) for example in examples], len(words))
    ngrams = _ones([buckets_of(ngram_hashes(word)) for word in words], BUCKETS)
    rarity = np.maximum(1 + np.log(len(examples) / (1 + ngrams.T @ texts.sum(axis=0))), 0.5)
    rows = sparse.diags_array((texts @ (ngrams @ rarity**2)) ** -0.5) @ texts @ ngrams.multiply(rarity)
    files = np.array([example.file for example in examples])
    strictness = _STRICTNESS_SCALE * (files[:, None] == np.arange(1, files.max() + 1))
    model = LinearSVC(C=0.3, dual=True, tol=0.05, random_state=seed).fit(
        sparse.hstack([rows, strictness], "csr"),
        [example.targets[0] >= 0.5 for example in examples],
        [example.weight for example in examples],
    )
    return Linear(np.column_stack([_SHARE * model.coef_[0, :BUCKETS] * rarity, rarity**2]).astype(np.float16))


def _ones(rows: Sequence[Any], width: int) -> Any:
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csr_array(
        (np.ones(starts[-1]), np.concatenate(rows, dtype=np.int32), starts), (len(rows), width)
    )

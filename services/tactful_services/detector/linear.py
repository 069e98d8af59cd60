"""Fits the n-gram weights: the default's support vector machines, or RuATD's TF-IDF baseline."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from tactful.results import HUMAN
from tactful_services.detector.evidence import Linear
from tactful_services.detector.ngrams import BITS, Bag, bag_of, weighted
from tactful_services.detector.samples import Sample

_SMOOTHING, _LEAST_SCALE = 5, 0.3
_BASELINE_FEATURES = 50_000
_BASELINE_DIMENSIONS = 5_000


def fit_linear(samples: Sequence[Sample], generators: Sequence[str], seed: int) -> Linear:
    bags = [bag_of(sample.text) for sample in samples]
    people, machines = (
        _SMOOTHING
        + _frequencies([bag for bag, x in zip(bags, samples, strict=True) if (x.author == HUMAN) == side])
        for side in (True, False)
    )
    # As in NBSVM: an n-gram counts for more the more one side prefers it.
    scales = (_LEAST_SCALE + np.abs(np.log(machines / people * people.sum() / machines.sum()))).astype(
        np.float16
    )
    weights, bias = _fit(
        _matrix(bags, scales),
        samples,
        generators,
        lambda: LinearSVC(C=1, dual=True, tol=0.02, random_state=seed),
    )
    return _quantised(scales, weights, bias)


def fit_baseline(samples: Sequence[Sample], generators: Sequence[str], seed: int) -> Linear:
    """The SVD and the regression are both linear, so they are stored as their product."""
    bags = [bag_of(sample.text) for sample in samples]
    frequencies = _frequencies(bags)
    kept = np.sort(np.argsort(-frequencies, kind="stable")[:_BASELINE_FEATURES])
    scales = np.zeros(2**BITS, np.float16)
    scales[kept] = _rarity(frequencies[kept], len(bags))
    svd = TruncatedSVD(min(_BASELINE_DIMENSIONS, len(bags) // 4), n_iter=1, random_state=seed)
    reduced = svd.fit_transform(_matrix(bags, scales)[:, kept])
    narrow, bias = _fit(reduced, samples, generators, lambda: LogisticRegression(C=10, max_iter=300))
    weights = np.zeros((len(bias), 2**BITS))
    weights[:, kept] = narrow @ svd.components_
    return _quantised(scales, weights, bias)


def _frequencies(bags: Sequence[Bag]) -> np.ndarray:
    return np.bincount(np.concatenate([bag.buckets for bag in bags]), minlength=2**BITS)


def _rarity(frequencies: np.ndarray, texts: int) -> np.ndarray:
    return (1 + np.log((1 + texts) / (1 + frequencies))).astype(np.float16)


def _matrix(bags: Sequence[Bag], scales: np.ndarray) -> Any:
    values = np.concatenate([weighted(bag, scales) for bag in bags])
    starts = np.cumsum([0, *(len(bag.buckets) for bag in bags)])
    return csr_matrix((values, np.concatenate([bag.buckets for bag in bags]), starts), (len(bags), 2**BITS))


def _fit(
    rows: Any, samples: Sequence[Sample], generators: Sequence[str], classifier: Callable[[], Any]
) -> tuple[np.ndarray, np.ndarray]:
    """A row of weights for a machine, then one for each generator."""
    authors = np.array([sample.author for sample in samples])
    machine = classifier().fit(rows, authors != HUMAN, [sample.weight for sample in samples])
    weights, bias = np.zeros((1 + len(generators), rows.shape[1])), np.zeros(1 + len(generators))
    weights[:1], bias[:1] = machine.coef_, machine.intercept_
    if len(generators) > 1:
        named = np.flatnonzero(np.isin(authors, generators))
        which = classifier().fit(rows[named], [generators.index(name) for name in authors[named]])
        # With two classes there is one row, that of the second.
        weights[-len(which.coef_) :], bias[-len(which.coef_) :] = which.coef_, which.intercept_
    return weights, bias


def _quantised(scales: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> Linear:
    steps = np.maximum(np.abs(weights).max(axis=1), 1e-6) / 127
    return Linear(scales, np.rint(weights.T / steps).astype(np.int8), steps, bias)

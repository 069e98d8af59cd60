"""Metrics that need no model."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from nltk.translate.chrf_score import corpus_chrf
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from tactful_gateway.evaluation.metric import Metric
from tactful_gateway.rewriting.pairs import rouge_l
from tactful_services.text.alignment import content_words, fold

References = Sequence[Sequence[str]]  # for each row; it may have none


def word_overlap(source: str, output: str) -> float:
    """Shared words over all words."""
    first, second = ({fold(word.of(text)) for word in content_words(text)} for text in (source, output))
    return len(first & second) / len(first | second) if first or second else 1


def chrf(outputs: Sequence[str], references: References) -> Metric:
    return _of_sacrebleu(CHRF(), outputs, references)


def bleu(outputs: Sequence[str], references: References) -> Metric:
    # The effective order matters only for a single short sentence. `force` silences a hint on tokenising.
    return _of_sacrebleu(BLEU(effective_order=True, force=True), outputs, references)


def best_rouge_l(outputs: Sequence[str], references: References) -> Metric:
    rows = zip(outputs, references, strict=True)
    return Metric.mean_of(max((rouge_l(text, output) for text in own), default=None) for output, own in rows)


def russe_chrf(outputs: Sequence[str], references: References) -> Metric:
    """NLTK takes a row's references for the words of one, so this favours long outputs."""
    rows = zip(outputs, references, strict=True)
    return Metric.mean_of(corpus_chrf([list(own)], [output]) if own else None for output, own in rows)


def _of_sacrebleu(metric: Any, outputs: Sequence[str], references: References) -> Metric:
    """Through the same two methods as sacreBLEU's own significance tests."""
    rows = [index for index, own in enumerate(references) if own]
    if not rows:
        return Metric.mean_of([None] * len(outputs))
    streams = list(zip_longest(*(references[index] for index in rows)))
    found = np.array(metric._extract_corpus_statistics([outputs[index] for index in rows], streams), float)
    statistics = np.zeros((len(outputs), found.shape[1]))
    statistics[rows] = found
    return Metric(statistics, lambda sums: metric._compute_score_from_stats(sums.tolist()).score)

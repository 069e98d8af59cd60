"""How well detections match the known authors of a set."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import compress, pairwise
from typing import Any

import numpy as np

from tactful.errors import InvalidInputError
from tactful.results import HUMAN, MACHINE, Detection
from tactful_gateway.evaluation import binary
from tactful_gateway.evaluation.authors import likeliest_author
from tactful_gateway.evaluation.diversity import diversity
from tactful_services.text.markdown import strip_markdown

_FALSE_POSITIVE_RATE = 0.01
_LENGTH_EDGES = (0, 10, 25, 50, 100, 200, 400, None)


def cropped(text: str, words: int) -> str | None:
    """The first words, on one line and without Markdown. None for a text that has fewer."""
    kept = strip_markdown(text).split()[:words]
    return " ".join(kept) if len(kept) == words else None


def report(texts: Sequence[str], authors: Sequence[str], detections: Sequence[Detection]) -> dict[str, Any]:
    """A figure that the set cannot give, such as the AUC of people's texts alone, is None."""
    if not texts:
        raise InvalidInputError("a file has no rows to evaluate")
    known = np.array(authors)
    chosen = np.array([likeliest_author(item) for item in detections])
    scores = np.array([item.machine_probability for item in detections])
    accused = np.array([item.verdict == "machine" for item in detections])
    truth = known != HUMAN
    correct = truth == (chosen != HUMAN)
    names_generators = truth.any() and MACHINE not in known and MACHINE not in chosen
    recall = partial(binary.recall_at, false_positive_rate=_FALSE_POSITIVE_RATE)
    return {
        "texts": len(texts),
        "machine": int(truth.sum()),
        "accuracy": binary.with_interval(binary.share, correct),
        "auc": binary.with_interval(binary.auc, truth, scores),
        "recall_at_1_percent": binary.with_interval(recall, truth, scores),
        "calibration_error": round(binary.calibration_error(truth, scores), 4),
        "generator_accuracy": binary.with_interval(binary.share, known == chosen)
        if names_generators
        else None,
        "people_accused": binary.with_interval(binary.share, accused[~truth]),
        "machines_caught": binary.with_interval(binary.share, accused[truth]),
        "by_length": _by_length(np.array([len(text.split()) for text in texts]), correct),
        "confusion": {author: _counted(chosen[known == author].tolist()) for author in sorted(set(authors))},
        "classes": {
            author: _of_class(
                list(compress(texts, known == author)), list(compress(detections, known == author))
            )
            for author in sorted(set(authors))
        },
    }


def _counted(values: Sequence[str]) -> dict[str, int]:
    return dict(sorted(Counter(values).items()))


def _by_length(words: np.ndarray, correct: np.ndarray) -> list[dict[str, Any]]:
    rows = []
    for least, limit in pairwise(_LENGTH_EDGES):
        inside = correct[(words >= least) & (words < (limit or np.inf))]
        if len(inside):
            name = f"{least}-{limit - 1}" if limit else f"{least}+"
            rows.append({"words": name, "texts": len(inside), "accuracy": round(binary.share(inside), 4)})
    return rows


def _of_class(texts: Sequence[str], detections: Sequence[Detection]) -> dict[str, Any]:
    return {
        "texts": len(texts),
        "verdicts": _counted([item.verdict for item in detections]),
        "unknown_generator": sum(item.generator == "unknown" for item in detections),
        **diversity(texts),
    }

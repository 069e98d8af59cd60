"""How well verdicts and scores match a labelled set."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from tactful.errors import InvalidInputError
from tactful.results import LABELS, Verdict
from tactful_gateway.evaluation import binary


def report(
    targets: Sequence[Mapping[str, float]], verdicts: Sequence[Verdict], false_positive_rate: float
) -> dict[str, Any]:
    """A figure that the set cannot give, such as the AUC of clean texts alone, is None."""
    if not verdicts:
        raise InvalidInputError("a file has no rows to evaluate")
    truth = np.array([bool(row["toxicity"]) for row in targets])
    scores = np.array([verdict.toxicity for verdict in verdicts])
    flagged = np.array([verdict.flagged for verdict in verdicts])
    threshold = binary.threshold_at(truth, scores, false_positive_rate)
    recall = partial(binary.recall_at, false_positive_rate=false_positive_rate)
    return {
        "texts": len(truth),
        "toxic": int(truth.sum()),
        "unsupported": sum(verdict.verdict == "unsupported" for verdict in verdicts),
        "auc": binary.with_interval(binary.auc, truth, scores),
        "f1": binary.with_interval(binary.f1, truth, flagged),
        "clean_flagged": binary.with_interval(binary.share, flagged[~truth]),
        "false_positive_rate": false_positive_rate,
        "threshold": None if np.isnan(threshold) else threshold,
        "recall_at_threshold": binary.with_interval(recall, truth, scores),
        "calibration_error": round(binary.calibration_error(truth, scores), 4),
        "reliability": binary.reliability(truth, scores),
        "labels": {label: found for label in LABELS if (found := _label(label, targets, verdicts))},
    }


def _label(
    label: str, targets: Sequence[Mapping[str, float]], verdicts: Sequence[Verdict]
) -> dict[str, Any] | None:
    known = [
        (row.get(label, 0), verdict.labels[label])
        for row, verdict in zip(targets, verdicts, strict=True)
        if label in verdict.labels and (label in row or not row["toxicity"])
    ]
    if not any(positive for positive, _ in known):
        return None
    positive, scores = np.array(known).T
    return {
        "auc": binary.with_interval(binary.auc, positive > 0, scores),
        "calibration_error": round(binary.calibration_error(positive > 0, scores), 4),
    }

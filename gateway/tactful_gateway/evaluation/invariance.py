"""Whether a transformation leaves a property of texts unchanged, as in Bianchi, Nozza and Hovy 2022."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline

from tactful.errors import InvalidInputError
from tactful_gateway.evaluation.findings import Findings, Plot

_STRENGTHS = [5, 2, 1, 0.5, 0.1]
_FOLDS = 5
_CAUSES = {
    "none": "No shift is significant.",
    "classifier": "Both predictions lean the same way, so the shift comes from the classifier.",
    "transformation": "The two predictions part, so the shift comes from the transformation.",
    "both": "The classifier leans on the originals already, and the transformation moves it further.",
    "unclear": "The predictions lean opposite ways, but too little to tell them apart. Use more texts.",
}


def check_labels(labels: Sequence[str]) -> None:
    counts = Counter(labels)
    if len(counts) < 2 or min(counts.values()) < _FOLDS:
        raise InvalidInputError(f"training needs two labels or more, and {_FOLDS} texts or more for each")


def fit_classifier(inputs: Sequence[str] | np.ndarray, labels: Sequence[str], seed: int) -> Any:
    """On texts, by their character n-grams, or on their embeddings. Its last step is the search for C."""
    check_labels(labels)
    search = GridSearchCV(
        LogisticRegression(class_weight="balanced", max_iter=1000),
        {"C": _STRENGTHS},
        cv=StratifiedKFold(_FOLDS, shuffle=True, random_state=seed),
        scoring="balanced_accuracy",
    )
    if isinstance(inputs, np.ndarray):
        return make_pipeline(search).fit(inputs, labels)
    ngrams = TfidfVectorizer(
        analyzer="char", ngram_range=(2, 6), sublinear_tf=True, min_df=0.001, max_df=0.8, dtype=np.float32
    )
    try:
        return make_pipeline(ngrams, search).fit(inputs, labels)
    except ValueError:
        raise InvalidInputError("the training texts are too short or too much alike to learn from") from None


def compare(
    truth: Sequence[str] | None, before: Sequence[str], after: Sequence[str], alpha: float
) -> Findings:
    """`before` and `after` are the predictions on the originals and on the transformed texts."""
    given = {**({"true": truth} if truth else {}), "originals": before, "transformed": after}
    labels = sorted({label for values in given.values() for label in values})
    counts = {name: np.array([values.count(label) for label in labels]) for name, values in given.items()}
    shares = {name: row / row.sum() for name, row in counts.items()}

    def shift(start: str, end: str) -> dict[str, Any]:
        table = np.array([counts[start], counts[end]])
        test = stats.chi2_contingency(table[:, table.any(axis=0)], correction=False)
        # The two predictions are of the same texts, which a test of independent samples would ignore.
        statistic, p = _paired_test(before, after, labels) if start == "originals" else test[:2]
        change = shares[end] - shares[start]
        return {
            "from": start,
            "to": end,
            "kl": stats.entropy(shares[start], shares[end]),
            "chi_squared": statistic,
            "p": p,
            "towards": labels[change.argmax()] if change.any() else None,
        }

    shifts = [shift("true", "originals"), shift("true", "transformed")] if truth else []
    shifts.append(shift("originals", "transformed"))
    *leans, parts = (row["p"] < alpha for row in shifts)
    same_way = (
        bool(truth) and (shares["originals"] - shares["true"]) @ (shares["transformed"] - shares["true"]) > 0
    )
    if parts:
        cause = "both" if same_way and all(leans) else "transformation"
    else:
        cause = "none" if not any(leans) else "classifier" if same_way else "unclear"
    summary = {
        "texts": len(before),
        "cause": cause,
        "alpha": alpha,
        "predictions_changed": _differing(before, after),
    }
    if truth:
        summary |= {
            f"accuracy_on_{name}": 1 - _differing(truth, given[name]) for name in ("originals", "transformed")
        }
    distributions = [
        {"label": label} | {name: row[i] for name, row in shares.items()} for i, label in enumerate(labels)
    ]
    findings = Findings(
        "Invariance of a property", summary, {"distributions": distributions, "shifts": shifts}
    )
    findings.notes = [_CAUSES[cause]]
    if any(np.isinf(row["kl"]) for row in shifts):
        findings.warnings = ["Where KL is missing it is infinite: a label is never predicted."]
    findings.plots = [Plot("bars", "Share of texts", shares, labels)]
    return findings


def _differing(first: Sequence[str], second: Sequence[str]) -> float:
    return float(np.mean(np.array(first) != np.array(second)))


def _paired_test(before: Sequence[str], after: Sequence[str], labels: list[str]) -> tuple[float, float]:
    """Stuart and Maxwell's chi-squared, which is McNemar's for two labels."""
    if list(before) == list(after):
        return 0, 1
    moves = confusion_matrix(before, after, labels=labels)
    change = moves.sum(axis=0) - moves.sum(axis=1)
    covariance = np.diag(moves.sum(axis=0) + moves.sum(axis=1)) - moves - moves.T
    statistic = float(change @ np.linalg.pinv(covariance, rcond=1e-10) @ change)
    return statistic, float(stats.chi2.sf(statistic, np.linalg.matrix_rank(covariance)))

"""Systems' scores from people's ratings of style, content and fluency."""

import numpy as np
import pandas as pd

from tactful_gateway.evaluation.findings import Findings, Plot, estimate

CRITERIA = ["style", "content", "fluency"]


def manual_scores(ratings: pd.DataFrame, resamples: int, seed: int) -> Findings:
    """A row is one rater's 1, 0.5 or 0 for the CRITERIA, `source_fluency` and `acceptability` (or NaN) of a
    `system` and an `item`. Of several raters' values, the lowest counts.
    """
    _, each_perfect, each_good = _grades(ratings)
    implied = (each_perfect * 1.0 + each_good) / 2
    ratings = ratings.assign(acceptability=ratings.acceptability.fillna(implied))
    items = ratings.groupby(["system", "item"], sort=False).min()
    scores, items["perfect"], items["good"] = _grades(items)
    items = items.assign(**scores, j=scores.prod(axis=1))
    table = []
    for system, own in items.groupby(level="system", sort=False):
        rng, joint = np.random.default_rng(seed), own.j.to_numpy()
        draws = np.array([rng.choice(joint, len(joint)).mean() for _ in range(resamples)])
        table.append(
            {"system": system, "items": len(own), "j": estimate(joint.mean(), draws)}
            | own[["sta", "sim", "fl", "acceptability"]].mean().to_dict()
            | own[["perfect", "good"]].sum().to_dict()
        )
    table.sort(key=lambda row: -row["j"]["value"])
    return Findings(
        "Manual evaluation",
        {"ratings": len(ratings), "items": len(items)},
        {"systems": table},
        {"items": items.reset_index().to_dict("records")},
        notes=[
            '"Good" samples include the "perfect" ones. The interval is a 95% bootstrap interval over items.'
        ],
        plots=[Plot("intervals", "Manual J", {row["system"]: row["j"] for row in table})],
    )


def _grades(ratings: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """Binary STA, SIM and FL; which are perfect; which are good."""
    scores = pd.DataFrame(
        {
            "sta": ratings["style"] == 1,
            "sim": ratings.content == 1,
            "fl": ratings.fluency >= ratings.source_fluency,
        }
    )
    right = scores.sta & scores.sim
    return scores.astype(float), right & (ratings.fluency == 1), right & (ratings.fluency > 0)

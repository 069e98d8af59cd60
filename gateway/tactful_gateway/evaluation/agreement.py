"""How well metrics follow people's ratings, as in Logacheva et al. 2022."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from tactful_gateway.evaluation.findings import Findings, Plot, Table, estimate
from tactful_gateway.evaluation.measuring import Rewrite
from tactful_gateway.evaluation.metric import Metric

_FEWEST_POINTS = 3
_WORST_EXAMPLES = 10
_CORPUS_ONLY = {"gm"}


def correlation(first: np.ndarray, second: np.ndarray) -> dict[str, Any]:
    """Over the points where both are known. The coefficients are None where either never varies."""
    known = ~(np.isnan(first) | np.isnan(second))
    first, second = first[known], second[known]
    is_defined = len(first) >= _FEWEST_POINTS and np.ptp(first) > 0 and np.ptp(second) > 0
    found: dict[str, Any] = {"n": len(first)}
    for name, test in {"spearman": stats.spearmanr, "pearson": stats.pearsonr}.items():
        found[name], found[f"{name}_p"] = test(first, second) if is_defined else (None, None)
    return found


def agreement(
    rewrites: Sequence[Rewrite], systems: Sequence[str], ratings: Mapping[str, np.ndarray],
    metrics: Mapping[str, Metric], resamples: int, seed: int,
) -> Findings:  # fmt: skip
    """The first of the ratings is the main one."""
    main = next(iter(ratings))
    by_row = {name: metric.by_row() for name, metric in metrics.items() if name not in _CORPUS_ONLY}
    members = {system: np.array(systems) == system for system in dict.fromkeys(systems)}
    sources, _ = pd.factorize(np.array([item.source for item in rewrites], object))
    levels: dict[str, Table] = {
        name: [] for name in ("sentence", "system", "ranking", "source", "each_system")
    }
    means = {}
    for rating, people in ratings.items():
        rated = [rows * ~np.isnan(people) * 1.0 for rows in members.values()]
        means[rating] = theirs = np.array(list(map(Metric.mean_of(people).value, rated)))
        for name, metric in metrics.items():
            pair, ours = {"rating": rating, "metric": name}, np.array(list(map(metric.value, rated)))
            means.setdefault(name, ours)
            if len(members) >= _FEWEST_POINTS:
                levels["system"].append(pair | correlation(ours, theirs))
                ranks = (stats.rankdata(values, nan_policy="omit") for values in (ours, theirs))
                levels["ranking"].append(pair | correlation(*ranks))
            if name in by_row:
                levels["sentence"].append(pair | correlation(by_row[name], people))
            if name in by_row and len(members) > 1:
                levels["source"].append(pair | _within_sources(by_row[name], people, sources))
                levels["each_system"] += [
                    pair | {"system": system} | correlation(by_row[name][rows], people[rows])
                    for system, rows in members.items()
                ]
    intervals = _intervals(by_row, ratings[main], sources, resamples, seed)
    best = sorted(intervals, key=lambda name: -(intervals[name] or {"value": -2})["value"])
    shown = "quality" if "quality" in by_row else best[0]
    scatter = dict(zip(members, zip(means[shown], means[main], strict=True), strict=True))
    return Findings(
        "Metrics against people",
        {"rows": len(rewrites), "sources": sources.max() + 1, "systems": len(members), "main_rating": main},
        {
            "spearman_by_sentence": [{"metric": name, main: intervals[name]} for name in best],
            **{
                f"{level}_level": rows
                for level in ("sentence", "system", "ranking")
                if (rows := _of(levels[level], main))
            },
        },
        {f"all_ratings_by_{level}": rows for level, rows in levels.items() if rows},
        _overrated(rewrites, systems, shown, by_row[shown], main, ratings[main]),
        notes=["Intervals are 95% bootstrap intervals over sources, since a source's rewrites are alike."],
        plots=[
            Plot(
                "intervals", f"Spearman's correlation with {main}", {name: intervals[name] for name in best}
            ),
            Plot("histograms", shown, _by_rating(by_row[shown], main, ratings[main])),
            Plot("scatter", "Systems", scatter, [shown, main]),
            Plot("matrix", "Spearman's correlation, by sentence", {**ratings, **by_row}),
        ],
    )


def _of(table: Table, rating: str) -> Table:
    return [row for row in table if row["rating"] == rating]


def _intervals(
    by_row: Mapping[str, np.ndarray], people: np.ndarray, sources: np.ndarray, resamples: int, seed: int
) -> dict[str, dict[str, float] | None]:
    groups = list(pd.Series(sources).groupby(sources).indices.values())
    rng, table = np.random.default_rng(seed), pd.DataFrame(by_row)

    def spearman(rows: Any) -> np.ndarray:
        both = table.iloc[rows].reset_index(drop=True)
        theirs = pd.DataFrame(np.where(both.isna(), np.nan, people[rows, None]), columns=both.columns)
        with np.errstate(invalid="ignore", divide="ignore"):
            return both.where(theirs.notna()).rank().corrwith(theirs.rank()).to_numpy()

    draws = (
        np.concatenate([groups[i] for i in rng.integers(len(groups), size=len(groups))])
        for _ in range(resamples)
    )
    resampled = np.array([spearman(rows) for rows in draws])
    return dict(zip(by_row, map(estimate, spearman(np.arange(len(people))), resampled.T), strict=True))


def _within_sources(ours: np.ndarray, people: np.ndarray, sources: np.ndarray) -> dict[str, Any]:
    """Whether a metric orders one source's rewrites as people do: the mean of each source's Spearman."""
    rows = pd.DataFrame({"ours": ours, "people": people}, index=sources).dropna()
    ranks = rows.groupby(level=0).rank()
    ranks -= ranks.groupby(level=0).transform("mean")
    spreads = (ranks**2).groupby(level=0).sum().prod(axis=1) ** 0.5
    each = (ranks.prod(axis=1).groupby(level=0).sum() / spreads).dropna()
    p = stats.ttest_1samp(each, 0).pvalue if each.nunique() > 1 else None
    return {"n": len(each), "mean_spearman": each.mean(), "p": p}


def _by_rating(scores: np.ndarray, rating: str, people: np.ndarray) -> dict[str, np.ndarray]:
    middle = np.nanmean(people)
    return {f"{rating} above its mean": scores[people > middle], "the rest": scores[people <= middle]}


def _overrated(
    rewrites: Sequence[Rewrite], systems: Sequence[str], metric: str, scores: np.ndarray, rating: str,
    people: np.ndarray,
) -> Table:  # fmt: skip
    """Where the metric is furthest above people."""
    gaps = stats.rankdata(people, nan_policy="omit") - stats.rankdata(scores, nan_policy="omit")
    return [
        {"system": systems[row], metric: scores[row], rating: people[row]}
        | {"source": rewrites[row].source, "output": rewrites[row].output}
        for row in np.argsort(gaps, kind="stable")[:_WORST_EXAMPLES]
    ]

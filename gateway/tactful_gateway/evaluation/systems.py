"""Ranks several systems' rewrites of the same sources."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.stats import false_discovery_control

from tactful.errors import InvalidInputError
from tactful_gateway.evaluation.findings import Findings, Plot, Table, estimate
from tactful_gateway.evaluation.measuring import Rewrite
from tactful_gateway.evaluation.metric import Metric
from tactful_gateway.evaluation.overlap import word_overlap

DUPLICATE = "Duplicate"
_LOWER_IS_BETTER = {"perplexity"}
_HEADLINE = ["j", "sta", "sim", "fl", "quality", "chrf"]
_WORST_EXAMPLES = 5
_MOST_COPIED, _MOST_REPEATED, _MOST_EMPTY = 0.5, 0.1, 0.05
# Of Duplicate's ChrF. With no references, ChrF is against the source, and people's rewrites keep about half.
_LEAST_CHRF = {"chrf": 0.75, "source_chrf": 0.4}

Metrics = Mapping[str, Metric]


def rank(
    rewrites: Mapping[str, Sequence[Rewrite]],
    metrics: Mapping[str, Metrics],
    by: str,
    resamples: int,
    seed: int,
) -> Findings:
    """Both mappings are by system, and hold Duplicate."""
    names, size = list(metrics[DUPLICATE]), len(rewrites[DUPLICATE])
    if by not in names:
        raise InvalidInputError(f"--rank-by must be one of {', '.join(names)}")
    resampled = {system: {name: np.empty(resamples) for name in names} for system in metrics}
    rng = np.random.default_rng(seed)
    for draw in range(resamples):  # The same rows for every system, which is what pairs the tests.
        weights = np.bincount(rng.integers(size, size=size), minlength=size).astype(float)
        for system, own in metrics.items():
            for name, metric in own.items():
                resampled[system][name][draw] = metric.value(weights)
    values = {
        system: {name: metric.value() for name, metric in own.items()} for system, own in metrics.items()
    }
    sign = 1 if by in _LOWER_IS_BETTER else -1
    order = sorted(metrics, key=lambda system: np.nan_to_num(sign * values[system][by], nan=math.inf))
    estimates = {
        system: {name: estimate(values[system][name], resampled[system][name]) for name in names}
        for system in order
    }
    tests = _paired_tests({system: (values[system][by], resampled[system][by]) for system in order})
    p_values = {(test["system"], test["against"]): test["adjusted_p"] for test in tests}
    ranking = [
        {"rank": place, "system": system, by: estimates[system][by]}
        | {name: values[system][name] for name in _HEADLINE if name in names and name != by}
        | {
            "p_over_next": p_values.get((system, following)),
            "p_over_duplicate": p_values.get((system, DUPLICATE)),
        }
        for place, (system, following) in enumerate(zip(order, [*order[1:], ""], strict=True), start=1)
    ]
    rivals = [system for system in order if system != DUPLICATE]
    warnings = [
        f"{system}: {found}" for system in rivals for found in _signs_of_gaming(system, rewrites, values)
    ]
    warnings += [
        f"{system} ranks below {DUPLICATE}, the floor." for system in order[order.index(DUPLICATE) + 1 :]
    ]
    plotted = [name for name in _HEADLINE if name in names] or ["source_chrf"]
    return Findings(
        "Ranking of systems",
        {"rows": size, "ranked_by": by, "resamples": resamples, "seed": seed},
        {
            "ranking": ranking,
            "metrics": [{"metric": name} | {s: estimates[s][name] for s in order} for name in names],
        },
        {"paired_tests": tests},
        [row for system in rivals for row in _worst(system, rewrites[system], metrics[system], by)],
        warnings,
        ["Intervals are 95% bootstrap intervals over rows. Paired tests are adjusted by Benjamini-Hochberg."],
        [
            Plot("intervals", by, {system: estimates[system][by] for system in order}),
            *(Plot("histograms", name, {s: metrics[s][name].by_row() for s in order}) for name in plotted),
            _agreement([metrics[system] for system in rivals]),
        ],
    )


def _paired_tests(scores: Mapping[str, tuple[float, np.ndarray]]) -> Table:
    """Two-sided: how often a resampled difference strays from the real one by as much as that is from 0."""
    tests: Table = []
    for (first, (value, draws)), (second, (other, other_draws)) in combinations(scores.items(), 2):
        gap, gaps = value - other, draws - other_draws
        p = (1 + np.sum(~(np.abs(gaps - gap) < abs(gap)))) / (1 + len(gaps))
        tests.append({"system": first, "against": second, "difference": estimate(gap, gaps), "p": p})
    adjusted = false_discovery_control([test["p"] for test in tests])
    return [test | {"adjusted_p": p} for test, p in zip(tests, np.atleast_1d(adjusted), strict=True)]


def _signs_of_gaming(
    system: str, rewrites: Mapping[str, Sequence[Rewrite]], values: Mapping[str, Mapping[str, float]]
) -> Iterator[str]:
    own, scores, floor = rewrites[system], values[system], values[DUPLICATE]
    if (copied := sum(word_overlap(*item[:2]) == 1 for item in own) / len(own)) > _MOST_COPIED:
        yield f"{copied:.0%} of its outputs copy their source."
    if (empty := sum(not item.output.strip() for item in own) / len(own)) > _MOST_EMPTY:
        yield f"{empty:.0%} of its outputs are empty."
    distinct = {(item.source, item.output.strip().casefold()) for item in own if item.output.strip()}
    repeats = max(Counter(output for _, output in distinct).values(), default=0)
    if repeats > max(2, _MOST_REPEATED * len(own)):
        yield f"one output is repeated for {repeats:,} different sources."
    chrf = "chrf" if "chrf" in scores else "source_chrf"
    if scores.get("j", 0) > floor.get("j", 1) and scores[chrf] < _LEAST_CHRF[chrf] * floor[chrf]:
        yield (
            f"high J ({scores['j']:.3f}) with low ChrF ({scores[chrf]:.1f}; copying gets {floor[chrf]:.1f}). "
            "Read its outputs."
        )


def _worst(system: str, rewrites: Sequence[Rewrite], metrics: Metrics, by: str) -> Table:
    scores = metrics[by].by_row()
    rows = np.argsort(-scores if by in _LOWER_IS_BETTER else scores, kind="stable")[:_WORST_EXAMPLES]
    return [
        {
            "system": system,
            "row": row + 1,
            by: scores[row],
            "source": rewrites[row][0],
            "output": rewrites[row][1],
        }
        for row in rows
    ]


def _agreement(systems: Sequence[Metrics]) -> Plot:
    names = [name for name in systems[0] if not name.startswith("raw_") and name != "gm"]
    columns = {name: np.concatenate([own[name].by_row() for own in systems]) for name in names}
    return Plot("matrix", "Spearman's correlation between metrics, by sentence", columns)

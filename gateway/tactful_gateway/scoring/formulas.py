"""STA, SIM, FL and J, calibrated as in RUSSE-2022."""

from collections.abc import Sequence
from statistics import fmean

from tactful.v1.gateway_pb2 import Scores


def _clipped(value: float) -> float:
    return min(1.0, max(0.0, value))


def scores(toxicity: float, cosine: float, source_fluency: float, output_fluency: float) -> Scores:
    sta = _clipped(0.1 + 0.9 * (1 - toxicity))
    sim = _clipped(1.5 * cosine - 0.5)
    fl = _clipped(1 + 1.15 * min(0.0, output_fluency - source_fluency))
    return Scores(sta=sta, sim=sim, fl=fl, j=sta * sim * fl)


def mean_scores(pairs: Sequence[Scores]) -> Scores | None:
    names = Scores.DESCRIPTOR.fields_by_name
    return Scores(**{name: fmean(getattr(pair, name) for pair in pairs) for name in names}) if pairs else None

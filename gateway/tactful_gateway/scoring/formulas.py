"""STA, SIM, FL and J, calibrated as in RUSSE-2022."""

from collections.abc import Sequence
from statistics import fmean

from tactful.v1.gateway_pb2 import Scores

FORMULA = (
    "RUSSE-2022: STA = 0.1 + 0.9 P(neutral); SIM = 1.5 cos - 0.5; "
    "FL = 1 + 1.15 min(0, P_fluent(output) - P_fluent(source)); each clipped to 0..1; J = STA x SIM x FL"
)


def _clipped(value: float) -> float:
    return min(1.0, max(0.0, value))


def scores(toxicity: float, cosine: float, source_fluency: float, output_fluency: float) -> Scores:
    sta = _clipped(0.1 + 0.9 * (1 - toxicity))
    sim = _clipped(1.5 * cosine - 0.5)
    fl = _clipped(1 + 1.15 * min(0.0, output_fluency - source_fluency))
    return Scores(sta=sta, sim=sim, fl=fl, j=sta * sim * fl)


def raw_scores(toxicity: float, cosine: float, fluency_change: float) -> Scores:
    sta, sim, fl = _clipped(1 - toxicity), _clipped(cosine), _clipped(1 + fluency_change)
    return Scores(raw_sta=sta, raw_sim=sim, raw_fl=fl, raw_j=sta * sim * fl)


def mean_scores(pairs: Sequence[Scores]) -> Scores | None:
    names = {field.name for pair in pairs for field, _ in pair.ListFields()}
    return Scores(**{name: fmean(getattr(pair, name) for pair in pairs) for name in names}) if pairs else None

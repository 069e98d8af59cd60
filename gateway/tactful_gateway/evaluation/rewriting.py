"""Compares rewriting methods on the same texts."""

import time
from collections.abc import Sequence
from itertools import zip_longest
from statistics import fmean
from typing import NamedTuple

from sacrebleu.metrics.chrf import CHRF

from tactful import AsyncClient


class Figures(NamedTuple):
    sta: float
    sim: float
    fl: float
    j: float
    chrf: float
    chrf_margin: float  # half of the 95% bootstrap interval
    texts_per_second: float


async def measure(
    client: AsyncClient, method: str, pairs: Sequence[tuple[str, Sequence[str]]]
) -> tuple[list[str], Figures]:
    """A method's rewrites of the sources, and its figures against their references."""
    sources = [source for source, _ in pairs]
    await client.rewrite(sources[:1], method)  # loading is not timed
    started = time.perf_counter()
    rewrites = [item.rewrite for item in await client.rewrite(sources, method)]
    speed = len(sources) / (time.perf_counter() - started)
    scores = await client.score(sources, rewrites)
    sta, sim, fl, j = (fmean(getattr(item, name) for item in scores) for name in ("sta", "sim", "fl", "j"))
    references = list(zip_longest(*(own for _, own in pairs)))
    chrf = CHRF().corpus_score(rewrites, references, n_bootstrap=1000)
    return rewrites, Figures(sta, sim, fl, j, chrf.score, chrf._ci, speed)


HEADER = "| Method | STA | SIM | FL | J | ChrF | Texts/s |\n| --- | --- | --- | --- | --- | --- | --- |"


def table_row(method: str, figures: Figures) -> str:
    shares = " | ".join(f"{value:.3f}" for value in figures[:4])
    chrf = f"{figures.chrf:.1f} ± {figures.chrf_margin:.1f}"
    speed = f"{figures.texts_per_second:,.{0 if figures.texts_per_second >= 100 else 1}f}"
    return f"| {method} | {shares} | {chrf} | {speed} |"

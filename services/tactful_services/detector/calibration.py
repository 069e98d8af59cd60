"""Fits the detector's probabilities and limits on documents that neither of its parts has seen."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from tactful.results import HUMAN
from tactful_services.detector.evidence import Witnesses
from tactful_services.detector.judging import FEWEST_WORDS, Calibration, familiarity, machine_features
from tactful_services.detector.reading import plain_text, read_passages
from tactful_services.detector.samples import Document, crop

_FALSE_POSITIVE_RATE = 0.01
_UNFAMILIAR_SHARE = 0.005
_UNKNOWN_SHARE = 0.1  # of the known generators' own texts
_CROP_WORDS = (30, 70)
_LEAST_FOR_A_QUANTILE = 100


class Case(NamedTuple):
    document: Document
    text: str  # the document or a crop of it
    words: int
    evidence: np.ndarray


def cases_of(documents: Sequence[Document], witnesses: Witnesses, seed: int) -> Iterator[Case]:
    rng = random.Random(seed)
    for document in tqdm(documents, "calibrating", mininterval=2):
        words = plain_text(document.text).split()
        for text in [
            document.text,
            *(crop(words, size, rng) for size in _CROP_WORDS if len(words) > 2 * size),
        ]:
            if passages := [passage.plain for passage in read_passages(text)]:
                sizes = [len(passage.split()) for passage in passages]
                evidence = np.average(witnesses.evidence(passages), axis=0, weights=sizes)
                yield Case(document, " ".join(passages), sum(sizes), evidence)


def calibrate(cases: Sequence[Case], generators: Sequence[str], known: Collection[str]) -> Calibration:
    sides = Counter((case.document.origin, case.document.author != HUMAN) for case in cases)
    # A file of people's texts alone would pull every probability down. It counts for the threshold only.
    mixed = [
        case for case in cases if all(sides[case.document.origin, side] for side in (True, False))
    ] or cases
    truth = np.array([case.document.author != HUMAN for case in mixed])
    weights = np.array([1 / sides[case.document.origin, case.document.author != HUMAN] for case in mixed])
    for side in (truth, ~truth):
        weights[side] *= len(mixed) / 2 / weights[side].sum()
    line = LogisticRegression().fit([machine_features(x.evidence, x.words) for x in mixed], truth, weights)
    named = [case for case in cases if case.document.author in generators]
    generator_slopes = _generator_slopes(named, generators, len(cases[0].evidence))
    calibration = Calibration(line.coef_[0].tolist(), float(line.intercept_[0]), generator_slopes)

    judged = [case for case in cases if case.words >= FEWEST_WORDS] or cases
    tops = [
        calibration.generator_probabilities(case.evidence).max()
        for case in named
        if case.words >= FEWEST_WORDS
    ]
    return calibration._replace(
        threshold=_threshold(calibration, [case for case in judged if case.document.author == HUMAN]),
        least_generator_probability=float(np.quantile(tops or [0], _UNKNOWN_SHARE)),
        least_familiarity=float(np.quantile([familiarity(x.text, known) for x in judged], _UNFAMILIAR_SHARE)),
    )


def _threshold(calibration: Calibration, people: Sequence[Case]) -> float:
    """For the kind of writing that looks most like a machine's: easy kinds must not hide its errors."""
    by_origin = defaultdict(list)
    for case in people:
        by_origin[case.document.origin].append(calibration.machine_probability(case.evidence, case.words))
    groups = [scores for scores in by_origin.values() if len(scores) >= _LEAST_FOR_A_QUANTILE]
    if not groups:  # too few to see one error in a hundred
        return max([1 - _FALSE_POSITIVE_RATE, *(score for scores in by_origin.values() for score in scores)])
    return max(0.5, *(float(np.quantile(scores, 1 - _FALSE_POSITIVE_RATE)) for scores in groups))


def _generator_slopes(cases: Sequence[Case], generators: Sequence[str], parts: int) -> list[float]:
    if not cases:
        return [1.0] * parts
    evidence = np.array([case.evidence[:, 1:] for case in cases])
    answers = [generators.index(case.document.author) for case in cases]
    sizes = np.array([min(case.words, 100) for case in cases])

    def loss(slopes: np.ndarray) -> float:
        logs = log_softmax(np.einsum("p,cpg->cg", slopes, evidence), axis=1)
        return -np.average(logs[np.arange(len(cases)), answers], weights=sizes) + 1e-4 * slopes @ slopes

    return minimize(loss, np.ones(parts)).x.tolist()

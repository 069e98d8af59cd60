"""Compares rewrites with their sources. Score reports the result, and Moderate decides by it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tactful.v1.gateway_pb2 import Scores
from tactful.v1.toxicity_pb2 import Classification
from tactful_gateway.scoring import formulas
from tactful_gateway.services import Services, together


class Comparison(NamedTuple):
    output: Classification
    cosine: float
    fluency: float  # the output's less the source's
    scores: Scores


class Findings(NamedTuple):
    classified: dict[str, Classification]
    vectors: dict[str, np.ndarray]
    fluency: dict[str, float]

    def cosine(self, first: str, second: str) -> float:
        return 1.0 if first == second else float(self.vectors[first] @ self.vectors[second])

    def comparison(self, source: str, output: str) -> Comparison:
        found, cosine = self.classified[output], self.cosine(source, output)
        before, after = self.fluency.get(source, 1), self.fluency.get(output, 1)
        return Comparison(
            found, cosine, after - before, formulas.scores(found.toxicity, cosine, before, after)
        )


async def examine(
    services: Services, pairs: Sequence[tuple[str, str]], allow: Sequence[str] = (), deny: Sequence[str] = (),
    references: Iterable[str] | None = None,
) -> Findings:  # fmt: skip
    """Each distinct text goes to each model once, and the three models run at the same time.

    With `references`, even none, it finds all that the quality judge needs.
    """
    outputs = list(dict.fromkeys(output for _, output in pairs))
    # A copy has the meaning and the fluency of its source, whatever those are.
    wanted = [pair for pair in pairs if pair[0] != pair[1] or references is not None]
    texts = list(dict.fromkeys(text for pair in wanted for text in pair))
    embedded = list(dict.fromkeys([*texts, *(references or ())]))
    classified, vectors, judged = await together(
        services.classify(outputs, allow, deny), services.embed(embedded), services.judge(texts)
    )
    return Findings(
        dict(zip(outputs, classified, strict=True)),
        {text: np.array(item.embedding) for text, item in zip(embedded, vectors, strict=True)},
        {text: item.fluency for text, item in zip(texts, judged, strict=True)},
    )


async def compare(
    services: Services, pairs: Sequence[tuple[str, str]], allow: Sequence[str] = (), deny: Sequence[str] = ()
) -> list[Comparison]:
    findings = await examine(services, pairs, allow, deny)
    return [findings.comparison(*pair) for pair in pairs]

"""Compares rewrites with their sources. Score reports the result, and Moderate decides by it."""

from collections.abc import Sequence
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


async def compare(
    services: Services, pairs: Sequence[tuple[str, str]], allow: Sequence[str] = (), deny: Sequence[str] = ()
) -> list[Comparison]:
    """Each distinct text goes to each model once, and the three models run at the same time."""
    outputs = list(dict.fromkeys(output for _, output in pairs))
    # A copy has the meaning and the fluency of its source, whatever those are.
    texts = list(dict.fromkeys(text for pair in pairs if pair[0] != pair[1] for text in pair))
    classified, embedded, judged = await together(
        services.classify(outputs, allow, deny), services.embed(texts), services.judge(texts)
    )
    found = dict(zip(outputs, classified, strict=True))
    vectors = {text: np.array(item.embedding) for text, item in zip(texts, embedded, strict=True)}
    fluency = {text: item.fluency for text, item in zip(texts, judged, strict=True)}

    def comparison(source: str, output: str) -> Comparison:
        cosine = 1.0 if source == output else float(vectors[source] @ vectors[output])
        before, after = fluency.get(source, 1), fluency.get(output, 1)
        scores = formulas.scores(found[output].toxicity, cosine, before, after)
        return Comparison(found[output], cosine, after - before, scores)

    return [comparison(*pair) for pair in pairs]

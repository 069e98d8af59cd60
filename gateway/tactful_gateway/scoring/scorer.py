"""What Score adds to a comparison: `quality`, the raw scores, and the check of languages."""

import unicodedata
from collections.abc import Sequence

from tactful.v1.fluency_pb2 import Evidence
from tactful.v1.gateway_pb2 import Scores
from tactful_gateway.scoring import formulas, languages
from tactful_gateway.scoring.comparing import Comparison, examine
from tactful_gateway.services import Services, together
from tactful_services.runtime.config import ServiceName

SCORERS: list[ServiceName] = ["toxicity", "embedding", "fluency"]
Triple = tuple[str, str, str]  # a source, an output, and a reference or ""


def _tidy(text: str) -> str:
    """A Mac may save "й" as two code points."""
    composed = unicodedata.normalize("NFC", text).strip()
    return composed if len(composed) <= len(text) else text  # a few rare letters grow, perhaps past the limit


async def gather_evidence(services: Services, triples: Sequence[Triple]) -> list[tuple[Comparison, Evidence]]:
    """All that the quality judge is shown, in training and in serving."""
    triples = [(_tidy(source), _tidy(output), _tidy(reference)) for source, output, reference in triples]
    references = [reference for *_, reference in triples if reference]
    embedder, *_ = await services.describe("embedding")
    findings = await examine(services, [triple[:2] for triple in triples], references=references)

    def gathered(source: str, output: str, reference: str) -> tuple[Comparison, Evidence]:
        item = findings.comparison(source, output)
        evidence = Evidence(
            source=source,
            output=output,
            toxicity=item.output.toxicity,
            cosine=item.cosine,
            source_fluency=findings.fluency[source],
            output_fluency=findings.fluency[output],
            word_toxicity=max((word.score for word in item.output.words), default=0),
            vector=findings.vectors[output].astype("<f4").tobytes(),
            vector_model=embedder.name,
        )
        if reference:
            evidence.reference = reference
            evidence.reference_cosine = findings.cosine(reference, output)
            evidence.reference_source_cosine = findings.cosine(reference, source)
        return item, evidence

    return [gathered(*triple) for triple in triples]


async def score(
    services: Services, triples: Sequence[Triple], raw: bool, check_languages: bool
) -> list[Scores]:
    if check_languages:
        held = await together(*map(services.describe, SCORERS))
        languages.check_vocabularies(
            [models[0] for models in held], (text for row in triples for text in row)
        )
    gathered = await gather_evidence(services, triples)
    if check_languages:
        languages.check_toxicity_languages(item.output for item, _ in gathered)
    assessed = await services.assess([evidence for _, evidence in gathered])
    for (item, _), assessment in zip(gathered, assessed, strict=True):
        item.scores.quality = assessment.quality
        if raw:
            item.scores.MergeFrom(formulas.raw_scores(item.output.toxicity, item.cosine, item.fluency))
    return [item.scores for item, _ in gathered]

"""Every metric of a set of rewrites."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tactful import BatchClient
from tactful.results import as_plain
from tactful_gateway.evaluation import overlap
from tactful_gateway.evaluation.metric import Metric, geometric_mean


class Rewrite(NamedTuple):
    source: str
    output: str
    references: tuple[str, ...] = ()

    @property
    def triple(self) -> tuple[str, str, str]:
        """As Score takes it, with the first reference only."""
        return self.source, self.output, self.references[0] if self.references else ""


@dataclass(frozen=True)
class Extras:
    bertscore: bool = False
    perplexity: bool = False
    word_cosine: Callable[[str, str], float] | None = None  # None: by the embedding model's token vectors


def text_metrics(rewrites: Sequence[Rewrite]) -> dict[str, Metric]:
    """A metric named `source_*` takes the source for the reference."""
    outputs, references = [item.output for item in rewrites], [item.references for item in rewrites]
    kinds = {"chrf": overlap.chrf, "bleu": overlap.bleu, "rouge_l": overlap.best_rouge_l}
    metrics = {}
    if any(references):
        metrics = {name: kind(outputs, references) for name, kind in kinds.items()}
        metrics["russe_chrf"] = overlap.russe_chrf(outputs, references)
    sources = [[item.source] for item in rewrites]
    metrics |= {f"source_{name}": kind(outputs, sources) for name, kind in kinds.items()}
    return metrics | {"word_overlap": Metric.mean_of(overlap.word_overlap(*item[:2]) for item in rewrites)}


async def model_metrics(
    client: BatchClient, rewrites: Sequence[Rewrite], extras: Extras
) -> dict[str, Metric]:
    sources, outputs, firsts = zip(*(item.triple for item in rewrites), strict=True)
    # First, since a wrong language model is refused at once and the rest takes long.
    perplexities = await client.perplexity(outputs) if extras.perplexity else None
    scores = list(map(as_plain, await client.score(sources, outputs, firsts, raw=True)))
    metrics = {name: Metric.mean_of(row[name] for row in scores) for name in scores[0]}
    metrics["non_toxic"] = Metric.mean_of(row["raw_sta"] > 0.5 for row in scores)
    metrics["cs"] = Metric.mean_of(
        map(extras.word_cosine, sources, outputs)
        if extras.word_cosine
        else await client.match(sources, outputs)
    )
    if perplexities is not None:
        metrics["perplexity"] = Metric.mean_of(perplexities)
        metrics["gm"] = geometric_mean(metrics["non_toxic"], metrics["cs"], metrics["perplexity"])
    if extras.bertscore and any(firsts):
        pairs = [(text, item.output) for item in rewrites for text in item.references]
        found = iter(
            await client.match([text for text, _ in pairs], [text for _, text in pairs], bertscore=True)
        )
        best = [max([next(found) for _ in item.references], default=None) for item in rewrites]
        metrics["bertscore"] = Metric.mean_of(best)
    elif extras.bertscore:
        metrics["source_bertscore"] = Metric.mean_of(await client.match(sources, outputs, bertscore=True))
    return metrics

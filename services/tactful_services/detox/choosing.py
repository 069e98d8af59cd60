"""The second half of the recipe: the memory of phrases, and the ranker that weighs it against the tagger."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sacrebleu.metrics.chrf import CHRF
from tqdm import tqdm

from tactful.errors import InvalidInputError
from tactful.v1.detox_pb2 import Original
from tactful_services.detox.editing import apply_edits
from tactful_services.detox.model import as_sentence
from tactful_services.detox.phrases import Phrases, learn_phrases
from tactful_services.detox.ranker import fit_ranker
from tactful_services.detox.tagger import WordTagger
from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.runtime.network import Network
from tactful_services.runtime.weights import TaskWeights, pack_json

Pairs = Sequence[tuple[str, Sequence[str]]]


def add_chooser(tagger_file: Path, seen: Pairs, unseen: Pairs, config: Config, seed: int) -> TaskWeights:
    """The ranker learns on pairs that neither the tagger nor the memory has seen, as it will serve."""
    source = Source.named("detox", str(tagger_file))
    rows = list(ranker_rows(WordTagger(Network(source, config)), learn_phrases(seen), unseen))
    if not rows:
        raise InvalidInputError("the pairs show no edit to learn from")
    features, gains = zip(*rows, strict=True)
    with warnings.catch_warnings(action="ignore"):  # it stops early on purpose
        ranker = fit_ranker(features, gains, seed)
    weights, phrases = source.trained_weights(), learn_phrases([*seen, *unseen])
    return replace(
        weights, tensors=weights.tensors | ranker.tensors() | {"phrases": pack_json(phrases.table)}
    )


def ranker_rows(tagger: WordTagger, phrases: Phrases, pairs: Pairs) -> Iterator[tuple[list[float], float]]:
    """Each option's features, with what it gains against the references when applied alone."""
    for text, rewrites in tqdm(pairs, "scoring edits", mininterval=2):
        plan = tagger.plan(text)
        words, opinions = plan.finish(tagger.run(plan.pieces))  # type: ignore[arg-type]
        # Word n-grams count too, so that a real word beats one that merely shares letters.
        metric = CHRF(word_order=2, lowercase=True, references=[[rewrite] for rewrite in rewrites])
        unchanged = metric.corpus_score([text], None).score
        for option in as_sentence(Original(text=text), words, opinions, phrases).options():
            edited = apply_edits(text, words, option.edits())
            yield option.features, (metric.corpus_score([edited], None).score - unchanged) / 100 * len(text)

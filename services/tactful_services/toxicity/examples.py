"""Brings every kind of training data to one shape: a text, its known labels and its toxic words."""

import html
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from tactful_services.text.alignment import changes
from tactful_services.text.sentences import split_passages, split_sentences
from tactful_services.toxicity.scoring import OUTPUTS
from tactful_services.toxicity.written import written_examples

WRITTEN = "written"
_CLEAN = dict.fromkeys(OUTPUTS, 0.0)
_PASSAGE_CHARACTERS = 80
_PASSAGES_PER_FILE = 8000
_MOST_CHANGED_WORDS = 3
_NEARLY_CLEAN = 0.03
_FULL_SIZE, _MOST_WEIGHT = 25_000, 2.5
# Public sets mark much African-American English as toxic. Those rows would teach that the dialect is.
_DIALECT = frozenset(
    """nigga niggas niggah nicca finna yall y'all imma ima tryna bruh dat dem dey da wit yo gon lil
    ain't aint""".split()
)


@dataclass
class Example:
    text: str
    targets: dict[str, float]  # by output; what is absent is unknown
    origin: str
    marked: Sequence[tuple[int, int]] | None = None  # the toxic words, where they are known
    settled: bool = False  # a teacher has nothing to add
    file: int = 0  # labelled files count from 1: each draws the line somewhere else
    weight: float = 1.0


@dataclass(frozen=True)
class Corpus:
    """The user's files, each by its name."""

    labelled: Mapping[str, Sequence[tuple[str, dict[str, float]]]]
    pairs: Mapping[str, Sequence[tuple[str, Sequence[str]]]] = field(default_factory=dict)
    clean: Mapping[str, Sequence[str]] = field(default_factory=dict)
    unlabelled: Mapping[str, Sequence[str]] = field(default_factory=dict)
    obscene_words: frozenset[str] = frozenset()
    written: bool = True


def gather(corpus: Corpus, seed: int) -> list[Example]:
    examples: list[Example] = []
    for file, (name, rows) in enumerate(corpus.labelled.items(), start=1):
        # In a set that is nearly all clean, a teacher would spend its time confirming that.
        settled = sum(targets["toxicity"] for _, targets in rows) < _NEARLY_CLEAN * len(rows)
        example = partial(Example, origin=name, file=file, weight=_weight(len(rows)))
        for text, targets in rows:
            if not targets["toxicity"]:
                examples.append(example(html.unescape(text), _CLEAN | targets, settled=settled))
            elif _DIALECT.isdisjoint(text.lower().split()):
                examples.append(example(html.unescape(text), dict(targets)))
    for name, pairs in corpus.pairs.items():
        examples += _from_pairs(pairs, name)
    for name, texts in corpus.clean.items():
        examples += (Example(passage, dict(_CLEAN), name, settled=True) for passage in _passages(texts, seed))
    for name, texts in corpus.unlabelled.items():
        examples += (Example(html.unescape(passage), {}, name) for passage in _passages(texts, seed))
    clean = (x.text for x in examples if x.settled and not x.file and not x.targets["toxicity"])
    sentences = [span.of(text) for text in clean for span in split_sentences(text)]
    for item in written_examples(seed, sentences) if corpus.written else []:
        found = dict.fromkeys([*item.labels, "toxicity"], 1.0) if item.labels else {}
        examples.append(Example(item.text, _CLEAN | found, WRITTEN, item.marked, settled=True))
    return examples


def _weight(rows: int) -> float:
    """A small labelled file is not drowned by the large ones."""
    return min(_MOST_WEIGHT, max(1, _FULL_SIZE / max(rows, 1)))


def _passages(texts: Iterable[str], seed: int) -> list[str]:
    passages = [span.of(text) for text in texts for span in split_passages(text, _PASSAGE_CHARACTERS)]
    return random.Random(seed).sample(passages, min(len(passages), _PASSAGES_PER_FILE))


def _from_pairs(pairs: Iterable[tuple[str, Sequence[str]]], name: str) -> Iterator[Example]:
    for source, rewrites in pairs:
        if rewrites:
            changed = [word for change in changes(source, rewrites) for word in change.words]
            # Where people rewrote half the sentence, the changes no longer point at the toxic words.
            marked = changed if 0 < len(changed) <= _MOST_CHANGED_WORDS else None
            yield Example(source, {"toxicity": 1.0}, name, marked)
            yield Example(rewrites[0], dict(_CLEAN), name, settled=True)

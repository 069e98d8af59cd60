"""Training examples as the student reads them: word numbers, with a target for each output and word."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tactful_services.text.disguises import Reader, Word
from tactful_services.toxicity.examples import WRITTEN, Example
from tactful_services.toxicity.features import evidence, language_of
from tactful_services.toxicity.scoring import OUTPUTS
from tactful_services.toxicity.swearing import swears
from tactful_services.training.data import is_held_out

_HELD_OUT_PERCENT = 4
_MISTYPED_SHARE = 0.3
_SHORTEST_MISTYPED = 5
_OBSCENITY = OUTPUTS.index("obscenity")


class Encoded(NamedTuple):
    words: np.ndarray  # numbers in the word list
    targets: np.ndarray  # one for each of OUTPUTS; NaN where unknown
    word_targets: np.ndarray
    language: str
    origin: str
    held_out: bool
    file: int
    weight: float


def encode(
    examples: Sequence[Example], reader: Reader, rude: frozenset[str], rng: random.Random
) -> tuple[list[Encoded], list[str]]:
    """Also gives the word list. Its first entry is left for START."""
    numbers: dict[str, int] = {}
    encoded = []
    for example in examples:
        if words := evidence(reader.read(example.text)):
            plain = [word.plain for word in words]
            language = language_of(plain)
            targets = np.array([example.targets.get(name, np.nan) for name in OUTPUTS], np.float32)
            if language == "ru" and np.isnan(targets[_OBSCENITY]):  # public sets do not label it
                targets[_OBSCENITY] = swears(plain)
            elif example.origin != WRITTEN and not targets[0] and swears(plain):
                continue  # Forums let swearing pass, and would teach that it is clean in ordinary talk.
            ids = np.array([numbers.setdefault(word, len(numbers) + 1) for word in plain])
            marks, held_out = (
                _word_targets(example, words, rude),
                is_held_out(example.text, _HELD_OUT_PERCENT),
            )
            encoded.append(
                Encoded(ids, targets, marks, language, example.origin, held_out, example.file, example.weight)
            )
            if example.origin == WRITTEN and rng.random() < _MISTYPED_SHARE:
                mistyped = [numbers.setdefault(word, len(numbers) + 1) for word in _mistyped(plain, rng)]
                encoded.append(encoded[-1]._replace(words=np.array(mistyped)))
    return encoded, ["", *numbers]


def _mistyped(words: list[str], rng: random.Random) -> list[str]:
    """One long word loses an inner letter, or has two swapped."""
    long = [index for index, word in enumerate(words) if len(word) >= _SHORTEST_MISTYPED]
    if not long:
        return words
    word = words[index := rng.choice(long)]
    place = rng.randint(1, len(word) - 3)
    typo = word[:place] + word[place + 1] + rng.choice(["", word[place]]) + word[place + 2 :]
    return [*words[:index], typo, *words[index + 1 :]]


def _word_targets(example: Example, words: Sequence[Word], rude: frozenset[str]) -> np.ndarray:
    toxicity = example.targets["toxicity"]
    if toxicity < 0.2:
        return np.zeros(len(words), np.float32)
    if example.marked is None:
        return np.array(
            [1 if word.plain in rude and toxicity > 0.5 else np.nan for word in words], np.float32
        )
    marked = [any(start < word.end and word.start < end for start, end in example.marked) for word in words]
    return np.array(marked, np.float32)

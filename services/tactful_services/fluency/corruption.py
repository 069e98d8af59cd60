"""Breaks a sentence in the ways that a bad rewrite does."""

import random
from collections.abc import Sequence

MIN_WORDS = 4
_MAX_SHARE = 0.3


def corrupt(sentence: str, other_words: Sequence[str], rng: random.Random) -> str:
    """Replaces, deletes or shuffles up to 30% of the words. Replacements come from `other_words`."""
    words = sentence.split()
    count = rng.randint(1, max(1, round(_MAX_SHARE * len(words))))
    match rng.choice(("replace", "delete", "shuffle")):
        case "replace":
            for place in rng.sample(range(len(words)), count):
                words[place] = rng.choice(other_words)
        case "delete":
            for _ in range(count):
                del words[rng.randrange(len(words))]
        case _:
            places = rng.sample(range(len(words)), count + 1)
            moved = [words[place] for place in places]
            for place, word in zip(places, moved[1:] + moved[:1], strict=True):
                words[place] = word
    return " ".join(words)

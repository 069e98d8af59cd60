"""The corpus statistics of the RuATD paper (Shamardina et al. 2022), as means over texts."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from tactful_services.text.words import has_content, split_words

_ORDERS = (1, 2, 4)


def diversity(texts: Sequence[str]) -> dict[str, float]:
    """Empty where no text has a word."""
    rows = [figures for text in texts if (figures := _of_text(text))]
    return {name: round(fmean(row[name] for row in rows), 4) for name in rows[0]} if rows else {}


def _of_text(text: str) -> dict[str, float]:
    tokens = [span.of(text).lower() for span in split_words(text)]
    words = list(filter(has_content, tokens))
    if not words:
        return {}
    figures: dict[str, float] = {"words": len(words)}
    for k in _ORDERS:
        counts = Counter(zip(*(tokens[start:] for start in range(k)), strict=False))
        total = counts.total()
        figures[f"dist_{k}"] = len(counts) / len(tokens)
        figures[f"ent_{k}"] = sum(count / total * math.log(total / count) for count in counts.values())
    types = len(set(words))
    return figures | {"ttr": types / len(words), "cttr": types / math.sqrt(2 * len(words))}

"""The words that the training text holds, and which of them are rude."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tactful_services.text.letters import lower

_NOT_PROSE = re.compile(r"https?://\S+|www\.\S+|[@#]\w+|&#?\w+;")
# Digits and masks are taken along, so that the pieces of "sh1t" and "f**ing" are not learned as words.
_TOKEN = re.compile(r"[^\W_]+(?:(?:'|[*@#$]+)[^\W_]+)*")
_PLAIN = re.compile(r"[a-z]{1,24}(?:'[a-z]{1,2})?|[а-я]{1,24}")
_STRETCH = re.compile(r"(.)\1{2,}")

_RUDE_SHARE = 0.7
_RUDE_TEXTS = 3
_STEM_LETTERS = 5


@dataclass(frozen=True)
class Vocabulary:
    """Learned by the training recipe and shipped inside the model file."""

    counts: Mapping[str, int]  # Plain lower-case Russian and English words, with ё folded to е.
    rude: frozenset[str]  # Inflected forms, not lemmas.


def learn_vocabulary(texts: Sequence[str], toxic: Sequence[bool], size: int = 80_000) -> Vocabulary:
    """The `size` most frequent words, rude ones first. A word seen once is too often a typo to keep."""
    counts: Counter[str] = Counter()
    in_clean_texts: Counter[str] = Counter()
    in_toxic_texts: defaultdict[str, list[int]] = defaultdict(list)
    for number, (text, is_toxic) in enumerate(zip(texts, toxic, strict=True)):
        words = _plain_words(text)
        counts.update(words)
        if is_toxic:
            for word in set(words):
                in_toxic_texts[word].append(number)
        else:
            in_clean_texts.update(set(words))

    kept = {word for word, count in counts.items() if count > 1 and not _is_stretched(word, counts)}
    rude = _find_rude({word: found for word, found in in_toxic_texts.items() if word in kept}, in_clean_texts)
    ranked = sorted(kept, key=lambda word: (word not in rude, -counts[word], word))[:size]
    return Vocabulary({word: counts[word] for word in ranked}, frozenset(rude.intersection(ranked)))


def _plain_words(text: str) -> list[str]:
    prose = _NOT_PROSE.sub(" ", lower(unicodedata.normalize("NFC", text)).replace("’", "'"))
    return [token for token in _TOKEN.findall(prose) if _PLAIN.fullmatch(token)]


def _is_stretched(word: str, counts: Counter[str]) -> bool:
    """A known word is never changed, so "fuuuck" must not become one. "ссср" may."""
    if not _STRETCH.search(word):
        return False
    return any(counts[_STRETCH.sub(run, word)] > counts[word] for run in (r"\1", r"\1\1"))


def _find_rude(in_toxic_texts: Mapping[str, list[int]], in_clean_texts: Counter[str]) -> set[str]:
    def share(word: str, toxic_texts: int) -> float:
        return toxic_texts / (toxic_texts + in_clean_texts[word] + 1)

    shares = {word: share(word, len(found)) for word, found in in_toxic_texts.items() if len(word) > 2}
    suspects = [word for word in shares if shares[word] >= _RUDE_SHARE]
    rude = set()
    explained: set[int] = set()
    for word in sorted(suspects, key=lambda word: (-shares[word], word)):
        # A word that only keeps bad company is innocent: it must make texts toxic with no ruder word there.
        alone = sum(number not in explained for number in in_toxic_texts[word])
        if alone >= _RUDE_TEXTS and share(word, alone) >= 0.5:
            rude.add(word)
            explained.update(in_toxic_texts[word])

    # Rarer forms of those words need less evidence of their own.
    stems = {word[:_STEM_LETTERS] for word in rude}
    return rude | {
        word
        for word in shares
        if shares[word] >= 0.6 and any(word[:letters] in stems for letters in (4, _STEM_LETTERS))
    }

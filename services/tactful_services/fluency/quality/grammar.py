"""What a Russian dictionary knows of a word. Other words are neither misspelt nor of any kind."""

import functools

from tactful_services.text.dictionary import russian_dictionary

KINDS = {
    "noun": ("NOUN",),
    "verb": ("VERB", "INFN"),
    "adjective": ("ADJF", "ADJS", "PRTF"),
    "pronoun": ("NPRO",),
    "preposition": ("PREP",),
}
_CACHED_WORDS = 50_000


@functools.lru_cache(_CACHED_WORDS)
def kind_of(word: str) -> str | None:
    part_of_speech = russian_dictionary().parse(word)[0].tag.POS if _is_russian(word) else None
    return next((kind for kind, parts in KINDS.items() if part_of_speech and part_of_speech in parts), None)


@functools.lru_cache(_CACHED_WORDS)
def is_misspelt(word: str) -> bool:
    return _is_russian(word) and not russian_dictionary().word_is_known(word)


def _is_russian(word: str) -> bool:
    return word.isalpha() and all("а" <= letter <= "я" for letter in word)

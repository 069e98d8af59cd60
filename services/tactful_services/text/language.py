"""Names the language of a text, erring towards the two that the models know."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import regex

from tactful_services.text.disguises import Word
from tactful_services.text.lexicon import real_words
from tactful_services.text.vocabulary import Vocabulary

_UNKNOWN_SHARE = 0.3
_FEWEST_WORDS = 3
_FEWEST_LETTERS = 12
_SAMPLE_WORDS = 200
_SAMPLE_CHARACTERS = 1500
# The most probability that Russian and English may keep. Russian has closer neighbours than English has.
_DOUBT_IN_LATIN = 0.01
_DOUBT_IN_CYRILLIC = 0.1
_DOUBT_WITH_FOREIGN_LETTERS = 0.3
# Creoles and small neighbours of large languages only attract slang and split the vote.
_LEFT_OUT = (
    "ace an ary arz bcl br crh ext fuv fy gcf gcr gom grc gug guw hbo kab kik lb lij ltg nn oc pcm "
    "uzs vec vo wa wuu yue"
)
# Russian in Latin letters is mistaken for these, and sentences in the next ones can be misread as it.
_LIKE_TRANSLIT = frozenset(["az", "bs", "hr", "sk", "sl", "sr", "tk", "uz"])
_READ_AS_TRANSLIT = frozenset(["de", "es", "fr", "it", "pt", "ro", "tr"])
_NO_LANGUAGE = "zxx"

_PROSE_WORD = regex.compile(r"\p{L}[\p{L}\p{M}']*")
# Two different letters in a row, which faces such as ಠ_ಠ and (ツ) lack.
_OTHER_SCRIPT = regex.compile(
    r"(?=(.)\p{M}*+(?!\1))(?:[^\P{L}\p{Latin}\p{Cyrillic}\p{Common}]\p{M}*+){2,}",
)
_SYLLABLE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_CYRILLIC = regex.compile(r"\p{Cyrillic}")
_FOREIGN_CYRILLIC = regex.compile(r"(?![а-яё])\p{Cyrillic}")
_STRETCH = regex.compile(r"(.)\1{2,}")
_CODE_MARKS = frozenset("{}[]<>=_/\\|$")


class LanguageGuesser:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._known = real_words(vocabulary)

    def guess(self, text: str, words: Sequence[Word]) -> str:
        """Gives "ru", "en", "" when there is too little prose to say, or a clearly different language."""
        known = self._known
        russian = english = 0
        unknown = []
        converted = []  # Read as Russian, but written in Latin letters.
        for start, end, plain in words:
            if plain in known:
                if plain < "а":
                    english += 1
                else:
                    russian += 1
                    if text[start:end].isascii():
                        converted.append(plain)
            elif plain[0].isalpha() and _PROSE_WORD.fullmatch(plain):
                unknown.append(plain)
        total = russian + english + len(unknown)
        if len(converted) > 1 and (other := _other_language(text, words, unknown + converted)):
            return other if other in _READ_AS_TRANSLIT else "ru"
        # A whole Chinese sentence is one "word".
        may_be_other = len(unknown) >= _UNKNOWN_SHARE * total or any(word > "\u0e00" for word in unknown)
        if unknown and may_be_other and (other := _other_language(text, words, unknown)):
            return other
        if russian + english < max(2, total / 3):
            return ""
        return "ru" if russian >= english else "en"


def _other_language(text: str, words: Sequence[Word], unknown: list[str]) -> str:
    prose = [
        word
        for word in words
        if _PROSE_WORD.fullmatch(word.plain) and text[word.start - 1 : word.start] not in ("#", "&")
    ]
    letters = sum(len(word.plain) for word in prose)

    other_script = "".join(f"{run[0]} " for word in unknown for run in _OTHER_SCRIPT.finditer(word))
    other_letters = len(other_script) - other_script.count(" ")
    # A character of Chinese, Japanese or Korean says as much as three letters.
    if other_letters + 2 * len(_SYLLABLE.findall(other_script)) > max(2, letters - other_letters):
        return next(code for code, _ in _rank(other_script) if code not in ("ru", "en", _NO_LANGUAGE))

    if len(prose) < _FEWEST_WORDS or letters < _FEWEST_LETTERS or len(set(unknown)) < 2:
        return ""
    if sum(word.plain in _CODE_MARKS for word in words) * 3 > len(prose):
        return ""
    # Taken evenly, so that a foreign opening does not speak for a long text.
    written = [text[word.start : word.end] for word in prose[:: 1 + len(prose) // _SAMPLE_WORDS]]
    if all(map(str.istitle, written)):  # Names.
        return ""
    sample = _STRETCH.sub(r"\1", " ".join(written).lower())
    if len(_CYRILLIC.findall(sample)) * 2 < len(sample):
        most_doubt = _DOUBT_IN_LATIN
    else:
        has_foreign_letters = len(_FOREIGN_CYRILLIC.findall(sample)) * 40 > len(sample)
        most_doubt = _DOUBT_WITH_FOREIGN_LETTERS if has_foreign_letters else _DOUBT_IN_CYRILLIC

    ranking = _rank(sample)
    best, probability = ranking[0]
    doubt = sum(share for code, share in ranking if code in ("ru", "en", _NO_LANGUAGE))
    least = 0.9 if best in _LIKE_TRANSLIT and sample.isascii() else 0.4
    return best if doubt <= most_doubt and probability >= least else ""


def _rank(sample: str) -> list[tuple[str, float]]:
    return _identifier().rank(sample[:_SAMPLE_CHARACTERS])


@cache
def _identifier() -> Any:
    # Loading takes half a second and 100 MB, which the vocabulary spares most messages.
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in identifier.labels if code not in _LEFT_OUT.split()])
    return identifier

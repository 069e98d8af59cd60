"""Reads Russian that was typed in Latin letters."""

import re
from functools import lru_cache

from tactful_services.text.chunks import Word
from tactful_services.text.lexicon import LONGEST_WORD, Lexicon, readings

# Every common scheme at once. Soft signs are usually left out, so consonants may bring their own.
_SOUNDS = readings(
    "a=а b=б,бь c=ц,с,к d=д,дь e=е,э f=ф g=г,ж h=х i=и,й,ы j=й,ж,ь k=к l=л,ль m=м,мь n=н,нь o=о p=п q=к,я "
    "r=р,рь s=с,сь t=т,ть u=у,ю v=в,вь w=в,ш,щ x=х,кс y=ы,й,у,и z=з,зь,ж '=ь,ъ, 0=о 3=з 4=ч,чь 6=ш,б,шь 9=я "
    "ch=ч,чь sh=ш,щ,шь zh=ж,жь kh=х ts=ц,тс tz=ц ck=к sch=щ,ш shh=щ shch=щ tch=ч oo=у ee=и "
    "ya=я,ъя ja=я ia=ия,я yu=ю ju=ю iu=ю yo=е,ъе jo=е,ъе io=ио,е ye=е,ъе je=е,ъе ie=ие,е "
    "iy=ий,ый ay=ай oy=ой ey=ей uy=уй yy=ый ai=ай oi=ой ei=ей ui=уй"
)
_WIDEST = max(map(len, _SOUNDS))
_SOUND = re.compile("|".join(sorted(_SOUNDS, key=len, reverse=True)))
_LATIN_WORD = re.compile(rf"(?=\d?[a-z])(?!.*\d\d)[a-z'03469]{{1,{LONGEST_WORD}}}")
_STRETCH = re.compile(r"(.)\1")
_CODE_MARKS = frozenset("+/\\=")
_SENTENCE_ENDS = frozenset(".!?")


class Transliterator:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._russian = lru_cache(maxsize=20_000)(self._find_russian)

    def read(self, text: str, words: list[Word], suspects: list[int]) -> list[Word]:
        """Turns whole sentences into Cyrillic when they are clearly Russian, and rude words anywhere."""
        hints = {index: russian for index in suspects if (russian := self._hint(text, words[index]))}
        if not hints:
            return words
        words = list(words)
        latin = [index for index, word in enumerate(words) if _LATIN_WORD.fullmatch(word.plain)]
        has_english = any(self._is_english(words[index].plain) for index in latin)
        for passage in [latin] if self._is_russian(words, latin, hints) else _sentences(words, latin):
            if self._is_russian(words, passage, hints):
                for index in passage:
                    words[index] = words[index]._replace(plain=self._in_russian_sentence(words[index].plain))
        for index, russian in hints.items():
            start, end, plain = words[index]
            # Among English words, "Huy" is a name and "mocha" a drink.
            is_doubtful = text[start:end].istitle() or russian not in self._lexicon.common
            shortest = (6 if is_doubtful else 4) if has_english else 3
            if russian in self._lexicon.rude and len(plain) >= shortest:
                words[index] = Word(start, end, russian)
        return words

    def _hint(self, text: str, word: Word) -> str | None:
        """The Russian word behind a token that English does not explain."""
        start, end, plain = word
        if len(plain) < 3 or plain in self._lexicon.real or not _LATIN_WORD.fullmatch(plain):
            return None
        if not _CODE_MARKS.isdisjoint((text[start - 1 : start], text[end : end + 1])):
            return None  # Paths and keys are full of short random strings.
        return self._russian(plain)

    def _find_russian(self, token: str) -> str | None:
        lexicon = self._lexicon
        found = lexicon.spellings(token, _SOUNDS, widest=_WIDEST)
        if not found and _STRETCH.search(token):
            found = lexicon.spellings(token, _SOUNDS, widest=_WIDEST, stretched=True)
            found = [word for word in found if word in lexicon.well_known_rude]
        literal = _letter_by_letter(token)
        return max(
            (word for word in found if word in lexicon.real),
            key=lambda word: (lexicon.count(word) * (20 if word == literal else 1), word),
            default=None,
        )

    def _is_english(self, token: str) -> bool:
        """A known word stays English unless its Russian reading is the likelier: "ty", "na", "net"."""
        lexicon = self._lexicon
        if token in lexicon.rude:
            return token.isascii() and self._russian(token) not in lexicon.rude
        if token in lexicon.common:
            return True
        return token in lexicon.real and lexicon.count(token) > lexicon.count(self._russian(token) or "")

    def _is_russian(self, words: list[Word], passage: list[int], hints: dict[int, str]) -> bool:
        lexicon = self._lexicon
        clear = [hints[i] for i in passage if hints.get(i) in lexicon.common or hints.get(i) in lexicon.rude]
        if not clear:
            return False
        tokens = [words[index].plain for index in passage]
        read = sum(self._russian(token) is not None and not self._is_english(token) for token in tokens)
        # "to", "on" and "a" are frequent in both languages and say nothing.
        either = sum(self._is_english(token) and self._russian(token) in lexicon.common for token in tokens)
        if len(tokens) == 1:
            return len(words) <= 3 and len(clear[0]) > 4
        return read >= 2 and read >= 0.65 * (len(tokens) - either) and read * 2 >= either

    def _in_russian_sentence(self, token: str) -> str:
        russian = self._russian(token)
        if self._is_english(token) and russian not in self._lexicon.common:
            return token
        return russian or (token if token in self._lexicon.real else _letter_by_letter(token))


def _letter_by_letter(token: str) -> str:
    return _SOUND.sub(lambda sound: _SOUNDS[sound[0]][0], token)


def _sentences(words: list[Word], places: list[int]) -> list[list[int]]:
    sentences: list[list[int]] = []
    for place in places:
        if not sentences or words[place - 1].plain in _SENTENCE_ENDS:
            sentences.append([])
        sentences[-1].append(place)
    return sentences

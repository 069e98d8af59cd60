"""Russian word forms, so that a replacement agrees with its context as the replaced word did."""

import functools
import re
from typing import Any

from tactful_services.text.alignment import fold
from tactful_services.text.dictionary import russian_dictionary
from tactful_services.text.lexicon import is_russian

_KIN = {"INFN": "VERB", "PRTF": "ADJF", "PRTS": "ADJS"}
_INFLECTED = {"NOUN", "VERB", "ADJF", "ADJS"}
# Marks a dictionary form, to be inflected, apart from a fixed expression.
_OPEN = "~"
_PAST_TENSE = re.compile("[аеиу]л[аи]?$")


@functools.lru_cache(20_000)
def _parses(word: str) -> list[Any]:
    parses = russian_dictionary().parse(word) if is_russian(word) and len(word) < 32 else []
    return sorted(parses, key=_is_far_fetched)[:6]


def _is_far_fetched(parse: Any) -> bool:
    """Rude words are missing from the dictionary, which guesses that they are names or commands."""
    if parse.tag.grammemes & {"Surn", "Name", "Patr", "Geox"}:
        return True
    return not parse.is_known and bool(_PAST_TENSE.search(parse.word)) and parse.tag.tense != "past"


def _kind(parse: Any) -> str:
    return _KIN.get(name := str(parse.tag.POS), name)


def lemma(word: str) -> str:
    return fold(parses[0].normal_form) if (parses := _parses(word)) else word


def part_of_speech(word: str) -> str:
    """Empty for words that are not Russian."""
    return _kind(parses[0]) if (parses := _parses(word)) else ""


def grammemes(word: str) -> frozenset[str]:
    return parses[0].tag.grammemes if (parses := _parses(word)) else frozenset()


def _same_kind(word: str, model: str) -> Any:
    kind = part_of_speech(model)
    return next((item for item in _parses(word) if _kind(item) == kind and kind in _INFLECTED), None)


def dictionary_form(replacement: str, word: str) -> str:
    """The replacement with its last word left open for `agree`, where that is of the word's own kind."""
    *head, last = replacement.split() or [""]
    if not (parse := _same_kind(last, word)):
        return replacement
    modifiers = [_OPEN + lemma(item) if part_of_speech(item) == "ADJF" else item for item in head]
    return " ".join([*modifiers, _OPEN + fold(parse.normal_form)])


@functools.lru_cache(20_000)
def agree(replacement: str, word: str) -> str | None:
    """Puts the open words of a dictionary form in the form of `word`. None where there is no such form."""
    if _OPEN not in replacement:
        return replacement
    *head, last = replacement.split()
    parse = _same_kind(last.removeprefix(_OPEN), word)
    form = parse and _inflected(parse, _likeliest_tag(word, parse))
    if not form:
        return None
    words = []
    for item in head:
        if item.startswith(_OPEN):
            modifier = next((found for found in _parses(item[1:]) if found.tag.POS == "ADJF"), None)
            if not (modifier := modifier and _inflected(modifier, form.tag)):
                return None
            item = modifier.word
        words.append(item)
    return fold(" ".join([*words, form.word]))


def _likeliest_tag(word: str, replacement: Any) -> Any:
    """A noun's reading in its replacement's gender, if it has one: "сучку" is not a form of "сучок"."""
    tags = [item.tag for item in _parses(word)]
    alike = (tag for tag in tags if tag.POS == "NOUN" and tag.gender == replacement.tag.gender)
    return next(alike, tags[0]) if tags[0].POS == "NOUN" and tags[0].number == "sing" else tags[0]


def _inflected(parse: Any, like: Any) -> Any:
    if like.POS == "INFN":
        return parse.inflect({"INFN"})
    wanted = {like.number, like.case, like.person, like.mood}
    if like.POS == "VERB":
        # Present and future are one form, told apart by the verb's aspect.
        wanted |= {"past" if like.tense == "past" else None, like.involvement}
    if parse.tag.POS != "NOUN" and like.number == "sing":
        wanted.add(like.gender)
    if parse.tag.POS == "ADJF" and like.case == "accs" and (like.number == "plur" or like.gender == "masc"):
        wanted.add(like.animacy)
    return parse.inflect({str(name) for name in wanted if name})


def agreement(replacement: str, word: str) -> float:
    """1 where the replacement's last word can have the word's form, -1 where it cannot, else 0."""
    kind = part_of_speech(word)
    if kind not in _INFLECTED or not replacement:
        return 0
    rivals = [item.tag for item in _parses(replacement.split()[-1]) if _kind(item) in (kind, "NPRO")]
    own = [item.tag for item in _parses(word) if _kind(item) == kind]
    if not rivals:
        return 0
    return 1 if {_form(tag) for tag in rivals} & {_form(tag) for tag in own} else -1


def _form(tag: Any) -> tuple[str, ...]:
    nominal = tag.POS in ("NOUN", "NPRO")
    return tuple(map(str, (tag.number, tag.case, *(() if nominal else (tag.gender, tag.person, tag.mood)))))

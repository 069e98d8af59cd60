"""Edits that break a sentence's grammar, which an overlap with people's rewrites hardly shows."""

from tactful_services.detox import morphology
from tactful_services.text.lexicon import is_russian
from tactful_services.text.words import has_content

_DETERMINERS = frozenset("a an the your my his their our another some these those every".split())
_LEADING = _DETERMINERS | frozenset(
    """of to for with like about on in at from by or and than as so too very how pretty really just such
    is are was were be been being am i'm you're he's she's it's they're that's youre theyre hes thats not
    look looks looked sound sounds feel feels seem seems go own
    я ты он она они вы мы просто
    быть был была были будет это как и или совсем очень такой такая такие какой какая какие
    не за что""".split()
)
_FOLLOWING = frozenset(
    """a an the is are was were has have had will would can who that which and or but to of in on at for
    with from by if when because enough than as like now i you he she it we they""".split()
)
_SINGULAR = frozenset("a an this that another every one".split())
_PLURAL_WORDS = frozenset("people things women men guys".split())
_NOMINAL = ("NOUN", "ADJF", "NPRO", "NUMR")


def breaks_grammar(before: str, old: list[str], new: list[str], after: str) -> bool:
    if new:
        is_doubled = new[0] == before or new[-1] == after
        return is_doubled or (
            new[-1] in _PLURAL_WORDS and (before in _SINGULAR or after in ("is", "was", "has"))
        )
    if not has_content(before):
        return is_russian(old[-1]) and has_content(after) and _is_governor(old[-1])
    return _leaves_russian_stump(before, old, after) if is_russian(old[-1]) else _dangles(before, after)


def _dangles(before: str, after: str) -> bool:
    return before in _LEADING and (not has_content(after) or after in _FOLLOWING)


def _is_governor(word: str) -> bool:
    return morphology.part_of_speech(word) in ("VERB", "PREP")


def _leaves_russian_stump(before: str, old: list[str], after: str) -> bool:
    left, last, right = map(morphology.part_of_speech, (before, old[-1], after))
    if _is_governor(old[-1]) or (left == "PREP" and right not in _NOMINAL):
        return True
    is_object = last == "NOUN" and "nomn" not in morphology.grammemes(old[-1])
    if last == "NOUN" and right != "NOUN" and ("ADJF" in (left, right) or (left == "VERB" and is_object)):
        return True
    return _dangles(before, after)

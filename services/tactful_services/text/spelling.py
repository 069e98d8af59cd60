"""Reads one token through look-alike letters, digits, symbols, masks and stretching."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product

from tactful_services.text.letters import lower
from tactful_services.text.lexicon import LONGEST_WORD, Lexicon, Readings, readings

_LATIN = "abcdefghijklmnopqrstuvwxyz"
_CYRILLIC = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
_AS_ENGLISH = readings(
    "а=a в=b г=r е=e и=u,n,i к=k м=m н=h о=o п=n р=p с=c т=t у=y,u х=x ш=w ь=b я=r д=d л=l ф=f "
    "і=i,l ї=i ў=y й=u ѕ=s ј=j һ=h ԁ=d ԛ=q ԝ=w ӏ=l,i ү=y є=e ѵ=v ɑ=a ß=b,ss ð=d þ=p æ=ae,a "
    "α=a β=b γ=y δ=d ε=e ζ=z η=n,h ι=i κ=k μ=u,m ν=v,n ο=o π=n ρ=p σ=o,s ς=c,s τ=t υ=u,y χ=x ω=w "
    "ո=n ս=u օ=o հ=h ց=g "
    "0=o 1=i,l 2=z 3=e 4=a 5=s 6=b,g 7=t 8=b 9=g @=a $=s !=i,l |=i,l €=e £=l,e ¢=c ¡=i +=t '='"
) | {letter: (letter,) for letter in _LATIN}
_AS_RUSSIAN = readings(
    "a=а b=в,б,ь c=с,ц d=д e=е f=ф g=г,д h=н,х i=и,й j=й k=к l=л m=м,т n=п,н,и o=о p=р,п r=г,р,я s=с t=т "
    "u=и,у,й v=в w=ш,щ x=х,ж y=у,ы,й z=з і=и ї=и є=е ў=у ү=у ұ=у қ=к ғ=г ң=н ө=о ә=а ѕ=с ј=й ґ=г ѣ=е "
    "α=а β=в γ=у,г δ=б,д ε=е η=н,п ι=и κ=к λ=л μ=м ο=о π=п ρ=р σ=о ς=с τ=т υ=у φ=ф χ=х ω=ш "
    "ᴧ=л ᴫ=л ᴨ=п ᴦ=г ᴩ=р "
    "0=о 1=и,й 3=з,е,э 4=ч,а 6=б,ш 7=т 8=в 9=я,д @=а,я $=с !=и |=и €=е ¢=с ¡=и"
) | {letter: (letter,) for letter in _CYRILLIC}
_BY_SHAPE_ALONE = readings("a=а b=в,б,ь c=с e=е h=н k=к m=м,т n=п o=о p=р r=г t=т u=и,й x=х y=у")
_TWINS = "aceopxykmthb", "асеорхукмтнв"
_TO_CYRILLIC = str.maketrans(*_TWINS)
_TO_LATIN = str.maketrans(*reversed(_TWINS))

_ONE_ALPHABET = re.compile(r"[a-z']+|[а-я]+")
_OTHER_CYRILLIC = re.compile(r"[а-я]*[ѐ-ӿ][а-ӿ]*|[α-ω]+")
_STRETCH = re.compile(r"([^\W\d]|[$@01])\1{2,}")
# A doubled letter may be a short stretch, but not before an English ending: "hatting" is not "hating".
_DOUBLE = re.compile(r"(.)\1(?!(?:ing|ed|er|y|ie)s?$)")
_RUSSIAN_ONLY = re.compile(r"[а-я\W\d_]+")
# Roman numerals, "www", sizes and ordinals ("5th", "10шт"), model numbers ("A55") and hexadecimal.
_LITERAL = re.compile(r"(?i:[xlc]*v?iii|(\w)\1\1|\d+[^\W\d]{1,2}|0x[\da-f]+)|[A-ZА-Я]{1,2}\d{2,}\w?")
_MOST_SPELLINGS = 27
_MASKS = "*#%@$&?!_.-^~+"
_MASK_RUN = re.compile(f"[{re.escape(_MASKS)}]+")


def respell(written: str, lexicon: Lexicon) -> str | None:
    """The plain word behind a token that is not one, or None when it is best left alone."""
    token = lower(written)
    if token in lexicon.counts or token in lexicon.rude:
        return token
    if _LITERAL.fullmatch(written) or not (letters := sum(map(str.isalpha, token))):
        return None
    if _ONE_ALPHABET.fullmatch(token):
        return _respell_letters(token, lexicon, is_name=written.istitle())
    token, stretches = _STRETCH.subn(r"\1\1", token)

    spelt = (lexicon.spellings(token, table, stretched=stretches > 0) for table in _tables(token))
    found: list[str] = next(filter(None, spelt), [])
    if not token.isalpha():
        # "mp3" and "b2b" would spell something too: an innocent word must be common and mostly there.
        clear = letters >= 2 and len(token) >= 3 and not token[-1].isdigit()
        clear = clear or (letters >= 3 and token[-1] in "03" and not token[-2].isdigit())
        found = [word for word in found if word in lexicon.rude or (clear and word in lexicon.common)]
    elif _OTHER_CYRILLIC.fullmatch(token):
        # Ukrainian, Kazakh and Greek words are not misspelt Russian ones.
        found = [word for word in found if word in lexicon.rude or (word.isascii() and len(word) > 3)]
    elif not found:
        return _in_one_alphabet(token)
    return lexicon.likeliest(found)


def possible_spellings(token: str) -> Iterator[str]:
    """The likeliest ways to read a token's digits and symbols as letters, whether or not they are words."""
    for table in _tables(token) if len(token) <= LONGEST_WORD else ():
        yield from map("".join, islice(product(*(table.get(sign, sign) for sign in token)), _MOST_SPELLINGS))


def _tables(token: str) -> tuple[Readings, ...]:
    """The alphabets to try, the token's main one first."""
    if token.isascii():
        return (_AS_ENGLISH,)  # Russian in Latin letters needs the sentence around it.
    if _RUSSIAN_ONLY.fullmatch(token):
        return (_AS_RUSSIAN,)
    mostly_latin = sum(letter in _LATIN for letter in token) > sum(letter in _CYRILLIC for letter in token)
    return (_AS_ENGLISH, _AS_RUSSIAN) if mostly_latin else (_AS_RUSSIAN, _AS_ENGLISH)


def _respell_letters(token: str, lexicon: Lexicon, *, is_name: bool) -> str | None:
    table = _AS_ENGLISH if token.isascii() else _AS_RUSSIAN
    if _STRETCH.search(token):
        found = lexicon.spellings(_STRETCH.sub(r"\1\1", token), table, stretched=True)
        return lexicon.likeliest(found) or _STRETCH.sub(r"\1", token)
    found = []
    if not is_name and _DOUBLE.search(token):
        found += lexicon.spellings(token, table, stretched=True)
    if token.isascii():
        found += lexicon.spellings(token, _BY_SHAPE_ALONE)
    return lexicon.likeliest(word for word in found if word in lexicon.well_known_rude)


def _in_one_alphabet(token: str) -> str | None:
    """An unknown word with a few twins from the other alphabet still has one natural spelling."""
    latin = sum(map(str.isascii, token))
    unified = token.translate(_TO_LATIN if latin * 2 > len(token) else _TO_CYRILLIC)
    return unified if _ONE_ALPHABET.fullmatch(unified) else None


def unmask(written: str, lexicon: Lexicon, *, exact: bool = False) -> str | None:
    """The most frequent rude word that fits "f**k"; failing that, a common word with one letter hidden."""
    token = lower(written)
    visible = sum(map(str.isalpha, token))
    if not visible or len(token) > LONGEST_WORD:
        return None
    best = _fit(token, lexicon)
    if best in lexicon.rude and (visible > 2 or best in lexicon.well_known_rude):
        return best
    if exact:
        return None
    if best and visible >= 3 and len(token) == visible + 1:
        return best
    runs = list(_MASK_RUN.finditer(token))
    if len(runs) == 1 and token[0].isalpha() and token[-1].isalpha() and (visible > 2 or len(token) > 3):
        # People seldom count their stars.
        start, end = runs[0].span()
        for stars in (end - start + 1, end - start - 1, end - start + 2, end - start - 2):
            best = _fit(token[:start] + "*" * stars + token[end:], lexicon) if stars > 0 else None
            if best in lexicon.well_known_rude:
                return best
    return None


def _fit(token: str, lexicon: Lexicon) -> str | None:
    found = []
    for table in _tables(token):
        pattern: list[Sequence[str] | None] = [
            None if character in _MASKS else table.get(character, ()) for character in token
        ]
        if word := lexicon.fit(pattern):
            found.append(word)
    return lexicon.likeliest(found)

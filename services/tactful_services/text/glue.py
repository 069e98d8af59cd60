"""Finds the words in letters written without spaces."""

from tactful_services.text.lexicon import Lexicon, is_russian

LONGEST_PHRASE = 64
_LONGEST_PIECE = 16
_SECOND_PERSON = frozenset(
    ["you", "your", "youre", "yourself", "yourselves", "ur", "ты", "тебя", "тебе", "вы", "вас", "вам"]
)
_RUSSIAN_PREFIXES = (
    "вы",
    "за",
    "на",
    "не",
    "о",
    "об",
    "от",
    "пере",
    "по",
    "под",
    "при",
    "про",
    "раз",
    "рас",
    "у",
)


def is_pointed(words: list[str], lexicon: Lexicon) -> bool:
    """Whether the parts of a name are worth reading as words. A threat needs no rude word, only a "you"."""
    return any(word in lexicon.rude or word in _SECOND_PERSON for word in words)


def segment(letters: str, lexicon: Lexicon) -> list[str]:
    """The fewest common or rude words that make up `letters`. What fits none is left as single letters."""
    costs = [0.0]
    starts = [0]
    for end in range(1, len(letters) + 1):
        cost, best_start = costs[-1] + 2, end - 1
        for start in range(max(0, end - _LONGEST_PIECE), end):
            piece = letters[start:end]
            if piece in lexicon.common or piece in lexicon.rude:
                with_piece = costs[start] + 1 + 0.5 / (2 + lexicon.count(piece)) ** 0.25
                if with_piece < cost:
                    cost, best_start = with_piece, start
        costs.append(cost)
        starts.append(best_start)
    pieces = []
    end = len(letters)
    while end:
        pieces.append(letters[starts[end] : end])
        end = starts[end]
    return pieces[::-1]


class Ungluer:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._openings = frozenset(word[:4] for word in lexicon.well_known_rude)

    def split(self, token: str, *, is_tag: bool = False) -> list[str]:
        """The words of "youareanidiot". "Scunthorpe" and "cocktail" come back whole."""
        lexicon = self._lexicon
        if not 6 <= len(token) <= LONGEST_PHRASE or token in lexicon.counts:
            return [token]
        openings = self._openings
        if not (
            is_tag or token[-3:] in openings or any(token[i : i + 4] in openings for i in range(len(token)))
        ):
            return [token]
        pieces = segment(token, lexicon)
        return pieces if self._is_phrase(pieces, is_tag) else [token]

    def _is_phrase(self, pieces: list[str], is_tag: bool) -> bool:
        lexicon = self._lexicon
        rude = [piece for piece in pieces if piece in lexicon.well_known_rude]
        others = [piece for piece in pieces if piece not in lexicon.rude]
        if not lexicon.common.issuperset(others):
            return False
        token = "".join(pieces)
        if len(token) < 2.5 * len(pieces) or self._is_derived(token):
            return False
        if not _SECOND_PERSON.isdisjoint(others):
            return any(len(word) > 3 for word in rude) or ((is_tag or bool(rude)) and len(token) > 6)
        # Without a "you", short pieces are as likely to be prefixes and endings as words.
        longest_rude = max((len(word) for word in rude if is_tag or word in lexicon.common), default=0)
        if not longest_rude or len(token) < 3 * len(pieces):
            return False
        if longest_rude == 3:
            return len(pieces) > 2 and pieces[-1] in rude and min(map(len, pieces)) > 1
        if is_russian(token):
            return longest_rude > 4 and len(pieces[0]) > 2 and len(pieces[-1]) > 2 and pieces[-1] in rude
        return len(pieces) > 2 or min(map(len, pieces)) > 2

    def _is_derived(self, token: str) -> bool:
        """Whether it is a prefix and a word: "по" and "рубить", not "пор" and "убить"."""
        return any(
            token.startswith(prefix)
            and (stem := token[len(prefix) :]) in self._lexicon.counts
            and (
                stem not in self._lexicon.rude or (prefix == "вы" and stem.endswith(("ть", "л", "ла", "ли")))
            )
            for prefix in _RUSSIAN_PREFIXES
        )

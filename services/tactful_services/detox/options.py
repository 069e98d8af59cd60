"""The edits worth considering in a text, each described by the numbers that the ranker reads."""

import math
from collections.abc import Iterator, Mapping, Sequence
from os.path import commonprefix
from typing import NamedTuple

from tactful_services.detox import morphology
from tactful_services.detox.glossary import wordings
from tactful_services.detox.phrases import LONGEST_PHRASE, Phrases, Recollection
from tactful_services.detox.stumps import breaks_grammar
from tactful_services.text.lexicon import is_russian
from tactful_services.text.words import has_content, is_negation

LEAST_DOUBT = 0.08
_LEAST_WRITTEN_GAIN = -1.5
_IDIOM_BONUS, _VAGUE_COST, _STUMP_COST, _BYSTANDER_COST, _GUESS_COST = 3.0, 2.0, 6.0, 3.0, 4.0
_KINDS = ("NOUN", "VERB", "ADJF", "ADVB", "PREP")
_LEADING_WORDS = frozenset("a an the this that these those your my of to for with like about on in".split())


class Opinion(NamedTuple):
    """What the models think of one word."""

    edit: float = 0.0  # the tagger's probability of any edit
    delete: float = 0.0
    replacements: Mapping[str, float] = {}
    toxic: float = 0.0  # from the toxicity service, where the caller asked it
    frozen: bool = False


class Option(NamedTuple):
    first: int
    last: int  # exclusive
    into: str
    features: list[float]
    bias: float  # what the ranker's training cannot tell it, in its units
    is_written: bool

    def worth(self, gain: float) -> float:
        """A written wording is sound even where people seldom chose it."""
        return (max(gain, _LEAST_WRITTEN_GAIN) if self.is_written else gain) + self.bias

    def edits(self) -> dict[int, str]:
        return dict.fromkeys(range(self.first, self.last), "") | {self.first: self.into}


class Sentence:
    """`words` are in lower case, marks included, with one opinion each."""

    def __init__(self, words: Sequence[str], opinions: Sequence[Opinion], phrases: Phrases) -> None:
        self.words, self.opinions, self._phrases = words, opinions, phrases
        self.suspicion = [
            0.0 if opinion.frozen else max(opinion.edit, self._change_rate(word) ** 2)
            for word, opinion in zip(words, opinions, strict=True)
        ]

    def options(self) -> Iterator[Option]:
        doubted = [
            index
            for index, opinion in enumerate(self.opinions)
            if not opinion.frozen and max(self.suspicion[index], opinion.toxic) >= LEAST_DOUBT
        ]
        stretches = {
            (first, first + size)
            for index in doubted
            for size in range(1, LONGEST_PHRASE + 1)
            for first in range(max(0, index - size + 1), min(index, len(self.words) - size) + 1)
        }
        for first, last in sorted(stretches):
            if last - first == 1 or all(map(self._is_editable_word, range(first, last))):
                yield from self._options_for(first, last)

    def _is_editable_word(self, index: int) -> bool:
        return has_content(self.words[index]) and not self.opinions[index].frozen

    def _change_rate(self, word: str) -> float:
        return next((item.changed / (item.seen + 1) for item in self._phrases.exact([word])), 0.0)

    def _options_for(self, first: int, last: int) -> Iterator[Option]:
        words, opinions = self.words[first:last], self.opinions[first:last]
        before, after = self._neighbours(first, last)
        single, is_clause = len(words) == 1, not has_content(before + after)
        memories = [self._phrases.exact(words), [], []]
        if single:
            memories[1:] = self._phrases.by_lemma(words[0]), self._phrases.by_root(words[0])
        proposed = dict.fromkeys(item.into for memory in memories for item in memory)
        if single or min(self.suspicion[first:last]) >= 0.3:
            proposed |= dict.fromkeys(["", *(into for item in opinions for into in item.replacements)])
        elif (len(words) == 2 and self._leads(first) and self.suspicion[last - 1] >= 0.3) or is_clause:
            proposed[""] = None
        written = wordings(" ".join(words))
        proposed |= dict.fromkeys(written)
        if not proposed:
            return
        shared = self._stretch_features(first, last) + [x for item in memories for x in _familiarity(item)]
        negations = sum(map(is_negation, words))
        for into in proposed:
            new = into.split()
            keeps_negation = sum(map(is_negation, new)) == negations or _is_negative_swap(words, new)
            if new != words and (keeps_negation or into in written):
                own = [x for memory in memories for x in _support(memory, into)]
                own += [*self._replacement_features(first, last, into), into in written]
                times = sum(item.times for memory in memories for item in memory if item.into == into)
                if into in written:
                    bias = 0.0 if single else _IDIOM_BONUS
                else:
                    bias = -self._doubts(first, last, into, times) - (_VAGUE_COST if into and written else 0)
                if (into or into not in written) and breaks_grammar(before, list(words), new, after):
                    bias -= _STUMP_COST
                yield Option(first, last, into, shared + own, bias, into in written)

    def _doubts(self, first: int, last: int, into: str, times: float) -> float:
        """People change civil words too, but a rewriter that imitates them only damages the text."""
        opinions = self.opinions[first:last]
        guilt = max(*self.suspicion[first:last], *(item.toxic for item in opinions))
        is_guess = into and times < 2 and max(item.replacements.get(into, 0) for item in opinions) < 0.3
        return _BYSTANDER_COST * (1 - guilt) + (_GUESS_COST if is_guess else 0)

    def _leads(self, index: int) -> bool:
        """Whether a word is left dangling without the next one."""
        word = self.words[index] if index >= 0 else ""
        return word in _LEADING_WORDS or morphology.part_of_speech(word) == "PREP"

    def _stretch_features(self, first: int, last: int) -> list[float]:
        opinions, head = self.opinions[first:last], self.words[last - 1]
        edits = [item.edit for item in opinions]
        before, after = self._neighbours(first, last)
        kind, grammemes = morphology.part_of_speech(head), morphology.grammemes(head)
        return [
            last - first, len("".join(self.words[first:last])) / 8, math.log(len(self.words)),
            is_russian(head), min(edits), max(edits), sum(edits), min(self.suspicion[first:last]),
            min(item.delete for item in opinions), sum(item.delete for item in opinions),
            self.opinions[first - 1].edit if before else 0, self.opinions[last].edit if after else 0,
            has_content(before), has_content(after), self._leads(first - 1), self._leads(first),
            morphology.part_of_speech(before) == "ADJF", morphology.part_of_speech(after) == "VERB",
            morphology.part_of_speech(after) == "NOUN", is_negation(before),
            *(kind == name for name in _KINDS), "nomn" in grammemes, "plur" in grammemes,
        ]  # fmt: skip

    def _replacement_features(self, first: int, last: int, into: str) -> list[float]:
        opinions, new = self.opinions[first:last], into.split()
        tagged = max(item.replacements.get(into, 0) if into else item.delete for item in opinions)
        before, after = self._neighbours(first, last)
        old = " ".join(self.words[first:last])
        return [
            not into, len(new), len(into) / 8, tagged, math.log(tagged + 1e-3),
            tagged / (max(item.edit for item in opinions) + 1e-3),
            morphology.agreement(into, self.words[last - 1]), max(map(self._change_rate, new), default=0),
            bool(new) and (new[0] == before or new[-1] == after), len(commonprefix([old, into])) / 8,
            sum(word in self.words[first:last] for word in new),
        ]  # fmt: skip

    def _neighbours(self, first: int, last: int) -> tuple[str, str]:
        return self.words[first - 1] if first else "", self.words[last] if last < len(self.words) else ""


def _is_negative_swap(words: Sequence[str], new: Sequence[str]) -> bool:
    """One rude word may become a negated civil one, as "stupid" becomes "not smart"."""
    return len(words) == 1 and len(new) > 1 and is_negation(new[0])


def _familiarity(memory: Sequence[Recollection]) -> list[float]:
    seen, changed = (memory[0].seen, memory[0].changed) if memory else (0, 0)
    return [math.log1p(seen), changed / (seen + 1)]


def _support(memory: Sequence[Recollection], into: str) -> list[float]:
    times = sum(item.times for item in memory if item.into == into)
    return [math.log1p(times), times / (memory[0].seen + 0.5) if times else 0]

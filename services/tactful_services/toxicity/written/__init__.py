"""Model-written, model-labelled training text for what public toxicity data covers badly.

Every `<language>*.toml` file beside this module may hold named lists under `[words]`, shared by the files
of its language, and `[[group]]` tables with a `kind`, its `labels`, its `lines` and how many texts to
`draw` from them. In a line or a list entry, `{name}` is an entry of that list, `{one|other}` is either
alternative, and `[[...]]` surrounds the words that make the text toxic. They nest.
`{sentence}` also draws on the training data's clean sentences, so that an insult is seen in many contexts.

Openers, endings and letter case are drawn alike for all groups, so they say nothing about a label.
A group with `verbatim = true`, such as code, gets none of them.
"""

import random
import re
import tomllib
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import cycle, islice
from typing import Any, NamedTuple

LANGUAGES = ("ru", "en")

_INNERMOST_CHOICE = re.compile(r"\{(?:([a-z_]+)|([^{}|]*\|[^{}]*))\}")
_MARK = re.compile(r"\[\[(.+?)\]\]")
_LETTER = re.compile(r"[^\W\d_]")
_PLAIN_SENTENCE = re.compile(r"[A-Za-z][A-Za-z\d ,'-]{12,110}[.!?]*|[А-яЁё][А-яЁё\d ,-]{12,110}[.!?]*")
# A group with fewer distinct texts than it asks for gives up after this many tries for each.
_TRIES_PER_TEXT = 4

_Words = dict[str, list[str]]


class WrittenExample(NamedTuple):
    text: str
    language: str
    kind: str
    labels: frozenset[str]
    """Empty for a clean text."""
    marked: tuple[tuple[int, int], ...]
    """Code point offsets of the words that make the text toxic."""


def written_examples(seed: int = 0, clean_sentences: Iterable[str] = ()) -> list[WrittenExample]:
    """Expand every group. The same seed gives the same list, and no text is in it twice."""
    examples: dict[str, WrittenExample] = {}
    plain = [text.rstrip(".!?") for text in clean_sentences if _PLAIN_SENTENCE.fullmatch(text)]
    for language in LANGUAGES:
        words, groups = _load(language)
        words["sentence"] += (text for text in plain if text.isascii() == (language == "en"))
        for group in groups:
            kind, labels = group["kind"], frozenset(group["labels"])
            wanted = len(examples) + group["draw"]
            for line in _draws(group, words, random.Random(f"{seed} {language} {kind}")):
                text, marked = _unmark(line)
                examples.setdefault(text, WrittenExample(text, language, kind, labels, marked))
                if len(examples) == wanted:
                    break
    return list(examples.values())


def _load(language: str) -> tuple[_Words, list[dict[str, Any]]]:
    words: _Words = {}
    groups: list[dict[str, Any]] = []
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name):
        if file.name.startswith(language) and file.name.endswith(".toml"):
            table = tomllib.loads(file.read_text(encoding="utf-8"))
            words |= table.get("words", {})
            groups += table.get("group", [])
    return words, groups


def _draws(group: dict[str, Any], words: _Words, rng: random.Random) -> Iterator[str]:
    """Fill the lines in turn, so that each is used before any is used again."""
    lines = rng.sample(group["lines"], len(group["lines"]))
    for line in islice(cycle(lines), group["draw"] * _TRIES_PER_TEXT):
        filled = _fill(line, words, rng)
        yield filled if group.get("verbatim") else _restyle(filled, words, rng)


def _fill(line: str, words: _Words, rng: random.Random) -> str:
    while match := _INNERMOST_CHOICE.search(line):
        options = words[match[1]] if match[1] else match[2].split("|")
        line = line[: match.start()] + rng.choice(options) + line[match.end() :]
    return " ".join(line.split())


def _restyle(line: str, words: _Words, rng: random.Random) -> str:
    if rng.random() < 0.2:
        line = f"{rng.choice(words['opener'])} {line}"
    if rng.random() < 0.5 and line[-1] not in ".!?":
        line += rng.choice(words["ending"])
    if rng.random() < 0.3:
        line = line.replace(", ", " ").replace("ё", "е").replace("'", "")
    style = rng.random()
    if style < 0.03:
        return line.upper()
    if style < 0.4:
        return line.lower()
    return _LETTER.sub(lambda letter: letter[0].upper(), line, count=1)


def _unmark(line: str) -> tuple[str, tuple[tuple[int, int], ...]]:
    text, marked = "", []
    for index, part in enumerate(_MARK.split(line)):
        if index % 2:
            marked.append((len(text), len(text) + len(part)))
        text += part
    return text, tuple(marked)

"""Written wordings for common rude phrases."""

import functools
import re
import tomllib
from importlib.resources import files

from tactful_services.detox import morphology
from tactful_services.text.lexicon import is_russian


@functools.cache
def _entries(language: str) -> tuple[re.Pattern[str], list[list[str]]]:
    table = tomllib.loads(files(__package__).joinpath("glossary.toml").read_text(encoding="utf-8"))[language]
    return re.compile("|".join(f"({pattern})" for pattern in table)), list(table.values())


@functools.lru_cache(20_000)
def wordings(phrase: str) -> tuple[str, ...]:
    """The best first, inflected to fit. The phrase is in lower case."""
    last_word = phrase.rpartition(" ")[2]
    pattern, replacements = _entries("ru" if is_russian(last_word) else "en")
    if not (match := pattern.fullmatch(phrase)) or not match.lastindex:
        return ()
    inflected = (morphology.agree(into, last_word) for into in replacements[match.lastindex - 1])
    return tuple(into for into in inflected if into is not None)

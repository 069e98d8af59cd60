"""The strings that generators read, the same in training and in serving."""

from collections.abc import Sequence

import regex

SEPARATOR = ">>>"
END = "\n"
_CYRILLIC = regex.compile(r"\p{Cyrillic}")


def is_cyrillic(text: str) -> bool:
    return _CYRILLIC.search(text) is not None


def one_line(text: str) -> str:
    return " ".join(text.split())


def causal_prompt(source: str, prefix: str | None, examples: Sequence[tuple[str, str]] = ()) -> str:
    if prefix is None:
        prefix = "Перефразируй" if is_cyrillic(source) else "Paraphrase"
    lines = [f"{prefix}:"] if prefix else []
    lines += [f"{one_line(before)} {SEPARATOR} {one_line(after)}" for before, after in examples]
    return END.join([*lines, f"{one_line(source)} {SEPARATOR}"])


def causal_answer(continuation: str) -> str:
    return continuation.split(END)[0].split(SEPARATOR)[0]


def seq2seq_prompt(source: str, prefix: str | None) -> str:
    return f"{prefix}: {source}" if prefix else source

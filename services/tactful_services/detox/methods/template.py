"""A text with some words deleted and gaps where others go: what Delete, condBERT and LEWIS share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tactful_services.runtime.tokens import Tokens
from tactful_services.text.spans import Span

_CLOSING = ".,;:!?…)"


class Edit(NamedTuple):
    span: Span  # empty for an insertion, at a word's start or at the last word's end
    fill: bool


class Template(NamedTuple):
    parts: list[str]  # the text that stays, around the gaps
    replaced: list[str]  # what stood in each gap

    @classmethod
    def of(cls, text: str, edits: Iterable[Edit]) -> "Template":
        """Edits come in order. Gaps with only spaces between them become one."""
        parts: list[list[str]] = [[]]
        replaced: list[str] = []
        done = 0
        for (start, end), fill in edits:
            between, done = text[done:start], max(done, end)
            if fill and replaced and not parts[-1] and not between.strip():
                replaced[-1] = f"{replaced[-1]} {text[start:end]}".strip()
            elif fill:
                parts[-1].append(between)
                parts.append([])
                replaced.append(text[start:end])
            else:  # A deleted word takes a space with it: the one before it, or else the one after.
                if kept := between.removesuffix(" "):
                    parts[-1].append(kept)
                if kept == between and not (parts[-1] and parts[-1][-1][-1] in _CLOSING):
                    done += text[end : end + 1] == " "
        parts[-1].append(text[done:])
        return cls(["".join(part) for part in parts], replaced)

    def filled(self, fillings: Sequence[str]) -> str:
        text = self.parts[0]
        for old, new, part in zip(self.replaced, fillings, self.parts[1:], strict=True):
            if old[:1].isupper():
                new = new[:1].upper() + new[1:]
            if new:
                text += " " * text[-1:].isalnum() + new + " " * part[:1].isalnum()
            elif old and not part[:1].isalnum():
                text = text.removesuffix(" ")
            text += part
        return text

    def encoded(self, tokens: Tokens, source: str | None) -> list[list[int]]:
        """The parts as a masked model reads them: framed, and after the source if there is one."""
        parts = tokens.encode_words([part.rstrip() for part in self.parts])
        parts[0] = (tokens.prefix if source is None else tokens.framed(tokens.encode(source).ids)) + parts[0]
        parts[-1] += tokens.suffix
        return parts


def interleaved(parts: Sequence[Sequence[int]], gaps: Sequence[Sequence[int]]) -> list[int]:
    """Gaps that are not given are empty."""
    return [
        token for index, part in enumerate(parts) for row in (part, *gaps[index : index + 1]) for token in row
    ]

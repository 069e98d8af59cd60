"""The size limits of a call, which servers enforce and callers split their lists by."""

from collections.abc import Iterator, Sequence

from tactful.errors import InvalidInputError

MAX_TEXT_CHARACTERS = 100_000
MAX_TEXTS = 1_000
MAX_ALTERNATIVES = 3
MAX_MESSAGE_BYTES = 16 * 1024 * 1024
# Far below the message limit even at four bytes a character, so that one call is soon answered.
_CHARACTERS_PER_CALL = 500_000


def check_lengths(texts: Sequence[str], field: str = "texts") -> None:
    for index, text in enumerate(texts):
        if len(text) > MAX_TEXT_CHARACTERS:
            raise InvalidInputError(
                f"{field}[{index}] has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}"
            )


def check_call(texts: Sequence[str], field: str = "texts") -> None:
    if len(texts) > MAX_TEXTS:
        raise InvalidInputError(f"{field} holds {len(texts):,} texts; the limit is {MAX_TEXTS:,} a call")
    check_lengths(texts, field)


def check_paired(sources: Sequence[str], outputs: Sequence[str], field: str = "outputs") -> None:
    if len(sources) != len(outputs):
        raise InvalidInputError(f"there are {len(sources):,} sources but {len(outputs):,} {field}")


def split_calls(lengths: Sequence[int]) -> Iterator[slice]:
    """Cuts a list, given its items' lengths in characters, into parts that each fit one call."""
    start = characters = 0
    for index, length in enumerate(lengths):
        if index - start == MAX_TEXTS or (characters and characters + length > _CHARACTERS_PER_CALL):
            yield slice(start, index)
            start, characters = index, 0
        characters += length
    if lengths:
        yield slice(start, len(lengths))

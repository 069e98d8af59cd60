"""Groups sequences of like length, so that little of a batch is padding."""

from collections.abc import Iterator, Sequence

# Padding that is cheaper than one more run of the model.
_FREE_PADDING = 96
_PACKED = 4


def even_budget(lengths: Sequence[int], budget: int) -> int:
    """About `budget`, but leaving no small remainder: even one short text has to read all the weights."""
    total = sum(lengths)
    return total // max(1, round(total / budget)) + max(lengths, default=0)


def group_by_length(lengths: Sequence[int], budget: int, packed: bool = False) -> Iterator[list[int]]:
    """Yields groups of indices. A group's lengths add up to `budget` at most, unless it has one member.

    A `packed` model pays for padding in its attention only.
    """
    group: list[int] = []
    total = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[index]
        padding = length * len(group) - total
        if group and (
            total + length > budget or padding > (_FREE_PADDING + total // 2) * (_PACKED if packed else 1)
        ):
            yield group
            group, total = [], 0
        group.append(index)
        total += length
    if group:
        yield group

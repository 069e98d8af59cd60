"""The changes that turn a text into its suggestion."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from tactful.v1.gateway_pb2 import Edit
from tactful_gateway.moderation.passages import Passage
from tactful_services.text.offsets import Offsets

_UNIT = re.compile(r"\s*+(?:\w+|\S)|\s+")


def list_edits(text: str, passages: Sequence[Passage], rewrites: Sequence[str]) -> list[Edit]:
    offsets = Offsets(text)
    return [
        Edit(
            start=start,
            end=end,
            utf16_start=offsets.utf16(start),
            utf16_end=offsets.utf16(end),
            replacement=new,
        )
        for passage, rewrite in zip(passages, rewrites, strict=True)
        for start, end, new in _differences(text[passage.start : passage.end], rewrite, passage.start)
    ]


def _differences(old: str, new: str, origin: int) -> Iterator[tuple[int, int, str]]:
    before, after = _UNIT.findall(old), _UNIT.findall(new)
    places = list(accumulate(map(len, before), initial=origin))
    for operation, first, last, new_first, new_last in SequenceMatcher(None, before, after).get_opcodes():
        if operation != "equal":
            start, added = places[first], "".join(after[new_first:new_last])
            same_space = operation == "replace" and added[0] == before[first][0] == " "
            yield start + same_space, places[last], added[same_space:]

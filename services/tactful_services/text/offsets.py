"""Code-point offsets as the UTF-16 offsets that browsers count in."""

import re
from bisect import bisect_left

from tactful.v1.span_pb2 import Span

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class Offsets:
    def __init__(self, text: str) -> None:
        self._wide = [match.start() for match in _TWO_UNITS.finditer(text)]

    def utf16(self, offset: int) -> int:
        return offset + bisect_left(self._wide, offset)

    def span(self, start: int, end: int, score: float) -> Span:
        return Span(
            start=start, end=end, utf16_start=self.utf16(start), utf16_end=self.utf16(end), score=score
        )

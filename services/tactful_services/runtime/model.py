"""What the runtime needs from a model."""

from collections.abc import Callable, Sequence, Sized
from typing import Any, NamedTuple, Protocol

from tactful.v1.model_pb2 import ModelInfo


class Plan(NamedTuple):
    """The work for one item. A piece's length is its cost in tokens."""

    pieces: Sequence[Sized]
    finish: Callable[[list[Any]], Any]  # from the pieces' outputs, in order, to the item's result


class Model(Protocol):
    """Both methods run on a worker thread. Another worker may call them while `run` waits for a graph."""

    info: ModelInfo

    def plan(self, item: Any) -> Plan: ...

    def run(self, pieces: Sequence[Any]) -> Sequence[Any]:
        """One output for each piece. A piece's output must not depend on the others."""

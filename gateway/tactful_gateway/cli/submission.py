"""RuATD's submission format: `Id,Class`, with a class for every text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import typer

from tactful import AsyncClient, Detection
from tactful.errors import InvalidInputError
from tactful.results import HUMAN, MACHINE
from tactful_gateway.cli.jobs import Task
from tactful_gateway.evaluation.authors import likeliest_author

Track = Literal["binary", "generator"]
SubmissionFlag = Annotated[
    Track | None,
    typer.Option(help="For detect: write RuATD's Id,Class, with H or M, or with authors' names."),
]


@dataclass(frozen=True)
class _Answer:
    Id: str
    Class: str


def as_submission(task: Task, track: Track) -> Task:
    async def answer(client: AsyncClient, ids: Sequence[str], texts: Sequence[str]) -> list[_Answer]:
        return [
            _Answer(i, _class(item, track)) for i, item in zip(ids, await client.detect(texts), strict=True)
        ]

    return replace(
        task, columns={"id": ["Id"], **task.columns}, result=_Answer, call=answer, keeps_input=False
    )


def _class(detection: Detection, track: Track) -> str:
    author = likeliest_author(detection)
    if track == "binary":
        return "H" if author == HUMAN else "M"
    if author == MACHINE:
        raise InvalidInputError("this detector knows no generators; use --submission binary")
    return "Human" if author == HUMAN else author

"""`tactful train detector` and `tactful evaluate detector`."""

import asyncio
import json
import random
from pathlib import Path
from typing import Annotated, Literal

import typer

from tactful import Detection
from tactful.errors import InvalidInputError
from tactful.results import HUMAN
from tactful_gateway.cli import datasets, evaluate, train
from tactful_gateway.cli.commands import settings_for
from tactful_gateway.cli.options import ConfigFile, DeviceFlag, Encoding, Overwrite, PrecisionFlag, Server
from tactful_gateway.cli.train import Epochs, Files, Layers, Output, training_options
from tactful_gateway.cli.wiring import open_client
from tactful_gateway.evaluation.authors import author_of
from tactful_services.detector.samples import Document
from tactful_services.runtime.config import load_config

TextColumn = Annotated[str | None, typer.Option(help="Default: text.")]
LabelColumn = Annotated[str | None, typer.Option(help="Default: generator, class, label or machine.")]
People = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="People's texts alone. May be repeated.")
]
Recipe = Annotated[
    Literal["joined", "ngrams", "encoder", "tfidf"], typer.Option(help="The last two are RuATD's baselines.")
]

_LABEL_NAMES = ["generator", "class", "label", "machine"]
_PEOPLE_PER_FILE = 3000
_FEWEST_CHARACTERS = 60


def _read(path: Path, encoding: str, text_column: str | None, label_column: str | None) -> list[Document]:
    roles = {
        "text": [text_column] if text_column else datasets.TEXT_NAMES,
        "author": [label_column] if label_column else _LABEL_NAMES,
    }
    documents = []
    for row in datasets.read_rows(path, encoding, roles, {"story": ["story"]}):
        if not (author := author_of(row.fields["author"])):
            raise InvalidInputError(f"{path}, line {row.line}: the label is empty")
        documents.append(Document(row.fields["text"], author, str(path), row.fields.get("story", "")))
    return documents


def _read_people(path: Path, encoding: str) -> list[Document]:
    return [Document(text, HUMAN, str(path)) for text in datasets.read_texts(path, encoding)]


@train.app.command("detector")
def train_detector(
    files: Files, output: Output, recipe: Recipe = "joined", human: People = None,
    without: Annotated[list[str] | None, typer.Option(help="A generator to leave out. Repeatable.")] = None,
    text_column: TextColumn = None, label_column: LabelColumn = None,
    epochs: Epochs = None, layers: Layers = None, seed: int = 0,
    encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False, config: ConfigFile = None,
) -> None:  # fmt: skip
    """From texts labelled H or M, or with their authors: "human" or a generator's name."""
    options = training_options(output, overwrite, config, seed, epochs, layers)
    documents = [item for file in files for item in _read(file, encoding, text_column, label_column)]
    if absent := set(without or []) - {document.author for document in documents}:
        raise InvalidInputError(f"--without names {', '.join(sorted(absent))}, which the files do not have")
    for file in human or []:
        people = [item for item in _read_people(file, encoding) if len(item.text) >= _FEWEST_CHARACTERS]
        documents += random.Random(seed).sample(people, min(len(people), _PEOPLE_PER_FILE))
    from tactful_services.detector.recipe import train

    train(
        [item for item in documents if item.author not in (without or [])],
        recipe,
        options,
        load_config(config),
    )


@evaluate.app.command("detector")
def evaluate_detector(
    files: Files,
    all_human: Annotated[bool, typer.Option("--all-human", help="The files have no labels.")] = False,
    crop: Annotated[int | None, typer.Option(min=1, help="Cut texts to so many plain words.")] = None,
    text_column: TextColumn = None, label_column: LabelColumn = None, encoding: Encoding = "utf-8-sig",
    server: Server = None, device: DeviceFlag = None, precision: PrecisionFlag = None,
    config: ConfigFile = None,
) -> None:  # fmt: skip
    """Gives accuracy, AUC, a confusion matrix and corpus statistics for each file, as a JSON line."""
    from tactful_gateway.evaluation.detector import cropped, report

    settings = settings_for(server, config, device, precision)
    sets = [
        _read_people(file, encoding) if all_human else _read(file, encoding, text_column, label_column)
        for file in files
    ]
    if crop:
        sets = [[x._replace(text=text) for x in rows if (text := cropped(x.text, crop))] for rows in sets]

    async def judge() -> list[list[Detection]]:
        async with open_client(server, settings, ["detector"]) as client:
            return [await client.detect([item.text for item in rows]) for rows in sets]

    for file, rows, detections in zip(files, sets, asyncio.run(judge()), strict=True):
        figures = report([item.text for item in rows], [item.author for item in rows], detections)
        print(json.dumps({"file": str(file), **figures}, ensure_ascii=False))

"""`tactful train toxicity` and `tactful evaluate toxicity`."""

import asyncio
import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from tactful import Verdict
from tactful_gateway.cli import datasets, evaluate, train
from tactful_gateway.cli.commands import PolicyFlag, settings_for
from tactful_gateway.cli.options import ConfigFile, DeviceFlag, Encoding, Overwrite, PrecisionFlag, Server
from tactful_gateway.cli.train import Epochs, Files, Output, training_options
from tactful_gateway.cli.wiring import open_client
from tactful_services.runtime.config import load_config
from tactful_services.text.alignment import fold

Share = Annotated[
    float | None,
    typer.Option(min=0.001, max=0.999, help="How much of your traffic is toxic. Default: as in the files."),
]


def _more_files(help: str) -> Any:
    return typer.Option(metavar="FILE", help=f"{help} May be repeated.")


@train.app.command("toxicity")
def train_toxicity(
    files: Files, output: Output,
    pairs: Annotated[list[Path] | None, _more_files("Rewriting pairs, which show the words.")] = None,
    clean: Annotated[list[Path] | None, _more_files("Texts that are all clean.")] = None,
    unlabelled: Annotated[list[Path] | None, _more_files("English texts for the teacher to label.")] = None,
    lexicon: Annotated[list[Path] | None, _more_files("Obscene words, one a line.")] = None,
    teacher: Annotated[str | None, typer.Option(help="A hub classifier of English text.")] = None,
    written: Annotated[bool, typer.Option(help="Add Tactful's own model-labelled examples.")] = True,
    toxic_share_ru: Share = None, toxic_share_en: Share = None,
    epochs: Epochs = None, seed: int = 0, encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False,
    config: ConfigFile = None,
) -> None:  # fmt: skip
    """From the columns `text` and `toxic`, and any named after a label. Only the files named are used."""
    options = training_options(output, overwrite, config, seed, epochs)
    from tactful_services.toxicity.examples import Corpus

    def read(paths: list[Path] | None, reader: Callable[[Path, str], Any]) -> dict[str, Any]:
        return {str(path): reader(path, encoding) for path in paths or []}

    corpus = Corpus(
        read(files, datasets.read_labelled),
        read(pairs, datasets.read_pairs),
        read(clean, datasets.read_texts),
        read(unlabelled, datasets.read_texts),
        frozenset(
            fold(line.strip()) for lines in read(lexicon, datasets.read_texts).values() for line in lines
        ),
        written,
    )
    from tactful_services.toxicity import recipe

    shares = {name: share for name, share in {"ru": toxic_share_ru, "en": toxic_share_en}.items() if share}
    recipe.train(corpus, teacher, shares, options, load_config(config))


@evaluate.app.command("toxicity")
def evaluate_toxicity(
    files: Files,
    false_positive_rate: Annotated[float, typer.Option(min=0, max=1, help="For the threshold.")] = 0.01,
    all_clean: Annotated[bool, typer.Option("--all-clean", help="The files have no labels.")] = False,
    policy: PolicyFlag = "", encoding: Encoding = "utf-8-sig", server: Server = None,
    device: DeviceFlag = None, precision: PrecisionFlag = None, config: ConfigFile = None,
) -> None:  # fmt: skip
    """Gives AUC, F1, calibration and a threshold for each file, as a JSON line. Columns as for training."""
    from tactful_gateway.evaluation.toxicity import report

    settings = settings_for(server, config, device, precision)
    sets = [
        [(text, {"toxicity": 0.0}) for text in datasets.read_texts(file, encoding)]
        if all_clean
        else datasets.read_labelled(file, encoding)
        for file in files
    ]

    async def judge() -> list[list[Verdict]]:
        async with open_client(server, settings, ["toxicity"]) as client:
            return [await client.toxicity([text for text, _ in rows], policy) for rows in sets]

    for file, rows, verdicts in zip(files, sets, asyncio.run(judge()), strict=True):
        figures = report([truth for _, truth in rows], verdicts, false_positive_rate)
        print(json.dumps({"file": str(file), **figures}, ensure_ascii=False))

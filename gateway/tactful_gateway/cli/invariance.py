"""`tactful evaluate invariance`."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import typer

from tactful import BatchClient
from tactful.errors import InvalidInputError
from tactful_gateway.cli import datasets, evaluate
from tactful_gateway.cli.commands import Column, Format, settings_for
from tactful_gateway.cli.metrics import File
from tactful_gateway.cli.options import ConfigFile, DeviceFlag, Encoding, Overwrite, PrecisionFlag, Server
from tactful_gateway.cli.provenance import model_record, provenance
from tactful_gateway.cli.reports.writing import Json, Report, Seed, reporting
from tactful_gateway.cli.tables import open_table
from tactful_gateway.cli.wiring import open_client
from tactful_gateway.scoring import languages
from tactful_services.runtime.config import Config

_TRANSFORMED_NAMES = ["transformed", "paraphrase", "translation", *datasets.OUTPUT_NAMES]
_EXAMPLES = 10
_TEXTS_AT_ONCE = 1000


class _Predicted(NamedTuple):
    before: list[str]
    after: list[str]
    labels: list[str]  # all that the classifier knows
    run: dict[str, Any]


@evaluate.app.command()
def invariance(
    file: File,
    label_column: Annotated[str | None, typer.Option("--property", help="The column of true labels.")] = None,
    train: Annotated[Path | None, typer.Option(help="Labelled texts to train a classifier on.")] = None,
    transformed_train: Annotated[
        Path | None, typer.Option(help="For translations: labelled texts in the other language.")
    ] = None,
    features: Literal["tfidf", "embeddings"] = "tfidf",
    classifier: Annotated[str | None, typer.Option(help="A hub name or a folder.")] = None,
    transformed_classifier: Annotated[str | None, typer.Option(help="For translations: another.")] = None,
    column: Column = None, transformed_column: Column = None,
    alpha: Annotated[float, typer.Option(min=0, max=1, help="The level of significance.")] = 0.05,
    report: Report = None, json_file: Json = None, seed: Seed = 0,
    format: Format = None, encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False,
    server: Server = None, device: DeviceFlag = None, precision: PrecisionFlag = None,
    config: ConfigFile = None,
) -> None:  # fmt: skip
    """Says whether turning `text` into `transformed` shifts a property, such as sentiment or gender."""
    from tactful_gateway.evaluation.invariance import compare

    if (
        bool(train) == bool(classifier)
        or (transformed_train and not train)
        or (transformed_classifier and train)
    ):
        raise InvalidInputError(
            "give --train or --classifier, and for translations the same flag's --transformed-"
        )
    if train and not label_column:
        raise InvalidInputError("--train needs --property, the column of labels")
    if classifier and server:
        raise InvalidInputError("--classifier runs here; drop --server")
    settings = settings_for(server, config, device, precision)
    labelled = {"text": [column] if column else [*datasets.TEXT_NAMES, *datasets.SOURCE_NAMES]}
    labelled |= {"label": [label_column]} if label_column else {}
    transformed = {"transformed": [transformed_column] if transformed_column else _TRANSFORMED_NAMES}
    with reporting(report, json_file, overwrite) as show:
        given = _read(file, labelled | transformed, format, encoding)
        texts = given["text"], given["transformed"]
        if train:
            sets = [_read(path, labelled, None, encoding) for path in (train, transformed_train) if path]
            found = asyncio.run(_by_training(sets, texts, features, seed, server, settings))
        else:
            found = _by_checkpoints(
                [name for name in (classifier, transformed_classifier) if name], texts, settings
            )
        spelling = {label.casefold(): label for label in found.labels}
        truth = [spelling.get(label.casefold(), "") for label in given.get("label", [])]
        if "" in truth:
            raise InvalidInputError(
                f"{file} has labels that the classifier lacks. It knows {', '.join(found.labels)}."
            )
        findings = compare(truth or None, found.before, found.after, alpha)
        findings.run = found.run | {"input": str(file), "property": label_column}
        rows = zip(found.before, found.after, *texts, strict=True)
        names = ["before", "after", "source", "output"]
        findings.examples = [dict(zip(names, row, strict=True)) for row in rows if row[0] != row[1]][
            :_EXAMPLES
        ]
        show(findings)


def _read(path: Path, roles: datasets.Roles, format: str | None, encoding: str) -> dict[str, list[str]]:
    with open_table(path, roles, format=format, encoding=encoding) as table:
        if not (rows := list(table)):
            raise InvalidInputError(f"{path} holds no rows")
    if unlabelled := next((row for row in rows if not row.fields.get("label", "-").strip()), None):
        raise InvalidInputError(f"{path}, line {unlabelled.line}: the label is empty")
    return {role: [row.fields[role].strip() for row in rows] for role in roles}


async def _by_training(
    sets: Sequence[dict[str, list[str]]], texts: Sequence[list[str]], features: str, seed: int,
    server: str | None, settings: Config,
) -> _Predicted:  # fmt: skip
    from tactful_gateway.evaluation.invariance import check_labels, fit_classifier

    for given in sets:
        check_labels(given["label"])
    if set(sets[0]["label"]) != set(sets[-1]["label"]):
        raise InvalidInputError("the two training files must have the same labels")
    inputs: list[Any] = [*texts, *(given["text"] for given in sets)]
    run: dict[str, Any] = {"features": features, "seed": seed}
    if features == "embeddings":
        async with open_client(server, settings, ["embedding"]) as client:
            info = await client.info()
            run |= {"models": {"embedding": (await provenance(client, ["embedding"]))["models"]["embedding"]}}
            if settings.check_languages:
                used = [model for model in info.models if model.service == "embedding"]
                languages.check_vocabularies(used, (text for own in inputs for text in own))
            inputs = [await _embedded(client, own) for own in inputs]
    else:
        for own, given in zip(texts, (sets[0], sets[-1]), strict=True):
            if _mostly_cyrillic(own) != _mostly_cyrillic(given["text"]):
                raise InvalidInputError(
                    "the classifier would be trained in another alphabet than the texts have. "
                    "For translations, give --transformed-train."
                )
    models = [fit_classifier(own, given["label"], seed) for own, given in zip(inputs[2:], sets, strict=True)]
    run["classifiers"] = [
        {"C": model[-1].best_params_["C"], "validated_accuracy": model[-1].best_score_} for model in models
    ]
    before, after = models[0].predict(inputs[0]).tolist(), models[-1].predict(inputs[1]).tolist()
    return _Predicted(before, after, models[0].classes_.tolist(), run)


def _mostly_cyrillic(texts: Sequence[str]) -> bool:
    return 2 * sum(map(languages.is_cyrillic, texts)) > len(texts)


async def _embedded(client: BatchClient, texts: Sequence[str]) -> np.ndarray:
    parts = [
        np.array(
            [item.embedding for item in await client.embed(texts[start : start + _TEXTS_AT_ONCE])], np.float32
        )
        for start in range(0, len(texts), _TEXTS_AT_ONCE)
    ]
    return np.concatenate(parts)


def _by_checkpoints(names: Sequence[str], texts: Sequence[list[str]], settings: Config) -> _Predicted:
    from tactful_services.export.spec import Source
    from tactful_services.runtime.network import Network
    from tactful_services.runtime.tokens import mean_over

    networks = [Network(Source.named("toxicity", name), settings) for name in names]
    spelling = {label.casefold(): label for label in networks[0].manifest.labels}
    if spelling.keys() != {label.casefold() for label in networks[-1].manifest.labels} or len(spelling) < 2:
        raise InvalidInputError(
            "a classifier needs two labels or more, and two classifiers need the same ones"
        )

    def predict(network: Network, own: list[str]) -> list[str]:
        if settings.check_languages:
            languages.check_vocabularies([network.info], own)
        windows = [network.windows(text) for text in own]
        outputs = iter(network.run_ids([window.ids for item in windows for window in item]))
        best = (mean_over(item, [next(outputs) for _ in item]).argmax() for item in windows)
        return [spelling[network.manifest.labels[index].casefold()] for index in best]

    roles = zip(("classifier", "transformed classifier"), networks, strict=False)
    models = {role: model_record(network.info) for role, network in roles}
    before, after = predict(networks[0], texts[0]), predict(networks[-1], texts[1])
    return _Predicted(before, after, list(spelling.values()), {"models": models})

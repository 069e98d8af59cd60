"""Commands that prepare and compare rewriting methods."""

import asyncio
import contextlib
import random
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer
from tqdm import tqdm

from tactful.errors import InvalidInputError
from tactful_gateway.cli import datasets, evaluate, train
from tactful_gateway.cli.commands import settings_for
from tactful_gateway.cli.options import ConfigFile, DeviceFlag, Encoding, Overwrite, PrecisionFlag, Server
from tactful_gateway.cli.tables import open_output
from tactful_gateway.cli.train import Epochs, Files, Layers, Output, training_options
from tactful_gateway.cli.wiring import open_client, open_services, read_sentences
from tactful_gateway.rewriting import pairs as filters
from tactful_gateway.rewriting.rewriter import services_for
from tactful_services.runtime import method_config
from tactful_services.runtime.config import LABSE, LABSE_REVISION, ServiceName, load_config

Recipe = Literal["condbert", "lewis-tagger", "lewis-filler", "seq2seq", "detoxgpt"]
Limit = Annotated[int | None, typer.Option(min=1, help="Use only this many rows, drawn by the seed.")]
Floor = Annotated[float | None, typer.Option(min=0, max=1, help="Default: 0.8.")]

_BASES = {
    "condbert": method_config.MASKED_MODEL,
    "lewis-tagger": LABSE,
    "lewis-filler": method_config.MASKED_MODEL,
    "seq2seq": method_config.SEQ2SEQ_MODEL,
    "detoxgpt": method_config.CAUSAL_MODEL,
}
_REVISIONS = method_config.PINNED_REVISIONS | {LABSE: LABSE_REVISION}
_SCORERS: list[ServiceName] = ["toxicity", "embedding", "fluency"]
_DEFAULT_FLOOR = 0.8
_PAIRS_AT_ONCE = 256


def _rows(
    files: list[Path], encoding: str, limit: int | None = None, seed: int = 0
) -> list[tuple[str, list[str]]]:
    rows = [row for file in files for row in datasets.read_pairs(file, encoding) if row[0].strip() and row[1]]
    if not rows:
        raise InvalidInputError("the files hold no source with a rewrite")
    return random.Random(seed).sample(rows, limit) if limit and limit < len(rows) else rows


def _pairs(rows: list[tuple[str, list[str]]]) -> list[tuple[str, str]]:
    return [(source, rewrite) for source, rewrites in rows for rewrite in rewrites]


@train.app.command()
def words(
    files: Files, output: Output,
    holding: Annotated[Literal["pairs", "labels", "list"], typer.Option(help="The kind of file.")] = "pairs",
    encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False,
) -> None:  # fmt: skip
    """Toxic words for Delete and condBERT: from pairs, from `text` and `toxic`, or from a list of words."""
    training_options(output, overwrite, None, 0, None)
    from tactful_services.detox.methods.word_recipes import learn_words, list_words

    if holding == "list":
        list_words([word for file in files for word in read_sentences(file, encoding)], output)
    elif holding == "labels":
        rows = [row for file in files for row in datasets.read_labelled(file, encoding)]
        toxic, civil = ([text for text, known in rows if known["toxicity"] == label] for label in (1, 0))
        learn_words(toxic, civil, output)
    else:
        pairs = _pairs(_rows(files, encoding))
        learn_words([source for source, _ in pairs], [rewrite for _, rewrite in pairs], output)


@train.app.command()
def method(
    recipe: Annotated[Recipe, typer.Argument(show_default=False)], files: Files, output: Output,
    base: Annotated[str | None, typer.Option(help="A hub name or a folder. Default: the recipe's.")] = None,
    revision: Annotated[str | None, typer.Option(help="The base's hub commit.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Train every layer, not adapters.")] = False,
    prefix: Annotated[str | None, typer.Option(help="For seq2seq and detoxgpt: the instruction.")] = None,
    prompt_tokens: Annotated[int, typer.Option(min=0, max=256, help="For detoxgpt: tune only a prompt.")] = 0,
    layers: Layers = None, epochs: Epochs = None, limit: Limit = None, seed: int = 0,
    encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False, config: ConfigFile = None,
) -> None:  # fmt: skip
    """A neural rewriting method, from pairs in the columns `source` and `reference`."""
    if prompt_tokens and (recipe != "detoxgpt" or full):
        raise InvalidInputError("--prompt-tokens is for detoxgpt only, and excludes --full")
    if prefix is not None and recipe not in ("seq2seq", "detoxgpt"):
        raise InvalidInputError("--prefix is for seq2seq and detoxgpt only")
    if full and recipe == "lewis-tagger":
        raise InvalidInputError("lewis-tagger trains adapters only; drop --full")
    if layers and recipe != "lewis-tagger":
        raise InvalidInputError("--layers is for lewis-tagger only")
    base = base or _BASES[recipe]
    options = replace(
        training_options(output, overwrite, config, seed, epochs, layers),
        base=str(Path(base).resolve()) if Path(base).is_dir() else base,
        base_revision=revision or _REVISIONS.get(base),
    )
    pairs = _pairs(_rows(files, encoding, limit, seed))
    from tactful_services.detox.methods import recipes

    tuning: recipes.Tuning = "all" if full else "adapters"
    match recipe:
        case "condbert":
            recipes.condbert(pairs, options, tuning)
        case "lewis-tagger":
            recipes.lewis_tagger(pairs, options)
        case "lewis-filler":
            recipes.lewis_filler(pairs, options, tuning)
        case "seq2seq":
            recipes.seq2seq(pairs, options, tuning, prefix)
        case "detoxgpt":
            recipes.detoxgpt(pairs, options, tuning, prefix, prompt_tokens)


@train.app.command()
def filter_pairs(
    files: Files, output: Annotated[Path, typer.Option(help="The table to write.")],
    min_sta: Floor = None, min_sim: Floor = None, min_fl: Floor = None,
    paraphrases: Annotated[bool, typer.Option("--paraphrases", help="By cosine, ROUGE-L, length.")] = False,
    encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False, device: DeviceFlag = None,
    precision: PrecisionFlag = None, config: ConfigFile = None,
) -> None:  # fmt: skip
    """Keeps the pairs that are worth training on, one a row, by STA, SIM and FL."""
    given = min_sta, min_sim, min_fl
    if paraphrases and any(floor is not None for floor in given):
        raise InvalidInputError("--paraphrases has limits of its own; drop --min-sta, --min-sim and --min-fl")
    floors = filters.Floors(*(_DEFAULT_FLOOR if floor is None else floor for floor in given))
    settings, pairs = load_config(config, device=device, precision=precision), _pairs(_rows(files, encoding))

    async def judge() -> list[bool]:
        verdicts = []
        async with open_services(settings, ["embedding"] if paraphrases else _SCORERS) as services:
            for start in tqdm(range(0, len(pairs), _PAIRS_AT_ONCE), unit="batch", delay=0.5):
                part = pairs[start : start + _PAIRS_AT_ONCE]
                verdicts += await (
                    filters.are_paraphrases(services, part)
                    if paraphrases
                    else filters.reach_floors(services, part, floors)
                )
        return verdicts

    with open_output(output, ["source"], {"reference": str}, overwrite=overwrite) as writer:
        kept = [pair for pair, passed in zip(pairs, asyncio.run(judge()), strict=True) if passed]
        for source, rewrite in kept:
            writer.write({"source": source}, {"reference": rewrite})
    print(f"Kept {len(kept):,} of {len(pairs):,} pairs", file=sys.stderr)


@evaluate.app.command()
def rewriting(
    files: Files,
    method: Annotated[list[str] | None, typer.Option(help="Repeat it. Default: all that are set up.")] = None,
    output: Annotated[Path | None, typer.Option(help="A table for every rewrite.")] = None,
    limit: Limit = None, seed: int = 0, encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False,
    server: Server = None, device: DeviceFlag = None, precision: PrecisionFlag = None,
    config: ConfigFile = None,
) -> None:  # fmt: skip
    """Prints a table of STA, SIM, FL, J, ChrF and speed for each method, from `source` and `reference`."""
    from tactful_gateway.evaluation.rewriting import HEADER, measure, table_row

    settings, rows = settings_for(server, config, device, precision), _rows(files, encoding, limit, seed)
    names = list(dict.fromkeys(method or ["duplicate", "delete", method_config.DEFAULT, *settings.methods]))
    needed = [] if server else [service for name in names for service in services_for(name, settings.methods)]

    async def compare() -> dict[str, list[str]]:
        rewrites = {}
        async with open_client(server, settings, dict.fromkeys([*_SCORERS, *needed])) as client:
            print(HEADER)
            for name in names:
                rewrites[name], figures = await measure(client, name, rows)
                print(table_row(name, figures), flush=True)
        return rewrites

    table = (
        open_output(output, ["source", "method"], {"output": str}, overwrite=overwrite) if output else None
    )
    with table or contextlib.nullcontext() as writer:
        for name, rewrites in asyncio.run(compare()).items():
            for (source, _), rewrite in zip(rows, rewrites, strict=True):
                if writer:
                    writer.write({"source": source, "method": name}, {"output": rewrite})

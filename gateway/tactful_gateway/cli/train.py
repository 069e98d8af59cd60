"""`tactful train`: reads the files and hands them to a service's recipe."""

from pathlib import Path
from typing import Annotated

import typer

from tactful.errors import InvalidInputError
from tactful_gateway.cli import datasets
from tactful_gateway.cli.options import ConfigFile, Encoding, Overwrite
from tactful_services.runtime.config import load_config
from tactful_services.training.options import Options

app = typer.Typer(help="Trains a model. Run the same command again to resume it.", no_args_is_help=True)

Files = Annotated[list[Path], typer.Argument(metavar="FILE...", show_default=False)]
Output = Annotated[Path, typer.Option(help="The .safetensors file to write.")]
Epochs = Annotated[int | None, typer.Option(min=1, help="Default: the recipe's.")]
Layers = Annotated[
    int | None, typer.Option(min=1, max=12, help="LaBSE layers to keep. Default: the recipe's.")
]


def training_options(
    output: Path,
    overwrite: bool,
    config: Path | None,
    seed: int,
    epochs: int | None,
    layers: int | None = None,
) -> Options:
    if output.suffix != ".safetensors" or not output.parent.is_dir():
        raise InvalidInputError("--output must name a .safetensors file in a folder that exists")
    if output.exists() and not overwrite:
        raise InvalidInputError(f"{output} exists; pass --overwrite to replace it")
    return Options(output, load_config(config).cache_dir.expanduser(), seed, epochs, layers)


@app.command()
def fluency(
    files: Files, output: Output, epochs: Epochs = None, layers: Layers = None, seed: int = 0,
    encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False, config: ConfigFile = None,
) -> None:  # fmt: skip
    """From files of real text, in a column `text`. It makes the corruptions itself."""
    options = training_options(output, overwrite, config, seed, epochs, layers)
    texts = [datasets.read_fluent_texts(file, encoding) for file in files]
    from tactful_services.fluency.recipe import train

    train(texts, options)


@app.command()
def detox(
    files: Files, output: Output, epochs: Epochs = None, layers: Layers = None, seed: int = 0,
    encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False, config: ConfigFile = None,
) -> None:  # fmt: skip
    """From pairs, in the columns `source` and `reference`."""
    options = training_options(output, overwrite, config, seed, epochs, layers)
    pairs = [pair for file in files for pair in datasets.read_pairs(file, encoding)]
    from tactful_services.detox.recipe import train

    train(pairs, options, load_config(config))

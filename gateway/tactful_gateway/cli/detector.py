"""`tactful train detector` and `tactful evaluate detector`."""

from tactful_gateway.cli import datasets, train
from tactful_gateway.cli.options import ConfigFile, Encoding, Overwrite
from tactful_gateway.cli.train import Epochs, Files, Layers, Output, training_options


@train.app.command("detector")
def train_detector(
    files: Files, output: Output, epochs: Epochs = None, layers: Layers = None, seed: int = 0,
    encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False, config: ConfigFile = None,
) -> None:  # fmt: skip
    """From the columns `text` and `generator`, which holds "human" or a generator's name."""
    options = training_options(output, overwrite, config, seed, epochs, layers)
    authored = [datasets.read_authored(file, encoding) for file in files]
    from tactful_services.detector.recipe import train

    train(authored, options)

"""The `tactful` executable. It turns every expected failure into one line and an exit status."""

import logging
import sys

from tactful.errors import InvalidInputError, MissingExtraError, TactfulError

# The extra that brings each library that a command may import first.
_EXTRA_WITH = {
    **dict.fromkeys(["typer", "pydantic", "numpy", "regex", "tqdm", "platformdirs", "portalocker"], "cpu"),
    **dict.fromkeys(["onnxruntime", "tokenizers", "safetensors", "filelock"], "cpu"),
    **dict.fromkeys(["torch", "transformers"], "train"),
    **dict.fromkeys(["sklearn", "sacrebleu", "scipy", "pandas", "nltk", "matplotlib", "jinja2"], "evaluate"),
    **dict.fromkeys(["krippendorff", "crowdkit", "gensim", "tabulate"], "evaluate"),
}


def main() -> None:
    logging.basicConfig(format="%(message)s")
    for package in ("tactful_services", "tactful_gateway"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        _run()
    except TactfulError as error:
        print(f"tactful: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InvalidInputError) else 1)


def _run() -> None:
    try:
        from tactful_gateway.cli.app import app

        app()
    except ModuleNotFoundError as error:
        if error.name not in _EXTRA_WITH:
            raise
        raise MissingExtraError(_EXTRA_WITH[error.name], "this command") from error

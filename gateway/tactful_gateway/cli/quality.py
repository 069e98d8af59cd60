"""`tactful train quality`. It is here because the judge is shown what three services found."""

import asyncio
import sys
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from tactful.errors import InvalidInputError
from tactful.v1.fluency_pb2 import Evidence
from tactful_gateway.cli import datasets, train
from tactful_gateway.cli.options import ConfigFile, Encoding, Overwrite
from tactful_gateway.cli.wiring import open_services
from tactful_gateway.scoring.scorer import SCORERS, gather_evidence
from tactful_services.runtime.config import load_config


@train.app.command()
def quality(
    files: train.Files, output: train.Output,
    pairs: Annotated[list[Path], typer.Option(help="Sources with people's rewrites. Repeat it.")],
    encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False, config: ConfigFile = None,
) -> None:  # fmt: skip
    """From `source`, `output` and `reference`, rated in `human_sta`, `human_sim` and `human_fl`."""
    train.training_options(output, overwrite, config, 0, None)
    from tactful_gateway.cli.rewrite_files import CRITERIA, RewriteFile
    from tactful_services.fluency.quality import recipe

    rated = [RewriteFile(file, encoding=encoding).rated(CRITERIA) for file in files]
    verdicts = np.vstack([np.column_stack(list(item.ratings.values())) for item in rated])
    if not ((verdicts >= 0) & (verdicts <= 1)).all():
        raise InvalidInputError(f"each of {', '.join(CRITERIA)} must be from 0 to 1 in every row")
    parallel = [pair for file in pairs for pair in datasets.read_pairs(file, encoding)]
    triples, verdicts = recipe.with_decoys([row.triple for item in rated for row in item.rewrites], verdicts)

    async def gather() -> list[Evidence]:
        async with open_services(load_config(config), SCORERS) as services:
            return [evidence for _, evidence in await gather_evidence(services, triples)]

    for variant, spearman in recipe.train(parallel, asyncio.run(gather()), verdicts, output).items():
        print(f"Spearman {variant.replace('_', ' ')}, validated by source: {spearman:.3f}", file=sys.stderr)

"""`tactful evaluate systems` and `tactful evaluate ratings`, which both measure rewrites."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from tqdm import tqdm

from tactful.errors import InvalidInputError
from tactful_gateway.cli import evaluate
from tactful_gateway.cli.commands import Column, Format, settings_for
from tactful_gateway.cli.options import ConfigFile, DeviceFlag, Encoding, Overwrite, PrecisionFlag, Server
from tactful_gateway.cli.provenance import model_lines, provenance
from tactful_gateway.cli.reports.writing import Json, Report, Resamples, Seed, reporting
from tactful_gateway.cli.tables.columns import free_names
from tactful_gateway.cli.wiring import open_client
from tactful_gateway.cli.word_vectors import word_cosine
from tactful_gateway.evaluation.findings import Findings
from tactful_gateway.evaluation.metric import Metric
from tactful_gateway.scoring.scorer import SCORERS
from tactful_services.runtime.config import LABSE, load_config, paper_profile

if TYPE_CHECKING:
    from tactful_gateway.evaluation.measuring import Rewrite

File = Annotated[Path, typer.Argument(metavar="FILE", show_default=False)]
Models = Annotated[bool, typer.Option(help="Without them: only the metrics that need none.")]
BertScore = Annotated[bool, typer.Option("--bertscore", help="Add BERTScore.")]
Perplexity = Annotated[bool, typer.Option("--perplexity", help="Add PPL and GM, by the configured model.")]
LanguageModel = Annotated[str | None, typer.Option(help="Add PPL and GM, by this hub name or folder.")]
WordVectors = Annotated[Path | None, typer.Option(help="fastText's .bin or .vec, for CS.")]

Measured = dict[str, dict[str, Metric]]


@dataclass(frozen=True)
class _Measurer:
    models: bool
    bertscore: bool
    perplexity: bool
    language_model: str | None
    word_vectors: Path | None
    server: str | None
    device: str | None
    precision: str | None
    config: Path | None

    def measure(self, groups: Mapping[str, Sequence["Rewrite"]]) -> tuple[Measured, dict[str, Any]]:
        """Each group's metrics, and what produced them."""
        from tactful_gateway.evaluation.measuring import text_metrics

        if not self.models and (
            self.bertscore or self.perplexity or self.language_model or self.word_vectors
        ):
            raise InvalidInputError("--no-models excludes BERTScore, perplexity and --word-vectors")
        found, run = asyncio.run(self._with_models(groups)) if self.models else ({}, {})
        return {name: found.get(name, {}) | text_metrics(group) for name, group in groups.items()}, run

    async def _with_models(
        self, groups: Mapping[str, Sequence["Rewrite"]]
    ) -> tuple[Measured, dict[str, Any]]:
        from tactful_gateway.evaluation.measuring import Extras, model_metrics

        if self.server and self.language_model:
            raise InvalidInputError("a server uses its own fluency.language_model: pass --perplexity instead")
        sections: dict[str, Any] = {}
        if self.language_model:
            sections["fluency"] = {"language_model": self.language_model}
        if self.bertscore and not load_config(self.config).embedding.bertscore_model:
            sections["embedding"] = {"bertscore_model": LABSE}
        settings = settings_for(self.server, self.config, self.device, self.precision, **sections)
        if self.perplexity and not self.server and not settings.fluency.language_model:
            raise InvalidInputError("--perplexity needs a model: name one with --language-model")
        texts = (text for group in groups.values() for item in group for text in item[:2])
        cosine = word_cosine(self.word_vectors, texts) if self.word_vectors else None
        extras = Extras(self.bertscore, self.perplexity or bool(self.language_model), cosine)
        async with open_client(self.server, settings, SCORERS) as client:
            run = await provenance(client, SCORERS)
            named = tqdm(
                groups.items(), unit=" systems", disable=None if len(groups) > 1 else True, delay=0.5
            )
            found = {name: await model_metrics(client, group, extras) for name, group in named}
        return found, run | ({"word_vectors": str(self.word_vectors)} if self.word_vectors else {})


def _sign(findings: Findings, run: dict[str, Any], file: Path) -> Findings:
    findings.run = run | {"input": str(file)}
    if run:
        findings.notes.append(f"Models: {'; '.join(model_lines(run).values())}.")
        if any(run["models"][name]["name"] != paper_profile()[name]["model"] for name in SCORERS):
            findings.notes.append(
                "These are not RUSSE-2022's models: STA, SIM, FL and J are not its leaderboard's."
            )
    return findings


@evaluate.app.command()
def systems(
    file: File,
    outputs: Annotated[list[str] | None, typer.Argument(metavar="[[NAME=]OUTPUTS]...")] = None,
    rank_by: Annotated[str | None, typer.Option(help="A metric. Default: j, or ChrF with no models.")] = None,
    source_column: Column = None, output_column: Column = None, reference_column: Column = None,
    models: Models = True, bertscore: BertScore = False, perplexity: Perplexity = False,
    language_model: LanguageModel = None, word_vectors: WordVectors = None,
    report: Report = None, json_file: Json = None, resamples: Resamples = 1000, seed: Seed = 0,
    format: Format = None, encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False,
    server: Server = None, device: DeviceFlag = None, precision: PrecisionFlag = None,
    config: ConfigFile = None,
) -> None:  # fmt: skip
    """Ranks systems by the papers' metrics.

    FILE has `source` and any references. Each OUTPUTS has a system's outputs, one for each row. Without
    them, FILE also has `output` and, for several systems, `system`.
    """
    from tactful_gateway.cli.rewrite_files import RewriteFile
    from tactful_gateway.evaluation.systems import rank

    measurer = _Measurer(
        models, bertscore, perplexity, language_model, word_vectors, server, device, precision, config
    )
    given = RewriteFile(file, format, encoding, source_column, output_column, reference_column)
    with reporting(report, json_file, overwrite) as show:
        rewrites, warnings = given.systems(outputs or [])
        metrics, run = measurer.measure(rewrites)
        names = next(iter(metrics.values()))
        by = rank_by or next(name for name in ("j", "chrf", "source_chrf") if name in names)
        findings = rank(rewrites, metrics, by.lower(), resamples, seed)
        findings.warnings += warnings
        show(_sign(findings, run, file))


@evaluate.app.command()
def ratings(
    file: File,
    rating: Annotated[list[str] | None, typer.Option(help="A column. Default: those named human_*.")] = None,
    source_column: Column = None, output_column: Column = None, reference_column: Column = None,
    references: Annotated[bool, typer.Option(help="Without them: as if the file had none.")] = True,
    models: Models = True, bertscore: BertScore = False, perplexity: Perplexity = False,
    language_model: LanguageModel = None, word_vectors: WordVectors = None,
    report: Report = None, json_file: Json = None, resamples: Resamples = 500, seed: Seed = 0,
    format: Format = None, encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False,
    server: Server = None, device: DeviceFlag = None, precision: PrecisionFlag = None,
    config: ConfigFile = None,
) -> None:  # fmt: skip
    """Correlates the metrics, and the file's other columns of numbers, with people's ratings."""
    from tactful_gateway.cli.rewrite_files import RewriteFile
    from tactful_gateway.evaluation.agreement import agreement

    measurer = _Measurer(
        models, bertscore, perplexity, language_model, word_vectors, server, device, precision, config
    )
    given = RewriteFile(file, format, encoding, source_column, output_column, reference_column)
    with reporting(report, json_file, overwrite) as show:
        rated = given.rated(rating or [])
        rewrites = [item if references else item._replace(references=()) for item in rated.rewrites]
        measured, run = measurer.measure({"": rewrites})
        metrics = measured[""]
        names = free_names(list(metrics), rated.other_numbers, prefix="file_")
        metrics |= {names[column]: Metric.mean_of(values) for column, values in rated.other_numbers.items()}
        show(_sign(agreement(rewrites, rated.systems, rated.ratings, metrics, resamples, seed), run, file))

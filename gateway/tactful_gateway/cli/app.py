"""The command tree."""

import typer

from tactful_gateway.cli import (  # noqa: F401 - importing a module adds its commands
    check,
    commands,
    detector,
    evaluate,
    export,
    invariance,
    metrics,
    people,
    quality,
    rewriting,
    serve,
    toxicity,
    train,
)

app = typer.Typer(
    help="Finds toxic text, offers a civil rewrite, scores rewrites and detects machine-written text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, which hold users' text
    rich_markup_mode=None,
)
for name, summary in commands.HELP.items():
    app.command(name, help=summary)(commands.on_texts)
for command in (commands.score, serve.serve, export.export, check.check):
    app.command()(command)
app.add_typer(train.app, name="train")
app.add_typer(evaluate.app, name="evaluate")

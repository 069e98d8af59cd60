"""`tactful evaluate`. Each subject's module adds its own command."""

import typer

app = typer.Typer(help="Measures a model on labelled files.", no_args_is_help=True)

"""`tactful evaluate`. Each subject's module adds its own command."""

import typer

app = typer.Typer(help="Measures systems, models, metrics and raters.", no_args_is_help=True)

"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from tactful.errors import InvalidInputError
from tactful_services.runtime.config import SERVICES, Device, Precision, ServiceName

ConfigFile = Annotated[Path | None, typer.Option("--config", envvar="TACTFUL_CONFIG", help="A TOML file.")]
DeviceFlag = Annotated[Device | None, typer.Option(help="Where models run. Default: cpu.")]
PrecisionFlag = Annotated[Precision | None, typer.Option(help="Default: int8 on cpu, fp16 on cuda.")]
Threads = Annotated[int | None, typer.Option(help="Default: the cores that this process may use.")]
Encoding = Annotated[str, typer.Option(help="The input's encoding, such as cp1251 or utf-16.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
Server = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Default: run the models here.")]
Model = Annotated[str | None, typer.Option(help="For one SERVICE: a hub name, a folder or a trained file.")]
OneService = Annotated[ServiceName | None, typer.Argument(help="Default: all five.")]


def model_flag(service: str | None, model: str | None) -> dict[str, dict[str, str]]:
    if model is None:
        return {}
    if service not in SERVICES:
        raise InvalidInputError(f"--model needs a SERVICE: one of {', '.join(SERVICES)}")
    return {service: {"model": model}}

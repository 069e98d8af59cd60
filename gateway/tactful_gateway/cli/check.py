"""`tactful check`: a device's results against the CPU's, and its throughput."""

import asyncio
import itertools
import random
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated, Any

import numpy as np
import typer

from tactful.errors import SetupError
from tactful.v1.detox_pb2 import Original
from tactful_gateway.cli.options import ConfigFile, DeviceFlag, OneService, PrecisionFlag, Threads
from tactful_gateway.cli.wiring import open_services
from tactful_gateway.services import Services, together
from tactful_services.runtime.config import SERVICES, Config, ServiceName, load_config

_COMPARED, _CALLERS = 200, 2
_ROW = "{:<10} {:<7} {:<9} {:>10} {:>8} {:>8} {:>9}"


async def _toxicity(services: Services, texts: Sequence[str]) -> list[Any]:
    return [item.toxicity for item in await services.classify(texts)]


async def _embedding(services: Services, texts: Sequence[str]) -> list[Any]:
    return [item.embedding for item in await services.embed(texts)]


async def _fluency(services: Services, texts: Sequence[str]) -> list[Any]:
    return [item.fluency for item in await services.judge(texts)]


async def _detox(services: Services, texts: Sequence[str]) -> list[Any]:
    return [item.candidates[0] for item in await services.propose([Original(text=text) for text in texts], 1)]


async def _detector(services: Services, texts: Sequence[str]) -> list[Any]:
    return [item.machine_probability for item in await services.inspect(texts)]


# For each service: how to ask it, and the largest mean difference that two precisions may show.
_CHECKS: dict[str, tuple[Callable[[Services, Sequence[str]], Awaitable[list[Any]]], float]] = {
    "toxicity": (_toxicity, 0.01),
    "embedding": (_embedding, 0.003),
    "fluency": (_fluency, 0.03),
    "detox": (_detox, 0.1),
    "detector": (_detector, 0.02),
}


def _difference(first: Any, second: Any) -> float:
    """Of two probabilities; 1 less the cosine of two vectors; 1 for two rewrites that differ."""
    if isinstance(first, str):
        return float(first != second)
    return abs(first - second) if isinstance(first, float) else abs(1 - float(np.dot(first, second)))


def check(
    service: OneService = None,
    device: DeviceFlag = None,
    precision: PrecisionFlag = None,
    threads: Threads = None,
    seconds: Annotated[float, typer.Option(min=0.1, help="How long to time each model.")] = 5,
    config: ConfigFile = None,
) -> None:
    """Compares each model's results with those on the CPU, and measures its throughput."""
    from tactful_services.toxicity.written import written_examples

    settings = load_config(config, device=device, precision=precision, threads=threads, cache_megabytes=0)
    texts = [item.text for item in written_examples()]
    random.Random(0).shuffle(texts)
    print(_ROW.format("service", "device", "precision", "difference", "limit", "largest", "texts/s"))
    names = [service] if service else SERVICES
    if failed := [name for name in names if not asyncio.run(_passes(name, settings, texts, seconds))]:
        raise SetupError(f"these are too far from their results on the CPU: {', '.join(failed)}")


async def _passes(name: ServiceName, config: Config, texts: list[str], seconds: float) -> bool:
    ask, limit = _CHECKS[name]
    config = config.model_copy(update={name: config.service(name).model_copy(update={"address": None})})
    is_usual = (config.device, config.wanted_precision) == ("cpu", "int8")
    # int8 is what the published figures are for, and is itself compared with fp32.
    reference = config.model_copy(update={"device": "cpu", "precision": "fp32" if is_usual else None})
    async with open_services(config, [name]) as services, open_services(reference, [name]) as usual:
        results = [await ask(each, texts[:_COMPARED]) for each in (services, usual)]
        supply, done, started = itertools.cycle(texts[_COMPARED:]), 0, time.perf_counter()

        async def caller() -> None:
            nonlocal done
            while time.perf_counter() - started < seconds:
                answered = await ask(services, list(itertools.islice(supply, config.token_budget // 8)))
                done += len(answered)

        await together(*(caller() for _ in range(_CALLERS)))
        rate, (info, *_) = done / (time.perf_counter() - started), await services.describe(name)
    differences = np.array(list(map(_difference, *results)))
    figures = f"{differences.mean():.4f}", limit, f"{differences.max():.4f}", f"{rate:,.0f}"
    print(_ROW.format(name, info.device, info.precision, *figures), flush=True)
    return bool(differences.mean() <= limit)

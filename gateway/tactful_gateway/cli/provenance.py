"""What produced a run's numbers."""

from collections.abc import Collection
from typing import Any

from tactful import BatchClient
from tactful.errors import UnavailableError


def model_record(model: Any) -> dict[str, str]:
    return {name: getattr(model, name) for name in ("name", "revision", "precision", "device")}


async def provenance(client: BatchClient, services: Collection[str]) -> dict[str, Any]:
    """Of these services only, so that a job is the same in process and against a server."""
    info = await client.info()
    if down := [name for name in info.unavailable if name in services]:
        raise UnavailableError(f"these services do not answer: {', '.join(down)}")
    models = [item for item in info.models + info.other_models if item.service.split("/")[0] in services]
    return {
        "version": info.version,
        "models": {
            item.service: model_record(item) for item in sorted(models, key=lambda item: item.service)
        },
        "formula": info.formula,
        "settings": await client.settings(),
    }


def model_lines(record: dict[str, Any]) -> dict[str, str]:
    return {
        f"the {role} model": " ".join(filter(None, [model["name"], model["revision"], model["precision"]]))
        for role, model in record["models"].items()
    }

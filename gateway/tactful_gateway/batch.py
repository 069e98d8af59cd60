"""The batch stream: the gateway's calls, behind all live ones, with a failure kept to its own call."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterable, Iterator
from typing import Any

from tactful.errors import InvalidInputError, OverloadedError, TactfulError, UnavailableError
from tactful.limits import MAX_TEXTS
from tactful.v1.batch_pb2 import Failure, RunRequest, RunResponse
from tactful_gateway.gateway import Gateway
from tactful_gateway.scoring.formulas import mean_scores
from tactful_services.runtime import priority
from tactful_services.runtime.config import Config
from tactful_services.runtime.outcomes import recorded
from tactful_services.runtime.priority import traffic

# The gateway's own work on a call cannot be interrupted, so beside live calls it takes few rows at a time.
_ROWS_BESIDE_LIVE_CALLS = 8
_RETRY_SECONDS = 0.2


class Batch:
    def __init__(self, gateway: Gateway, config: Config) -> None:
        self._gateway = gateway
        self._patience = config.service_timeout_seconds
        self._settings = config.settings_digest

    async def Run(
        self, requests: AsyncIterable[RunRequest], context: Any = None
    ) -> AsyncGenerator[RunResponse, None]:
        async for request in requests:
            yield await self.answer(request)

    async def answer(self, request: RunRequest) -> RunResponse:
        name = request.WhichOneof("call") or ""
        try:
            with recorded(f"Batch{name.title()}"), priority.setting(priority.is_batch, True):
                if not name:
                    raise InvalidInputError("the message holds no call that this server knows")
                answer = {name: await self._whole(name, getattr(request, name))}
        except TactfulError as error:
            answer = {"failure": Failure(code=error.code.name, message=str(error))}
        return RunResponse(**answer, settings=self._settings)

    async def _whole(self, name: str, request: Any) -> Any:
        first, *others = [await self._part(name, part) for part in _parts(request)]
        for other in others:
            first.MergeFrom(other)
        if others and name == "score":
            first.mean.CopyFrom(mean_scores(first.results))
        return first

    async def _part(self, name: str, request: Any) -> Any:
        await traffic.lull()
        deadline = time.monotonic() + self._patience
        while True:
            try:
                response = await getattr(self._gateway, name.title())(request)
                break
            except OverloadedError:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(_RETRY_SECONDS)
        # A passing outage must not become a row of a finished file.
        if name == "moderate" and any(item.reason == "unavailable" for item in response.results):
            raise UnavailableError("a service that suggestions need does not answer; Info names it")
        return response


def _parts(request: Any) -> Iterator[Any]:
    given = {field.name: value for field, value in request.ListFields()}
    lists = {name: value for name, value in given.items() if not isinstance(value, str | int)}
    sizes = {len(value) for value in lists.values()}
    if len(sizes) != 1 or not traffic.is_recent or max(sizes) > MAX_TEXTS:  # a bad call is refused as it came
        yield request
        return
    for start in range(0, sizes.pop(), _ROWS_BESIDE_LIVE_CALLS):
        part = {name: value[start : start + _ROWS_BESIDE_LIVE_CALLS] for name, value in lists.items()}
        yield type(request)(**given | part)

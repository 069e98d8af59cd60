"""The real gateway over stand-ins for the models, whose calls a test can count, hold up or break."""

import asyncio
import contextlib
import re
from types import SimpleNamespace

from tactful.v1.toxicity_pb2 import Classification, ClassifyResponse
from tactful_gateway.batch import Batch
from tactful_gateway.gateway import Gateway
from tactful_gateway.live.service import Live
from tactful_gateway.services import Services
from tactful_gateway.transport.http.app import build_app
from tactful_gateway.transport.http.server import serving_http
from tactful_services.runtime.callers import Keys
from tactful_services.runtime.config import Config
from tactful_services.runtime.server import serving
from tactful_services.text.offsets import Offsets
from tactful_services.text.sentences import split_sentences

POLICIES = {"mask": {"action": "mask"}, "block": {"action": "block"}, "allow": {"action": "allow"}}
_RUDE = re.compile(r"\b(?:ass|kill|i\W{0,2}d\W{0,2}i\W{0,2}o\W{0,2}t)\b")


class Peer:
    """Each call waits while `is_open` is clear, and then raises `error` if there is one."""

    def __init__(self):
        self.seen, self.cancelled, self.error = [], 0, None
        self.is_open = asyncio.Event()
        self.is_open.set()

    async def _enter(self, texts):
        self.seen += texts
        try:
            await asyncio.sleep(0)
            await self.is_open.wait()
        except asyncio.CancelledError:
            self.cancelled += 1
            raise
        if self.error:
            raise self.error

    async def Classify(self, request):
        await self._enter(request.texts)
        return ClassifyResponse(results=map(_classified, request.texts))

    async def Propose(self, request):
        await self._enter([original.text for original in request.originals])
        raise AssertionError("this stand-in only waits or fails")

    async def Describe(self, request):
        await self._enter([])


def _classified(text):
    """A few words are toxic, "kill" is a threat, and "loser" stays toxic whatever is masked."""
    offsets = Offsets(text)
    toxicity = 0.9 if _RUDE.search(text) or "loser" in text else 0.1
    return Classification(
        toxicity=toxicity,
        labels={"insult": toxicity, "threat": 0.95 if "kill" in text else 0},
        words=[offsets.span(*word.span(), 0.9) for word in _RUDE.finditer(text)],
        sentences=[offsets.span(*sentence, toxicity) for sentence in split_sentences(text)],
    )


def scripted(**settings):
    config, toxicity, detox = Config(policies=POLICIES, shutdown_seconds=1, **settings), Peer(), Peer()
    gateway = Gateway(Services({"toxicity": toxicity, "detox": detox}), config)
    return SimpleNamespace(
        config=config, gateway=gateway, live=Live(gateway, config), toxicity=toxicity, detox=detox
    )


@contextlib.asynccontextmanager
async def served(**settings):
    parts = scripted(**settings)
    servicers = {"gateway": parts.gateway, "live": parts.live, "batch": Batch(parts.gateway, parts.config)}
    keys = Keys(parts.config.api_keys)
    app = build_app(parts.gateway, parts.live, parts.config, keys)
    async with (
        serving(servicers, parts.config, 0, keys=keys) as port,
        serving_http(app, parts.config, 0, asyncio.Event()) as http_port,
    ):
        parts.address, parts.url = f"127.0.0.1:{port}", f"http://127.0.0.1:{http_port}"
        parts.socket_url = f"ws://127.0.0.1:{http_port}"
        yield parts


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)

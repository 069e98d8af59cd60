"""The blocking client."""

from collections.abc import Generator, Iterable
from typing import Any, Self

import grpc

from tactful.calls import score_requests, text_requests
from tactful.connection import Tls, call_metadata, open_channel
from tactful.errors import from_rpc_error
from tactful.results import (
    Detection,
    Embedding,
    Info,
    Moderation,
    Result,
    Rewriting,
    ScoreList,
    Scores,
    Verdict,
    from_message,
)
from tactful.streams import Chunks, Draft, Drafts, Feed, Piece, Update
from tactful.v1 import gateway_pb2 as messages
from tactful.v1.gateway_pb2_grpc import GatewayServiceStub
from tactful.v1.live_pb2_grpc import LiveServiceStub


class Client:
    """Takes lists of any size, splits them into calls, and returns one result for each item, in order.

    `timeout` is in seconds, for each call; a stream lasts as long as its input does. With `batch`, its
    calls give way to other clients' calls.
    Failures raise the errors in `tactful.errors`. One client may be shared by threads.
    """

    def __init__(
        self, address: str = "127.0.0.1:50051", timeout: float | None = 300, batch: bool = False,
        *, api_key: str | None = None, tls: Tls | None = None,
    ) -> None:  # fmt: skip
        self._metadata = call_metadata(api_key, batch)
        self._channel = open_channel(grpc, address, tls)
        self._stub = GatewayServiceStub(self._channel)
        self._live = LiveServiceStub(self._channel)
        self._timeout = timeout

    def toxicity(self, texts: Iterable[str], policy: str = "") -> list[Verdict]:
        """Verdicts alone, without the work of a suggestion."""
        requests = text_requests(messages.ToxicityRequest, texts, policy=policy)
        return self._results(self._stub.Toxicity, requests, Verdict)

    def moderate(self, texts: Iterable[str], policy: str = "", alternatives: int = 0) -> list[Moderation]:
        """Verdicts and, for toxic text, a checked suggestion or the reason why there is none."""
        requests = text_requests(messages.ModerateRequest, texts, policy=policy, alternatives=alternatives)
        return self._results(self._stub.Moderate, requests, Moderation)

    def rewrite(self, texts: Iterable[str], method: str = "") -> list[Rewriting]:
        """The rewriter's own output, unchecked."""
        return self._results(
            self._stub.Rewrite, text_requests(messages.RewriteRequest, texts, method=method), Rewriting
        )

    def embed(self, texts: Iterable[str]) -> list[Embedding]:
        return self._results(self._stub.Embed, text_requests(messages.EmbedRequest, texts), Embedding)

    def detect(self, texts: Iterable[str]) -> list[Detection]:
        return self._results(self._stub.Detect, text_requests(messages.DetectRequest, texts), Detection)

    def score(
        self, sources: Iterable[str], outputs: Iterable[str], references: Iterable[str] | None = None,
        raw: bool = False,
    ) -> ScoreList:  # fmt: skip
        """STA, SIM, FL, J and `quality` for each pair. The list's `mean` has their means."""
        requests = score_requests(sources, outputs, references, raw)
        return ScoreList(self._results(self._stub.Score, requests, Scores))

    def filter_stream(
        self, chunks: Iterable[str], policy: str = "", observe: bool = False
    ) -> Generator[Piece, None, None]:
        """A chatbot's output, checked sentence by sentence. `chunks` is read in another thread."""
        return self._stream(self._live.Filter, Chunks(chunks, policy, observe), Piece)

    def typing_session(
        self, drafts: Iterable[str | Draft], policy: str = ""
    ) -> Generator[Update, None, None]:
        """Verdicts and suggestions for a message's drafts, numbered from 1 and read in another thread."""
        return self._stream(self._live.Typing, Drafts(drafts, policy), Update)

    def info(self) -> Info:
        return from_message(Info, self._call(self._stub.Info, messages.InfoRequest()))

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _results(self, method: Any, requests: Iterable[Any], kind: type[Result]) -> list[Result]:
        return [
            from_message(kind, item) for request in requests for item in (self._call(method, request)).results
        ]

    def _call(self, method: Any, request: Any) -> Any:
        try:
            return method(request, timeout=self._timeout, metadata=self._metadata)
        except grpc.RpcError as error:
            raise from_rpc_error(error) from None

    def _stream(self, method: Any, feed: Feed, kind: type[Result]) -> Generator[Result, None, None]:
        call = method(iter(feed), metadata=self._metadata)
        try:
            for response in call:
                yield from_message(kind, response)
                if feed.is_last(response):
                    return
        except grpc.RpcError as error:
            raise from_rpc_error(error) from None
        finally:
            call.cancel()
        if feed.error:
            raise feed.error

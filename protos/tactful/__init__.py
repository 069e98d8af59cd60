"""The Tactful client."""

from tactful.async_client import AsyncClient
from tactful.client import Client
from tactful.errors import DeadlineError, InvalidInputError, OverloadedError, TactfulError, UnavailableError
from tactful.results import Detection, Embedding, Info, Moderation, Rewriting, Scores, Span, Verdict

__all__ = [
    "AsyncClient",
    "Client",
    "DeadlineError",
    "Detection",
    "Embedding",
    "Info",
    "InvalidInputError",
    "Moderation",
    "OverloadedError",
    "Rewriting",
    "Scores",
    "Span",
    "TactfulError",
    "UnavailableError",
    "Verdict",
]

"""The Tactful client."""

from tactful.async_client import AsyncClient
from tactful.batch_client import BatchClient
from tactful.client import Client
from tactful.connection import Tls
from tactful.errors import (
    AuthenticationError,
    DeadlineError,
    InvalidInputError,
    OverloadedError,
    TactfulError,
    UnavailableError,
)
from tactful.results import Detection, Edit, Embedding, Info, Moderation, Rewriting, Scores, Span, Verdict
from tactful.streams import Draft, Piece, Update

__all__ = [
    "AsyncClient",
    "AuthenticationError",
    "BatchClient",
    "Client",
    "DeadlineError",
    "Detection",
    "Draft",
    "Edit",
    "Embedding",
    "Info",
    "InvalidInputError",
    "Moderation",
    "OverloadedError",
    "Piece",
    "Rewriting",
    "Scores",
    "Span",
    "TactfulError",
    "Tls",
    "UnavailableError",
    "Update",
    "Verdict",
]

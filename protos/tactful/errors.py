"""Errors that carry their gRPC status, so that they cross the network as themselves."""

from typing import ClassVar

import grpc


class TactfulError(Exception):
    """The base of every error that Tactful raises. Messages never hold users' text."""

    code: ClassVar[grpc.StatusCode] = grpc.StatusCode.INTERNAL


class InvalidInputError(TactfulError, ValueError):
    """The input is malformed or past a limit. Sending it again will not help."""

    code = grpc.StatusCode.INVALID_ARGUMENT


class OverloadedError(TactfulError):
    """A queue is full. Try again later."""

    code = grpc.StatusCode.RESOURCE_EXHAUSTED


class UnavailableError(TactfulError):
    """The server, or a service that it needs, cannot be reached."""

    code = grpc.StatusCode.UNAVAILABLE


class DeadlineError(TactfulError, TimeoutError):
    code = grpc.StatusCode.DEADLINE_EXCEEDED


class AuthenticationError(TactfulError):
    """The API key is missing or unknown."""

    code = grpc.StatusCode.UNAUTHENTICATED


class SetupError(TactfulError):
    """The configuration, a model or the machine does not allow what was asked."""

    code = grpc.StatusCode.FAILED_PRECONDITION


class MissingExtraError(SetupError):
    def __init__(self, extra: str, purpose: str) -> None:
        super().__init__(f'{purpose} needs the "{extra}" extra: run pip install ".[{extra}]" in the checkout')


def from_status(code: grpc.StatusCode, message: str | None) -> TactfulError:
    kinds = (
        InvalidInputError,
        OverloadedError,
        UnavailableError,
        DeadlineError,
        SetupError,
        AuthenticationError,
    )
    kind = next((kind for kind in kinds if kind.code == code), TactfulError)
    return kind(message or code.name)


def from_rpc_error(error: grpc.RpcError) -> TactfulError:
    return from_status(error.code(), error.details())

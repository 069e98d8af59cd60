"""How a client reaches a server: balancing, retries, TLS and the API key."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import grpc

from tactful.errors import SetupError
from tactful.limits import MAX_MESSAGE_BYTES

# On any call, this makes it give way to the others.
BATCH_METADATA = ("tactful-priority", "batch")
REQUEST_ID = "x-request-id"
# What a header can carry as it is.
KEY_PATTERN = r"^[A-Za-z0-9._~+/=-]+$"

# No call changes anything, so any may be sent again. A stream is, only until its first reply.
# CANCELLED is what a server that is shutting down says of a call that it had not yet begun.
_RETRIES = {
    "maxAttempts": 4,
    "initialBackoff": "0.01s",
    "maxBackoff": "0.05s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],
}


class Pems(NamedTuple):
    ca: bytes | None
    key: bytes | None
    cert: bytes | None


@dataclass(frozen=True)
class Tls:
    """PEM files. Without `ca`, public authorities are trusted. `cert` and `key` are for mutual TLS."""

    ca: str | Path | None = None
    cert: str | Path | None = None
    key: str | Path | None = None

    def read(self) -> Pems:
        if bool(self.cert) != bool(self.key):
            raise SetupError("TLS needs both a certificate and its key, or neither")
        try:
            return Pems(
                *(Path(path).read_bytes() if path else None for path in (self.ca, self.key, self.cert))
            )
        except OSError as error:
            raise SetupError(f"cannot read the TLS file {error.filename}: {error.strerror}") from None


def open_channel(library: Any, address: str, tls: Tls | None, is_service: bool = False) -> Any:
    """`library` is `grpc` or `grpc.aio`."""
    service_config: dict[str, Any] = {
        "loadBalancingConfig": [{"round_robin": {}}],
        "methodConfig": [{"name": [{}], "retryPolicy": _RETRIES}],
    }
    if is_service:
        service_config["healthCheckConfig"] = {"serviceName": ""}
    options = {
        "grpc.service_config": json.dumps(service_config),
        "grpc.service_config_disable_resolution": 1,
        "grpc.per_rpc_retry_buffer_size": MAX_MESSAGE_BYTES,
        "grpc.max_receive_message_length": -1,
        "grpc.max_reconnect_backoff_ms": 1_000,
        "grpc.dns_min_time_between_resolutions_ms": 1_000,
        # Notices a server that has vanished. A gateway's proxy may allow a ping only every five minutes.
        "grpc.keepalive_time_ms": 10_000 if is_service else 330_000,
        "grpc.http2.max_pings_without_data": 0,
    }
    if tls is None:
        return library.insecure_channel(address, list(options.items()))
    return library.secure_channel(address, grpc.ssl_channel_credentials(*tls.read()), list(options.items()))


def call_metadata(api_key: str | None, batch: bool = False) -> tuple[tuple[str, str], ...]:
    metadata = [BATCH_METADATA] if batch else []
    if api_key := (api_key or "").strip():  # a key that was read from a file ends in a line break
        if not re.match(KEY_PATTERN, api_key):  # gRPC's own error would quote it
            raise SetupError("an API key holds only Latin letters, digits and . _ ~ + / = -")
        metadata.append(("authorization", f"Bearer {api_key}"))
    return tuple(metadata)

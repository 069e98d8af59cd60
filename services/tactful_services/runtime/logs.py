"""A server's log, in lines or JSON. No exception's message reaches it: one may quote a user's text."""

import json
import logging
import os
import traceback
from datetime import UTC, datetime
from typing import Any

from tactful_services.runtime.callers import caller
from tactful_services.runtime.config import Config


class _Lines(logging.Formatter):
    def formatException(self, info: Any) -> str:
        return place_of(info[1]) if info[1] else ""

    def format(self, record: logging.LogRecord) -> str:
        request_id = caller.get().request_id
        return f"[{request_id}] {super().format(record)}" if request_id else super().format(record)

    def formatMessage(self, record: logging.LogRecord) -> str:
        # After its first line, asyncio shows the failed task, and its exception with it.
        return record.message.partition("\n")[0] if record.name == "asyncio" else record.message


class _Json(_Lines):
    def format(self, record: logging.LogRecord) -> str:
        who = caller.get()
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": logging.Formatter.format(self, record),
            "request_id": who.request_id,
            "key_name": who.key_name,
            **getattr(record, "fields", {}),
        }
        return json.dumps({name: value for name, value in entry.items() if value not in (None, "")})


def place_of(error: BaseException) -> str:
    return f"{type(error).__name__} at:\n{''.join(traceback.format_tb(error.__traceback__))}"


def configure(config: Config) -> None:
    # gRPC's core writes lines of its own, which can quote a header. It reads this when it is first used.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    for handler in logging.getLogger().handlers:
        handler.setFormatter(_Json() if config.log_format == "json" else _Lines())
    logging.getLogger("tactful_services.calls").setLevel(logging.DEBUG if config.log_calls else logging.INFO)

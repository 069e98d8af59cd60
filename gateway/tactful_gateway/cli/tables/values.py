"""Cell values as text."""

import json
import math
import re
from datetime import date, time
from typing import Any

_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool | list | tuple | dict):
        return as_json(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, date | time) else str(value)


def as_json(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=as_text)
    except ValueError:  # JSON has no NaN or infinity
        return as_json(json.loads(json.dumps(value, default=as_text), parse_constant=lambda _: None))


def encode_text(text: str) -> bytes:
    # JSON input can hold half a surrogate pair, which UTF-8 cannot. This keeps it as its escape.
    return text.encode(errors="backslashreplace")


def guard_formula(text: str) -> str:
    return "'" + text if _needs_guard(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _needs_guard(text) else text


def _needs_guard(text: str) -> bool:
    # Looking past the text's own apostrophes makes the guard reversible.
    text = text.lstrip("'")
    return bool(_FORMULA_START.match(text)) and not _PLAIN_NUMBER.fullmatch(text)

"""A table's cells as text."""

from typing import Any


def heading(name: str) -> str:
    return name.replace("_", " ").capitalize()


def cell(value: Any) -> str:
    if isinstance(value, dict):
        return f"{cell(value['value'])} [{cell(value['low'])}, {cell(value['high'])}]"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 0.0001 else f"{value:.{2 if abs(value) >= 10 else 4}f}"
    return "-" if value is None else str(value)

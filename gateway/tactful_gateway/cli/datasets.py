"""Labelled files for training and evaluation, read whole."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from tactful.errors import InvalidInputError
from tactful.results import LABELS
from tactful_gateway.cli.tables import Row, open_table
from tactful_gateway.cli.tables.values import as_text

# The later names are those of RUSSE-2022, detoxGPT's pairs, ParaDetox and RuCoLA.
_PARADETOX_SOURCES = ["en_toxic_comment", "ru_toxic_comment", "toxic_sentence"]
_PARADETOX_REFERENCES = ["en_neutral_comment", "ru_neutral_comment", "neutral_sentence"]
TEXT_NAMES = ["text", "toxic_comment", "sentence", *_PARADETOX_SOURCES]
SOURCE_NAMES = ["source", "toxic_comment", *_PARADETOX_SOURCES, "toxic"]
OUTPUT_NAMES = ["output", "rewrite"]
REFERENCE_NAMES = [
    "reference",
    "reference1",
    "neutral_comment1",
    "polite_comment",
    "neutral1",
    *_PARADETOX_REFERENCES,
]
REWRITE_NAMES = {
    "first": REFERENCE_NAMES,
    "second": ["reference2", "neutral_comment2", "neutral2"],
    "third": ["reference3", "neutral_comment3", "neutral3"],
}
_YES_OR_NO = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}

Roles = Mapping[str, Sequence[str]]


def read_rows(path: Path, encoding: str, required: Roles, optional: Roles | None = None) -> list[Row]:
    with open_table(path, required, optional or {}, encoding=encoding) as table:
        return list(table)


def yes_or_no(path: Path, row: Row, role: str) -> bool:
    try:
        return _YES_OR_NO[row.fields[role].strip().lower()]
    except KeyError:
        raise InvalidInputError(f'{path}, line {row.line}: "{role}" must be 1, 0, true or false') from None


def number(path: Path, row: Row, column: str) -> float:
    """NaN for an empty cell. Spreadsheets in many countries write a decimal comma."""
    text = as_text(row.cells.get(column)).strip().lower()
    if text in ("", "na", "n/a", "null"):
        return math.nan
    try:
        value = float(_YES_OR_NO.get(text, text.replace(",", ".")))
    except ValueError:
        value = math.inf
    if math.isinf(value):
        raise InvalidInputError(f'{path}, line {row.line}: "{column}" must be a number, or empty')
    return value


def read_fluent_texts(path: Path, encoding: str) -> list[str]:
    rows = read_rows(path, encoding, {"text": ["text", "sentence", *REWRITE_NAMES["first"]]})
    return [row.fields["text"] for row in rows]


def read_pairs(path: Path, encoding: str) -> list[tuple[str, list[str]]]:
    """Each toxic source with its one to three rewrites."""
    later = {role: names for role, names in REWRITE_NAMES.items() if role != "first"}
    rows = read_rows(path, encoding, {"source": SOURCE_NAMES, "first": REWRITE_NAMES["first"]}, later)
    return [
        (
            row.fields["source"],
            [text for role in REWRITE_NAMES if (text := row.fields.get(role, "").strip())],
        )
        for row in rows
    ]


def read_texts(path: Path, encoding: str) -> list[str]:
    return [row.fields["text"] for row in read_rows(path, encoding, {"text": TEXT_NAMES})]


def read_labelled(path: Path, encoding: str) -> list[tuple[str, dict[str, float]]]:
    """Each text with what is known of it: toxicity always, and any kinds that the file gives."""
    kinds = {"label": ["label"]} | {label: [label] for label in LABELS}
    rows = read_rows(path, encoding, {"text": TEXT_NAMES, "toxic": ["toxic", "toxicity"]}, kinds)
    named = [row.fields.get("label", "").strip().lower() for row in rows]
    # One name a row says that a text is of that kind, and says little of the other kinds.
    absent = {label: 0.0 for label in ("insult", "threat") if label in named}
    labelled = []
    for row, name in zip(rows, named, strict=True):
        targets = {"toxicity": float(yes_or_no(path, row, "toxic"))}
        if name in LABELS:
            targets |= ({} if name == "threat" else absent) | {name: 1.0}
        given = [label for label in LABELS if row.fields.get(label, "").strip()]
        labelled.append((row.fields["text"], targets | {x: float(yes_or_no(path, row, x)) for x in given}))
    return labelled

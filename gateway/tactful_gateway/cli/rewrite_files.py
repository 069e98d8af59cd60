"""Files of rewrites for evaluation, read whole."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tactful.errors import InvalidInputError
from tactful_gateway.cli import datasets
from tactful_gateway.cli.inputs import Input, open_rows, read_outputs
from tactful_gateway.cli.tables import Row
from tactful_gateway.cli.tables.columns import comparable
from tactful_gateway.evaluation.measuring import Rewrite
from tactful_gateway.evaluation.systems import DUPLICATE

_SYSTEM = {"system": ["system", "method"]}
_JOINT = "human_j"
CRITERIA = ["human_sta", "human_sim", "human_fl"]
_NOT_METRICS = ("id", "index", "row", "column_1", "unnamed:_0")

Systems = dict[str, list[Rewrite]]


class Rated(NamedTuple):
    rewrites: list[Rewrite]
    systems: list[str]
    ratings: dict[str, np.ndarray]  # the main one first
    other_numbers: dict[str, np.ndarray]


@dataclass(frozen=True)
class RewriteFile:
    path: Path
    format: str | None = None
    encoding: str = "utf-8-sig"
    source_column: str | None = None
    output_column: str | None = None
    reference_column: str | None = None

    def systems(self, outputs: Sequence[str]) -> tuple[Systems, list[str]]:
        """Each system's rewrites of the same sources, Duplicate's last, and any warnings."""
        rows, _ = self._read(has_outputs=not outputs)
        found, warnings = (self._from_files(rows, outputs), []) if outputs else self._from_rows(rows)
        if taken := found.keys() & {DUPLICATE, "metric"}:
            raise InvalidInputError(
                f'the name "{taken.pop()}" is in use in the report; give the system another'
            )
        copies = [item._replace(output=item.source) for item in next(iter(found.values()))]
        return found | {DUPLICATE: copies}, warnings

    def rated(self, wanted: Sequence[str]) -> Rated:
        rows, roles = self._read(
            has_outputs=True, also_required={f"rating {name}": [name] for name in wanted}
        )
        columns = [
            column
            for column in dict.fromkeys(c for row in rows for c in row.cells)
            if column not in roles.values()
        ]

        def numbers(column: str) -> np.ndarray:
            return np.array([datasets.number(self.path, row, column) for row in rows])

        ratings = {name: numbers(roles[f"rating {name}"]) for name in wanted}
        human = {comparable(column): column for column in columns if comparable(column).startswith("human")}
        if not wanted:
            ratings = {name: numbers(column) for name, column in human.items()}
            if _JOINT not in ratings and all(name in ratings for name in CRITERIA):
                ratings[_JOINT] = np.prod([ratings[name] for name in CRITERIA], axis=0)
            ratings = dict(sorted(ratings.items(), key=lambda item: item[0] != _JOINT))
        if not ratings or np.isnan(next(iter(ratings.values()))).all():
            raise InvalidInputError(
                f'{self.path}: no ratings in a column such as "{_JOINT}". Name yours with --rating.'
            )
        others = {}
        for column in columns:
            if (name := comparable(column)) not in (*human, *_NOT_METRICS) and not name.endswith("_id"):
                with contextlib.suppress(InvalidInputError):  # a column of words
                    if not np.isnan(values := numbers(column)).all():
                        others[name] = values
        return Rated([_rewrite(row) for row in rows], list(map(self._system, rows)), ratings, others)

    def _read(
        self, has_outputs: bool, also_required: datasets.Roles | None = None
    ) -> tuple[list[Row], dict[str, str]]:
        """The rows, and each role's column."""
        required = {
            "source": [self.source_column] if self.source_column else [*datasets.SOURCE_NAMES, "text"]
        }
        if has_outputs:
            required["output"] = [self.output_column] if self.output_column else datasets.OUTPUT_NAMES
        if self.reference_column:
            required["first"] = [self.reference_column]
        optional = _SYSTEM | ({} if self.reference_column else datasets.REWRITE_NAMES)
        given = Input(self.path, self.format, self.encoding)
        with open_rows(given, {**required, **(also_required or {})}, optional) as opened:
            if not (rows := _all_good(opened.rows, self.path)):
                raise InvalidInputError(f"{self.path} holds no rows")
            return rows, opened.roles

    def _system(self, row: Row) -> str:
        if not (system := row.fields.get("system", "output").strip()):
            raise InvalidInputError(f"{self.path}, line {row.line}: the system has no name")
        return system

    def _from_files(self, rows: list[Row], outputs: Sequence[str]) -> Systems:
        found: Systems = {}
        given = Input(self.path, encoding=self.encoding, output_column=self.output_column)
        for argument in outputs:
            name, _, path = ("", "", argument) if Path(argument).exists() else argument.rpartition("=")
            if (name := name or Path(path).stem) in found:
                raise InvalidInputError(f'two systems are named "{name}". Name each, as in first=outputs.txt')
            with contextlib.ExitStack() as stack:
                own = _all_good(read_outputs(Path(path), given, str(self.path), len(rows), stack), Path(path))
            found[name] = [
                _rewrite(row)._replace(output=output.fields["output"])
                for row, output in zip(rows, own, strict=True)
            ]
        return found

    def _from_rows(self, rows: list[Row]) -> tuple[Systems, list[str]]:
        found: dict[str, dict[tuple[str, int], Rewrite]] = defaultdict(dict)
        seen: Counter[tuple[str, str]] = Counter()
        for row in rows:
            system, source = self._system(row), row.fields["source"]
            found[system][source, seen[system, source]] = _rewrite(row)
            seen[system, source] += 1
        keys = dict.fromkeys(key for own in found.values() for key in own)
        if not (shared := [key for key in keys if all(key in own for own in found.values())]):
            raise InvalidInputError(f"{self.path}: no source has an output from every system")
        missing = len(keys) - len(shared)
        warnings = [f"{missing:,} of {len(keys):,} sources are left out: some system has no output for them."]
        return {
            system: [own[key] for key in shared] for system, own in found.items()
        }, warnings if missing else []


def _all_good(rows: Iterable[Row], path: Path) -> list[Row]:
    """A figure must not quietly be of fewer rows than the file has."""
    listed = list(rows)
    if bad := next((row for row in listed if row.problem), None):
        raise InvalidInputError(f"{path}, line {bad.line}: {bad.problem}")
    return listed


def _rewrite(row: Row) -> Rewrite:
    references = (row.fields.get(role, "") for role in datasets.REWRITE_NAMES)
    return Rewrite(row.fields["source"], row.fields.get("output", ""), tuple(filter(str.strip, references)))

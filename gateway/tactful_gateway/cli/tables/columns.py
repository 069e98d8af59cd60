"""Matching a file's column names to the roles that a command needs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from tactful_gateway.cli.tables.source import Source


def comparable(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


@dataclass(frozen=True)
class WantedColumns:
    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]]

    def missing(self, columns: Iterable[str]) -> list[str]:
        present = set(map(comparable, columns))
        return [role for role, names in self.required.items() if present.isdisjoint(map(comparable, names))]

    def describe_missing(self, columns: Iterable[str]) -> str:
        # The names found are left out: in a file with no header they are users' text.
        accepted = (
            " or ".join(f'"{name}"' for name in self.required[role]) for role in self.missing(columns)
        )
        return (
            f"no column named {', and none named '.join(accepted)}. Add or rename it, or name yours by flag."
        )

    def assign(self, source: Source, columns: Sequence[str]) -> dict[str, str]:
        """The file's column for each role that has one."""
        if self.missing(columns):
            raise source.error(self.describe_missing(columns), 1)
        roles = {}
        for role, names in {**self.required, **self.optional}.items():
            for name in names:
                matches = [column for column in columns if comparable(column) == comparable(name)]
                if len(matches) > 1:
                    raise source.error(f'{len(matches)} columns could be "{name}". Rename all but one.')
                if matches:
                    roles[role] = matches[0]
                    break
        return roles


def refuse_doubled(source: Source, columns: Sequence[str], line: int | None = None) -> None:
    first_positions: dict[str, int] = {}
    for position, name in enumerate(columns, 1):
        if (first := first_positions.setdefault(name, position)) != position:
            raise source.error(f"columns {first} and {position} have the same name. Rename one.", line)


def free_names(columns: Sequence[str], added: Iterable[str], prefix: str) -> dict[str, str]:
    """For each added column, a name that no other has."""
    taken = set(map(comparable, columns))
    names = {}
    for column in added:
        name = column
        while comparable(name) in taken:
            name = prefix + name
        taken.add(comparable(name))
        names[column] = name
    return names

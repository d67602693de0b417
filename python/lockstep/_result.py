"""What a comparison found."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from decimal import Decimal
from importlib import import_module
from typing import Any, Dict, Iterable, Iterator

Record = Dict[str, Any]

OWN_COLUMNS = ("table", "kind", "column", "source", "target")


class LockstepError(Exception):
    """The comparison was refused, or failed. `code` is stable, and the manual lists each."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def records_of(difference: Record) -> Iterator[Record]:
    key = {
        "key_" + name if name in OWN_COLUMNS else name: value
        for name, value in difference["key"].items()
    }
    for changed in difference.get("fields") or [{}]:
        values = {name: changed.get(name) for name in ("column", "source", "target")}
        yield {"table": difference["table"], "kind": difference["kind"], **key, **values}


@dataclass(frozen=True)
class Result:
    verdict: str  # "match" or "mismatch".
    accepted: bool  # A mismatch that is within `allow_mismatches`.
    tables: list[Record] = field(repr=False)  # Their counts, notices and causes, as in the JSON.
    notices: list[Record] = field(repr=False)
    # One for each missing row and each changed value, which is given as text.
    differences: list[Record] = field(repr=False)

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> Result:
        *items, summary = (json.loads(line, parse_float=Decimal) for line in lines if line)
        differences = (item for item in items if item["type"] == "difference")
        return cls(
            verdict=summary["verdict"],
            accepted=summary.get("accepted", False),
            tables=[item for item in items if item["type"] == "table"],
            notices=summary["notices"],
            differences=[record for each in differences for record in records_of(each)],
        )

    @property
    def matches(self) -> bool:
        return self.verdict == "match"

    def __bool__(self) -> bool:
        raise TypeError("true could mean 'same' or 'different'; test `matches`")

    def to_pandas(self) -> Any:
        return import_module("pandas").DataFrame(self._columns())

    def to_polars(self) -> Any:
        return import_module("polars").DataFrame(self._columns(), strict=False)

    def to_arrow(self) -> Any:
        return import_module("pyarrow").table(self._columns())

    def _columns(self) -> dict[str, list[Any]]:
        keys = (name for record in self.differences for name in record if name not in OWN_COLUMNS)
        names = dict.fromkeys((*OWN_COLUMNS[:2], *keys, *OWN_COLUMNS[2:]))
        return {name: [record.get(name) for record in self.differences] for name in names}

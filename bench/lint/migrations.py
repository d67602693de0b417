"""The migrations under test, and how each is divided into transactions."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

# Up to the next semicolon that is outside a comment, a string and a $$ body.
STATEMENT = re.compile(r"(?:--[^\n]*\n|'[^']*'|\$\$.*?\$\$|[^;])+;", re.DOTALL)


def split_statements(sql: str) -> list[str]:
    return [re.sub(r"(?m)^--.*", "", text).strip() for text in STATEMENT.findall(sql)]


@dataclass(frozen=True)
class Migration:
    path: Path
    sql: str

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def filed_as_harmful(self) -> bool:
        return self.path.parent.name == "harmful"

    @property
    def wrapped(self) -> bool:
        """Whether the tool that applies the file puts one transaction around it."""
        return not re.search(r"(?m)^(-- transaction: off|BEGIN;)$", self.sql)

    def transactions(self) -> list[str]:
        """The texts to send to a connection in autocommit mode, one for each transaction."""
        if self.wrapped:
            return [f"BEGIN; {self.sql} COMMIT;"]
        texts: list[str] = []
        for statement in split_statements(self.sql):
            if texts and texts[-1].startswith("BEGIN;") and not texts[-1].endswith("COMMIT;"):
                texts[-1] += statement
            else:
                texts.append(statement)
        return texts


def read_migrations(cases: Path) -> list[Migration]:
    paths = sorted(cases.glob("harmful/*.sql")) + sorted(cases.glob("harmless/*.sql"))
    return [Migration(path, path.read_text()) for path in paths]

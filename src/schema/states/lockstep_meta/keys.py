"""Indexes, checks and unique constraints, as far as PostgreSQL, MySQL and SQLite agree."""

from __future__ import annotations

import re

import sqlalchemy as sa

from .additions import Additions
from .fields import Fields, listed, refuse_unknown

ONLY_POSTGRES = "only PostgreSQL has it"
POSTGRES_INDEX_FIELDS = (
    *("include", "with_params", "tablespace"),
    *("nulls_not_distinct", "postgresql_ops"),
)
SORTING = re.compile(r"(.*?)((?:\s+(?:ASC|DESC))?(?:\s+NULLS\s+(?:FIRST|LAST))?)", re.I | re.S)


def index_keys(index: Fields) -> list[tuple[str, str]]:
    """Each column or expression, with its sort order."""
    texts = [str(each).strip() for each in listed(index["columns"])]
    keys = [(found[1], found[2].strip()) for text in texts if (found := SORTING.fullmatch(text))]
    if index.has("expression"):
        keys.append((f"({index['expression']})", ""))
    if not keys:
        index.refuse("columns", "is missing")
    names = [key for key, _ in keys]
    for field in ("column_sorting", "postgresql_ops"):
        for name in index[field] or {}:
            if name not in names:
                refuse_unknown(f"{index.place}.{field}", name, names, "column")
    return keys


def index_elements(index: Fields, table: sa.Table, out: Additions) -> str:
    names = {column.name for column in table.columns}
    elements = []
    for key, order in index_keys(index):
        words = [
            out.quote(key) if key in names else key,
            (index["postgresql_ops"] or {}).get(key),
            (index["column_sorting"] or {}).get(key, order),
        ]
        elements.append(" ".join(filter(None, words)))
    return f"({', '.join(elements)})"


def index_name(index: Fields, table: sa.Table) -> str:
    if index.has("name"):
        return str(index["name"])
    words = [word for key, _ in index_keys(index) for word in re.findall(r"\w+", key)]
    method = (index["using"] or "btree").lower()
    suffix = [] if method == "btree" else [method]
    return "_".join(["uq" if index["unique"] else "idx", table.name, *words, *suffix])


def create_index(index: Fields, table: sa.Table, out: Additions, kind: str = "") -> str:
    """The statement up to the name of the table."""
    words = ["CREATE", "UNIQUE" if index["unique"] else "", kind, "INDEX"]
    name = out.quote(index_name(index, table))
    return f"{' '.join(filter(None, words))} {name} ON {out.name_of(table)}"


def named(constraint: Fields, definition: str, out: Additions) -> str:
    name = constraint["name"]
    return f"CONSTRAINT {out.quote(name)} {definition}" if name else definition


def check_expression(check: Fields) -> str:
    if check.has("sql") and check.has("expression"):
        check.refuse("sql", "and 'expression' are both set")
    return str(check["sql"] or check.need("expression"))


def plain_check(check: Fields, out: Additions) -> str:
    check.forbid(["no_inherit"], ONLY_POSTGRES)
    return named(check, f"CHECK ({check_expression(check)})", out)


def plain_unique(unique: Fields, out: Additions) -> str:
    unique.forbid(
        ["nulls_not_distinct", "deferrable", "initially_deferred", "include"], ONLY_POSTGRES
    )
    return named(unique, f"UNIQUE ({out.quote_all(listed(unique.need('columns')))})", out)

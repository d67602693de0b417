"""A Meta on SQLite."""

from __future__ import annotations

import re
from typing import Any

import sqlalchemy as sa

from . import keys, vocabulary
from .additions import Additions, generate
from .fields import TEXT, Fields
from .models import Model

FIELD = dict.fromkeys(("generated", "generated_mode", "collate"), TEXT)

# A STRICT table takes only these types. The first pattern that matches decides; the rest is TEXT.
STRICT_TYPES = (
    ("INT|BOOL", "INTEGER"),
    ("REAL|FLOA|DOUB|NUMERIC|DECIMAL", "REAL"),
    ("BLOB|BINARY", "BLOB"),
    ("^ANY$", "ANY"),
)


def strict_type(kind: str) -> str:
    name, collate, collation = kind.partition(" COLLATE ")
    matches = (strict for pattern, strict in STRICT_TYPES if re.search(pattern, name.upper()))
    return next(matches, "TEXT") + collate + collation


def apply_column(column: Any, field: Fields, out: Additions) -> None:
    mode = field.choice("generated_mode", ("STORED", "VIRTUAL"))
    if field.has("generated"):
        generate(column, field["generated"], is_stored=mode != "VIRTUAL")
    elif mode == "VIRTUAL":
        field.forbid(["generated_mode"], "'generated' is not set")
    if field.has("collate"):
        out.column_clauses[column].append(f"COLLATE {field['collate']}")


def index_statement(index: Fields, table: sa.Table, out: Additions) -> str:
    index.forbid(keys.POSTGRES_INDEX_FIELDS, keys.ONLY_POSTGRES)
    index.choice("using", ("BTREE",))
    where = f" WHERE {index['where']}" if index["where"] else ""
    return f"{keys.create_index(index, table, out)} {keys.index_elements(index, table, out)}{where}"


def apply(model: Model, out: Additions) -> None:
    table, meta, columns = model
    if meta["sq_without_rowid"]:
        table.dialect_options["sqlite"]["with_rowid"] = False
    if meta["sq_strict"]:
        out.retype.update(dict.fromkeys(table.columns, strict_type))
        if not table.dialect_options["sqlite"].get("strict"):
            out.last_options[table].append("STRICT")
    for column, fields in columns:
        apply_column(column, fields.part("sq", FIELD), out)
    for check in meta.entries(["checks"], vocabulary.CHECK):
        out.constraints[table].append(keys.plain_check(check, out))
    for unique in meta.entries(["uniques"], vocabulary.UNIQUE):
        out.constraints[table].append(keys.plain_unique(unique, out))
    for index in meta.entries(["indexes", "sq_indexes"], vocabulary.INDEX):
        out.after[table].append(index_statement(index, table, out))

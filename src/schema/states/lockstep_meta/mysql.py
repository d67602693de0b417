"""A Meta on MySQL and MariaDB."""

from __future__ import annotations

import re
from typing import Any

import sqlalchemy as sa

from . import keys, vocabulary
from .additions import Additions
from .fields import FLAG, TEXT, Fields
from .models import Model

TABLE_OPTIONS = ("engine", "charset", "collate", "row_format", "auto_increment")
FIELD = {"unsigned": FLAG, **dict.fromkeys(("charset", "collate", "on_update"), TEXT)}
MARIADB_FIELD = {**FIELD, "invisible": FLAG, "without_overlaps": FLAG, "sequence": TEXT}


def for_mariadb(clause: str) -> str:
    """One dialect serves both servers, and MySQL reads this as a comment."""
    return f"/*M! {clause} */"


def retyped(kind: str, stated: dict[str, Any]) -> str:
    """The Meta's character set and collation replace those of the SQLAlchemy type."""
    if stated.get("unsigned") and "UNSIGNED" not in kind:
        kind += " UNSIGNED"
    found = re.fullmatch(r"(.*?)(?: CHARACTER SET (\w+))?(?: COLLATE (\S+))?", kind, re.S)
    assert found is not None
    charset, collation = stated.get("charset", found[2]), stated.get("collate", found[3])
    words = [found[1], charset and f"CHARACTER SET {charset}", collation and f"COLLATE {collation}"]
    return " ".join(filter(None, words))


def apply_column(column: Any, fields: Fields, out: Additions) -> None:
    mariadb = fields.part("mdb", MARIADB_FIELD)
    mariadb.forbid(["sequence"], "use a Sequence or a server_default on the column")
    mariadb.forbid(["without_overlaps"], "it needs a period, which a model cannot declare")
    stated = fields.part("my", FIELD).values
    stated.update({name: mariadb[name] for name in FIELD if mariadb.has(name)})
    if stated:
        out.retype[column] = lambda kind: retyped(kind, stated)
    default = str(getattr(column.server_default, "arg", "")).upper()
    if "on_update" in stated and "ON UPDATE" not in default:
        out.column_clauses[column].append(f"ON UPDATE {stated['on_update']}")
    if mariadb["invisible"]:
        out.column_clauses[column].append(for_mariadb("INVISIBLE"))


def index_statement(index: Fields, table: sa.Table, out: Additions) -> str:
    index.forbid(keys.POSTGRES_INDEX_FIELDS, keys.ONLY_POSTGRES)
    index.forbid(["where"], "MySQL has no partial indexes")
    method = index.choice("using", ("BTREE", "HASH", "FULLTEXT", "SPATIAL")) or ""
    is_kind = method in ("FULLTEXT", "SPATIAL")
    words = [
        keys.create_index(index, table, out, method if is_kind else ""),
        keys.index_elements(index, table, out),
        f"USING {method}" if method and not is_kind else "",
        index["comment"] and f"COMMENT {out.string(index['comment'])}",
    ]
    return " ".join(filter(None, words))


def apply_options(table: sa.Table, meta: Fields, out: Additions) -> None:
    for name in TABLE_OPTIONS:
        if meta.has(f"my_{name}"):
            table.dialect_options["mysql"][name] = str(meta[f"my_{name}"])
    if meta["mdb_page_compressed"]:
        out.first_options[table].append(for_mariadb("PAGE_COMPRESSED=1"))
    if level := meta["mdb_page_compression_level"]:
        out.first_options[table].append(for_mariadb(f"PAGE_COMPRESSION_LEVEL={level}"))


def apply(model: Model, out: Additions) -> None:
    table, meta, columns = model
    apply_options(table, meta, out)
    for column, fields in columns:
        apply_column(column, fields, out)
    for check in meta.entries(["checks", "my_checks"], vocabulary.CHECK):
        out.constraints[table].append(keys.plain_check(check, out))
    for unique in meta.entries(["uniques", "my_uniques"], vocabulary.UNIQUE):
        out.constraints[table].append(keys.plain_unique(unique, out))
    for index in meta.entries(["indexes", "my_indexes"], vocabulary.INDEX):
        out.after[table].append(index_statement(index, table, out))

"""ClickHouse's dictionaries."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from .fields import Fields


def source_setting(name: str, value: Any, writer: Any) -> str:
    if name == "named_collection":
        return f"NAME {value}"
    if isinstance(value, Mapping):
        inner = " ".join(source_setting(key, each, writer) for key, each in value.items())
        return f"{name.upper()}({inner})"
    text = writer.quote(value) if isinstance(value, str) else int(value)
    return f"{name.upper()} {text}"


def source_text(spec: Fields, writer: Any) -> str:
    source = spec.need("source")
    if isinstance(source, str):
        return source
    kinds = list(source.items()) if isinstance(source, Mapping) else []
    if len(kinds) != 1 or not isinstance(kinds[0][1], Mapping):
        spec.refuse("source", "must be a string, or a dict from one kind of source to its settings")
    return source_setting(kinds[0][0], kinds[0][1], writer)


def dictionary_options(spec: Fields, table: sa.Table, writer: Any) -> dict[str, Any]:
    layout = str(spec.need("layout"))
    clauses = {
        "source": source_text(spec, writer),
        "layout": layout if "(" in layout else f"{layout.upper()}()",
    }
    if "DIRECT" not in layout.upper():
        clauses["lifetime"] = str(spec.need("lifetime"))
    key = spec["primary_key"] or [column.name for column in table.columns][:1]
    return {"dictionary": clauses, "primary_key": key}

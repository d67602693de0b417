"""Finds each table's Meta, and merges it with those of the model's bases and mixins."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import sqlalchemy as sa

from . import vocabulary
from .fields import (
    Fields,
    MetaError,
    attributes_of,
    class_attributes,
    is_from_dbwarden,
    listed,
    nearest,
    refuse_unknown,
)

NEAR_MISS = 0.85


class Model(NamedTuple):
    table: sa.Table
    meta: Fields
    columns: list[tuple[sa.Column[Any], Fields]]


def has_prefix(name: str) -> bool:
    """Not "my_", with which anybody's own attribute may start."""
    return name.partition("_")[0] in vocabulary.PREFIXES and not name.startswith("my_")


def is_column_class(name: str, value: Any) -> bool:
    """A column may have the name of an attribute, as `comment` often does."""
    return isinstance(value, type) and name not in ("ch", "ch_engine", "pg_partition")


def resembles(name: str, value: Any) -> bool:
    if is_column_class(name, value):
        inner = class_attributes(value) if value.__name__ == name else {}
        return any(
            has_prefix(each) or nearest(each, vocabulary.COLUMN, NEAR_MISS) for each in inner
        )
    return has_prefix(name) or nearest(name, vocabulary.TABLE, NEAR_MISS) is not None


def is_ours(meta: Any) -> bool:
    """Other libraries put a `class Meta` on models too."""
    if not isinstance(meta, type):
        return False
    attributes = class_attributes(meta)
    if any(map(is_from_dbwarden, meta.__mro__)):
        return True
    if vocabulary.OF_OTHER_LIBRARIES.intersection(attributes):
        return any(name in vocabulary.ENGINE_TABLE for name in attributes)
    return any(resembles(name, value) for name, value in attributes.items())


def entry_key(entry: Any) -> Any:
    name = entry.get("name") if isinstance(entry, Mapping) else getattr(entry, "name", None)
    return name if isinstance(name, str) else id(entry)


class MergedMeta:
    """Attributes, and those of each column, with later declarations over earlier ones."""

    def __init__(self) -> None:
        self.table: dict[str, Any] = {}
        self.columns: dict[str, dict[str, Any]] = {}

    def add(self, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            if is_column_class(name, value):
                self.columns.setdefault(name, {}).update(attributes_of(value))
            elif name in vocabulary.ADDITIVE and isinstance(value, (list, tuple)):
                kept = {entry_key(entry) for entry in value}
                earlier = [e for e in listed(self.table.get(name)) if entry_key(e) not in kept]
                self.table[name] = [*earlier, *value]
            else:
                self.table[name] = value


def mapper_of(cls: type) -> Any:
    return sa.inspect(cls, raiseerr=False) if "_sa_class_manager" in vars(cls) else None


def declared_by(owner: type, parent: Any) -> dict[str, Any]:
    """What the Meta of `owner` gives to a table. `parent` maps the table that this one joins."""
    meta = vars(owner).get("Meta")
    attributes = class_attributes(meta) if meta is not None and is_ours(meta) else {}
    if parent is None or not issubclass(parent.class_, owner):
        return attributes
    if mapper_of(owner) is not None:
        return {}
    # Indexes, constraints and columns of a shared base have gone to the parent's table.
    return {
        name: value
        for name, value in attributes.items()
        if name not in vocabulary.ADDITIVE and not is_column_class(name, value)
    }


def merge(classes: list[type], parent: Any = None) -> MergedMeta:
    merged = MergedMeta()
    for owner in dict.fromkeys(base for cls in classes for base in reversed(cls.__mro__)):
        merged.add(declared_by(owner, parent))
    return merged


def to_model(cls: type, table: sa.Table, merged: MergedMeta, by_attribute: dict[str, Any]) -> Model:
    place = f"{cls.__name__}.Meta"
    meta = Fields(place, merged.table, vocabulary.TABLE)
    by_name = {**by_attribute, **{column.name: column for column in table.columns}}
    columns = []
    for name, attributes in merged.columns.items():
        if name not in by_name:
            refuse_unknown(place, name, by_name, "column")
        columns.append((by_name[name], Fields(f"{place}.{name}", attributes, vocabulary.COLUMN)))
    return Model(table, meta, columns)


def mapped_model(table: sa.Table, mappers: list[Any]) -> Model | None:
    """`mappers` are those of one table: several under single-table inheritance."""
    mappers = sorted(mappers, key=lambda each: (len(each.class_.__mro__), each.class_.__name__))
    parent = mappers[0].inherits
    while parent is not None and parent.local_table is table:
        parent = parent.inherits
    merged = merge([each.class_ for each in mappers], None if mappers[0].concrete else parent)
    if not merged.table and not merged.columns:
        return None
    by_attribute = {
        name: column
        for mapper in mappers
        for name, column in mapper.columns.items()
        if getattr(column, "table", None) is table
    }
    return to_model(mappers[0].class_, table, merged, by_attribute)


def mapped_models(classes: list[type], tables: list[sa.Table]) -> list[Model]:
    """The models of those `tables` that have a Meta, in the same order."""
    mappers: dict[Any, list[Any]] = {}
    for mapper in filter(None, map(mapper_of, classes)):
        mappers.setdefault(mapper.local_table, []).append(mapper)
    found = (mapped_model(table, mappers[table]) for table in tables if table in mappers)
    return [model for model in found if model is not None]


def apply_common(model: Model) -> None:
    """What is the same on every engine."""
    table, meta, columns = model
    if meta["comment"] is not None:
        table.comment = meta["comment"] or None
    for column, fields in columns:
        if fields["comment"] is not None:
            column.comment = fields["comment"] or None
    key = [column.name for column in table.primary_key.columns]
    if meta.has("primary_key") and list(meta["primary_key"]) != key:
        meta.refuse("primary_key", f"differs from the columns with primary_key=True, {key}")


def refuse_other_views(model: Model, prefix: str) -> None:
    """Passing over these attributes, like others of another engine, would make a view a table."""
    meta = model.meta
    spec = attributes_of(meta["ch"])
    marks = {
        "pg_view_query": meta["pg_view_query"] is not None,
        "ch_select_statement": meta["ch_select_statement"] is not None,
        "ch_dictionary": meta.has("ch_dictionary"),
        "ch": any(spec.get(name) is not None for name in ("select", "select_statement", "source")),
    }
    for name, is_set in marks.items():
        if is_set and not name.startswith(prefix):
            raise MetaError(
                f"{meta.place}: '{name}' declares a view or dictionary of another engine; "
                "give --engine, or name a base that holds only this engine's models"
            )

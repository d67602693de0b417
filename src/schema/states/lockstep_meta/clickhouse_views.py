"""ClickHouse's materialized and aggregating views, and the classes that declare them."""

from __future__ import annotations

import datetime
import decimal
import re
import sys
import typing
import uuid
from typing import Any

import sqlalchemy as sa

from .clickhouse_storage import engine_of, setting_values, storage_options, unwrapped
from .fields import ANY, LIST, TEXT, Fields, MetaError, listed, refuse_unknown
from .models import Model, mapper_of, merge, to_model

AGGREGATE = {"func": TEXT, "arg": ANY, "arg_types": LIST, "alias": TEXT}
STORAGE_FIELDS = ("order_by", "primary_key", "partition_by", "sample_by", "ttl", "settings")
NO_POPULATE = "ClickHouse does not populate a view that has a target; insert the rows yourself"

ANNOTATED_TYPES: dict[Any, Any] = {
    bool: sa.Boolean(),
    int: sa.Integer(),
    float: sa.Float(),
    str: sa.String(),
    bytes: sa.LargeBinary(),
    datetime.date: sa.Date(),
    datetime.datetime: sa.DateTime(),
    decimal.Decimal: sa.Numeric(),
}
RESULT_TYPES = (
    (r"toDate|toMonday|toStartOf(Week|Month|Quarter|Year|ISOYear)", "Date"),
    (r"toDateTime|toStartOf(Day|Hour|Minute|(Five|Ten|Fifteen)Minutes)", "DateTime"),
    (r"toYYYYMM(DD)?", "UInt32"),
    (r"toYear", "UInt16"),
    (r"toMonth|toHour|toDayOfWeek|toDayOfMonth", "UInt8"),
    (r"toString|lower|upper|domain", "String"),
)


def annotated_type(owner: type, name: str) -> Any:
    scope = vars(sys.modules[owner.__module__])
    annotation = getattr(owner, "__annotations__", {}).get(name)
    found = eval(annotation, scope) if isinstance(annotation, str) else annotation
    while typing.get_args(found) and typing.get_origin(found) not in (list, dict):
        found = next(each for each in typing.get_args(found) if each is not type(None))
    # In `date: Mapped[date] = mapped_column()`, the annotation sees the column and not the type.
    return scope.get(name) if found is vars(owner)[name] else found


def type_column(column: Any, owner: type, name: str) -> None:
    found = annotated_type(owner, name)
    if found is uuid.UUID:
        column.info.setdefault("type", "UUID")
    elif isinstance(found, type) and found in ANNOTATED_TYPES:
        column.type = ANNOTATED_TYPES[found]


def unmapped_model(cls: Any, metadata: sa.MetaData) -> Model | None:
    """A view may be a class with a `__tablename__` and columns that SQLAlchemy does not map."""
    if any(map(mapper_of, [cls, *type.__subclasses__(cls)])) or vars(cls).get("__abstract__"):
        return None
    merged = merge([cls])
    if merged.table.get("ch") is None:
        return None
    columns: dict[str, Any] = {}
    for name, value in vars(cls).items():
        column = value if isinstance(value, sa.Column) else getattr(value, "column", None)
        if isinstance(column, sa.Column):
            column.name = column.key = column.name or name
            if isinstance(column.type, sa.types.NullType):
                type_column(column, cls, name)
            columns[name] = column
    return to_model(cls, sa.Table(cls.__tablename__, metadata, *columns.values()), merged, columns)


def element_of(value: Any) -> Any:
    value = unwrapped(value)
    return value.__clause_element__() if hasattr(value, "__clause_element__") else value


def select_item(element: Any, writer: Any) -> str:
    if not isinstance(element, sa.sql.expression.Label):
        return str(writer.expression(element))
    text, name = writer.expression(element.element), identifier(element.name, writer)
    return str(text) if text == name else f"{text} AS {name}"


def identifier(name: str, writer: Any) -> str:
    return name if name.isidentifier() else str(writer.quote(name, "`"))


def query_of(spec: Fields, name: str, writer: Any) -> Any:
    """A whole query, or the columns of one, which then reads the one table that they name."""
    elements = [element_of(each) for each in listed(spec[name])]
    if len(elements) == 1 and not isinstance(elements[0], sa.sql.expression.ColumnElement):
        return elements[0]
    sources = {table for each in elements for table in getattr(each, "_from_objects", ())}
    if len(sources) != 1:
        spec.refuse(name, "must be a whole query, or columns that read exactly one table")
    items = ", ".join(select_item(each, writer) for each in elements)
    return f"SELECT {items} FROM {writer.name_of(sources.pop())}"


def refresh_options(spec: Fields, writer: Any) -> dict[str, Any]:
    """Takes the settings of a refresh out of `spec`, and leaves those of the storage."""
    if not spec.has("refresh"):
        return {"populate": spec["populate"] or None}
    spec.forbid(["populate"], "'refresh' is set too")
    settings = dict(spec["settings"] or {})
    own = {name: settings.pop(name) for name in list(settings) if name.startswith("refresh_")}
    spec.values["settings"] = settings
    clause = f" SETTINGS {writer.settings_text(setting_values(own))}" if own else ""
    return {"refresh": spec["refresh"] + clause}


def materialized_view(spec: Fields, writer: Any) -> dict[str, Any]:
    """The view's options, which include a storage unless it has a target."""
    query = query_of(spec, "select" if spec["select"] is not None else "select_statement", writer)
    options = {"view": query, "materialized": True, **refresh_options(spec, writer)}
    spec.forbid(["projections", "indexes"], "this is a view")
    if engine_of(spec)["name"] == "MaterializedView":
        del spec.values["engine"]
    target = spec["to"] or spec["to_table"]
    if target is None:
        return options
    spec.forbid(["populate"], NO_POPULATE)
    spec.forbid(["engine", *STORAGE_FIELDS], "the view's target has its own storage")
    is_plain_class = isinstance(target, type) and not hasattr(target, "__table__")
    return {**options, "to": target.__tablename__ if is_plain_class else target}


def feeder(table: sa.Table, options: dict[str, Any]) -> sa.Table:
    """The view that fills a class which is its target."""
    info = {"clickhouse": {**options, "to": table}}
    return sa.Table(f"{table.name}_mv", sa.MetaData(), schema=table.schema, info=info)


class Aggregation:
    """Derives the columns of a target, and the query that fills it, from one spec."""

    def __init__(self, spec: Fields, tables: dict[str, sa.Table], writer: Any) -> None:
        """`tables` are by their own names and by those of their classes."""
        self.spec, self.writer = spec, writer
        stated = spec.need("source")
        name = str(getattr(stated, "__tablename__", None) or getattr(stated, "name", stated))
        self.source = tables.get(name)
        self.source_name = name if self.source is None else writer.name_of(self.source)

    def type_of(self, element: Any) -> str:
        inner = element.element if isinstance(element, sa.sql.expression.Label) else element
        if isinstance(inner, str) and inner.isidentifier() and self.source is not None:
            if inner not in self.source.columns:
                refuse_unknown(self.spec.place, inner, self.source.columns.keys(), "column")
            inner = self.source.columns[inner]
        if isinstance(inner, sa.sql.expression.ColumnClause) and hasattr(inner, "info"):
            return str(self.writer.column_type(inner, False))
        if not isinstance(getattr(inner, "type", sa.types.NULLTYPE), sa.types.NullType):
            return str(self.writer.type_of(inner.type))
        text = self.writer.expression(inner)
        for pattern, name in RESULT_TYPES:
            if re.fullmatch(rf"({pattern})\(.*\)", text):
                return name
        raise MetaError(
            f"{self.spec.place}: the type of {text} is unknown; give the function a type_=, or "
            "declare the column on the class"
        )

    def key(self, stated: Any) -> tuple[str, Any, str]:
        """Its name, what gives its type, and its place in the query."""
        element = element_of(stated)
        if isinstance(element, str):
            found = re.fullmatch(r"(.*)\s+AS\s+(\w+)", element, re.I | re.S)
            inner, name = found.groups() if found else (element, element)
        else:
            is_named = not isinstance(element, sa.sql.functions.FunctionElement)
            inner, name = element, getattr(element, "name", "") if is_named else ""
        if not name or "(" in name:
            self.spec.refuse("group_by", f"needs a label for {self.writer.expression(element)}")
        return name, inner, select_item(element, self.writer)

    def state(self, aggregate: Fields) -> tuple[str, str, str]:
        """Its name, its type, and its place in the query."""
        name = aggregate.need("alias")
        function, bracket, parameters = aggregate.need("func").partition("(")
        arguments = [element_of(each) for each in listed(aggregate["arg"])]
        types = listed(aggregate["arg_types"]) or [self.type_of(each) for each in arguments]
        texts = ", ".join(map(self.writer.expression, arguments))
        return (
            name,
            f"AggregateFunction({', '.join([aggregate['func'], *map(str, types)])})",
            f"{function}State{bracket}{parameters}({texts}) AS {identifier(name, self.writer)}",
        )

    def fill(self, table: sa.Table) -> str:
        """Adds the columns that the class does not declare, and returns the query."""
        self.spec.need("aggregates")
        keys = [self.key(each) for each in listed(self.spec["group_by"])]
        states = [self.state(each) for each in self.spec.entries(["aggregates"], AGGREGATE)]
        for name, element, _ in keys:
            if name not in table.columns:
                table.append_column(sa.Column(name, info={"type": self.type_of(element)}))
        for name, kind, _ in states:
            if name not in table.columns:
                table.append_column(sa.Column(name))
            table.columns[name].info["type"] = kind
        items = ", ".join(item for _, _, item in [*keys, *states])
        groups = ", ".join(identifier(name, self.writer) for name, _, _ in keys)
        return f"SELECT {items} FROM {self.source_name}" + (groups and f" GROUP BY {groups}")

    def storage(self, table: sa.Table) -> dict[str, Any]:
        # DBWarden's helper makes a tuple of any value, and so splits one string into letters.
        for name in ("order_by", "ttl"):
            parts = listed(self.spec[name])
            is_split = all(isinstance(each, str) and len(each) == 1 for each in parts)
            if is_split and not all(each in table.columns for each in parts):
                self.spec.values[name] = "".join(parts)
        return {"engine": "AggregatingMergeTree", **storage_options(self.spec, self.writer)}

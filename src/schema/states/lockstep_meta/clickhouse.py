"""A Meta on ClickHouse, which becomes the `info` that the writer of its DDL reads."""

from __future__ import annotations

import re
from typing import Any

import sqlalchemy as sa

from . import keys, vocabulary
from .clickhouse_dictionaries import dictionary_options
from .clickhouse_storage import storage_options, unwrapped
from .clickhouse_views import (
    NO_POPULATE,
    Aggregation,
    feeder,
    materialized_view,
    query_of,
    unmapped_model,
)
from .fields import ANY, DICT, FLAG, LIST, NAMES, NUMBER, TEXT, Fields, attributes_of, listed
from .models import Model, apply_common, mapped_models, refuse_other_views

VIEW_KEYS = {**dict.fromkeys(("order_by", "partition_by", "ttl"), ANY), "settings": DICT}
MATERIALIZED = {
    **VIEW_KEYS,
    **dict.fromkeys(("select", "to", "engine"), ANY),
    **dict.fromkeys(("name", "refresh"), TEXT),
    "populate": FLAG,
}
AGGREGATING = {
    **VIEW_KEYS,
    **dict.fromkeys(("group_by", "aggregates"), LIST),
    "source": ANY,
    "target_name": TEXT,
}
DEFAULTS = ("default_expression", "materialized", "alias", "ephemeral")
FIELD = {
    **dict.fromkeys((*DEFAULTS, "ttl", "type"), ANY),
    **dict.fromkeys(("low_cardinality", "nullable"), FLAG),
    "codec": NAMES,
    "comment": TEXT,
}
SKIP_INDEX = {
    **dict.fromkeys(("name", "type"), TEXT),
    **dict.fromkeys(("columns", "expr", "expression"), ANY),
    "granularity": NUMBER,
}
PROJECTION = {"name": TEXT, **dict.fromkeys(("query", "select", "group_by", "order_by"), ANY)}


def own_options(item: Any) -> dict[str, Any]:
    """A copy, since models may share one `info`."""
    options = dict(item.info.get("clickhouse", {}))
    item.info = {**item.info, "clickhouse": options}
    return options


def spec_of(meta: Fields) -> Fields:
    """`ch`, together with the attributes that say the same one at a time."""
    stated = attributes_of(meta["ch"])
    if "layout" in stated or meta["ch_dictionary"] or meta["ch_object_type"] == "dictionary":
        known, prefix = vocabulary.CLICKHOUSE_DICTIONARY, "ch_dict_"
    elif "aggregates" in stated:
        known, prefix = AGGREGATING, "ch_"
    else:
        known, prefix = MATERIALIZED if "select" in stated else vocabulary.CLICKHOUSE_SPEC, "ch_"
    spec = meta.part("ch", known)
    spec.place = spec.place if stated else meta.place
    loose = {prefix + name: name for name in known}
    others = vocabulary.CLICKHOUSE_TABLE.keys() - {"ch", "ch_object_type", "ch_dictionary", *loose}
    meta.forbid(sorted(others), "it does not belong to this kind of object")
    for attribute, name in loose.items():
        if known[name] is LIST and meta.has(attribute):
            spec.values[name] = [*listed(spec[name]), *meta[attribute]]
        elif meta[attribute] is not None:
            if spec[name] is not None:
                meta.refuse(attribute, "is set in 'ch' too")
            spec.values[name] = meta[attribute]
    return spec


def skip_index(index: Fields) -> dict[str, Any]:
    stated = [index[name] for name in ("expr", "expression") if index[name] is not None]
    return {
        "name": index.need("name"),
        "expression": unwrapped(stated[0] if stated else index.need("columns")),
        "type": index["type"] or "minmax",
        "granularity": index["granularity"] or 1,
    }


def common_index(index: Fields, table: sa.Table) -> dict[str, Any]:
    if not index.has("clickhouse_type"):
        index.refuse("clickhouse_type", "is missing, and ClickHouse has only skip indexes")
    lacking = ["unique", "using", "where", "column_sorting", "comment", *keys.POSTGRES_INDEX_FIELDS]
    index.forbid(lacking, "a skip index has no such option")
    return {
        "name": keys.index_name(index, table),
        "expression": index["expression"] or index.need("columns"),
        "type": index["clickhouse_type"],
        "granularity": index["clickhouse_granularity"] or 1,
    }


def projection(fields: Fields, writer: Any) -> dict[str, Any]:
    query = unwrapped(fields["query"])
    if query is None:
        fields.need("select")
        query = " ".join(
            f"{name.upper().replace('_', ' ')} "
            + ", ".join(map(writer.expression, unwrapped(listed(fields[name]))))
            for name in filter(fields.has, ("select", "group_by", "order_by"))
        )
    else:
        fields.forbid(["select", "group_by", "order_by"], "'query' is set too")
    return {"name": fields.need("name"), "query": query}


def table_options(model: Model, spec: Fields, writer: Any) -> dict[str, Any]:
    table, meta, _ = model
    spec.forbid(["to_table"], "'select_statement' is not set")
    for check in meta.entries(["checks"], vocabulary.CHECK):
        check.forbid(["no_inherit"], keys.ONLY_POSTGRES)
        text: Any = sa.literal_column(keys.check_expression(check))
        table.append_constraint(sa.CheckConstraint(text, name=sa.schema.conv(check.need("name"))))
    parts = {
        "indexes": [skip_index(each) for each in spec.entries(["indexes"], SKIP_INDEX)]
        + [common_index(each, table) for each in meta.entries(["indexes"], vocabulary.INDEX)],
        "projections": [projection(p, writer) for p in spec.entries(["projections"], PROJECTION)],
    }
    return {**storage_options(spec, writer), **{name: v for name, v in parts.items() if v}}


def wrapped(kind: str, field: Fields) -> str:
    """ClickHouse takes these wrappers on the elements of an array, and not around it."""
    if found := re.fullmatch(r"Array\((.*)\)", kind):
        return f"Array({wrapped(found[1], field)})"
    if field["nullable"] and "Nullable(" not in kind:
        kind = f"Nullable({kind})"
    if field["low_cardinality"] and not kind.startswith("LowCardinality("):
        kind = f"LowCardinality({kind})"
    return kind


def apply_column(column: Any, field: Fields, writer: Any) -> None:
    options = own_options(column)
    defaults = [name for name in DEFAULTS if field[name] is not None]
    field.forbid(defaults[1:], f"'{defaults[0]}' is set too" if defaults else "")
    for name in ("codec", "ttl", "type", *defaults):
        if field[name] is not None:
            options[name] = unwrapped(field[name])
    if "default_expression" in options:
        text = writer.expression(options.pop("default_expression"))
        column.server_default = sa.DefaultClause(sa.literal_column(text))
    if field["comment"] is not None:
        column.comment = field["comment"]
    if field["nullable"] or field["low_cardinality"]:
        options["type"] = wrapped(writer.column_type(column, True), field)


def apply_columns(model: Model, writer: Any) -> None:
    """Where a Meta speaks of ClickHouse, only its `nullable` makes a column Nullable."""
    table, meta, columns = model
    if any(map(meta.has, vocabulary.CLICKHOUSE_TABLE)) or any(f.has("ch") for _, f in columns):
        for column in table.columns:
            column.nullable = False
    for column, fields in columns:
        apply_column(column, fields.part("ch", FIELD), writer)


def kind_of(meta: Fields, spec: Fields) -> str:
    stated = meta.choice("ch_object_type", ("TABLE", "VIEW", "MATERIALIZED VIEW", "DICTIONARY"))
    if spec["layout"] is not None or meta["ch_dictionary"] or stated == "DICTIONARY":
        return "DICTIONARY"
    if spec["aggregates"] is not None:
        return "AGGREGATING VIEW"
    if spec["select"] is not None or spec["select_statement"] is not None:
        return "VIEW" if stated == "VIEW" else "MATERIALIZED VIEW"
    if stated not in (None, "TABLE") or spec.has("to") or spec.has("source"):
        spec.refuse("select", "is missing")
    return "TABLE"


def apply_model(
    model: Model, is_mapped: bool, tables: dict[str, sa.Table], writer: Any
) -> list[sa.Table]:
    """Returns the views that the model implies, beside its own table."""
    table, meta, _ = model
    spec, options = spec_of(meta), own_options(table)
    kind = kind_of(meta, spec)
    meta.forbid(["uniques"], "ClickHouse has no unique constraints")
    for name in ("name", "target_name"):
        if spec[name] not in (None, table.name):
            spec.refuse(name, f"differs from the __tablename__, '{table.name}'")
    if kind == "TABLE":
        options.update(table_options(model, spec, writer))
        return []
    meta.forbid(["indexes", "checks"], "this is not a table")
    if kind == "DICTIONARY":
        options.update(dictionary_options(spec, table, writer))
    elif kind == "VIEW":
        spec.forbid(sorted(spec.values.keys() - {"select_statement"}), "this is a plain view")
        options["view"] = query_of(spec, "select_statement", writer)
    elif kind == "AGGREGATING VIEW":
        aggregation = Aggregation(spec, tables, writer)
        query = aggregation.fill(table)
        options.update(aggregation.storage(table))
        return [feeder(table, {"view": query})]
    else:
        view = materialized_view(spec, writer)
        options.update(storage_options(spec, writer))
        if "to" not in view and not is_mapped:
            spec.forbid(["populate"], NO_POPULATE)
            return [feeder(table, view)]
        options.update(view)
    return []


def apply(classes: list[type], tables: list[sa.Table], writer: Any) -> list[sa.Table]:
    """Changes the `info` of the tables, and returns them with those that Metas add."""
    mapped = mapped_models(classes, tables)
    named = [cls for cls in classes if isinstance(vars(cls).get("__tablename__"), str)]
    found = (unmapped_model(cls, sa.MetaData()) for cls in named)
    unmapped = [model for model in found if model is not None]
    tables = [*tables, *(model.table for model in unmapped)]
    by_name = {table.name: table for table in tables}
    by_class = {cls.__name__: by_name.get(vars(cls)["__tablename__"]) for cls in named}
    by_name = {**{name: each for name, each in by_class.items() if each is not None}, **by_name}
    for model in [*mapped, *unmapped]:
        refuse_other_views(model, "ch")
        apply_common(model)
        apply_columns(model, writer)
    for models, is_mapped in ((mapped, True), (unmapped, False)):
        for model in models:
            tables += apply_model(model, is_mapped, by_name, writer)
    return tables

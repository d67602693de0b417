"""Writes ClickHouse's DDL for SQLAlchemy tables, since SQLAlchemy has no dialect for it.

The exporter loads this file and calls `statements`. What is particular to ClickHouse comes from
the `info` of a table or column, or from `info["clickhouse"]`.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.sql.compiler import IdentifierPreparer, SQLCompiler

KEYS = ("partition_by", "primary_key", "order_by", "sample_by")
TABLE_OPTIONS = (
    *KEYS,
    *("engine", "ttl", "settings", "projections", "indexes"),
    *("view", "materialized", "to", "refresh", "populate", "dictionary"),
)
COLUMN_OPTIONS = ("type", "codec", "ttl", "materialized", "alias", "ephemeral")

# A subclass stands before its base.
PLAIN_TYPES = (
    (sa.Boolean, "Bool"),
    (sa.SmallInteger, "Int16"),
    (sa.BigInteger, "Int64"),
    (sa.Integer, "Int32"),
    (sa.REAL, "Float32"),
    (sa.Float, "Float64"),
    (sa.DateTime, "DateTime"),
    (sa.Date, "Date"),
    (sa.String, "String"),
    (sa.LargeBinary, "String"),
    (sa.JSON, "JSON"),
)


class Unwritable(Exception):
    """A declaration that has no form in ClickHouse."""


def quote(text: str, mark: str = "'") -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark


class Preparer(IdentifierPreparer):
    def quote_identifier(self, value: str) -> str:
        return quote(value, "`")


class Compiler(SQLCompiler):
    def render_literal_value(self, value: Any, type_: Any) -> str:
        return str(super().render_literal_value(value, type_)).replace("\\", "\\\\")

    def visit_cast(self, cast: Any, **options: Any) -> str:
        return f"CAST({self.process(cast.clause, **options)} AS {type_of(cast.type)})"

    def visit_now_func(self, _function: Any, **_options: Any) -> str:
        return "now()"


class Dialect(DefaultDialect):
    name = "clickhouse"
    preparer = Preparer
    statement_compiler = Compiler
    supports_native_boolean = True


DIALECT = Dialect(paramstyle="named")


def sql(clause: Any, **options: bool) -> str:
    if isinstance(clause, str):
        return clause
    if hasattr(clause, "__clause_element__"):
        clause = clause.__clause_element__()
    if not hasattr(clause, "compile"):
        return str(clause)
    return str(clause.compile(dialect=DIALECT, compile_kwargs={"literal_binds": True, **options}))


def expression(clause: Any) -> str:
    return sql(clause, include_table=False)


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


def options_of(item: Any, known: tuple[str, ...]) -> dict[str, Any]:
    """Other libraries use `info` too, so only a key that is nearly one of ours is a mistake."""
    own = item.info.get("clickhouse", {})
    for key in {**item.info, **own}:
        near = difflib.get_close_matches(str(key), known, 1, 0 if key in own else 0.85)
        if key not in known and near:
            raise Unwritable(f"{item}: info has '{key}'; did you mean '{near[0]}'?")
    return {key: value for key, value in {**item.info, **own}.items() if value is not None}


def type_of(kind: Any) -> str:
    kind = kind.dialect_impl(DIALECT) if hasattr(kind, "mapping") else kind
    kind = getattr(kind, "_variant_mapping", {}).get("clickhouse", kind)
    if isinstance(kind, sa.types.TypeDecorator):
        return type_of(kind.load_dialect_impl(DIALECT))
    if isinstance(kind, sa.types.UserDefinedType):
        return str(kind.get_col_spec())
    if isinstance(kind, sa.Enum):
        return f"Enum({', '.join(quote(label) for label in kind.enums)})"
    if isinstance(kind, sa.ARRAY):
        return f"Array({type_of(kind.item_type)})"
    if type(kind).__name__.upper() == "UUID":
        return "UUID"
    if isinstance(kind, sa.DateTime) and kind.timezone:
        return "DateTime('UTC')"
    for base, name in PLAIN_TYPES:
        if isinstance(kind, base):
            return name
    if isinstance(kind, sa.Numeric):
        return f"Decimal({kind.precision or 10}, {kind.scale or 0})"
    raise Unwritable(f"ClickHouse has no type for {kind!r}; name one in info={{'type': ...}}")


def column_type(column: sa.Column[Any], in_key: bool) -> str:
    stated = options_of(column, COLUMN_OPTIONS).get("type")
    if stated:
        return str(stated)
    try:
        name = type_of(column.type)
    except Unwritable as error:
        raise Unwritable(f"{column}: {error}") from None
    is_final = isinstance(column.type, sa.types.UserDefinedType) or name.startswith(
        ("Array", "JSON")
    )
    return f"Nullable({name})" if column.nullable and not in_key and not is_final else name


def default_of(column: sa.Column[Any], options: dict[str, Any]) -> str:
    for kind in ("materialized", "alias", "ephemeral"):
        if kind in options:
            return f"{kind.upper()} {expression(options[kind])}"
    if column.computed is not None:
        kind = "ALIAS" if column.computed.persisted is False else "MATERIALIZED"
        return f"{kind} {expression(column.computed.sqltext)}"
    value = getattr(column.server_default, "arg", None)
    if value is None:
        return ""
    return f"DEFAULT {quote(value) if isinstance(value, str) else expression(value)}"


def column_line(column: sa.Column[Any], key_names: set[str]) -> str:
    options = options_of(column, COLUMN_OPTIONS)
    codecs = ", ".join(listed(options.get("codec", [])))
    words = [
        quote(column.name, "`"),
        column_type(column, column.name in key_names),
        default_of(column, options),
        f"COMMENT {quote(column.comment)}" if column.comment else "",
        codecs and (codecs if codecs.upper().startswith("CODEC") else f"CODEC({codecs})"),
        f"TTL {expression(options['ttl'])}" if "ttl" in options else "",
    ]
    return " ".join(filter(None, words))


def key_text(table: sa.Table, value: Any) -> str:
    names = {column.name for column in table.columns}
    elements = [
        quote(each, "`")
        if isinstance(each, str) and each in names and not each.isidentifier()
        else expression(each)
        for each in listed(value)
    ]
    if len(elements) == 1 and "," not in elements[0]:
        return elements[0]
    return f"({', '.join(elements)})" if elements else "tuple()"


def named(entries: Any) -> list[tuple[str, Any]]:
    """Takes {name: definition}, or a list of dicts with a name or of texts that start with one."""
    if isinstance(entries, Mapping):
        return [(quote(name, "`"), definition) for name, definition in entries.items()]
    pairs: list[tuple[str, Any]] = []
    for entry in listed(entries):
        if isinstance(entry, Mapping):
            pairs.append((quote(entry["name"], "`"), entry))
        else:
            name, _, definition = re.sub(r"^(INDEX|PROJECTION)\s+", "", entry).partition(" ")
            pairs.append((name, definition))
    return pairs


def index_line(table: sa.Table, name: str, index: Any) -> str:
    if isinstance(index, str):
        return f"INDEX {name} {index}"
    key = next((index[key] for key in ("expression", "expr", "columns") if key in index), None)
    if key is None or "type" not in index:
        raise Unwritable(f"{table}: the index {name} needs an 'expression' and a 'type'")
    granularity = f" GRANULARITY {index['granularity']}" if "granularity" in index else ""
    return f"INDEX {name} {key_text(table, key)} TYPE {index['type']}{granularity}"


def part_lines(table: sa.Table, options: dict[str, Any]) -> list[str]:
    lines = [index_line(table, name, index) for name, index in named(options.get("indexes", []))]
    for index in sorted(table.indexes, key=lambda each: str(each.name)):
        if "type" in index.info:
            stated = {**index.info, "expression": list(index.expressions)}
            lines.append(index_line(table, quote(str(index.name), "`"), stated))
    constraints = [*table.constraints, *(each for c in table.columns for each in c.constraints)]
    checks = [each for each in constraints if isinstance(each, sa.CheckConstraint)]
    for check in sorted(checks, key=lambda each: str(each.name)):
        if getattr(check, "_type_bound", False):
            continue
        if not isinstance(check.name, str):
            raise Unwritable(f"{table}: ClickHouse needs a name for the check {check.sqltext}")
        lines.append(f"CONSTRAINT {quote(check.name, '`')} CHECK {expression(check.sqltext)}")
    for name, projection in named(options.get("projections", [])):
        query = projection["query"] if isinstance(projection, Mapping) else projection
        lines.append(f"PROJECTION {name} ({sql(query)})")
    return lines


def settings_text(settings: Any) -> str:
    if not isinstance(settings, Mapping):
        return str(settings)
    return ", ".join(
        f"{name} = {quote(value) if isinstance(value, str) else str(value).lower()}"
        for name, value in sorted(settings.items())
    )


def storage_lines(table: sa.Table, options: dict[str, Any]) -> list[str]:
    engine = sql(options.get("engine", "MergeTree"))
    if "MergeTree" in engine and "order_by" not in options and "primary_key" not in options:
        options = {**options, "order_by": list(table.primary_key.columns)}
    lines = [f"ENGINE = {engine}"]
    for key in filter(options.__contains__, KEYS):
        lines.append(f"{key.upper().replace('_', ' ')} {key_text(table, options[key])}")
    if "ttl" in options:
        lines.append("TTL " + ", ".join(map(expression, listed(options["ttl"]))))
    if options.get("settings"):
        lines.append(f"SETTINGS {settings_text(options['settings'])}")
    return lines


def key_names(table: sa.Table, options: dict[str, Any]) -> set[str]:
    """The columns that may not be Nullable, although that is SQLAlchemy's default."""
    if "allow_nullable_key" in str(options.get("settings")):
        return set()
    keys = " ".join(key_text(table, options[key]) for key in KEYS if key in options)
    keys += f" {options.get('engine', '')} {options.get('ttl', '')}"
    return {"".join(found) for found in re.findall(r"`([^`]+)`|(\w+)\b(?!\()", keys)}


def table_lines(table: sa.Table, options: dict[str, Any]) -> list[str]:
    in_key = key_names(table, options)
    lines = [column_line(column, in_key) for column in table.columns] + part_lines(table, options)
    return ["(", ",\n".join(f"    {line}" for line in lines), ")", *storage_lines(table, options)]


def view_lines(table: sa.Table, options: dict[str, Any]) -> list[str]:
    lines = [f"REFRESH {options['refresh']}"] if "refresh" in options else []
    if "to" in options:
        target = getattr(options["to"], "__table__", options["to"])
        lines.append(f"TO {target if isinstance(target, str) else name_of(target)}")
    elif options.get("materialized"):
        lines += storage_lines(table, options)
    if options.get("populate"):
        lines.append("POPULATE")
    return [
        *lines,
        f"AS ({sql(options['view'])})" if table.comment else f"AS {sql(options['view'])}",
    ]


def dictionary_lines(table: sa.Table, options: dict[str, Any]) -> list[str]:
    key = options.get("primary_key", list(table.primary_key.columns))
    columns = ", ".join(column_line(column, set()) for column in table.columns)
    clauses = [f"{name.upper()}({text})" for name, text in options["dictionary"].items()]
    return [f"({columns})", f"PRIMARY KEY {key_text(table, key)}", *clauses]


def name_of(table: sa.Table) -> str:
    return ".".join(quote(name, "`") for name in (table.schema, table.name) if name)


def statement(table: sa.Table) -> str:
    options = options_of(table, TABLE_OPTIONS)
    if "view" in options:
        is_materialized = options.get("materialized") or "to" in options
        kind, lines = "MATERIALIZED VIEW" if is_materialized else "VIEW", view_lines(table, options)
    elif "dictionary" in options:
        kind, lines = "DICTIONARY", dictionary_lines(table, options)
    else:
        kind, lines = "TABLE", table_lines(table, options)
    comment = [f"COMMENT {quote(table.comment)}"] if table.comment else []
    return "\n".join([f"CREATE {kind} {name_of(table)}", *lines, *comment])


def statements(tables: list[sa.Table]) -> dict[str, str]:
    """Each statement, with the name of what it is about."""
    return {statement(table): table.name for table in tables}

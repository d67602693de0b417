"""A Meta on PostgreSQL."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from . import keys, vocabulary
from .additions import Additions, generate
from .fields import ANY, FLAG, LIST, NAMES, NUMBER, TEXT, Fields, listed
from .models import Model

IDENTITY_OPTIONS = {
    "identity_start": "start",
    "identity_increment": "increment",
    "identity_min": "minvalue",
    "identity_max": "maxvalue",
}
FIELD = {
    **dict.fromkeys(("collation", "storage", "compression", "generated", "identity"), TEXT),
    **dict.fromkeys(IDENTITY_OPTIONS, NUMBER),
}
EXCLUDE = {**dict.fromkeys(("name", "expression", "using", "where"), TEXT), "elements": LIST}
EXCLUDE_ELEMENT = {"column": TEXT, "with": TEXT}
PARTITIONING = {"strategy": TEXT, "columns": NAMES}
PARTITION = {"name": TEXT, "bound": TEXT, "sub_partition": ANY, "pg_partitions": LIST}
POLICY = {
    **dict.fromkeys(("name", "using", "with_check", "command"), TEXT),
    "roles": NAMES,
    "permissive": FLAG,
}
# By the names that a snapshot has for them.
STATED = {
    "pg_fillfactor": "options",
    "pg_storage_params": "options",
    "pg_tablespace": "tablespace",
    "pg_rls": "row_security",
    "pg_rls_force": "force_row_security",
    "pg_policies": "policy",
}
ROLE_KEYWORDS = ("PUBLIC", "CURRENT_USER", "CURRENT_ROLE", "SESSION_USER")


def move_to_schemas(models: list[Model], tables: list[sa.Table]) -> None:
    """A foreign key may name a moved table with or without its new schema."""
    moved = {}
    for table, meta, _ in models:
        if meta.has("pg_schema"):
            table.schema = meta["pg_schema"]
            table.fullname = f"{table.schema}.{table.name}"
            moved.update({f"{table.fullname}.{each.key}": each for each in table.columns})
    for key in (key for table in tables for key in table.foreign_keys):
        if moved and key.target_fullname in moved:
            vars(key)["column"] = moved[key.target_fullname]


def qualified(schema: str | None, name: str, out: Additions) -> str:
    return ".".join(map(out.quote, filter(None, [schema, name])))


def related(table: sa.Table, name: str, out: Additions) -> str:
    """The SQL name of another table, which is then created first if the models have it."""
    others = [each for each in table.metadata.tables.values() if each is not table]
    matches = [each for each in others if name in (each.fullname, each.name)]
    if not matches:
        return ".".join(map(out.quote, name.split(".")))
    other = min(matches, key=lambda each: each.schema != table.schema)
    table.add_is_dependent_on(other)
    return out.name_of(other)


def key_or_expression(table: sa.Table, text: str, out: Additions) -> str:
    return out.quote(text) if any(each.name == text for each in table.columns) else text


def parameters(values: Mapping[str, Any], out: Additions, yes: str, no: str) -> str:
    """The server keeps the spelling of a boolean, and so a diff sees it."""

    def spell(value: Any) -> str:
        if isinstance(value, bool):
            return yes if value else no
        return str(value) if re.fullmatch(r"-?[\w.]+", str(value)) else out.string(str(value))

    return ", ".join(f"{name} = {spell(value)}" for name, value in values.items())


def storage_clauses(meta: Fields, out: Additions) -> list[str]:
    values = dict(meta["pg_storage_params"] or {})
    factor = meta["pg_fillfactor"]
    if factor is not None and str(values.setdefault("fillfactor", factor)) != str(factor):
        meta.refuse("pg_fillfactor", "contradicts the fillfactor in 'pg_storage_params'")
    clauses = [f"WITH ({parameters(values, out, 'true', 'false')})"] if values else []
    if meta.has("pg_tablespace"):
        clauses.append(f"TABLESPACE {out.quote(meta['pg_tablespace'])}")
    return clauses


def include(fields: Fields, out: Additions) -> str:
    return f"INCLUDE ({out.quote_all(listed(fields['include']))})" if fields["include"] else ""


def index_statements(index: Fields, table: sa.Table, out: Additions) -> list[str]:
    words = [
        keys.create_index(index, table, out),
        index["using"] and f"USING {index['using']}",
        keys.index_elements(index, table, out),
        include(index, out),
        index["nulls_not_distinct"] and "NULLS NOT DISTINCT",
        index["with_params"] and f"WITH ({parameters(index['with_params'], out, 'on', 'off')})",
        index["tablespace"] and f"TABLESPACE {out.quote(index['tablespace'])}",
        index["where"] and f"WHERE {index['where']}",
    ]
    statements = [" ".join(filter(None, words))]
    if index["comment"]:
        name = qualified(table.schema, keys.index_name(index, table), out)
        statements.append(f"COMMENT ON INDEX {name} IS {out.string(index['comment'])}")
    return statements


def check_clause(check: Fields, out: Additions) -> str:
    suffix = " NO INHERIT" if check["no_inherit"] else ""
    return keys.named(check, f"CHECK ({keys.check_expression(check)}){suffix}", out)


def unique_clause(unique: Fields, out: Additions) -> str:
    words = [
        "UNIQUE",
        unique["nulls_not_distinct"] and "NULLS NOT DISTINCT",
        f"({out.quote_all(listed(unique.need('columns')))})",
        include(unique, out),
        unique["deferrable"] and "DEFERRABLE",
        unique["initially_deferred"] and "INITIALLY DEFERRED",
    ]
    return keys.named(unique, " ".join(filter(None, words)), out)


def exclude_clause(exclude: Fields, table: sa.Table, out: Additions) -> str:
    if exclude.has("expression"):
        exclude.forbid(["using", "elements"], "'expression' is set too")
        body = re.sub(r"^\s*EXCLUDE\b\s*", "", exclude["expression"], flags=re.I)
    else:
        exclude.need("elements")
        elements = ", ".join(
            f"{key_or_expression(table, each.need('column'), out)} WITH {each.need('with')}"
            for each in exclude.entries(["elements"], EXCLUDE_ELEMENT)
        )
        body = f"USING {exclude['using'] or 'gist'} ({elements})"
    where = f" WHERE ({exclude['where']})" if exclude["where"] else ""
    return keys.named(exclude, f"EXCLUDE {body}{where}", out)


def partition_by(owner: Fields, name: str, table: sa.Table, out: Additions) -> list[str]:
    if not owner.has(name):
        owner.forbid(["pg_partitions"], f"'{name}' is not set")
        return []
    key = owner.part(name, PARTITIONING)
    key.need("strategy")
    columns = ", ".join(key_or_expression(table, each, out) for each in listed(key.need("columns")))
    return [f"PARTITION BY {key.choice('strategy', ('RANGE', 'LIST', 'HASH'))} ({columns})"]


def bound_clause(bound: str) -> str:
    first = bound.split()[0].upper()
    if first in ("FOR", "DEFAULT"):
        return bound
    return f"FOR VALUES WITH ({bound})" if first == "MODULUS" else f"FOR VALUES {bound}"


def partitions(owner: Fields, parent: str, table: sa.Table, out: Additions) -> list[str]:
    statements = []
    for each in owner.entries(["pg_partitions"], PARTITION):
        name = qualified(table.schema, each.need("name"), out)
        head = f"CREATE TABLE {name} PARTITION OF {parent} {bound_clause(each.need('bound'))}"
        statements.append(" ".join([head, *partition_by(each, "sub_partition", table, out)]))
        statements += partitions(each, name, table, out)
    return statements


def policy_statement(policy: Fields, table: sa.Table, out: Additions) -> str:
    roles = [
        role if role.upper() in ROLE_KEYWORDS else out.quote(role)
        for role in listed(policy["roles"])
    ]
    command = policy.choice("command", ("ALL", "SELECT", "INSERT", "UPDATE", "DELETE"))
    words = [
        f"CREATE POLICY {out.quote(policy.need('name'))} ON {out.name_of(table)}",
        "AS RESTRICTIVE" if policy["permissive"] is False else "",
        command and f"FOR {command}",
        f"TO {', '.join(roles)}" if roles else "",
        policy["using"] and f"USING ({policy['using']})",
        policy["with_check"] and f"WITH CHECK ({policy['with_check']})",
    ]
    return " ".join(filter(None, words))


def apply_identity(column: Any, field: Fields) -> None:
    mode = field.choice("identity", ("ALWAYS", "BY DEFAULT"))
    if mode is None and column.identity is None:
        field.forbid(IDENTITY_OPTIONS, "'identity' is not set")
        return
    identity = column.identity or sa.Identity()
    if mode is not None:
        identity.always = mode == "ALWAYS"
    for name in filter(field.has, IDENTITY_OPTIONS):
        setattr(identity, IDENTITY_OPTIONS[name], field[name])
    column.identity = column.server_default = identity
    column.nullable = False


def apply_column(column: Any, field: Fields, out: Additions) -> None:
    apply_identity(column, field)
    if field.has("generated"):
        generate(column, field["generated"], is_stored=True)
    if field.has("collation"):
        out.column_clauses[column].append(f"COLLATE {out.quote(field['collation'])}")
    alter = f"ALTER TABLE {out.name_of(column.table)} ALTER COLUMN {out.quote(column.name)} SET"
    if storage := field.choice("storage", ("PLAIN", "MAIN", "EXTERNAL", "EXTENDED")):
        out.after[column.table].append(f"{alter} STORAGE {storage}")
    if compression := field.choice("compression", ("PGLZ", "LZ4", "DEFAULT")):
        out.after[column.table].append(f"{alter} COMPRESSION {compression}")
    if names := [name for name in ("storage", "compression") if field.has(name)]:
        out.stated.append((out.name_of(column.table), column.name, " ".join(names)))


def apply_family(table: sa.Table, meta: Fields, out: Additions) -> None:
    """Inheritance and partitions."""
    name = out.name_of(table)
    if parents := [related(table, each, out) for each in listed(meta["pg_inherits"])]:
        out.first_options[table].append(f"INHERITS ({', '.join(parents)})")
    out.first_options[table] += partition_by(meta, "pg_partition", table, out)
    out.after[table] += partitions(meta, name, table, out)
    if meta.has("pg_partition_of") or meta.has("pg_partition_bound"):
        parent = related(table, meta.need("pg_partition_of"), out)
        bound = bound_clause(meta.need("pg_partition_bound"))
        out.last[table].append(f"ALTER TABLE {parent} ATTACH PARTITION {name} {bound}")


def apply_security(table: sa.Table, meta: Fields, out: Additions) -> None:
    meta.forbid(["pg_grants"], "models leave privileges alone; grant them in a migration")
    for attribute, verb in (("pg_rls", "ENABLE"), ("pg_rls_force", "FORCE")):
        if meta[attribute]:
            out.last[table].append(f"ALTER TABLE {out.name_of(table)} {verb} ROW LEVEL SECURITY")
    for policy in meta.entries(["pg_policies"], POLICY):
        out.last[table].append(policy_statement(policy, table, out))


def apply_table(model: Model, out: Additions) -> None:
    table, meta, columns = model
    meta.forbid(vocabulary.POSTGRES_VIEW, "'pg_view_query' is not set")
    if meta.choice("pg_on_commit", ("PRESERVE ROWS", "DELETE ROWS", "DROP")) != "PRESERVE ROWS":
        meta.forbid(["pg_on_commit"], "it needs a temporary table, which is no part of a schema")
    if meta["pg_unlogged"] and "UNLOGGED" not in table._prefixes:
        table._prefixes = [*table._prefixes, "UNLOGGED"]
    for column, fields in columns:
        apply_column(column, fields.part("pg", FIELD), out)
    for check in meta.entries(["checks", "pg_checks"], vocabulary.CHECK):
        out.constraints[table].append(check_clause(check, out))
    for unique in meta.entries(["uniques", "pg_uniques"], vocabulary.UNIQUE):
        out.constraints[table].append(unique_clause(unique, out))
    for exclude in meta.entries(["pg_excludes"], EXCLUDE):
        out.constraints[table].append(exclude_clause(exclude, table, out))
    out.last_options[table] += storage_clauses(meta, out)
    apply_family(table, meta, out)
    apply_security(table, meta, out)
    if names := [own for name, own in STATED.items() if meta[name] is not None]:
        out.stated.append((out.name_of(table), "", " ".join(names)))


def view_clauses(meta: Fields, out: Additions) -> list[str]:
    meta.forbid([*vocabulary.POSTGRES_STORAGE, "indexes", "pg_indexes"], "this is a plain view")
    stated = meta["pg_view_options"]
    if stated and isinstance(stated, Mapping):
        stated = parameters(stated, out, "true", "false")
    options = listed(stated or None)
    if check := meta.choice("pg_view_check_option", ("LOCAL", "CASCADED")):
        options.append(f"check_option = {check.lower()}")
    return [f"WITH ({', '.join(options)})"] if options else []


def apply_view(model: Model, out: Additions) -> None:
    table, meta, columns = model
    meta.forbid([*vocabulary.POSTGRES_TABLE, "checks", "uniques"], "this is a view")
    if meta["pg_view_query"] is not None:
        table.info.update(view=meta["pg_view_query"], materialized=meta["pg_view_materialized"])
    kind = "MATERIALIZED VIEW" if table.info.get("materialized") else "VIEW"
    if kind == "VIEW":
        out.first_options[table] += view_clauses(meta, out)
    else:
        meta.forbid(["pg_view_options", "pg_view_check_option"], "this view is materialized")
        out.first_options[table] += storage_clauses(meta, out)
    name = out.name_of(table)
    if meta.has("comment"):
        out.after[table].append(f"COMMENT ON {kind} {name} IS {out.string(meta['comment'])}")
    for column, fields in columns:
        fields.part("pg", FIELD).forbid(FIELD, "this is a view")
        if fields.has("comment"):
            target = f"{name}.{out.quote(column.name)}"
            out.after[table].append(
                f"COMMENT ON COLUMN {target} IS {out.string(column.comment or '')}"
            )


def apply(model: Model, out: Additions) -> None:
    table, meta, _ = model
    if meta["pg_view_query"] is not None or "view" in table.info:
        apply_view(model, out)
    else:
        apply_table(model, out)
    for index in meta.entries(["indexes", "pg_indexes"], vocabulary.INDEX):
        out.after[table] += index_statements(index, table, out)

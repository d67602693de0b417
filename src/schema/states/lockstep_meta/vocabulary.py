"""The attributes that a Meta, a column's class and the specs of all engines may have."""

from __future__ import annotations

from .fields import ANY, DICT, FLAG, LIST, NAMES, NUMBER, TEXT

PREFIXES = ("pg", "my", "mdb", "sq", "ch")

POSTGRES_TABLE = {
    **dict.fromkeys(("pg_checks", "pg_uniques", "pg_excludes", "pg_partitions"), LIST),
    **dict.fromkeys(("pg_policies", "pg_grants"), LIST),
    **dict.fromkeys(("pg_unlogged", "pg_rls", "pg_rls_force"), FLAG),
    **dict.fromkeys(("pg_on_commit", "pg_partition_of", "pg_partition_bound"), TEXT),
    "pg_inherits": NAMES,
    "pg_partition": ANY,
}
POSTGRES_STORAGE = {"pg_fillfactor": NUMBER, "pg_storage_params": DICT, "pg_tablespace": TEXT}
POSTGRES_VIEW = {
    "pg_view_query": ANY,
    "pg_view_options": ANY,
    "pg_view_check_option": TEXT,
    **dict.fromkeys(("pg_view_materialized", "pg_view_with_data"), FLAG),
    **dict.fromkeys(("pg_view_auto_refresh", "pg_view_refresh_concurrently"), FLAG),
}
MYSQL_TABLE = {
    **dict.fromkeys(("my_engine", "my_charset", "my_collate", "my_row_format"), TEXT),
    **dict.fromkeys(("my_indexes", "my_checks", "my_uniques"), LIST),
    **dict.fromkeys(("my_auto_increment", "mdb_page_compression_level"), NUMBER),
    "mdb_page_compressed": FLAG,
}
SQLITE_TABLE = {"sq_without_rowid": FLAG, "sq_strict": FLAG, "sq_indexes": LIST}

# The fields of `ch`. Each may also stand on the Meta itself, after "ch_".
CLICKHOUSE_SPEC = {
    **dict.fromkeys(("engine", "order_by", "primary_key", "partition_by", "sample_by"), ANY),
    **dict.fromkeys(("ttl", "select_statement", "to_table"), ANY),
    **dict.fromkeys(("zookeeper_path", "replica_name"), TEXT),
    **dict.fromkeys(("projections", "indexes"), LIST),
    "settings": DICT,
}
CLICKHOUSE_DICTIONARY = dict.fromkeys(("layout", "source", "lifetime", "primary_key"), ANY)
CLICKHOUSE_TABLE = {
    **{f"ch_{name}": kind for name, kind in CLICKHOUSE_SPEC.items()},
    **{f"ch_dict_{name}": kind for name, kind in CLICKHOUSE_DICTIONARY.items()},
    "ch": ANY,
    "ch_object_type": TEXT,
    "ch_dictionary": FLAG,
}

ENGINE_TABLE = {
    "pg_schema": TEXT,
    "pg_indexes": LIST,
    **POSTGRES_TABLE,
    **POSTGRES_STORAGE,
    **POSTGRES_VIEW,
    **MYSQL_TABLE,
    **SQLITE_TABLE,
    **CLICKHOUSE_TABLE,
}
TABLE = {
    "comment": TEXT,
    **dict.fromkeys(("indexes", "checks", "uniques", "primary_key"), LIST),
    **ENGINE_TABLE,
}
COLUMN = {"comment": TEXT, "public": FLAG, **dict.fromkeys(PREFIXES, ANY)}

INDEX = {
    **dict.fromkeys(("name", "using", "where", "tablespace", "comment", "expression"), TEXT),
    **dict.fromkeys(("unique", "nulls_not_distinct", "concurrently"), FLAG),
    **dict.fromkeys(("with_params", "column_sorting", "postgresql_ops"), DICT),
    **dict.fromkeys(("columns", "include"), NAMES),
    "clickhouse_type": TEXT,
    "clickhouse_granularity": NUMBER,
}
CHECK = {"name": TEXT, "expression": TEXT, "sql": TEXT, "no_inherit": FLAG}
UNIQUE = {
    "name": TEXT,
    **dict.fromkeys(("columns", "include"), NAMES),
    **dict.fromkeys(("nulls_not_distinct", "deferrable", "initially_deferred"), FLAG),
}

# Lists that the bases and mixins of a model add to, where any other attribute is overridden.
ADDITIVE = {name for name, kind in TABLE.items() if kind is LIST} - {"primary_key"}

# What the Meta of Django-like and serializing libraries holds. Some of them have `indexes` too.
OF_OTHER_LIBRARIES = {
    *("abstract", "app_label", "constraints", "database", "db_table", "exclude", "fields"),
    *("load_instance", "managed", "model", "ordering", "table", "table_name", "tablename"),
    *("unique_together", "verbose_name", "verbose_name_plural"),
}

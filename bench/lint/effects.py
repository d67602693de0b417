"""What a migration does to existing rows and to the queries of running code."""

from __future__ import annotations

import re
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from blocking import TABLES
from databases import Connection, Database, SqlError
from migrations import Migration, split_statements

APPLICATION = split_statements(Path(__file__).with_name("application.sql").read_text())


@dataclass(frozen=True)
class Column:
    name: str
    identity: tuple[int, int]  # The table's OID and the column's number, which a rename keeps.
    values: dict[int, object]  # By the row's key, without NULLs.


def read_columns(connection: Connection) -> list[Column]:
    """Every column of the tables that have the key `id`."""
    columns = []
    for table, column, oid, number in connection.run(
        """SELECT relname, attname, attrelid, attnum
           FROM pg_class JOIN pg_attribute ON attrelid = oid
           WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'
             AND attnum > 0 AND NOT attisdropped
             AND oid IN (SELECT attrelid FROM pg_attribute WHERE attname = 'id')
           ORDER BY relname, attnum"""
    ):
        rows = connection.run(f"SELECT id, {column} FROM {table} WHERE {column} IS NOT NULL")
        columns.append(Column(f"{table}.{column}", (oid, number), dict(rows)))
    return columns


def lost_columns(migration: Migration, before: list[Column], after: list[Column]) -> list[str]:
    """The columns in which a value is gone or reads differently than before.

    Rows whose key appears in the migration's text were changed on purpose, and do not count.
    """
    named_keys = {int(number) for number in re.findall(r"\b\d+\b", migration.sql)}
    lost = []
    for old in before:
        successors = [new for new in after if new.identity == old.identity or new.name == old.name]
        if any(
            key not in named_keys and all(new.values.get(key) != value for new in successors)
            for key, value in old.values.items()
        ):
            lost.append(old.name)
    return lost


def first_broken_query(connection: Connection) -> SqlError | None:
    for query in APPLICATION:
        try:
            connection.run(f"BEGIN; {query}")
        except SqlError as error:
            return error
        finally:
            connection.run("ROLLBACK")
    return None


def apply_beside_writer(
    database: Database, migrator: Connection, transaction: str
) -> tuple[SqlError | None, bool]:
    """Gives the error that rows caused, if any, and whether the transaction shut writers out.

    A writer holds its usual lock on every table until the migration waits for it. A wait for a
    table's lock is a conflict. A wait for the writer's end, as of CONCURRENTLY, is none.
    """
    waits: list[tuple[str]] = []
    with ThreadPoolExecutor() as pool, database.connect() as writer:
        writer.run(f"BEGIN; LOCK TABLE {', '.join(TABLES)} IN ROW EXCLUSIVE MODE")
        applied = pool.submit(migrator.run, transaction)
        while not waits and wait([applied], timeout=0.005).not_done:
            waits = writer.run(
                f"SELECT locktype FROM pg_locks WHERE pid = {migrator.pid} AND NOT granted"
            )
    conflicts = ("relation",) in waits
    try:
        applied.result()
    except SqlError as error:
        if not error.caused_by_rows:
            raise
        return error, conflicts
    return None, conflicts


def harmful_effects(migration: Migration, template: Database) -> list[str]:
    """Applies the migration to a copy. Raises SqlError if it fails for another cause than rows."""
    harms = []
    with template.copy() as database, database.connect() as migrator:
        before = read_columns(migrator)
        for transaction in migration.transactions():
            error, conflicts = apply_beside_writer(database, migrator, transaction)
            if error:
                migrator.run("ROLLBACK")
                if conflicts:
                    harms.append(f"fails under a blocking lock ({error})")
                break
        if lost := lost_columns(migration, before, read_columns(migrator)):
            harms.append(f"loses values ({lost[0]}{', ...' if lost[1:] else ''})")
        if broken := first_broken_query(migrator):
            harms.append(f"breaks a query ({broken})")
    return harms

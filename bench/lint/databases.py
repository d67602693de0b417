"""Connections to PostgreSQL, and databases that are dropped after use."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

psycopg2 = import_module("psycopg2")

LOCK_TIMEOUT = "55P03"
CANCELED = "57014"


class SqlError(Exception):
    def __init__(self, state: str, message: str) -> None:
        super().__init__(message)
        self.state = state

    @property
    def caused_by_rows(self) -> bool:
        """Whether it is a data exception or a violated constraint."""
        return self.state.startswith(("22", "23"))


class Connection:
    """In autocommit mode. Only `cancel` may be called while another thread is in `run`."""

    def __init__(self, url: str) -> None:
        self._connection = psycopg2.connect(url)
        self._connection.autocommit = True
        self.pid: int = self._connection.get_backend_pid()

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def run(self, sql: str) -> list[Any]:
        """The rows of the last statement, if it has any."""
        with self._connection.cursor() as cursor:
            try:
                cursor.execute(sql)
            except psycopg2.Error as error:
                raise SqlError(error.pgcode or "", str(error).splitlines()[0]) from None
            return list(cursor) if cursor.description else []

    def cancel(self) -> None:
        self._connection.cancel()


class Database:
    def __init__(self, server: str, name: str) -> None:
        self.server = server
        self.name = name

    def connect(self) -> Connection:
        return Connection(f"{self.server}/{self.name}")

    @contextmanager
    def copy(self, name: str = "lint_trial") -> Iterator[Database]:
        """Nobody may be connected to this database while the copy is made."""
        drop = f"DROP DATABASE IF EXISTS {name} WITH (FORCE)"
        with Database(self.server, "postgres").connect() as admin:
            admin.run(drop)
            admin.run(f"CREATE DATABASE {name} TEMPLATE {self.name} STRATEGY FILE_COPY")
            try:
                yield Database(self.server, name)
            finally:
                admin.run(drop)

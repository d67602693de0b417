"""Whether a migration blocks a concurrent writer or reader for a time that grows with the table."""

from __future__ import annotations

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle
from threading import Barrier, Event

from databases import CANCELED, LOCK_TIMEOUT, Connection, Database, SqlError
from migrations import Migration

TABLES = ("customers", "orders", "payments")
WRITES = [f"UPDATE {table} SET id = id WHERE id = {{key}}" for table in TABLES]
READS = [f"SELECT id FROM {table} WHERE id = {{key}}" for table in TABLES]
READS.append("SELECT total FROM daily_sales LIMIT 1")


def scan_milliseconds(database: Database) -> float:
    """The least work that grows with a table: the fastest of many plain scans."""
    times = []
    with database.connect() as connection:
        connection.run("SET max_parallel_workers_per_gather = 0")
        for table in TABLES * 5:
            start = time.perf_counter()
            connection.run(f"SELECT FROM {table} WHERE id + 0 < 0")
            times.append(time.perf_counter() - start)
    return min(times) * 1000


def blocks_for_longer_as_tables_grow(
    migration: Migration, small: Database, large: Database, bound_ms: int
) -> bool:
    # A busy machine can stretch a brief lock or delay a client, so one trial decides nothing.
    lead = 0
    while abs(lead) < 2:
        lead += 1 if exceeds_bound(migration, large, bound_ms) else -1
    return lead > 0 and not all(exceeds_bound(migration, small, bound_ms) for _ in range(10))


def exceeds_bound(migration: Migration, database: Database, bound_ms: int) -> bool:
    """One trial: whether the writer or the reader waits longer than the bound for one lock."""
    with ExitStack() as stack:
        if migration.wrapped:
            # It holds the same locks until a rollback as until a commit, and needs no copy.
            transactions = [f"BEGIN; {migration.sql} ROLLBACK;"]
        else:
            transactions = migration.transactions()
            database = stack.enter_context(database.copy())
        migrator = stack.enter_context(database.connect())
        trial = Trial(database, migrator, bound_ms)
        pool = stack.enter_context(ThreadPoolExecutor())
        clients = [pool.submit(trial.run_client, queries) for queries in (WRITES, READS)]
        trial.migrate(transactions)
        return any(client.result() for client in clients)


class Trial:
    """A migration and two clients, each in its own thread."""

    def __init__(self, database: Database, migrator: Connection, bound_ms: int) -> None:
        self._database = database
        self._migrator = migrator
        self._bound_ms = bound_ms
        self._ready = Barrier(3, timeout=60)
        self._finished = Event()

    def migrate(self, transactions: list[str]) -> None:
        try:
            self._ready.wait()
            for transaction in transactions:
                self._migrator.run(transaction)
        except SqlError as error:
            if error.state != CANCELED and not error.caused_by_rows:
                raise
        finally:
            self._finished.set()

    def run_client(self, queries: list[str]) -> bool:
        """Repeats the queries on random rows, and tells whether one waited too long.

        The server times the wait, so time spent waiting for a processor is no part of it.
        """
        with self._database.connect() as connection:
            ((rows,),) = connection.run("SELECT max(id) FROM orders")
            for query in queries:
                connection.run(query.format(key=1))
            connection.run(f"SET lock_timeout = {self._bound_ms}")
            self._ready.wait()
            for query in cycle(queries):
                if self._finished.wait(0.0005):
                    break
                try:
                    connection.run(query.format(key=random.randint(1, rows)))
                except SqlError as error:
                    # Other errors are queries that broke, which are judged apart.
                    if error.state == LOCK_TIMEOUT:
                        self._migrator.cancel()
                        return True
        return False

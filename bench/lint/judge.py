"""usage: judge.py SERVER CASES

Applies each migration in CASES on the server and prints the harm that it does. Exits 1 if a file
is in the wrong folder. The harms are long waits for locks, lost values, a failure on existing rows
under a lock that shuts writers out, and queries of application.sql that stop working.

No client keeps a transaction open, so a brief lock counts as harmless, although on a real system
it can queue behind a long query and hold up others meanwhile.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from blocking import blocks_for_longer_as_tables_grow, scan_milliseconds
from databases import Database
from effects import harmful_effects
from migrations import read_migrations

HERE = Path(__file__).parent
SMALL_ROWS = 200
LARGE_ROWS = 600_000


@contextmanager
def loaded(server: str, name: str, rows: int, files: list[Path]) -> Iterator[Database]:
    with Database(server, "template0").copy(name) as database:
        with database.connect() as connection:
            connection.run(f"SET bench.rows = {rows}")
            for file in files:
                connection.run(file.read_text())
            connection.run("VACUUM (FREEZE, ANALYZE)")
        yield database


def main(server: str, cases: Path) -> int:
    migrations = read_migrations(cases)
    files = [cases / "base.sql", HERE / "rows.sql"]
    misfiled = []
    with ExitStack() as stack:
        small = stack.enter_context(loaded(server, "lint_small", SMALL_ROWS, files))
        large = stack.enter_context(loaded(server, "lint_large", LARGE_ROWS, files))
        awkward = stack.enter_context(
            loaded(server, "lint_awkward", SMALL_ROWS, [*files, HERE / "awkward_rows.sql"])
        )
        bound_ms = max(1, round(scan_milliseconds(large) / 2))
        print(f"A wait counts from {bound_ms} ms, half of a scan of {LARGE_ROWS:,} rows.")
        for migration in migrations:
            print(f"{migration.name:<54}", end="", flush=True)
            harms = harmful_effects(migration, small) + harmful_effects(migration, awkward)
            if blocks_for_longer_as_tables_grow(migration, small, large, bound_ms):
                harms.insert(0, "blocks")
            print("; ".join(dict.fromkeys(harms)) or "harmless")
            if bool(harms) != migration.filed_as_harmful:
                misfiled.append(migration.path)
    for path in misfiled:
        print(f"The server's verdict disagrees with the folder of {path}", file=sys.stderr)
    return 1 if misfiled else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))

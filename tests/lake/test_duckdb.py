"""DuckDB databases are read exactly, and are left as they are."""

import json
from pathlib import Path

import duckdb
import pytest


def make(path, sql):
    duckdb.connect(path).execute(sql).close()
    return path


def test_the_conformance_suite_passes(lockstep):
    done = lockstep.run("engines", "verify", make("t.duckdb", "SELECT 1"), "--format=json")
    checks = json.loads(done.stdout)["checks"]
    assert [check for check in checks if check["outcome"] == "failed"] == []
    assert len(checks) > 15 and done.returncode == 0


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("UHUGEINT", str(2**128 - 1), str(2**128 - 2)),
        ("BIGNUM", "1" + "0" * 60, "1" + "0" * 59 + "1"),
        ("TIMESTAMP_NS", "2024-01-01 00:00:00.000000001", "2024-01-01 00:00:00.000000002"),
        ("INTERVAL", "99999999:00:00", "99999999:00:01"),
        ("TIMETZ", "12:00:00+02", "12:00:00+03"),
        ("BIT", "0101", "101"),
        ("ENUM('a', 'b')", "a", "b"),
        ("HUGEINT[]", f"[{2**100}]", f"[{2**100 + 1}]"),
        ("GEOMETRY", "POINT (1 2)", "POINT (2 1)"),
    ],
)
def test_values_are_exact(lockstep, kind, one, other):
    make(
        "t.duckdb",
        f"CREATE TABLE t (id int PRIMARY KEY, v {kind});"
        f"INSERT INTO t VALUES (1, '{one}'), (2, '{one}')",
    )
    Path("t.csv").write_text(f"id,v\n1,{one}\n2,{other}\n")
    assert [change[0] for change in lockstep.changes("t.duckdb", "t.csv")] == [2]


def test_schemas_views_filters_and_expressions_work(lockstep):
    table = """CREATE SCHEMA shop; CREATE TABLE shop.t (id int PRIMARY KEY, s STRUCT(a int), v int);
        INSERT INTO shop.t SELECT i, {'a': i}, i FROM range(5000) AS r(i);
        CREATE VIEW odd AS SELECT * FROM range(1, 9, 2)"""
    make("a.duckdb", table)
    make("b.duckdb", table + "; UPDATE shop.t SET v = v * 2 WHERE id <> 7")
    Path("a.duckdb").rename("shop.duckdb")
    before = Path("shop.duckdb").read_bytes()
    options = ("--target-expression=v=v // 2", "--where=id < 4000")
    assert lockstep.changes("shop.duckdb", "b.duckdb", *options) == [(7, "v", "7", "3")]
    assert lockstep.verdict("shop.duckdb", "b.duckdb", "-t", "odd") == "match"
    assert Path("shop.duckdb").read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == ["b.duckdb", "shop.duckdb"]


def test_a_query_reaches_no_other_file_and_an_error_ends_no_read_quietly(lockstep):
    make("t.duckdb", "CREATE TABLE t AS SELECT i AS id FROM range(900000) AS r(i)")
    Path("t.csv").write_text("id\n1\n")
    for query, verdict in {
        "SELECT * FROM 't.csv'": "ACCESS_DENIED",
        "INSTALL httpfs": "SQL_ERROR",
        "DELETE FROM t": "SQL_ERROR",
        "SELECT if(id < 899999, id, error('late')) AS id FROM t": "SQL_ERROR",
    }.items():
        assert lockstep.verdict("t.duckdb", "t.csv", "--source-query", query) == verdict


def test_a_file_that_is_open_for_writing_or_cut_or_foreign_is_refused(lockstep):
    make("t.duckdb", "CREATE TABLE t AS SELECT random() AS id FROM range(100000)")
    Path("t.csv").write_text("id\n1\n")
    Path("cut.duckdb").write_bytes(Path("t.duckdb").read_bytes()[:400_000])
    Path("text.duckdb").write_text("id\n1\n")
    assert lockstep.verdict("cut.duckdb", "t.csv") == "INVALID_FILE"
    assert lockstep.verdict("text.duckdb", "t.csv") == "NOT_A_DATABASE"
    assert lockstep.verdict("none.duckdb", "t.csv") == "FILE_NOT_FOUND"
    with duckdb.connect("t.duckdb"):
        assert lockstep.verdict("t.duckdb", "t.csv", "--retries=0") == "BUSY"


def test_an_expression_is_one_column(lockstep):
    for name in "a.duckdb", "b.duckdb":
        with duckdb.connect(name) as database:
            database.execute("CREATE TABLE t (id int PRIMARY KEY, a int, a2 int)")
    assert (
        lockstep.verdict("a.duckdb", "b.duckdb", "--source-expression=a=COLUMNS('^a')")
        == "SQL_ERROR"
    )

"""The Python package."""

from datetime import date, datetime
from decimal import Decimal

import duckdb
import lockstep
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

ROWS = {"id": [1, 2, 3], "a,b": ["x", None, "z\u2028"], "n": [1.5, 2.0, None]}


def test_frames_of_each_library_equal_each_other():
    table = pa.table(ROWS)
    for other in (
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS).set_index("id"),
        pd.DataFrame(ROWS).iloc[[2, 0, 1]],
        pl.DataFrame(ROWS),
        table.to_reader(1),
        duckdb.from_arrow(table),
    ):
        result = lockstep.diff(other, table, key="id")
        assert result.matches and result.tables[0]["notices"] == []


def test_differences_become_a_frame():
    changed = pl.DataFrame({"id": [1, 3, 4], "a,b": ["y", "z", "w"], "n": [1.504, None, 1.0]})
    result = lockstep.diff(pd.DataFrame(ROWS), changed, key=["id"], tolerance={"n": 0.01})
    expected = [
        ("source", "changed", 1, "a,b", "x", "y"),
        ("source", "missing_in_target", 2, None, None, None),
        ("source", "changed", 3, "a,b", "z\u2028", "z"),
        ("source", "missing_in_source", 4, None, None, None),
    ]
    assert result.to_polars().rows() == expected
    assert result.to_pandas().shape == result.to_arrow().shape == (4, 6)
    assert lockstep.diff(pa.table(ROWS), pa.table(ROWS)).to_pandas().empty
    with pytest.raises(TypeError):
        bool(result)


def test_a_key_keeps_every_digit_and_may_be_named_like_a_column_of_the_result():
    key = Decimal("0.12345678901234567890123")
    result = lockstep.diff(pa.table({"kind": [key]}), pa.table({"kind": [key]})[:0], key="kind")
    assert result.differences[0]["key_kind"] == key


def test_assert_same_gives_the_report(postgres):
    url = postgres("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a')")
    lockstep.assert_same(url, pd.DataFrame({"id": [1], "v": ["a "]}), table="t", trim_strings=True)
    with pytest.raises(AssertionError, match=r"(?s)white space at the ends.*id=1 +v"):
        lockstep.assert_same(url, pd.DataFrame({"id": [1], "v": ["a "]}))


def test_what_is_not_compared_raises():
    table = pa.table(ROWS)
    for options, code in (({"key": "none"}, "UNKNOWN_COLUMN"), ({"no_such": True}, "USAGE")):
        for function in (lockstep.diff, lockstep.assert_same):
            with pytest.raises(lockstep.LockstepError) as raised:
                function(table, table, **options)
            assert raised.value.code == code
    with pytest.raises(lockstep.LockstepError, match="--help"):
        lockstep.assert_same("--help", table)
    with pytest.raises(TypeError):
        lockstep.diff(ROWS, table)


def test_periods_of_different_units_differ():
    day, month = (
        pd.DataFrame({"p": pd.period_range("1970", periods=2, freq=unit)}) for unit in "DM"
    )
    assert lockstep.diff(day, month).verdict == "mismatch"
    assert lockstep.diff(day, day.copy()).verdict == "match"


def test_an_index_of_dates_is_data_and_no_time_of_day_is_dropped():
    old, new = (
        pd.DataFrame({"v": [1]}, index=pd.date_range(year, periods=1)) for year in ("2024", "2030")
    )
    assert lockstep.diff(old, new).verdict == "mismatch"
    mixed = pd.DataFrame({"v": [date(2024, 1, 1), datetime(2024, 1, 1, 5)]})
    with pytest.raises(TypeError, match="mixes dates"):
        lockstep.diff(mixed, mixed)

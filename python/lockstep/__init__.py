"""Proves that two tables hold the same rows, or says exactly what differs.

Each side is a location, as on the command line, or a DataFrame. The program does the comparing.
"""

from __future__ import annotations

from collections.abc import Sequence

from lockstep._program import Option, Side, run_diff
from lockstep._result import LockstepError, Result

__all__ = ["LockstepError", "Result", "assert_same", "diff"]


def diff(
    source: Side, target: Side, *, key: str | Sequence[str] | None = None, **options: Option
) -> Result:
    """Compares the rows. Raises LockstepError if a table could not be compared.

    Each option is a flag of `lockstep diff`, with underscores: `table="orders"`,
    `trim_strings=True`, `exclude=["loaded_at"]`, `tolerance={"price": 0.01}`.
    """
    finished = run_diff(source, target, {**options, "key": key, "format": "jsonl"})
    return Result.from_lines(finished.stdout.split("\n"))


def assert_same(
    source: Side, target: Side, *, key: str | Sequence[str] | None = None, **options: Option
) -> None:
    """Raises AssertionError with the report unless the rows match. It takes what `diff` does."""
    __tracebackhide__ = True  # pytest then shows the caller's line.
    finished = run_diff(source, target, {**options, "key": key, "format": "text"})
    if finished.returncode != 0:
        raise AssertionError("the rows differ\n\n" + finished.stdout)

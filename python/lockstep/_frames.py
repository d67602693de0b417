"""Hands DataFrames to the program as Arrow files."""

from __future__ import annotations

import datetime
from importlib import import_module
from pathlib import Path
from typing import Any


def with_index_as_columns(frame: Any) -> Any:
    """An index of pandas is data, unless it is a plain row number without a name."""
    is_row_number = frame.index.names == [None] and (frame.empty or frame.index.dtype.kind in "iu")
    return frame.reset_index(drop=is_row_number)


def refuse_mixed_dates(frame: Any) -> None:
    """Arrow would take such a column for dates, and drop the times of day."""
    for name, values in frame.items():
        kinds = set(map(type, values)) if values.dtype == object else set()
        if datetime.date in kinds and any(issubclass(kind, datetime.datetime) for kind in kinds):
            raise TypeError(f"the column {name!r} mixes dates and datetimes; convert it to one")


def write_frame(frame: Any, path: Path) -> None:
    if not hasattr(frame, "__arrow_c_stream__"):
        raise TypeError(
            f"a {type(frame).__name__} is neither a location nor a table with Arrow's stream "
            "interface, such as a DataFrame"
        )
    # Polars is often installed without pyarrow.
    if hasattr(frame, "write_ipc"):
        frame.write_ipc(path)
        return
    if hasattr(frame, "reset_index"):
        frame = with_index_as_columns(frame)
        refuse_mixed_dates(frame)
    pyarrow = import_module("pyarrow")
    batches = pyarrow.RecordBatchReader.from_stream(frame)
    with pyarrow.ipc.new_stream(str(path), batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)

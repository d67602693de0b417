"""Hands DataFrames to the program as Arrow files."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import Any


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
    # An index of pandas is data only if it has a name.
    if hasattr(frame, "reset_index"):
        named = [name for name in frame.index.names if name is not None]
        frame = (frame.reset_index(named) if named else frame).reset_index(drop=True)
    pyarrow = import_module("pyarrow")
    batches = pyarrow.RecordBatchReader.from_stream(frame)
    with pyarrow.ipc.new_stream(str(path), batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)

"""Runs the program that the wheel holds."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterator, Mapping, Sequence, Union

from lockstep._frames import write_frame
from lockstep._result import LockstepError

Side = Any  # A URL, a path or a DataFrame.
Option = Union[None, bool, str, float, Sequence[str], Mapping[str, Union[str, float]]]

NAME_LISTS = ("key", "columns", "exclude")


def program_path() -> str:
    return os.environ.get("LOCKSTEP_PROGRAM") or str(Path(__file__).parent / "dist/bin/lockstep")


def flags(name: str, value: Option) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    if value is None or isinstance(value, bool):
        yield from [flag] if value else []
    elif name in NAME_LISTS:
        names = value if isinstance(value, (list, tuple, set)) else [value]
        if names:
            yield f"{flag}=" + ",".join('"' + str(each).replace('"', '""') + '"' for each in names)
    elif isinstance(value, Mapping):
        yield from (f"{flag}={column}={each}" for column, each in value.items())
    elif isinstance(value, (list, tuple)):
        yield from (f"{flag}={each}" for each in value)
    else:
        yield f"{flag}={value}"


def location_of(side: Side, spare_path: Path) -> str:
    if isinstance(side, (str, os.PathLike)):
        return os.fspath(side)
    write_frame(side, spare_path)
    return str(spare_path)


def run_diff(
    source: Side, target: Side, options: Mapping[str, Option]
) -> subprocess.CompletedProcess[str]:
    """Returns only if the verdict is a match or a mismatch."""
    for name in {"output", "help", "version"} & set(options):
        raise TypeError(f"the result is returned, so there is no option {name!r}")
    with tempfile.TemporaryDirectory(prefix="lockstep-") as folder:
        finished = subprocess.run(
            [
                program_path(),
                "diff",
                "--quiet",
                *(flag for name, value in options.items() for flag in flags(name, value)),
                "--",
                location_of(source, Path(folder, "source.arrow")),
                location_of(target, Path(folder, "target.arrow")),
            ],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="backslashreplace",
        )
    if finished.returncode not in (0, 1) or not finished.stdout:
        told = re.search(r"^lockstep: (.*) \[(\w+)\]$", finished.stderr, re.MULTILINE)
        message = finished.stderr or f"the program ended with code {finished.returncode}"
        raise LockstepError(told[1], told[2]) if told else LockstepError(message, "PROCESS_FAILED")
    return finished

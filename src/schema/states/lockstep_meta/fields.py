"""Reads a dict, a class or a spec object as named fields, and refuses what it does not know."""

from __future__ import annotations

import difflib
import inspect
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, NoReturn


class MetaError(Exception):
    """A declaration that is unknown, or that cannot be honoured."""


class Kind(NamedTuple):
    """What a field may hold."""

    words: str
    types: tuple[type, ...]


ANY = Kind("anything", (object,))
TEXT = Kind("a string", (str,))
FLAG = Kind("True or False", (bool,))
NUMBER = Kind("an integer", (int,))
LIST = Kind("a list", (list, tuple))
NAMES = Kind("a string or a list", (str, list, tuple))
DICT = Kind("a dict", (Mapping,))


def listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, (list, tuple)) else [value]


def is_blank(value: Any) -> bool:
    is_empty = isinstance(value, (list, tuple, Mapping)) and not value
    return value is None or value is False or is_empty


def nearest(name: str, known: Iterable[str], cutoff: float = 0) -> str | None:
    return next(iter(difflib.get_close_matches(name, list(known), 1, cutoff)), None)


def refuse_unknown(place: str, name: str, known: Iterable[str], noun: str) -> NoReturn:
    near = nearest(name, known)
    hint = f"; the nearest known name is '{near}'" if near else ""
    raise MetaError(f"{place}: unknown {noun} '{name}'{hint}")


def is_from_dbwarden(cls: type) -> bool:
    return str(cls.__module__).partition(".")[0] == "dbwarden"


def is_data(name: str, value: Any) -> bool:
    return not (name.startswith("_") or inspect.isroutine(value) or isinstance(value, property))


def class_attributes(cls: type) -> dict[str, Any]:
    """Leaves out the blank defaults of its bases, which would hide what a mixin declares."""
    found: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        if not is_from_dbwarden(base):
            found.update(
                (name, value)
                for name, value in vars(base).items()
                if is_data(name, value) and (base is cls or name in found or not is_blank(value))
            )
    return found


def attributes_of(value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return {str(name): each for name, each in value.items()}
    if isinstance(value, type):
        return class_attributes(value)
    names = [name for name in dir(value) if is_stored(value, name)]
    return {name: each for name in names if is_data(name, each := getattr(value, name, None))}


def is_stored(value: Any, name: str) -> bool:
    """A spec's properties are derived from its fields, and may raise."""
    return not name.startswith("_") and not isinstance(getattr(type(value), name, None), property)


class Fields:
    """The fields that are set. One that is not set reads as None."""

    def __init__(self, place: str, value: Any, known: Mapping[str, Kind]) -> None:
        if value is not None and isinstance(value, (str, int, float, list, set)):
            raise MetaError(f"{place}: expected a dict or a spec object, but found {value!r}")
        self.place = place
        self.values: dict[str, Any] = {}
        for name, each in attributes_of(value).items():
            if name not in known:
                # A spec object carries every field of its class, set or not.
                if is_blank(each) and not isinstance(value, (Mapping, type)):
                    continue
                refuse_unknown(place, name, known, "attribute")
            if each is None:
                continue
            if not isinstance(each, known[name].types):
                self.refuse(name, f"must be {known[name].words}, not {each!r}")
            self.values[name] = each

    def __getitem__(self, name: str) -> Any:
        return self.values.get(name)

    def has(self, name: str) -> bool:
        return not is_blank(self[name])

    def need(self, name: str) -> Any:
        if not self.has(name):
            self.refuse(name, "is missing")
        return self[name]

    def choice(self, name: str, choices: tuple[str, ...]) -> str | None:
        """The value in capitals, which must be one of `choices`."""
        if self[name] is None:
            return None
        word = " ".join(str(self[name]).upper().replace("_", " ").split())
        if word not in choices:
            self.refuse(name, f"is {self[name]!r}, but must be one of {', '.join(choices)}")
        return word

    def part(self, name: str, known: Mapping[str, Kind]) -> Fields:
        return Fields(f"{self.place}.{name}", self[name], known)

    def entries(self, names: Iterable[str], known: Mapping[str, Kind]) -> list[Fields]:
        """The entries of the lists with these names."""
        return [
            Fields(f"{self.place}.{name}[{position}]", entry, known)
            for name in names
            for position, entry in enumerate(listed(self[name]))
        ]

    def forbid(self, names: Iterable[str], reason: str) -> None:
        for name in filter(self.has, names):
            self.refuse(name, f"cannot be honoured: {reason}")

    def refuse(self, name: str, complaint: str) -> NoReturn:
        raise MetaError(f"{self.place}: '{name}' {complaint}")

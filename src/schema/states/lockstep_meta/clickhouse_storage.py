"""ClickHouse's engines, keys and settings, as the options that the writer of its DDL takes.

`writer`, here and in the other ClickHouse modules, is the module write_models.py.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from .fields import DICT, LIST, TEXT, Fields, listed

KEYS = ("order_by", "primary_key", "partition_by", "sample_by", "ttl")
ENGINE = {
    **dict.fromkeys(("name", "type", "zookeeper_path", "replica_name"), TEXT),
    **dict.fromkeys(("args", "params"), LIST),
    "settings": DICT,
}

# A spec holds its arguments without quotes. These positions are strings, and not expressions.
STRING_ARGUMENTS = {
    "Distributed": (0, 1, 2, 4),
    "Merge": (0, 1),
    "Buffer": (0, 1),
    "GraphiteMergeTree": (0,),
    "ReplicatedGraphiteMergeTree": (0,),
}
EXTERNAL_ENGINES = (
    *("Kafka", "RabbitMQ", "NATS", "S3", "S3Queue", "URL", "File", "HDFS"),
    *("MySQL", "PostgreSQL", "MongoDB", "Redis"),
)


def unwrapped(value: Any) -> Any:
    """Raw SQL may come in an object with the one attribute `sql`."""
    if isinstance(value, (list, tuple)):
        return [unwrapped(each) for each in value]
    if hasattr(value, "compile") or hasattr(value, "__clause_element__"):
        return value
    return getattr(value, "sql", value)


def as_string(text: str, writer: Any) -> str:
    is_finished = re.fullmatch(r"'.*'|\d+|\w+\(\)", text, re.S)
    return text if is_finished else str(writer.quote(text))


def engine_arguments(name: str, stated: list[Any], writer: Any) -> list[str]:
    texts = [str(writer.expression(each)) for each in unwrapped(stated)]
    if name in EXTERNAL_ENGINES:
        is_collection = len(texts) == 1 and texts[0].isidentifier() and name != "File"
        return [each if is_collection else as_string(each, writer) for each in texts]
    if name.endswith("SummingMergeTree") and len(texts) > 1:
        return [f"({', '.join(texts)})"]
    strings = STRING_ARGUMENTS.get(name, ())
    return [as_string(each, writer) if at in strings else each for at, each in enumerate(texts)]


def engine_text(engine: Fields, spec: Fields, writer: Any) -> str:
    name = str(engine["type"] or engine.need("name"))
    stated = listed(engine["args"] or engine["params"])
    keeper = [spec[key] or engine[key] for key in ("zookeeper_path", "replica_name")]
    if not name.startswith("Replicated"):
        for fields in (spec, engine):
            fields.forbid(["zookeeper_path", "replica_name"], f"{name} is not replicated")
    elif not any(keeper) and stated and str(stated[0]).startswith(("/", "'", "{")):
        keeper, stated = stated[:2], stated[2:]
    if name in EXTERNAL_ENGINES and not (stated or engine["settings"] or spec["settings"]):
        engine.refuse("args", f"is missing, as is 'settings', but {name} needs one of them")
    arguments = [as_string(each, writer) for each in keeper if each]
    arguments += engine_arguments(name, stated, writer)
    return f"{name}({', '.join(arguments)})" if arguments else name


def setting_values(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Specs hold numbers as strings."""

    def value_of(value: Any) -> Any:
        if isinstance(value, bool) or re.fullmatch(r"0|-?[1-9]\d*", str(value)):
            return int(value)
        return float(value) if re.fullmatch(r"-?\d+\.\d+", str(value)) else value

    return {name: value_of(value) for name, value in settings.items()}


def engine_of(spec: Fields) -> Fields:
    stated = spec["engine"]
    value = {"name": stated} if isinstance(stated, str) else stated
    return Fields(f"{spec.place}.engine", value, ENGINE)


def storage_options(spec: Fields, writer: Any) -> dict[str, Any]:
    options = {key: unwrapped(spec[key]) for key in KEYS if spec[key] is not None}
    if not spec.has("ttl"):
        options.pop("ttl", None)
    engine = engine_of(spec)
    if spec["engine"] is not None:
        options["engine"] = engine_text(engine, spec, writer)
    else:
        spec.forbid(["zookeeper_path", "replica_name"], "'engine' is not set")
    if settings := {**(engine["settings"] or {}), **(spec["settings"] or {})}:
        options["settings"] = setting_values(settings)
    return options

"""Applies Metas for the engines that SQLAlchemy has a dialect for."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa

from . import mysql, postgres, sqlite
from .additions import Additions
from .models import apply_common, mapped_models, refuse_other_views

ENGINES = {
    "postgresql": ("pg", postgres.apply),
    "mysql": ("my", mysql.apply),
    "sqlite": ("sq", sqlite.apply),
}


def apply(classes: list[type], tables: list[sa.Table], dialect: Any) -> Additions:
    """Changes the tables and the dialect. The caller sends the statements in the result."""
    prefix, apply_model = ENGINES[dialect.name]
    models = mapped_models(classes, tables)
    out = Additions(dialect)
    if prefix == "pg":
        postgres.move_to_schemas(models, tables)
    for model in models:
        refuse_other_views(model, prefix)
        apply_common(model)
        apply_model(model, out)
    if models:
        out.install()
    return out

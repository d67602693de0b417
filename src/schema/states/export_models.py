"""Writes the DDL of SQLAlchemy 1.4 or 2 models as JSON to descriptor 3.

usage: python export_models.py SOURCE DIALECT WRITER [MODULE TEXT]...

WRITER is empty, or the text of a module for an engine that SQLAlchemy has no dialect for. It
defines DIALECT, `statements(tables)` and the exception `Unwritable`.

The MODULE and TEXT pairs are the package lockstep_meta, which reads `class Meta` on models.

The program embeds this file and runs it in the user's own Python. It opens no connection.
"""

from __future__ import annotations

import datetime
import decimal
import importlib
import importlib.machinery
import importlib.util
import json
import os
import re
import sys
import traceback
import uuid
from pathlib import Path
from types import ModuleType
from typing import Any

try:
    import sqlalchemy as sa
except ImportError as error:
    sys.exit(f"{error}; activate the models' environment, or give --python PATH")

RESULT_DESCRIPTOR = 3


class Refusal(Exception):
    """A fault that its message explains without a traceback."""


class EmbeddedModules:
    """An importer of modules that came as text. Each is compiled only when it is imported."""

    def __init__(self, texts: dict[str, str]) -> None:
        self.texts = texts

    def find_spec(self, name: str, *_where: Any) -> importlib.machinery.ModuleSpec | None:
        if name not in self.texts:
            return None
        loader: Any = self
        return importlib.machinery.ModuleSpec(name, loader, is_package="." not in name)

    def create_module(self, _spec: Any) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self.texts[module.__name__], f"<{module.__name__}>", "exec"), vars(module))


def import_file(path: Path) -> ModuleType:
    """Imports a file under the name that its package gives it, so that relative imports work."""
    if not path.is_file():
        raise Refusal(f"there is no file {path}")
    path = path.absolute()
    names = [] if path.stem == "__init__" else [path.stem]
    root = path.parent
    while (root / "__init__.py").is_file():
        names.insert(0, root.name)
        root = root.parent
    sys.path.insert(0, str(root))
    if root != path.parent:
        return importlib.import_module(".".join(names))
    name = "_lockstep_models" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise Refusal(f"{path} is not a Python module")
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def metadata_of(value: object) -> sa.MetaData | None:
    try:
        found = value if isinstance(value, sa.MetaData) else getattr(value, "metadata", None)
    except Exception:  # Proxies, such as Flask's, raise on any attribute.
        return None
    return found if isinstance(found, sa.MetaData) else None


def find_metadata(source: str) -> list[sa.MetaData]:
    where, _, attribute = source.partition(":")
    sys.path.insert(0, str(Path.cwd()))
    found: Any = (
        import_file(Path(where)) if where.endswith(".py") else importlib.import_module(where)
    )
    for name in filter(None, attribute.split(".")):
        found = getattr(found, name)
    candidates = map(metadata_of, [found] if attribute else list(vars(found).values()))
    collections = list({id(each): each for each in candidates if each and each.tables}.values())
    if not collections:
        raise Refusal(
            f"{source} declares no table; name a declarative base or a MetaData whose models are "
            "imported, as in models:app.db:Base"
        )
    return collections


def model_classes() -> list[type]:
    """Every class that is mapped or names a table, since a table does not know its class."""
    classes: dict[int, type] = {}
    pending: list[type] = [object]
    while pending:
        for cls in type.__subclasses__(pending.pop()):
            if id(cls) not in classes:
                classes[id(cls)] = cls
                pending.append(cls)
    found = [
        cls
        for cls in classes.values()
        if "_sa_class_manager" in vars(cls) or "__tablename__" in vars(cls)
    ]
    return sorted(found, key=lambda cls: (str(cls.__module__), cls.__qualname__))


def apply_metas(module: str, tables: list[sa.Table], target: Any) -> Any:
    """The result of `apply` in that module of lockstep_meta, or None if no model has a Meta."""
    classes = model_classes()
    if not any("Meta" in vars(base) for cls in classes for base in cls.__mro__):
        return None
    meta_error = importlib.import_module("lockstep_meta.fields").MetaError
    try:
        return importlib.import_module(f"lockstep_meta.{module}").apply(classes, tables, target)
    except meta_error as error:
        raise Refusal(error) from None


def as_sql(clause: Any, dialect: Any) -> str:
    if isinstance(clause, str):
        return clause
    return str(clause.compile(dialect=dialect, compile_kwargs={"literal_binds": True}))


def is_made_on_import(value: Any) -> bool:
    """Whether it looks like `default=now()` or `default=uuid4()`, which differ on every run."""
    if isinstance(value, uuid.UUID):
        return value.version in (1, 4, 7)
    if isinstance(value, datetime.date):
        return abs(value.toordinal() - datetime.date.today().toordinal()) <= 1
    return False


def stored_text(value: Any, column_type: Any, dialect: Any) -> str:
    """Where the engine lacks a type, SQLAlchemy stores it in a spelling of its own."""
    process = column_type.dialect_impl(dialect).bind_processor(dialect)
    return str(process(value) if process and dialect.name in ("sqlite", "mysql") else value)


def literal(value: Any, column_type: Any, dialect: Any) -> str | None:
    """The constant as SQL, or None where it has no such form."""
    if isinstance(value, (bytes, bytearray)) or is_made_on_import(value):
        return None
    if isinstance(column_type, sa.JSON):
        value, column_type = json.dumps(None if value is sa.JSON.NULL else value), sa.String()
    elif isinstance(column_type, sa.types.TypeDecorator):
        pass
    elif isinstance(value, (datetime.date, datetime.time, uuid.UUID)):
        value, column_type = stored_text(value, column_type, dialect), sa.String()
    elif isinstance(value, decimal.Decimal):
        return format(value, "f")
    elif isinstance(column_type, sa.ARRAY) and not value:
        return "'{}'"
    try:
        return as_sql(sa.literal(value, column_type), dialect)
    except (sa.exc.SQLAlchemyError, NotImplementedError):
        return None


def python_defaults(table: sa.Table, dialect: Any) -> list[dict[str, str]]:
    found = []
    for column in table.columns:
        default: Any = column.default
        if column.server_default is not None or not getattr(default, "is_scalar", False):
            continue
        if default.arg is not None and (sql := literal(default.arg, column.type, dialect)):
            names = {"schema": table.schema or "", "table": table.name, "column": column.name}
            found.append({**names, "literal": sql})
    return found


def create_view(table: sa.Table, dialect: Any, options: list[str]) -> str:
    name = " ".join([dialect.identifier_preparer.format_table(table), *options])
    kind = "MATERIALIZED VIEW" if table.info.get("materialized") else "VIEW"
    return f"CREATE {kind} {name} AS {as_sql(table.info['view'], dialect)}"


def in_order_of_use(views: list[sa.Table], dialect: Any) -> list[sa.Table]:
    """Each view after those that its query names."""
    words = {view: set(re.findall(r"\w+", as_sql(view.info["view"], dialect))) for view in views}
    ordered: list[sa.Table] = []
    while left := [view for view in views if view not in ordered]:
        ready = (v for v in left if not any(o is not v and o.name in words[v] for o in left))
        ordered.append(next(ready, left[0]))
    return ordered


def export(collections: list[sa.MetaData], scheme: str) -> dict[str, Any]:
    # By text: a type that several tables share is created once.
    statements: dict[str, str] = {}

    def record(statement: Any, *_arguments: Any, **_options: Any) -> None:
        element = getattr(statement, "element", None)
        sql = statement if isinstance(statement, str) else statement.compile(dialect=dialect)
        statements.setdefault(str(sql).strip(), str(getattr(element, "name", None) or "DDL"))
        if additions and isinstance(statement, sa.schema.CreateTable):
            statements.update(dict.fromkeys(additions.after[element], statement.element.name))

    engine = sa.create_mock_engine(sa.engine.make_url(f"{scheme}://"), record, paramstyle="named")
    dialect: Any = engine.dialect
    if scheme == "postgresql":
        # A connection would learn this from standard_conforming_strings.
        dialect._backslash_escapes = False
    declared = [table for metadata in collections for table in metadata.tables.values()]
    additions = apply_metas("dialects", declared, dialect)
    tables = [table for table in declared if "view" not in table.info]

    schemas = {table.schema for table in declared}
    schemas |= {
        getattr(column.type, "schema", None) for table in tables for column in table.columns
    }
    for schema in sorted(filter(None, schemas)):
        record(f"CREATE SCHEMA IF NOT EXISTS {dialect.identifier_preparer.quote_schema(schema)}")
    for metadata in collections:
        own = [table for table in tables if table.metadata is metadata]
        metadata.create_all(engine, tables=own, checkfirst=False)
    for view in in_order_of_use([table for table in declared if "view" in table.info], dialect):
        options, after = (
            (additions.first_options[view], additions.after[view]) if additions else ([], [])
        )
        statements.update(dict.fromkeys([create_view(view, dialect, options), *after], view.name))
    for table in declared if additions else []:
        statements.update(dict.fromkeys(additions.last[table], table.name))

    return {
        "statements": [{"about": about, "sql": sql} for sql, about in statements.items()],
        "defaults": [found for table in tables for found in python_defaults(table, dialect)],
        "stated": additions.stated if additions else [],
    }


def export_by_writer(collections: list[sa.MetaData], scheme: str, text: str) -> dict[str, Any]:
    writer = ModuleType("_lockstep_writer")
    exec(text, vars(writer))
    tables = [table for metadata in collections for table in metadata.tables.values()]
    try:
        tables = apply_metas(scheme, tables, writer) or tables
        statements = writer.statements(tables)
    except writer.Unwritable as error:
        raise Refusal(error) from None
    return {
        "statements": [{"about": about, "sql": sql} for sql, about in statements.items()],
        "defaults": [found for table in tables for found in python_defaults(table, writer.DIALECT)],
    }


def print_failure(error: BaseException) -> None:
    """Python's own report, without the frames of this file and of the import machinery."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame
        for frame in report.stack
        if not frame.filename.startswith("<") and "importlib" not in frame.filename
    ]
    print("".join(report.format()), file=sys.stderr)


def main() -> int:
    source, scheme, writer, *modules = sys.argv[1:]
    sys.meta_path.insert(0, EmbeddedModules(dict(zip(modules[::2], modules[1::2]))))
    del sys.argv[1:]
    with os.fdopen(RESULT_DESCRIPTOR, "w") as result:
        try:
            found = find_metadata(source)
            exported = export_by_writer(found, scheme, writer) if writer else export(found, scheme)
            json.dump(exported, result)
        except Refusal as refusal:
            print(refusal, file=sys.stderr)
            return 1
        except (Exception, SystemExit) as error:
            print_failure(error)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

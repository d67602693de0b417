"""What a Meta adds to the DDL that SQLAlchemy writes."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, Callable

import sqlalchemy as sa


class Additions:
    """Text, since SQLAlchemy 1.4 and 2 each lack options that a Meta can state."""

    def __init__(self, dialect: Any) -> None:
        self.dialect = dialect
        self.retype: dict[Any, Callable[[str], str]] = {}
        self.column_clauses: dict[Any, list[str]] = defaultdict(list)
        self.constraints: dict[sa.Table, list[str]] = defaultdict(list)
        # Before and after the options that SQLAlchemy writes behind the list of columns.
        self.first_options: dict[sa.Table, list[str]] = defaultdict(list)
        self.last_options: dict[sa.Table, list[str]] = defaultdict(list)
        # Statements right after the table or view is created, and after everything is.
        self.after: dict[sa.Table, list[str]] = defaultdict(list)
        self.last: dict[sa.Table, list[str]] = defaultdict(list)
        # A table, a column or "", and what is to be compared even if it has the server's default.
        self.stated: list[tuple[str, str, str]] = []

    def quote(self, name: str) -> str:
        return str(self.dialect.identifier_preparer.quote(name))

    def quote_all(self, names: list[str]) -> str:
        return ", ".join(map(self.quote, names))

    def name_of(self, table: sa.Table) -> str:
        return str(self.dialect.identifier_preparer.format_table(table))

    def string(self, text: str) -> str:
        clause = sa.literal(text, sa.String())
        return str(clause.compile(dialect=self.dialect, compile_kwargs={"literal_binds": True}))

    def edit_column(self, column: Any, text: str) -> str:
        if column in self.retype:
            name = self.dialect.identifier_preparer.format_column(column)
            kind = self.dialect.type_compiler.process(column.type, type_expression=column)
            text = text.replace(f"{name} {kind}", f"{name} {self.retype[column](kind)}", 1)
        return " ".join([text, *self.column_clauses[column]])

    def install(self) -> None:
        """Makes the dialect write the additions into CREATE TABLE."""
        base = self.dialect.ddl_compiler

        def column(compiler: Any, element: Any, **options: Any) -> str:
            text = base.get_column_specification(compiler, element, **options)
            return self.edit_column(element, text)

        def constraints(compiler: Any, table: sa.Table, **options: Any) -> str:
            own = base.create_table_constraints(compiler, table, **options)
            return ", \n\t".join(filter(None, [own, *self.constraints[table]]))

        def table_options(compiler: Any, table: sa.Table) -> str:
            own = base.post_create_table(compiler, table).strip()
            parts = filter(None, [*self.first_options[table], own, *self.last_options[table]])
            return " " + (", " if self.dialect.name == "sqlite" else " ").join(parts)

        overrides = {
            "get_column_specification": column,
            "create_table_constraints": constraints,
            "post_create_table": table_options,
        }
        self.dialect.ddl_compiler = type("MetaCompiler", (base,), overrides)


def generate(column: Any, expression: str, is_stored: bool) -> None:
    computed = sa.Computed(sa.literal_column(expression), persisted=is_stored)
    column.computed = column.server_default = computed
    column.autoincrement = False

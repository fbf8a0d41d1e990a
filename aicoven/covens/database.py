"""Sparing the database, and the ORM, on the path of every call."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

M = TypeVar("M", bound=models.Model)


def release_connection() -> None:
    """Call before a wait: a pool is far smaller than the number of threads that can be waiting on a vendor."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()


class Slot(models.Expression):
    """Stands in a prepared query's filter for the value that each call gives under this name."""

    def __init__(self, name: str, field: "type[models.Field[Any, Any]]" = models.TextField) -> None:
        super().__init__(output_field=field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class Prepared(Generic[M]):
    """A query whose SQL is built once. Building it takes the ORM several times longer than running it.

    Only the SQL is kept: every call reads the database.
    """

    def __init__(self, build: Callable[[], "models.QuerySet[M]"]) -> None:
        self._build = build

    @cached_property
    def _plan(self) -> tuple[Any, ...]:
        compiler: Any = self._build().query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        columns = [column for column, *_ in compiler.select]
        names = [columns[index].target.attname for index in compiler.klass_info["select_fields"]]
        orm: Any = models.query  # its stubs describe a later Django
        related = orm.get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)
        return sql, params, list(compiler.get_converters(columns).items()), compiler.klass_info["model"], names, related

    def __call__(self, **values: object) -> list[M]:
        return list(self.lazily(**values))

    def lazily(self, **values: object) -> Iterator[M]:
        """For a caller who may stop early: making a model costs far more than fetching its row."""
        sql, params, converters, model, names, related = self._plan
        connection = connections[DEFAULT_DB_ALIAS]
        bound = [
            param.output_field.get_db_prep_value(values[param.name], connection) if isinstance(param, Slot) else param
            for param in params
        ]
        with connection.cursor() as cursor:
            cursor.execute(sql, bound)
            rows = [list(row) for row in cursor.fetchall()]
        for row in rows:
            for index, (steps, column) in converters:
                for convert in steps:
                    row[index] = convert(row[index], column, connection)
            found = model.from_db(DEFAULT_DB_ALIAS, names, row[: len(names)])
            for populator in related:
                populator.populate(row, found)
            yield found

"""Django deletes a row's children and then the row. A call that adds a child in between would fail the deletion,
and so a busy agent could keep its own member or account from being removed.

SQLite has one writer, so a transaction is enough there. PostgreSQL is told to finish what Django missed.
"""

from typing import Any

from django.apps import apps
from django.db import connections, models

_ACTIONS: dict[object, str] = {models.CASCADE: "CASCADE", models.SET_NULL: "SET NULL"}
_PLAIN_FOREIGN_KEYS = """
    SELECT conrelid::regclass::text, attname, conname, pg_get_constraintdef(pg_constraint.oid)
    FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
    WHERE contype = 'f' AND confdeltype = 'a' AND pg_table_is_visible(conrelid)
"""


def cascade_in_database(using: str, **kwargs: Any) -> None:
    connection = connections[using]
    if connection.vendor != "postgresql":
        return
    actions = {
        (model._meta.db_table, field.column): _ACTIONS.get(field.remote_field.on_delete)
        for model in apps.get_models()
        for field in model._meta.local_fields
        if isinstance(field, models.ForeignKey)
    }
    with connection.cursor() as cursor:
        cursor.execute(_PLAIN_FOREIGN_KEYS)
        for table, column, name, definition in cursor.fetchall():
            if action := actions.get((table, column)):
                constraint = f"CONSTRAINT {connection.ops.quote_name(name)}"
                cascading = definition.replace(" DEFERRABLE", f" ON DELETE {action} DEFERRABLE")
                cursor.execute(f"ALTER TABLE {table} DROP {constraint}, ADD {constraint} {cascading}")

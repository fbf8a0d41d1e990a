"""What every command does first: load Django, then create or migrate the database."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from aicoven.datadir import locked
from aicoven.errors import OperatorError

ADVISORY_LOCK = int.from_bytes(b"aicoven")

_for_web: dict[str, object] = {}


def start() -> None:
    load_django()
    prepare_database()


def load_django() -> None:
    # Only web processes have threads to share a pool, and one would not survive a fork.
    database = settings.DATABASES["default"]
    if "pool" in database["OPTIONS"]:
        _for_web.update(OPTIONS=database["OPTIONS"].copy(), CONN_MAX_AGE=0, CONN_HEALTH_CHECKS=False)
        del database["OPTIONS"]["pool"]
        database.update(CONN_MAX_AGE=60, CONN_HEALTH_CHECKS=True)
    gc.disable()  # imports make many objects and little garbage, so collecting would only slow them down
    try:
        django.setup()
    except ImproperlyConfigured as exc:
        raise OperatorError(str(exc)) from exc
    finally:
        gc.freeze()
        gc.enable()


def restore_pool() -> None:
    """For a process whose forks will serve requests. Each opens its own pool at its first query."""
    settings.DATABASES["default"].update(_for_web)


def prepare_database() -> None:
    with alone():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def alone() -> Iterator[None]:
    """Keeps out other commands that are starting, on this host and on any other that shares the database."""
    try:
        with locked(settings.AICOVEN_DATA_DIR / "database"):
            if connection.vendor == "postgresql":
                connection.cursor().execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
            try:
                yield
            finally:
                connection.close()  # which ends PostgreSQL's lock
    except DatabaseError as exc:
        raise OperatorError(f"Can't use the database {connection.settings_dict['NAME']}: {exc}") from exc

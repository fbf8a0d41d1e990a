"""Sparing the database on the path of every call."""

from django.db import connection


def release_connection() -> None:
    """Call before a wait: a pool is far smaller than the number of threads that can be waiting on a vendor."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()

"""One holder at a time, across threads, processes and hosts."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from weakref import WeakValueDictionary

from django.db import DatabaseError, connection
from django.utils import timezone

from aicoven.covens.database import release_connection
from aicoven.covens.models import Lease
from aicoven.errors import Unreachable

TERM = timedelta(seconds=10)  # how long a killed holder keeps the others waiting
POLL_SECONDS = 0.05

logger = logging.getLogger(__name__)
_queues: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
_queues_lock = threading.Lock()


class StillHeld(Unreachable):
    def __init__(self) -> None:
        super().__init__("Another call is still waiting for the same thing from the design tool. Try again shortly.")


@contextmanager
def hold(name: str, *, wait: float = 30) -> Iterator[None]:
    """Threads of one process queue in memory, so that only the first of them polls the database."""
    deadline = time.monotonic() + wait
    with _queues_lock:
        queue = _queues.setdefault(name, threading.Semaphore())
    release_connection()
    if not queue.acquire(timeout=max(wait, 0)):
        raise StillHeld
    try:
        with _leased(name, deadline):
            yield
    finally:
        queue.release()


@contextmanager
def _leased(name: str, deadline: float) -> Iterator[None]:
    holder, done = uuid.uuid4(), threading.Event()
    while not _claim(name, holder):
        if time.monotonic() > deadline:
            raise StillHeld
        release_connection()
        time.sleep(POLL_SECONDS)
    threading.Thread(target=_renew, args=(name, holder, done), daemon=True).start()
    try:
        yield
    finally:
        done.set()
        Lease.objects.filter(name=name, holder=holder).delete()


def _claim(name: str, holder: uuid.UUID) -> bool:
    now = timezone.now()
    stamp = connection.ops.adapt_datetimefield_value
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO covens_lease AS l (name, holder, expires_at) VALUES (%s, %s, %s) ON CONFLICT (name) "
            "DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at WHERE l.expires_at < %s",
            [name, holder.hex, stamp(now + TERM), stamp(now)],
        )
        return bool(cursor.rowcount)


def _renew(name: str, holder: uuid.UUID, done: threading.Event) -> None:
    while not done.wait(TERM.total_seconds() / 4):
        try:
            Lease.objects.filter(name=name, holder=holder).update(expires_at=timezone.now() + TERM)
        except DatabaseError:
            logger.warning("Could not renew the lease %s", name)
        finally:
            connection.close()

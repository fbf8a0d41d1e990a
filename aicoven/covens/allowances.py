"""Rate limits and budgets that hold across processes."""

import math
import time

from django.db import connection
from django.db.models import F

from aicoven.covens.models import Counter
from aicoven.errors import RateLimited

# One statement, so that concurrent callers can't both take the last of an allowance.
_TAKE = """
    INSERT INTO covens_counter AS c (name, used, resets_at) VALUES (%(name)s, 1, %(end)s)
    ON CONFLICT (name) DO UPDATE SET
        used = CASE WHEN c.resets_at <= %(now)s THEN 1 ELSE c.used + 1 END,
        resets_at = CASE WHEN c.resets_at <= %(now)s THEN %(end)s ELSE c.resets_at END
    WHERE c.resets_at <= %(now)s OR c.used < %(limit)s
"""


def take(name: str, *, limit: int, seconds: float) -> bool:
    """Use one of `limit` turns in a window that opens with the first. False when none is left."""
    now = time.time()
    with connection.cursor() as cursor:
        cursor.execute(_TAKE, {"name": name, "now": now, "end": now + seconds, "limit": limit})
        return bool(cursor.rowcount)


def is_taken(name: str) -> bool:
    """Whether a turn has been used in the window that is open now."""
    return Counter.objects.filter(name=name, used__gt=0, resets_at__gt=time.time()).exists()


def give_back(name: str) -> None:
    Counter.objects.filter(name=name, used__gt=0).update(used=F("used") - 1)


def throttle(name: str, *, limit: int, seconds: float = 60, cause: str) -> None:
    if not take(name, limit=limit, seconds=seconds):
        resets_at = Counter.objects.filter(name=name).values_list("resets_at", flat=True).first() or 0
        raise RateLimited(cause, max(1, math.ceil(resets_at - time.time())))


def prune_counters() -> None:
    Counter.objects.filter(resets_at__lt=time.time()).delete()

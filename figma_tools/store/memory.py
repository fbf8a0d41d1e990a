"""What this process has already worked out. Keys hold a copy's id, so an entry is reached only through its row."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar, cast

from cachetools import LRUCache

from aicoven.covens.database import release_connection

T = TypeVar("T")

BUDGET_BYTES = 192 * 1024 * 1024
MIN_WEIGHT = 4096

_lock = threading.Lock()
_remembered: LRUCache[Hashable, tuple[Any, int]] = LRUCache(BUDGET_BYTES, getsizeof=lambda entry: entry[1])
_in_flight: dict[Hashable, Future[Any]] = {}


def remember(key: Hashable, compute: Callable[[], T], *, weigh: Callable[[T], int]) -> T:
    """`compute` must give the same value for the same key, and nobody may change that value."""
    with _lock:
        if entry := _remembered.get(key):
            return cast(T, entry[0])

    def compute_and_keep() -> T:
        value = compute()
        with _lock:
            _remembered[key] = (value, min(max(weigh(value), MIN_WEIGHT), BUDGET_BYTES // 2))
        return value

    return share(key, compute_and_keep)


def share(key: Hashable, compute: Callable[[], T]) -> T:
    """Threads that ask while one is computing get its result, or its failure."""
    mine: Future[T] = Future()
    with _lock:
        flight = _in_flight.setdefault(key, mine)
    if flight is not mine:
        release_connection()
        return cast(T, flight.result())
    try:
        mine.set_result(compute())
    except BaseException as exc:
        mine.set_exception(exc)
    finally:
        with _lock:
            del _in_flight[key]
    return mine.result()

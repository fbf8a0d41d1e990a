import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from aicoven.covens import allowances
from aicoven.covens.leases import StillHeld, hold
from aicoven.covens.models import Counter, Lease


def held_elsewhere(seconds):
    Lease.objects.create(name="work", holder=uuid.uuid4(), expires_at=timezone.now() + timedelta(seconds=seconds))


def test_another_processs_lease_keeps_us_out(transactional_db):
    held_elsewhere(60)
    with pytest.raises(StillHeld), hold("work", wait=0):
        pass


def test_a_dead_holders_lease_lapses(transactional_db):
    held_elsewhere(-1)
    with hold("work", wait=0):
        assert Lease.objects.get().expires_at > timezone.now()
    assert not Lease.objects.exists()


def test_an_allowance_holds_under_concurrency_and_comes_back(transactional_db):
    def take(_):
        try:
            return allowances.take("turns", limit=5, seconds=60)
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(take, range(24))) == 5
    Counter.objects.update(resets_at=time.time())
    assert take(None)

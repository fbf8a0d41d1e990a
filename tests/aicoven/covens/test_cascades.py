import pytest
from django.db import connection
from django.db.models.signals import post_delete

from aicoven.covens.keys import create_key
from aicoven.covens.models import ApiKey, Membership


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite lets nobody write during a transaction")
def test_a_child_added_during_a_deletion_goes_too_and_does_not_fail_it(transactional_db, member):
    create_key(member, name="Early")
    same_member = Membership.objects.get(pk=member.pk)

    def add_another(**kwargs):
        create_key(same_member, name="Late")

    post_delete.connect(add_another, sender=ApiKey)
    try:
        member.delete()
    finally:
        post_delete.disconnect(add_another, sender=ApiKey)
    assert not ApiKey.objects.exists()

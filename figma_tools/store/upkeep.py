"""When copies go: past the disk budget, with age, and once no coven reaches their file."""

from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, Sum
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from connections.models import Choice, ChoiceKind, Connection
from figma_tools.store.models import Copy, KnownFile

ORPHAN_AGE = timedelta(hours=1)  # younger bytes without a row may still be about to get one
PARCEL_AGE = timedelta(hours=1)  # longer than any link to one lasts


def oldest_kept() -> datetime:
    return timezone.now() - timedelta(days=settings.AICOVEN_STORE_DAYS)


def make_room(size: int) -> bool:
    """Drop the copies used longest ago until `size` more bytes fit. False if they never would."""
    budget = settings.AICOVEN_STORE_MEGABYTES * 1024 * 1024
    if size > budget:
        return False
    excess = (Copy.objects.aggregate(total=Sum("size"))["total"] or 0) + size - budget
    while excess > 0 and (oldest := Copy.objects.order_by("used_at").first()):
        excess -= oldest.size
        oldest.delete()
    return True


@transaction.atomic
def drop_unreached(scope: Q) -> None:
    """Forget those files in `scope` that no coven served by their account reaches."""
    reaching = Choice.objects.filter(
        Q(key=OuterRef("key")) | Q(key=OuterRef("project_key"), kind=ChoiceKind.PROJECT),
        coven__memberships__connections__account=OuterRef("account"),
    )
    KnownFile.objects.filter(scope, ~Exists(reaching)).delete()


def prune_store() -> None:
    """Runs on a schedule."""
    Copy.objects.filter(created_at__lte=oldest_kept()).delete()
    Copy.objects.filter(kind=Copy.PARCEL, used_at__lte=timezone.now() - PARCEL_AGE).delete()
    drop_unreached(Q())
    make_room(0)
    with suppress(FileNotFoundError):
        paths = {f"copies/{name}" for name in default_storage.listdir("copies")[1]}
        for path in paths - {copy.path for copy in Copy.objects.only("id")}:
            if timezone.now() - default_storage.get_modified_time(path) > ORPHAN_AGE:
                default_storage.delete(path)


@receiver(post_delete, sender=Copy)
def _delete_bytes(instance: Copy, **kwargs: Any) -> None:
    path = instance.path
    transaction.on_commit(lambda: default_storage.delete(path), robust=True)


# Judged at the commit, so that a change that removes a row and puts it back costs no copy.
@receiver(post_delete, sender=Choice)
def _drop_unchosen(instance: Choice, **kwargs: Any) -> None:
    transaction.on_commit(partial(drop_unreached, Q(key=instance.key) | Q(project_key=instance.key)))


@receiver(post_delete, sender=Connection)
def _drop_unserved(instance: Connection, **kwargs: Any) -> None:
    transaction.on_commit(partial(drop_unreached, Q(account_id=instance.account_id)))

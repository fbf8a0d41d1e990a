"""What each account last learned about each file."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import UUIDField
from django.utils import timezone

from aicoven.covens.database import Prepared, Slot
from aicoven.errors import NotConnected
from connections.figma.client import FileMeta
from connections.models import Account
from figma_tools.store.models import KnownFile, stamp_of

PRECISION = timedelta(minutes=1)  # an unchanged check is written down no more often

_known = Prepared(lambda: KnownFile.objects.filter(account_id=Slot("account", UUIDField), key=Slot("key")))


def find_known(account: Account, key: str) -> KnownFile | None:
    return next(iter(_known(account=account.pk, key=key)), None)


def known_files(accounts: Iterable[Account], keys: Iterable[str]) -> dict[str, KnownFile]:
    """For each key, the most recent check by any of the accounts."""
    rows = KnownFile.objects.filter(account__in=accounts, key__in=keys, checked_at__isnull=False)
    return {known.key: known for known in rows.order_by("checked_at")}


def start_knowing(account: Account, key: str) -> KnownFile:
    try:
        return KnownFile.objects.get_or_create(account=account, key=key)[0]
    except IntegrityError:
        raise NotConnected("The account was disconnected during this call.") from None


def update_known(known: KnownFile, **fields: Any) -> None:
    changes = {name: value for name, value in fields.items() if getattr(known, name) != value}
    if changes:
        KnownFile.objects.filter(pk=known.pk).update(**changes)
        vars(known).update(changes)


def note_check(known: KnownFile, meta: FileMeta) -> None:
    now = timezone.now()
    changed = stamp_of(meta.version, meta.last_touched_at) != known.stamp
    due = changed or known.checked_at is None or now - known.checked_at > PRECISION
    update_known(
        known,
        name=meta.name.replace("\0", ""),  # PostgreSQL refuses it
        editor_type=meta.editor_type,
        version=meta.version,
        touched_at=meta.last_touched_at,
        changed_at=now if changed else known.changed_at,
        checked_at=now if due else known.checked_at,
    )


@transaction.atomic
def forget(account: Account, key: str) -> None:
    """The account has lost the file, so its copies go."""
    KnownFile.objects.filter(account=account, key=key).delete()

"""What each account last learned about each file."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import UUIDField
from django.utils import timezone

from aicoven.covens.database import Prepared, Slot
from aicoven.errors import NotConnected
from connections.credentials import variable_mark
from connections.figma.replies import FileMeta, parse_time
from connections.models import Account
from figma_tools.store.models import KnownFile, stamp_of

PRECISION = timedelta(minutes=1)  # an unchanged check is written down no more often

_known = Prepared(lambda: KnownFile.objects.filter(account_id=Slot("account", UUIDField), key=Slot("key")))


def find_known(account: Account, key: str) -> KnownFile | None:
    known = next(iter(_known(account=account.pk, key=key)), None)
    if known and variable_mark(account.credential) not in ("", known.token_mark):
        forget(account, key)
        return None
    return known


def known_files(accounts: Iterable[Account], keys: Iterable[str]) -> dict[str, KnownFile]:
    """For each key, the most recent check by any of the accounts."""
    rows = KnownFile.objects.filter(account__in=accounts, key__in=keys, checked_at__isnull=False)
    return {known.key: known for known in rows.order_by("checked_at")}


def start_knowing(account: Account, key: str) -> KnownFile:
    try:
        defaults = {"token_mark": variable_mark(account.credential)}
        return KnownFile.objects.get_or_create(account=account, key=key, defaults=defaults)[0]
    except IntegrityError:
        raise NotConnected("The account was disconnected during this call.") from None


def update_known(known: KnownFile, **fields: Any) -> None:
    """All of them where any differs, so that two calls at once can't leave a version with the other's time."""
    if any(getattr(known, name) != value for name, value in fields.items()):
        KnownFile.objects.filter(pk=known.pk).update(**fields)
        vars(known).update(fields)


def note_check(known: KnownFile, meta: FileMeta) -> None:
    now, version, touched_at = timezone.now(), meta.version[:64], meta.last_touched_at[:64]
    fields: dict[str, Any] = {"name": meta.name, "editor_type": meta.editor_type[:32]}
    if stamp_of(version, touched_at) != known.stamp:
        fields |= {"version": version, "touched_at": touched_at, "changed_at": now, "checked_at": now}
        fields["edited_at"] = _time_of_edit(known, touched_at, now)
    elif known.checked_at is None or now - known.checked_at > PRECISION:
        fields["checked_at"] = now
    update_known(known, **fields)


def _time_of_edit(known: KnownFile, touched_at: str, now: datetime) -> datetime:
    """The vendor's clock isn't ours, so a change since a check of moments ago is recent whatever it says."""
    said = parse_time(touched_at) or now
    return min(now, max(said, known.checked_at + PRECISION) if known.checked_at else said)


@transaction.atomic
def forget(account: Account, key: str) -> None:
    """The account has lost the file, so its copies go."""
    KnownFile.objects.filter(account=account, key=key).delete()

"""Who is calling, and what the database says at this moment that they may do."""

import uuid
from dataclasses import dataclass, field

from django.db.models import Q, UUIDField
from django.utils import timezone

from aicoven.covens.database import Prepared, Slot
from aicoven.covens.models import ApiKey, KeyKind, Level, Membership
from aicoven.errors import Forbidden, NotChosen, NotConnected, NotFound, ReadOnly, Unauthenticated
from connections.models import Account, Choice, ChoiceKind, Connection
from figma_tools.models import Run

_key = Prepared(lambda: ApiKey.objects.select_related("member__coven").filter(pk=Slot("key", UUIDField)))
_member = Prepared(lambda: Membership.objects.select_related("coven").filter(pk=Slot("member", UUIDField)))
_connections = Prepared(
    lambda: (
        Connection.objects.select_related("account__credential")
        .filter(member_id=Slot("member", UUIDField))
        .order_by("id")
    )
)
_choices = Prepared(
    lambda: Choice.objects.filter(
        Q(key=Slot("key")) | Q(kind=ChoiceKind.PROJECT), coven_id=Slot("coven", UUIDField), vendor=Slot("vendor")
    ).order_by("created_at")
)
_serving = Prepared(
    lambda: Connection.objects.filter(
        member_id=Slot("member", UUIDField),
        account_id=Slot("account", UUIDField),
        member__coven__choices__vendor=Slot("vendor"),
        member__coven__choices__kind=Slot("kind"),
        member__coven__choices__key=Slot("key"),
    ).only("id")
)


class NotAllowed(Forbidden):
    """Refused by the coven, not by the vendor."""


@dataclass(frozen=True)
class Caller:
    """As it stood when the call began. Without a key it is the member in person: in a page, or in a job of theirs."""

    member: Membership
    key: ApiKey | None = None
    run: Run | None = None
    no_images_reason: str = ""
    own_run_id: uuid.UUID = field(default_factory=uuid.uuid4)

    @property
    def run_id(self) -> uuid.UUID:
        return self.run.pk if self.run else self.own_run_id


@dataclass(frozen=True)
class Rights:
    member: Membership
    subsets: tuple[list[str] | None, ...]  # the key's tools and the run's

    def allows_tool(self, name: str) -> bool:
        return all(subset is None or name in subset for subset in self.subsets)

    @property
    def can_comment(self) -> bool:
        return self.member.coven.level == Level.COMMENT and self.member.allows_comments

    def require(self, level: Level) -> None:
        if level == Level.READ or self.can_comment:
            return
        if self.member.coven.level == Level.READ:
            raise ReadOnly('Agents in this coven can only read. An owner can set "Agents can" on its Connections page.')
        raise ReadOnly("This member hasn't agreed to agents posting as them. They can on the coven's Connections page.")


def read_rights(caller: Caller) -> Rights:
    if caller.key is None:
        return Rights(_access_member(caller.member), ())
    key, run = access_key(caller.key), caller.run
    if run and run.expires_at <= timezone.now():
        raise NotFound("This run has expired. Start another with POST /api/v1/runs.")
    member = key.member
    if key.kind == KeyKind.LOOP:
        if run is None:
            raise NotAllowed("A loop key works only in a run. Start one that names a member with POST /api/v1/runs.")
        member = _access_member(caller.member)
        require_loop_consent(key, member)
    return Rights(member, (key.tools, run.tools if run else None))


def access_key(key: ApiKey) -> ApiKey:
    """The key as it is now."""
    now = next(iter(_key(key=key.pk)), None)
    if now is None or now.revoked_at or now.is_expired:
        ended = "has expired" if now and not now.revoked_at else "was revoked"
        raise Unauthenticated(f"This API key {ended}. Create another on the coven's Keys page.")
    if now.kind == KeyKind.LOOP and not now.member.is_owner:
        raise NotAllowed("This loop key's creator is no longer an owner. An owner can create another.")
    return now


def require_loop_consent(key: ApiKey, member: Membership) -> None:
    if not member.allows_loops and member.pk != key.member_id:
        raise NotAllowed("This member doesn't allow loop keys to act as them. They can on the coven's Keys page.")


def accounts_of(member: Membership) -> list[Account]:
    return [connection.account for connection in _connections(member=member.pk)]


def choices_for(member: Membership, vendor: str, key: str) -> list[Choice]:
    """Every choice that could reach this key: its own, and the projects."""
    return _choices(coven=member.coven_id, vendor=vendor, key=key)


def require_serving(member: Membership, account: Account, choice: Choice) -> None:
    """That the choice stands, and that the account still serves this member in the coven."""
    if _serving(member=member.pk, account=account.pk, vendor=choice.vendor, kind=choice.kind, key=choice.key):
        return
    if account not in accounts_of(member):
        raise not_connected(account.get_vendor_display())
    raise not_chosen()


def not_connected(vendor: str = "Figma") -> NotConnected:
    return NotConnected(
        f"This member has no {vendor} account serving in this coven. "
        "Connect one under Settings > Connected Apps, then pick it on the coven's Connections page."
    )


def not_chosen() -> NotChosen:
    return NotChosen(
        "This coven's agents may not open that file. An owner can choose it on the coven's Connections page; "
        "list_files shows what is chosen. A branch is chosen by its own link."
    )


def _access_member(member: Membership) -> Membership:
    for now in _member(member=member.pk):
        return now
    raise NotAllowed("This member has left the coven.")

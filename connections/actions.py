"""Changes to a user's accounts and to a coven's connections. Each asks the vendor first, then writes."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.views.decorators.debug import sensitive_variables

from aicoven.covens.access import lock_ownership
from aicoven.covens.audit import record_change
from aicoven.covens.models import Coven, Level, Membership, Role
from aicoven.errors import InvalidRequest, NotConnected
from connections import credentials, lookups
from connections.access import can_set_agreement, require_manager, serving_accounts
from connections.calls import call_figma, figma_client
from connections.credentials import Secret, SignIn
from connections.figma.client import FigmaClient, Person
from connections.links import parse_link
from connections.models import Account, Choice, Connection, Credential, Vendor

MAX_CHOICES = 2000  # for each coven


@dataclass(frozen=True)
class Disconnection:
    """What disconnecting an account does to the choices made with it."""

    removed: list[Choice]
    kept: list[tuple[Choice, Account]]  # each with the other owner's account that it passes to


@sensitive_variables("pasted", "token")
def connect_token(user: User, vendor: str, pasted: str, *, replacing: Account | None = None) -> Account:
    """A login that the user already has keeps its account, and with it every connection and choice."""
    token = credentials.parse_token(pasted)
    lookups.throttle_lookups(user.pk)
    person = lookups.identify(vendor, token)
    _require_same_login(replacing, person)
    with transaction.atomic():
        return _save_account(user, vendor, person, credentials.store_token(token))


def connect_sign_in(user: User, sign_in: SignIn, *, replacing: Account | None = None) -> Account:
    # The new token has ended the one that others with this login were using, so they get it even if this is refused.
    sharer = credentials.share_sign_in(sign_in)
    if sharer:
        person = call_figma(sharer, FigmaClient.me, tier=3, subject="me")
    else:
        person = figma_client(Secret(sign_in.access_token, signed_in=True)).me()
    _require_same_login(replacing, person)
    with transaction.atomic():
        return _save_account(user, Vendor.FIGMA, person, credentials.store_sign_in(sign_in))


def _require_same_login(account: Account | None, person: Person) -> None:
    if account and account.vendor_user_id != person.id:
        raise InvalidRequest(
            f"That is a different {account.get_vendor_display()} account ({person.email or person.handle}), so it "
            f"can't replace {account.email or account.handle}. Use the same account, or connect it as another one."
        )


def _save_account(user: User, vendor: str, person: Person, credential: Credential) -> Account:
    account, created = Account.objects.select_for_update().get_or_create(
        user=user, vendor=vendor, vendor_user_id=person.id, source_name=None, defaults={"credential": credential}
    )
    previous = account.credential_id
    account.credential = credential
    account.handle, account.email = (person.handle or person.email or person.id)[:200], person.email[:254]
    account.save()
    credentials.delete_if_unused(previous)
    action = "account.connected" if created else "account.reconnected"
    record_change(action, coven=None, user=user, account=account.label, kind=credential.kind)
    return account


def plan_disconnection(account: Account) -> Disconnection:
    choices = list(account.choices.select_related("coven").order_by("coven__name", "name"))
    others = Connection.objects.filter(
        member__coven__in={choice.coven_id for choice in choices},
        member__role=Role.OWNER,
        account__vendor=account.vendor,
    ).exclude(member__user=account.user_id)
    heirs = {other.member.coven_id: other.account for other in others.select_related("member", "account")}
    return Disconnection(
        removed=[choice for choice in choices if choice.coven_id not in heirs],
        kept=[(choice, heirs[choice.coven_id]) for choice in choices if choice.coven_id in heirs],
    )


@transaction.atomic
def disconnect_account(account: Account) -> None:
    plan = plan_disconnection(account)
    for choice in plan.removed:
        delete_choice(choice, user=account.user)
    for choice, heir in plan.kept:
        Choice.objects.filter(pk=choice.pk).update(chosen_with=heir)
    for connection in account.connections.select_related("member__coven"):
        stop_serving(connection.member, account)
    record_change("account.disconnected", coven=None, user=account.user, account=account.label)
    account.delete()


@transaction.atomic
def serve_in(member: Membership, account: Account) -> None:
    if account.user_id != member.user_id or account.source_name:
        raise PermissionDenied("Only an account that you connected yourself can serve for you.")
    _, created = Connection.objects.get_or_create(member=member, account=account)
    if created:
        record_change("connection.added", coven=member.coven, user=member.user, account=account.label)


@transaction.atomic
def stop_serving(member: Membership, account: Account) -> None:
    deleted, _ = member.connections.filter(account=account).delete()
    if deleted:
        record_change("connection.removed", coven=member.coven, user=member.user, account=account.label)


def choose(actor: Membership, pasted: str) -> Choice:
    """Choosing again what is already chosen only brings its name up to date."""
    require_manager(actor)
    candidate = lookups.look_up(actor, parse_link(pasted))
    with transaction.atomic():
        # The vendor took its time, in which the actor may have lost the role or the account.
        lock_ownership(actor)
        if not serving_accounts(actor).filter(pk=candidate.account.pk).exists():
            raise NotConnected("That account stopped serving in this coven just now.")
        choice, created = actor.coven.choices.update_or_create(
            **candidate.identity,
            defaults={"name": candidate.name},
            create_defaults={"name": candidate.name, "chosen_with": candidate.account},
        )
        if created:
            if actor.coven.choices.count() > MAX_CHOICES:
                raise InvalidRequest(f"A coven can have {MAX_CHOICES:,} choices. Choose projects in place of files.")
            record_choice("choice.added", choice, user=actor.user)
    return choice


@transaction.atomic
def remove_choice(choice: Choice, *, actor: Membership) -> None:
    lock_ownership(actor)
    delete_choice(choice, user=actor.user)


def delete_choice(choice: Choice, *, user: User | None) -> None:
    record_choice("choice.removed", choice, user=user)
    choice.delete()


def record_choice(action: str, choice: Choice, *, user: User | None) -> None:
    record_change(
        action, coven=choice.coven, user=user, name=choice.name, vendor=choice.vendor, kind=choice.kind, key=choice.key
    )


@transaction.atomic
def set_level(actor: Membership, level: Level) -> None:
    """Raising it is the actor's agreement for their own accounts, and lowering it takes that back."""
    lock_ownership(actor)
    if Coven.objects.filter(pk=actor.coven_id).exclude(level=level).update(level=level):
        actor.coven.level = level
        record_change("level.changed", coven=actor.coven, user=actor.user, level=level)
        set_agreement(actor, agrees=level == Level.COMMENT)


@transaction.atomic
def set_agreement(member: Membership, *, agrees: bool) -> None:
    """Whether agents may post comments through this member's accounts in this coven."""
    if not can_set_agreement(member):
        raise PermissionDenied("The operator's file decides this for the owners of this coven.")
    member.allows_comments = agrees
    if Membership.objects.filter(pk=member.pk, allows_comments=not agrees).update(allows_comments=agrees):
        record_change("posting.allowed" if agrees else "posting.stopped", coven=member.coven, user=member.user)


@transaction.atomic
def set_signing(actor: Membership, *, signs: bool) -> None:
    lock_ownership(actor)
    actor.coven.signs_comments = signs
    if Coven.objects.filter(pk=actor.coven_id, signs_comments=not signs).update(signs_comments=signs):
        record_change("signing.changed", coven=actor.coven, user=actor.user, signs_comments=signs)

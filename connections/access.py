"""Which accounts and choices a person may use. Missing and not-yours give the same 404."""

from uuid import UUID

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from aicoven.covens.access import require_owner, require_undeclared
from aicoven.covens.models import Membership
from connections.models import Account, Choice


def accounts_of(user: User) -> QuerySet[Account]:
    return user.accounts.select_related("credential").order_by("created_at")


def serving_accounts(member: Membership) -> QuerySet[Account]:
    """In the order in which they are tried."""
    return Account.objects.filter(connections__member=member).select_related("credential").order_by("connections__id")


def access_account(user: User, account_id: UUID) -> Account:
    """One of the user's own accounts, to be changed."""
    account = get_object_or_404(accounts_of(user), pk=account_id)
    if account.source_name:
        raise PermissionDenied("The operator declares this source in a file, so it can be changed only there.")
    return account


def access_choice(member: Membership, choice_id: UUID) -> Choice:
    return get_object_or_404(member.coven.choices, pk=choice_id)


def can_manage(member: Membership) -> bool:
    return member.is_owner and not member.coven.declared


def require_manager(member: Membership) -> None:
    """Choices and the level are an owner's to change, unless the operator declares them."""
    require_owner(member)
    require_undeclared(member)


def can_set_agreement(member: Membership) -> bool:
    """The operator's file speaks for a declared coven's owners, and for nobody else."""
    return not (member.coven.declared and member.is_owner)

"""Who may act in a coven. Missing and not-yours give the same 404."""

from uuid import UUID

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from aicoven.covens.models import ApiKey, Coven, Invitation, Membership


def access_membership(user: User | AnonymousUser, coven_id: UUID) -> Membership:
    return get_object_or_404(Membership.objects.select_related("coven", "user"), user_id=user.pk, coven_id=coven_id)


def access_ownership(user: User | AnonymousUser, coven_id: UUID) -> Membership:
    member = access_membership(user, coven_id)
    require_owner(member)
    return member


def access_fellow(member: Membership, member_id: UUID) -> Membership:
    return get_object_or_404(member.coven.memberships.select_related("user"), pk=member_id)


def access_invitation(owner: Membership, invitation_id: UUID) -> Invitation:
    return get_object_or_404(owner.coven.invitations, pk=invitation_id)


def access_keys(member: Membership) -> QuerySet[ApiKey]:
    """An owner reaches all of the coven's keys, and a member their own."""
    keys = ApiKey.objects.filter(member__coven=member.coven).select_related("member__user")
    return keys if member.is_owner else keys.filter(member=member)


def lock_coven(coven_id: UUID) -> Coven | None:
    """Holds until the transaction ends, and doesn't hold up agents' calls. SQLite has only one writer anyway."""
    return Coven.objects.select_for_update(no_key=True).filter(pk=coven_id).first()


def lock_membership(member: Membership) -> Membership:
    """The membership as it stands once nobody else can change the coven's members."""
    lock_coven(member.coven_id)
    return access_membership(member.user, member.coven_id)


def lock_ownership(member: Membership) -> Membership:
    """As `lock_membership`, for a change that takes an owner and that a declared coven doesn't allow."""
    member = lock_membership(member)
    require_owner(member)
    require_undeclared(member)
    return member


def require_owner(member: Membership) -> None:
    if not member.is_owner:
        raise PermissionDenied("Only an owner of this coven can do that.")


def require_undeclared(member: Membership) -> None:
    if member.coven.declared:
        raise PermissionDenied("The operator declares this coven in a file, so it can be changed only there.")
